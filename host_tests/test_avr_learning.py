"""Closed loops: the real firmware under simavr, against the same rigs as CPython."""

import pytest

from learnling_tools.project.recipe import Recipe
from learnling_tools.targets.avr.compiler import HERTZ
from support.commands import ROOT, learnling_json, refusal

pytestmark = pytest.mark.tier("avr-gcc", "simavr")


def run(*words, runtime="avr"):
    return learnling_json("sim", *words, "--runtime", runtime)["runs"][0]


def assert_fits_as_auto_must(task, result):
    period_cycles = Recipe(task).task_type().period_ms * HERTZ // 1000
    assert 0 < result["mean_step_cycles"] <= result["max_step_cycles"] <= period_cycles / 3
    assert result["saved_bytes"] < result["ram_bytes"] <= 1792
    assert result["overruns"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_paper_learns_a_hundred_times_faster_than_its_own_firmware(seed):
    words = ("arm", "--agent", "paper", "--seeds", seed)
    result = run(*words)
    assert result["score"] >= run(*words, runtime="cpython")["score"] - 1
    assert 500 < result["mean_step_cycles"] <= 5400
    assert result["saved_bytes"] < result["ram_bytes"] <= 727


def test_auto_learns_the_arm():
    result = run("arm")
    assert result["score"] >= result["best_possible"] - 1.5
    assert result["false_hits"] == 0
    assert_fits_as_auto_must("arm", result)


@pytest.mark.parametrize("rig", [["polarity=1"], ["polarity=-1", "dropout=0.02"]])
def test_auto_learns_the_beam(rig):
    result = run("beam", "--rig", *rig)
    assert result["held"]
    assert result["failed_trials"] <= 3
    assert result["full_length_share"] >= 0.9
    assert_fits_as_auto_must("beam", result)


def test_ssr_learns_the_beam_with_a_table_that_can_be_saved():
    result = run("beam", "--agent", "ssr", "--set", "budget=784")
    assert result["saved_bytes"] <= 480
    assert result["held"]
    assert result["failed_trials"] <= 350


def test_the_crawler_learns_a_gait():
    result = run("crawler")
    assert result["share_of_best"] >= 0.9
    assert_fits_as_auto_must("crawler", result)


def test_a_users_task_file_learns():
    result = run(ROOT / "examples/cartpole.py")
    assert result["held"]
    assert result["overruns"] == 0


@pytest.mark.parametrize("robot", ["segway", "upright"])
def test_a_robot_at_100_hz_is_never_late_while_it_learns_and_saves(robot):
    result = run(ROOT / f"host_tests/cases/{robot}.py", "--episodes", 4)
    assert result["learning_seconds"] > 30  # by when a save has begun
    assert result["overruns"] == 0


def test_a_checkpoint_goes_to_the_avr_and_back_unchanged(tmp_path):
    trained = run("arm", "--out", tmp_path / "there", runtime="cpython")
    there, back = tmp_path / "there/seed-0.ckpt", tmp_path / "back/seed-0.ckpt"
    result = run("arm", "--load", there, "--episodes", 0, "--out", back.parent)
    assert back.read_bytes() == there.read_bytes()
    assert result["score"] >= trained["score"] - 1


def test_a_fault_on_the_chip_reaches_the_user():
    assert "too bright" in refusal("sim", "arm", "--runtime", "avr", "--rig", "ambient=0.99")
