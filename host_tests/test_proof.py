"""A board replays a known run before its robot first moves, and notices wrong machine code."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from learnling.agents import agent_class
from learnling.errors import Refusal
from learnling.runtime.firmware import require_sound
from learnling.runtime.known_runs import RUNS
from learnling.runtime.replay import build, replay
from learnling_tools import sim
from learnling_tools.deploy.bundle import bundle
from learnling_tools.deploy.modules import PACKAGE, precompile
from learnling_tools.deploy.slim import VIPER, slim
from learnling_tools.project.agents import agent_names
from learnling_tools.project.recipe import Recipe
from learnling_tools.targets.pico.emulator import END, GuestError, Pico, Pins
from learnling_tools.toolchains import DEVICE_PACKAGE, program
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.commands import on_micropython
from support.unix_board import BOOT, MAKE_ROBOT

TOOLS = Path(sim.__file__).parents[1]
WAKE = "from learnling import Robot; robot = Robot()"
CHECKING = "against a known run"
STATE = "print(bytes(robot.agent.weights).hex(), robot.agent.random.state, robot.task.random.state)"
OTHER_FIRMWARE = """
import learnling.runtime.installation
class Other:
    version, implementation = "another build", sys.implementation
learnling.runtime.installation.sys = Other
"""


def is_kernel(node):
    return isinstance(node, ast.FunctionDef) and VIPER in map(ast.unparse, node.decorator_list)


def kernels():
    for path in sorted(DEVICE_PACKAGE.rglob("*.py")):
        for node in filter(is_kernel, ast.walk(ast.parse(path.read_bytes()))):
            yield path, node.name


def miscompiled(path, kernel, hang=False):
    """The module with each store and result of one kernel off by one, or with an endless loop."""
    tree = ast.parse(slim(path.read_bytes()))
    (function,) = (node for node in ast.walk(tree) if is_kernel(node) and node.name == kernel)
    for node in ast.walk(function):
        target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
        if isinstance(target, ast.Subscript) or (isinstance(node, ast.Return) and node.value):
            node.value = ast.BinOp(node.value, ast.BitXor(), ast.Constant(1))
    if hang:
        function.body[:0] = ast.parse("spin = 1\nwhile spin: spin |= 1").body
    return ast.unparse(tree)


def test_the_known_runs_call_every_kernel_of_the_agents():
    called = set()
    sys.setprofile(lambda at, *_: called.add((Path(at.f_code.co_filename), at.f_code.co_name)))
    try:
        for agent in agent_names():
            assert RUNS[agent]
            for problem, _ in RUNS[agent]:
                replay(build(agent_class(agent), problem))
    finally:
        sys.setprofile(None)
    on_registers, of_the_trace = {"beat", "_set_divider"}, {"spell", "_copy"}
    assert {name for _, name in set(kernels()) - called} == on_registers | of_the_trace


@pytest.mark.tier("micropython")
def test_micropython_gives_every_known_run(tmp_path):
    script = """
    from learnling.agents import agent_class as kind
    from learnling.runtime.known_runs import RUNS
    from learnling.runtime.replay import build, replay
    print([at for at in RUNS for run in RUNS[at] if replay(build(kind(at), run[0])) != run[1]])
    """
    assert on_micropython(tmp_path, script) == "[]\n"


@pytest.fixture
def from_source(tmp_path):
    """Runs a script on the unix port, with a copy of the package as mip would leave it."""
    shutil.copytree(DEVICE_PACKAGE, tmp_path / "learnling")

    def run(script):
        command = [program("micropython"), "-c", script]
        environment = {"MICROPYPATH": f":{TOOLS / 'sim'}:{TOOLS / 'project'}"}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    return run


@pytest.mark.tier("micropython")
def test_a_source_install_proves_each_agent_once_for_each_install(tmp_path, from_source):
    script = f"{BOOT}\n{MAKE_ROBOT}\n{STATE}"
    checking, state = from_source(script).splitlines()
    assert f"paper {CHECKING}" in checking
    assert from_source(script).splitlines() == [state]
    assert f"sarsa {CHECKING}" in from_source(script.replace("'paper'", "'sarsa', tilings=2"))
    assert "unknown agent" in from_source(script.replace("'paper'", "'papre'"))
    assert CHECKING not in from_source(script)
    os.utime(tmp_path / "learnling/runtime/deployed.py", (1, 1))
    assert CHECKING in from_source(script)
    assert CHECKING in from_source(script.replace(MAKE_ROBOT, f"{OTHER_FIRMWARE}\n{MAKE_ROBOT}"))


@pytest.mark.tier("micropython")
def test_a_frozen_package_proves_itself_again_when_its_known_runs_change(tmp_path, from_source):
    freeze = "from learnling.runtime import installation\ninstallation.FROZEN = True"
    script = f"{BOOT}\n{freeze}\n{MAKE_ROBOT}"
    assert CHECKING in from_source(script)
    assert from_source(script) == ""
    runs = tmp_path / "learnling/runtime/known_runs.py"
    runs.write_text(runs.read_text().replace(RUNS["paper"][0][1], "00000000"))
    assert "not 00000000" in from_source(script)


@pytest.mark.tier("micropython")
def test_a_source_install_is_refused_where_the_compiler_is_known_to_be_wrong(from_source):
    script = f"""{BOOT}
