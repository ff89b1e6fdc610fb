"""Real mpremote and deploy, against real firmware on the emulated Pico."""

import ast
import errno
import os
import re
import select
import shlex
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import serial

from learnling_tools.deploy import port, remote
from learnling_tools.deploy.bundle import AT_POWER_UP, MAIN, START, bundle
from learnling_tools.deploy.origins import ORIGINS
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import Circuit
from learnling_tools.targets.pico.emulator import Pico
from learnling_tools.targets.pico.wired import WiredPins
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.commands import ROOT, learnling, learnling_json, refusal
from support.serial_pico import SerialPico

pytestmark = pytest.mark.tier("pico")

PICO = board_named("pico", "micropython")
AGENT_NAME = "from learnling import Robot; print(Robot().agent.name)"
WEIGHTS = "print(bytes(robot.agent.weights).hex())"
FILL = """
import os
try:
    for number in range(400):
        with open(str(number), "wb") as file:
            file.write(bytes(4000))
except OSError:
    for number in range({}):
        os.remove(str(number))
"""


def arm_pins():
    rig = build_rig(Recipe("arm"), {})
    return WiredPins(Circuit(rig, plan_wiring(PICO, rig.task)))


def deployed(recipe):
    return bundle(recipe, plan_wiring(PICO, recipe.task_type()), "armv6m")


@contextmanager
def mpremote_repl(pico):
    """Gives a function that types a line at mpremote's terminal, and returns the answer."""
    keyboard, terminal = os.openpty()

    def read_until(ending):
        text = b""
        while not text.endswith(ending):
            assert select.select([keyboard], [], [], 300)[0], text
            text += os.read(keyboard, 1)
        return text.decode()

    def enter(line):
        os.write(keyboard, line.encode() + b"\r")
        return read_until(b"\n>>> ")

    command = [sys.executable, "-m", "mpremote", "connect", pico.port]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal) as process:
        try:
            read_until(b"to exit this shell")
            while not select.select([keyboard], [], [], 0)[0] or b">>> " not in os.read(
                keyboard, 999
            ):
                os.write(keyboard, b"\x02")  # lost until mpremote has taken the terminal
                select.select([], [], [], 0.5)
            enter("pass")
            yield enter
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)


def test_the_readmes_lines_teach_the_arm_on_a_blank_pico(monkeypatch):
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    lines = next(block for block in blocks if "$ learnling deploy" in block).splitlines()
    command = next(line for line in lines if line.startswith("$ learnling deploy"))
    with SerialPico({}, arm_pins()) as pico:
        monkeypatch.setattr(port, "comports", lambda: [SimpleNamespace(device=pico.port, vid=1)])
        status, _, err = learnling(*shlex.split(command, comments=True)[2:])
        assert status == 0, err
        with mpremote_repl(pico) as enter:
            said = "".join(enter(line[4:]) for line in lines if line.startswith(">>> "))
        assert "Traceback" not in said, said
        returns = [int(total) for total in re.findall(r"eval steps \d+ return (-?\d+)", said)]
        assert returns, said
        assert sum(returns) / len(returns) > 46
        assert any(name.startswith("learnling_saves/") for name in pico.files())


def test_mip_installs_a_robot_with_the_default_wiring():
    with SerialPico({}, arm_pins()) as pico:
        pico.mpremote("mip", "install", "package.json", cwd=ROOT)
        said = pico.mpremote("exec", "from learnling import Robot; Robot().learn(2)")
    assert "episode 2 learn" in said
    assert "ended" in said


def test_a_task_file_and_its_settings_reach_the_robot(tmp_path):
    (task := tmp_path / "my arm.py").write_text(
        "from learnling import Encoder\n"
        "from learnling.tasks.arm import CELL, Arm\n"
        "class Mine(Arm):\n"
        "    name = 'mine'\n"
        "    parts = Arm.parts[: CELL + 1] + (Encoder('wheel'),)\n"
    )
    (wiring := tmp_path / "wiring.toml").write_text("led = 3")
    with SerialPico(deployed(Recipe("arm", "sarsa"))) as pico:
        words = ("--agent", "sarsa", "--set", "lam=0.25", "--wiring", wiring, "--port", pico.port)
        report = learnling_json("deploy", task, *words)
        said = pico.mpremote(
            "exec",
            "from learnling import Robot; robot = Robot(); robot.learn(1, 3)\n"
            "print(robot.task.name, robot.get('lam'), robot.hardware.wiring['led'])",
        )
    assert (report["board"], report["pins"]["cell"]) == ("pico", "GP26")
    assert "mine 0.25 {'pin': 3}" in said


def test_start_waits_gives_way_to_ctrl_c_and_resumes():
    recipe = Recipe("arm", "paper")
    pins = arm_pins()
    with Pico(deployed(recipe) | AT_POWER_UP, pins) as pico:
        pico.read_until(b"episode 1 learn", 100)
        assert any(pins.circuit.duties.values())
        pico.typed += b"\x03"
        pico.read_until(b">>> ", 5)
        assert not any(pins.circuit.duties.values())
        learned = pico.execute(WEIGHTS).splitlines()[-1] + "\n"  # after viper's known run
        files = pico.files()
    pins = arm_pins()
    with Pico(files, pins) as pico:
        while pico.microseconds < 4_000_000:
            pico.turn()
        pico.typed += b"\x03"
        pico.read_until(b">>> ", 0.5)
        assert "base" not in pins.circuit.rig.inputs  # no servo has had a pulse
        pico.execute("from learnling import Robot; robot = Robot()")
        assert pico.execute(WEIGHTS) == learned
    assert learned.strip() != bytes(recipe.build().agent.weights).hex()


