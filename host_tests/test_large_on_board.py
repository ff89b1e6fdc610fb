"""The largest mpc on a stock Pico: every call fits, loses nothing, and is soon over."""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pytest

from learnling_tools.bench.robot import WAKE
from learnling_tools.deploy.bundle import bundle
from learnling_tools.project.recipe import Recipe
from learnling_tools.sim.circuit import Circuit
from learnling_tools.targets.host.runtime import CPython
from learnling_tools.targets.pico.emulator import END, GuestError, Pico
from learnling_tools.targets.pico.wired import WiredPins
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.avr import Bench
from support.commands import ROOT

pytestmark = pytest.mark.tier("pico")

WIDE = Recipe(str(ROOT / "host_tests" / "cases" / "wide.py"), "mpc", {"effort": 500})
SLOT = "learnling_saves/mpc-wide."
# With no sensor to confirm, the steps would go on for a minute.
SHORT_SELFTEST = """
import learnling.repl.exercises
learnling.repl.exercises.exercise = lambda rehearsal, actions: None
print(robot.selftest())
"""


@contextmanager
def pico_with(recipe=WIDE, files=None):
    rig = Bench(recipe.build().task, 0)
    wiring = plan_wiring(board_named("pico", "micropython"), rig.task)
    pins = WiredPins(Circuit(rig, wiring))
    with Pico(bundle(recipe, wiring, "armv6m") | (files or {}), pins) as pico:
        yield pico


@cache
def learned(*episodes, seed=0):
    """The checkpoint that CPython has after episodes of these lengths."""
    recipe = replace(WIDE, seed=seed)
    with CPython(recipe, Bench(recipe.build().task, 0)) as runtime:
        runtime.session.task.io.mark = lambda *_: None
        for steps in episodes:
            runtime.episode(True, steps)
        return runtime.checkpoint()


def saved(pico, slot):
    return pico.files()[f"{SLOT}{slot}"][2 : 2 + len(learned())]


def seconds_of(pico, source):
    began = pico.microseconds
    pico.execute(source)
    return (pico.microseconds - began) / 1e6


def test_it_learns_the_same_once_it_has_objects_and_a_selftest_loses_nothing():
    with pico_with() as pico:
        pico.execute(f"{WAKE}; robot.learn(1, 4)")
        assert saved(pico, 0) == learned(4)
        pico.execute("robot.agent; robot.learn(1, 5)")
        assert saved(pico, 1) == learned(4, 5)
        assert pico.execute(SHORT_SELFTEST).endswith("ms\nPassed.\nTrue\n")
        pico.execute("robot.save('a')")
        assert pico.files()["a"] == learned(4, 5)
        assert int(pico.execute("import gc; gc.collect(); print(gc.mem_free())")) > 70_000


def test_arguments_reach_the_machine_code():
    with pico_with(replace(WIDE, settings={"effort": 600})) as pico:
        out = pico.execute(
            "from learnling import Robot; robot = Robot(seed=3, effort=500); robot.learn(1, 9)"
        )
        assert "not as it was deployed" not in out
        assert saved(pico, 0) == learned(9, seed=3)


def test_files_come_and_go(tmp_path):
    (tmp_path / "start").write_bytes(learned(4))
    other = learned(4, 5)
    bad = other[:-9] + bytes([other[-9] ^ 1]) + other[-8:]
    files = {"other": other, "bad": bad, SLOT + "7": b"\xa5\0" + bad}
    with pico_with(replace(WIDE, load=tmp_path / "start"), files) as pico:
        out = pico.execute(WAKE)
        assert f"{SLOT}7 is damaged" in out and "started from the deployed weights" in out
        with pytest.raises(GuestError, match="bad is damaged"):
            pico.execute("robot.load('bad')")
        pico.execute("robot.load('other'); robot.save('copy')")
        assert (pico.files()[SLOT + "replaced"], pico.files()["copy"]) == (learned(4), other)
        assert seconds_of(pico, "robot.save()") < 0.5


def test_machine_code_saves_in_half_a_second_and_resumes():
    other = learned(4, 5)
    with pico_with(files={SLOT + "0": b"\xa5\0" + learned(4)}) as pico:
        assert f"resumed from {SLOT}0" in pico.execute(WAKE)
        assert seconds_of(pico, "robot.save()") < 0.5
        assert saved(pico, 1) == learned(4)
        # A push that is given up leaves bytes in the block, which must reach no file.
        pico.typed += b"robot.serve()" + END
        for line in ("push", f"data {other[:12].hex()}", "save"):
            pico.typed += line.encode() + b"\n"
            pico.read_until(b"ok", 5)
        assert saved(pico, 0) == saved(pico, 1) == learned(4)


def test_the_motors_are_off_during_a_save_and_the_run_goes_on():
    with pico_with() as pico:
        pico.execute(WAKE)
        motors = pico.pins.circuit.rig.inputs
        pico.typed += b"robot.learn(1, 8)" + END
        while not any(motors.values()):
            pico.turn()
        pico.typed += b"save\n"
        off_us = 0
        while b"ok" not in pico.printed:
            before = pico.microseconds
            pico.turn()
            off_us += 0 if any(motors.values()) else pico.microseconds - before
        assert 100_000 < off_us < 500_000
        assert b"episode 1 learn steps 8" in (out := pico.read_until(END + b">", 5))
        assert b"ault" not in out


def test_a_second_robot_that_cannot_fit_says_so_and_the_first_goes_on():
    with pico_with() as pico:
        pico.execute(f"{WAKE}; robot.learn(1, 4)")
        pico.execute("import gc; ballast = [bytes(500) for _ in range(gc.mem_free() // 536 - 60)]")
        for source in ("Robot()", "robot.agent"):
            with pytest.raises(GuestError, match="Refusal: the heap has no room for that"):
                pico.execute(source)
        pico.execute("ballast.clear(); robot.learn(1, 5)")
        assert saved(pico, 1) == learned(4, 5)
