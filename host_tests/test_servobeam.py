"""The servo's ball and beam with either ranger, on its model."""

import pytest

from learnling.errors import Fault
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate
from support import robots

either_ranger = pytest.mark.parametrize("task", ["servobeam", "laserbeam"])


def run(task, rig=None, **settings):
    recipe = Recipe(task, "balancer", settings)
    built = build_rig(recipe, rig or {}, 4)
    built.hold_seconds, built.trial_seconds, built.evaluation_episodes = 20, 20, 1
    return simulate(recipe, built, "cpython").results


@pytest.mark.parametrize(
    ("task", "target", "rig"),
    [("servobeam", -120, {"delay": 100}), ("laserbeam", 120, {"polarity": -1})],
)
def test_it_restarts_by_itself_and_holds_the_ball_at_the_target(task, target, rig):
    results = run(task, rig, target=target)
    assert 1 <= results["failed_trials"] <= 2 and results["full_length_share"] == 1
    assert results["error_mm"] < 5


def test_a_target_beyond_the_track_stops_short_of_its_end():
    results = run("servobeam", target=400)
    assert results["full_length_share"] == 1
    assert results["place_mm"] == pytest.approx(150, abs=5)


def test_a_dead_servo_is_a_fault():
    with pytest.raises(Fault, match="the ball does not roll"):
        run("servobeam", {"polarity": 0})


@pytest.fixture
def robot_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda task: robots.power_up(monkeypatch, task, "balancer")


@either_ranger
def test_the_selftest_passes(robot_on, capsys, task):
    robot = robot_on(task)
    assert robot.selftest()
    print(out := capsys.readouterr().out)
    assert out.endswith("\nPassed.\n")
    assert robots.outputs_are_off(robot)


@either_ranger
def test_the_selftest_names_a_ranger_that_misses_the_ball(robot_on, capsys, task):
    robot = robot_on(task)
    robot.circuit.rig.read = lambda _: 0.48
    assert not robot.selftest()
    assert "the ranger's aim" in capsys.readouterr().out
