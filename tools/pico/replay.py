"""Play a recorded run to an agent on the emulated Pico: does it act the same, and at what cost?"""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from learnling.agent import Agent
from learnling.native import Buffer

from ..deploy.modules import compile_module, imports, package_files
from ..sim import player
from ..sim.tape import building_source
from .emulator import Pico, Pins

GUEST_FILES = (Path(__file__).with_name("replay_guest.py"), Path(player.__file__))
STEP_BEGINS, CALL_BEGINS, ENDED = range(3)  # the guest's marks


@dataclass
class Replay:
    mismatches: int  # calls that gave another action than the tape has
    weights: bytes  # at the end
    mean_step_us: float  # of `step`
    worst_step_us: int  # of any call
    allocated_bytes: int  # during all calls
    heap_bytes: int  # for the agent with its modules


class Stopwatch(Pins):
    def __init__(self) -> None:
        self.now = self.began = 0
        self.times: dict[int, list[int]] = {STEP_BEGINS: [], CALL_BEGINS: []}

    def reach(self, microseconds: int) -> None:
        self.now = microseconds

    def mark(self, event: int, value: int) -> None:
        if event == ENDED:
            self.running.append(self.now - self.began)
        else:
            self.running: list[int] = self.times[event]
            self.began = self.now


def replay(recorded: Agent, seed: int, tape: Buffer) -> Replay:
    """The Pico's agent is a new one, with the class, spaces and settings of the recorded one."""
    build = f"{building_source(recorded, seed)}\nagent = make()"
    files = package_files(imports(build)) | {"tape": bytes(tape)}
    files |= {f"{path.stem}.mpy": compile_module(path, "armv6m") for path in GUEST_FILES}
    rows = len(tape) // player.Player(recorded).width
    stopwatch = Stopwatch()
    with Pico(files, stopwatch) as pico:
        heap_bytes = pico.heap_taken_by(build)
        outcome = pico.execute(f"import replay_guest; replay_guest.play(agent, {rows})", rows + 10)
        weights = pico.files()["weights"]
    mismatches, allocated = json.loads(outcome)
    steps, others = stopwatch.times.values()
    return Replay(
        mismatches, weights, fmean(steps or [0]), max(steps + others), allocated, heap_bytes
    )
