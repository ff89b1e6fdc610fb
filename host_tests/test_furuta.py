"""The rotary pendulum's task, on its model."""

import math

import pytest
from pytest import approx

from learnling.agents.mpc import Mpc
from learnling.errors import Fault
from learnling_tools.gym.rig_env import RigEnv
from learnling_tools.native.robots import agent_blueprint
from learnling_tools.project.recipe import Recipe
from learnling_tools.report import animation
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate
from support import robots

RIGS = [{}, {"polarity": -1}, {"dead_band": 0.3, "supply": 0.7}]


@pytest.mark.parametrize("rig", RIGS, ids=str)
def test_it_finds_the_middle_and_where_the_pole_hangs(rig):
    with RigEnv("furuta", rig=rig) as environment:
        for _ in range(2):
            (place, _, angle, speed), _ = environment.reset()
            assert place == approx(1024 * environment.rig.truth("arm") / 2.3, abs=12)
            truth = 1024 * environment.rig.truth("pole") / math.pi
            assert (angle - truth) % 2048 == approx(1024, abs=8)
            assert abs(place) < 512 and abs(angle) > 900
            for _ in range(40):
                (_, _, _, speed), *_ = environment.step([-0.5 if speed > 0 else 0.5])


def test_an_episode_ends_before_the_arm_meets_a_stop():
    with RigEnv("furuta") as environment:
        environment.reset(seed=0)
        ended = False
        while not ended:
            _, reward, ended, *_ = environment.step([0.25])
        assert reward == -200 and 2.0 < environment.rig.truth("arm") < 2.3


def faulty(settings=None, rig_settings=None, frozen=None):
    recipe = Recipe("furuta", "mpc", {"effort": 1300} | (settings or {}))
    rig = build_rig(recipe, rig_settings or {})
    read = rig.read
    rig.read = lambda part: 0 if part == frozen else read(part)
    with pytest.raises(Fault) as fault:
        simulate(recipe, rig, "native")
    return str(fault.value)


def test_each_fault_names_its_cause():
    assert "the arm does not swing" in faulty(rig_settings={"polarity": 0})
    assert "the arm does not swing" in faulty(frozen="arm")
    assert "the pole never moves" in faulty(frozen="pole")
    assert "`counts`" in faulty({"counts": 2400})


@pytest.fixture
def robot_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda rig: robots.power_up(monkeypatch, "furuta", "mpc", rig, effort=500)


@pytest.mark.parametrize("settings", RIGS, ids=str)
def test_the_selftest_passes_and_meets_each_stop_only_once_and_slowly(robot_on, capsys, settings):
    robot = robot_on(settings)
    rig, weights = robot.circuit.rig, list(robot.agent.weights)
    advance, impacts = rig.advance, []

    def watched(seconds):
        before = abs(rig.truth("arm"))
        advance(seconds)
        assert abs(rig.inputs.get("motor", 0)) < 0.7
        if before < 2.29 <= abs(rig.truth("arm")):
            impacts.append((abs(rig.truth("arm")) - before) / seconds)

    rig.advance = watched
    assert robot.selftest()
    assert capsys.readouterr().out.endswith("\nPassed.\n")
    assert len(impacts) == 2 and max(impacts) < 7  # radians a second
    assert robot.circuit.microseconds < 30e6
    assert robots.outputs_are_off(robot) and list(robot.agent.weights) == weights


@pytest.mark.parametrize("frozen", ["arm", "pole"])
def test_the_selftest_names_a_dead_encoder(robot_on, capsys, frozen):
    robot = robot_on({})
    rig = robot.circuit.rig
    read = rig.read
    rig.read = lambda part: 0 if part == frozen else read(part)
    assert not robot.selftest()
    assert f"{frozen} never changes" in capsys.readouterr().out
    assert robots.outputs_are_off(robot)


def test_the_animation_runs_mpc_as_machine_code(monkeypatch):
    recipe = Recipe("furuta", "mpc", {"effort": 700})
    monkeypatch.setattr(animation, "FRAMES", 3)
    agent_blueprint(recipe.build().agent)  # translated while it is whole
    monkeypatch.setattr(Mpc, "act", lambda *_: pytest.fail("it ran on CPython"))
    assert len(animation.film(recipe, build_rig(recipe, {}), True, "")) == 3
