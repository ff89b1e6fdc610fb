"""The rotary pendulum's task, on its model."""

import math

import pytest
from pytest import approx

from learnling.errors import Fault
from learnling_tools.gym.rig_env import RigEnv
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate


@pytest.mark.parametrize("rig", [{}, {"polarity": -1}, {"dead_band": 0.3, "supply": 0.7}], ids=str)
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