def test_a_robots_steps_allocate_nothing_with_the_protocol_live():
    garbage = (
        "import gc; robot.learn(1, {}); used = gc.mem_alloc(); gc.collect()\n"
        "print(used - gc.mem_alloc())"
    )
    with Pico(deployed(Recipe("arm", "paper"))) as pico:
        pico.execute("from learnling import Robot; robot = Robot(); robot.learn(1, 1)")
        short, long = (int(pico.execute(garbage.format(steps)).split()[-1]) for steps in (2, 102))
    assert long - short < 100  # the least that 100 allocations take is 1,600 bytes


def test_deploy_stops_a_learning_robot_and_keeps_its_weights():
    with SerialPico(deployed(Recipe("arm", "paper")), arm_pins()) as pico:
        pico.mpremote("exec", "--no-follow", "from learnling import Robot; Robot().learn()")
        while not pico.pins.circuit.duties[PICO.wiring["arm"]["led"]["pin"]]:
            select.select([], [], [], 0.001)
        report = learnling_json("deploy", "arm", "--agent", "paper", "--start", "--port", pico.port)
        assert report["written"] == [ORIGINS, START, MAIN]
        assert report["warning"] is None
        assert not any(pico.pins.circuit.duties.values())
        assert "resumed from" in pico.mpremote("exec", AGENT_NAME)


@pytest.mark.parametrize("spare_blocks", [0, 3])
def test_a_full_file_system_leaves_the_board_as_it_was(spare_blocks):
    with SerialPico(deployed(Recipe("arm", "paper")) | {"photos": bytes(950_000)}) as pico:
        pico.mpremote("exec", FILL.format(spare_blocks))
        files = pico.files()
        line = refusal("deploy", "beam", "--agent", "ssr", "--port", pico.port)
        assert "file system is full, so nothing was changed: make room" in line
        assert pico.files() == files
        assert pico.mpremote("exec", AGENT_NAME).split()[-1] == "paper"


def test_after_a_power_cut_in_the_switch_the_board_runs_one_deployment(monkeypatch):
    """The flash is read back after each call that renames or removes, and booted afresh."""
    states = []
    call = remote.Remote.on_files

    def watched(self, method, *given):
        answer = call(self, method, *given)
        if method in ("rename", "remove") and pico.files() not in states:
            states.append(pico.files())
        return answer

    monkeypatch.setattr(remote.Remote, "on_files", watched)
    with SerialPico(deployed(Recipe("arm", "paper"))) as pico:
        learnling_json("deploy", "beam", "--agent", "ssr", "--start", "--port", pico.port)
    found = []
    for files in states:
        with Pico(files) as pico:
            while pico.microseconds < 1_000_000 and not pico.idle:
                pico.turn()
            pico.typed += b"\x03\r"
            starts = b"Learning starts" in pico.read_until(b">>> ", 1)
            said = pico.execute(
                "from learnling.runtime.deployed import deployed\n"
                "session, pins = deployed(None, None, 0, None, {}, False)\n"
                "print((session.agent.name, pins))"
            )
            found.append((starts, *ast.literal_eval(said)))
    old = (False, "paper", plan_wiring(PICO, Recipe("arm").task_type()))
    new = (True, "ssr", plan_wiring(PICO, Recipe("beam").task_type()))
    assert found == [old] * 2 + [new] * 5


def test_old_firmware_is_told_to_upgrade_and_left_as_it_was():
    # There is only one image to emulate, so boot.py makes it report an old version.
    boot = (
        b"import sys\n"
        b"class Old:\n"
        b"    class implementation:\n"
        b"        name, version = 'micropython', (1, 18, 0)\n"
        b"sys.modules['sys'] = Old\n"
    )
    with SerialPico({"boot.py": boot}) as pico:
        line = refusal("deploy", "arm", "--board", "pico", "--port", pico.port)
        assert "runs micropython 1.18.0" in line
        assert "micropython.org/download" in line
        assert pico.files() == {"boot.py": boot}
        assert pico.mpremote("eval", "6 * 7").strip() == "42"


def test_a_busy_port_and_the_wrong_board_get_advice():
    with SerialPico({}) as pico:
        with serial.Serial(pico.port, exclusive=True):
            assert "busy. Close the program" in refusal("deploy", "arm", "--port", pico.port)
        line = refusal("deploy", "arm", "--board", "esp32", "--port", pico.port)
        assert "use --board pico" in line
        assert pico.files() == {}


def test_a_silent_port_gets_advice(monkeypatch):
    monkeypatch.setattr(remote, "PATIENCE_SECONDS", 0.1)
    ends = os.openpty()
    try:
        assert "no MicroPython answers" in refusal("deploy", "arm", "--port", os.ttyname(ends[1]))
    finally:
        for end in ends:
            os.close(end)


def test_a_forbidden_port_gets_advice():
    assert "dialout" in str(port.cannot_open("port", serial.SerialException(errno.EACCES, "")))