import learnling.runtime.proof
class Old:
    class implementation:
        version, _machine = (1, 25, 0, ""), "Generic ESP32 module with ESP32"
learnling.runtime.proof.sys = Old
{MAKE_ROBOT}"""
    assert "Refusal: MicroPython 1.25.0 compiles learnling wrongly" in from_source(script)


@pytest.mark.tier("micropython")
def test_a_source_install_with_a_wrong_kernel_makes_no_robot(tmp_path, from_source):
    (tmp_path / "learnling/numeric/rng.py").write_text(
        miscompiled(DEVICE_PACKAGE / "numeric/rng.py", "below")
    )
    for _ in range(2):
        assert "Fault: this board computes paper wrongly" in from_source(f"{BOOT}\n{MAKE_ROBOT}")


@pytest.mark.parametrize(
    ("version", "machine", "compiles", "sound"),
    [
        ((1, 25, 0), "Generic ESP32 module with ESP32", True, False),
        ((1, 25, 0), "TinyS3 with ESP32-S3", True, False),
        ((1, 24, 1), "ESP32C3 module with ESP32C3", True, False),
        ((1, 25, 0), "Raspberry Pi Pico2 with RP2350-RISCV", True, False),
        ((1, 24, 0), "ESP32C3 module with ESP32C3", False, False),
        ((1, 25, 0), "ESP32C3 module with ESP32C3", False, True),
        ((1, 24, 0), "Generic ESP32 module with ESP32", True, True),
        ((1, 26, 0), "TinyS3 with ESP32-S3", True, True),
        ((1, 25, 0), "Raspberry Pi Pico with RP2040", True, True),
    ],
)
def test_firmware_that_is_known_to_go_wrong_is_refused(version, machine, compiles, sound):
    if sound:
        require_sound(version, machine, compiles)
    else:
        with pytest.raises(Refusal, match="install the latest"):
            require_sound(version, machine, compiles)


class Watched(Pins):
    driven = False

    def output(self, pin, high_ns, period_ns):
        self.driven |= high_ns > 0


def deployed(recipe, native=True):
    wiring = plan_wiring(board_named("pico", "micropython"), recipe.task_type())
    return bundle(recipe, wiring, "armv6m", native)


def with_wrong_kernel(recipe, hang):
    source = miscompiled(DEVICE_PACKAGE / "agents/sarsa/__init__.py", "advance", hang)
    return deployed(recipe, native=False) | {
        f"{PACKAGE}/agents/sarsa/__init__.mpy": precompile(source, "", "armv6m")
    }


@pytest.mark.tier("pico")
def test_a_deployed_pico_proves_itself_once_and_its_robot_is_the_same():
    recipe = Recipe("arm", "sarsa", {"tilings": 3, "epsilon": 0.1})
    with Pico(deployed(recipe)) as pico:
        assert CHECKING in pico.execute(WAKE)
        state = pico.execute(STATE).splitlines(True)[-1]  # after viper's own known run
        assert "repl.replay" not in pico.execute("import sys; print(list(sys.modules))")
        files = pico.files()
    with Pico(files) as pico:
        assert CHECKING not in pico.execute(WAKE)
        assert pico.execute(STATE) == state
    with Pico(files | deployed(Recipe("crawler", "sarsa"))) as pico:
        assert CHECKING in pico.execute(WAKE)


@pytest.mark.tier("pico")
def test_a_pico_with_a_wrong_kernel_does_not_move():
    with Pico(with_wrong_kernel(Recipe("arm", "sarsa"), False), pins := Watched()) as pico:
        for _ in range(2):
            with pytest.raises(GuestError, match="Fault: this board computes sarsa wrongly"):
                pico.execute(f"{WAKE}; robot.learn(1)")
    assert not pins.driven


@pytest.mark.tier("pico")
def test_a_pico_that_hangs_has_said_why_and_does_not_move():
    with Pico(with_wrong_kernel(Recipe("arm", "sarsa"), True), pins := Watched()) as pico:
        pico.execute("pass")
        pico.typed += f"{WAKE}; robot.learn(1)".encode() + END
        assert b"If the board hangs" in pico.read_until(b"micropython.org/download\r\n", 2)
        deadline = pico.microseconds + 500_000
        while pico.microseconds < deadline:
            pico.turn()
        assert not pico.printed
    assert not pins.driven
