"""Play a recorded run to an agent on the emulated Pico: does it act the same, and at what cost?"""

import json
from collections import namedtuple
from pathlib import Path

from learnling_tools.bench.targets import BOARD_CODE
from learnling_tools.deploy.machine_code import files_of
from learnling_tools.deploy.modules import compile_module, imports, package_files
from learnling_tools.native.robots import agent_blueprint
from learnling_tools.sim import player
from learnling_tools.targets.host.tape import building_source, source_for
from learnling_tools.targets.pico.emulator import Pico

GUEST_FILES = (Path(__file__).with_name("replay_guest.py"), Path(player.__file__))
SPACES = """
def make(make=make):
    agent = make()
    agent.observations, agent.actions = spaces
    return agent
"""

Replay = namedtuple("Replay", "mismatches worst_step_us allocated_bytes weights")


def replay(recorded, seed, tape, native=False):
    """The Pico's agent is a new one, with the class, spaces and settings of the recorded one."""
    build = building_source(recorded, seed)
    files = {}
    if native:
        made = {}
        exec(build, made)
        files = files_of(agent_blueprint(made["make"]()), "armv6m")
        spaces = ", ".join(map(source_for, (recorded.observations, recorded.actions)))
        build = f"{build.splitlines()[0]}\nspaces = {spaces}\n{BOARD_CODE}\n{SPACES}"
    files |= package_files(imports(build)) | {"tape": bytes(tape)}
    files |= {f"{path.stem}.mpy": compile_module(path, "armv6m") for path in GUEST_FILES}
    rows = len(tape) // player.Player(recorded).width
    with Pico(files) as pico:
        source = f"{build}\nimport replay_guest\nreplay_guest.play(make(), {rows})"
        return Replay(*json.loads(pico.execute(source, rows + 10)), pico.files()["weights"])
