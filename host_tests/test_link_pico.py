"""The protocol over USB, and saves to flash, on real firmware in the emulated Pico."""

import random
from pathlib import Path

import pytest

from learnling_tools.deploy.bundle import bundle
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import Circuit
from learnling_tools.targets.pico.emulator import Pico
from learnling_tools.targets.pico.wired import WiredPins
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.commands import learnling
from support.serial_pico import SerialPico

pytestmark = pytest.mark.tier("pico")

STORED = Path(__file__).parent / "data" / "version-1.ckpt"


def files_and_pins(recipe, native=True):
    rig = build_rig(recipe, {})
    wiring = plan_wiring(board_named("pico", "micropython"), rig.task)
    return bundle(recipe, wiring, "armv6m", native), WiredPins(Circuit(rig, wiring))


def test_pushed_weights_come_back_after_a_power_cycle(tmp_path):
    files, _ = files_and_pins(Recipe("arm", "paper"))
    for command, path in (("push", STORED), ("pull", tmp_path / "back.ckpt")):
        with SerialPico(files) as pico:
            status, _, err = learnling(command, path, "--port", pico.port)
            assert status == 0, err
            files = pico.files()
    assert path.read_bytes() == STORED.read_bytes()


def report_after_a_flood(source, native):
    noise = bytes(random.Random(0).choices(range(14, 256), k=100))
    with Pico(*files_and_pins(Recipe("beam"), native)) as pico:
        pico.execute("pass")
        pico.typed += source.encode() + b"\x04"
        pico.read_until(b"ready", 30)
        while b"episode 1" not in pico.printed:
            assert pico.microseconds < 60e6, pico.printed
            if not pico.typed:
                pico.typed += b"list\r" + noise + b"\r"
            pico.turn()
        pico.typed.clear()
        assert b"setting fence" in pico.read_until(b"result", 30)
        return pico.read_until(b"\r\n", 1).split()


def test_machine_code_keeps_its_beat_under_a_flood_of_input():
    source = """
from learnling import Robot
robot = Robot()
print("ready")
robot.learn(1, 8)
print("result", robot.hardware.overruns)
"""
    assert report_after_a_flood(source, True) == [b"0"]


def test_the_beam_keeps_its_beat_and_allocates_nothing_under_a_flood_of_input():
    source = """
import gc
from learnling import Robot
robot = Robot()
used = [0, 0]
def mark(event, _):
    if event == 2:
        print("ready")
    if event == 3 and robot.runner.session.steps in (1, 7):
        used[robot.runner.session.steps > 1] = gc.mem_alloc()
robot.hardware.mark = mark
robot.learn(1, 8)
print("result", used[0] > 0, used[1] - used[0], robot.hardware.overruns)
"""
    assert report_after_a_flood(source, False) == [b"True", b"0", b"0"]
