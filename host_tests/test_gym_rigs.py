import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from learnling.errors import Refusal
from learnling.tasks import NAMES
from support.commands import learnling_json

pytestmark = pytest.mark.filterwarnings("error")


def make(name, **keywords):
    return gymnasium.make(f"learnling_tools.gym:learnling/{name.title()}-v0", **keywords)


def play(environment, actions):
    """Each step's reward, and whether the episode was terminated and truncated."""
    environment.reset(seed=1)
    rewards = []
    for action in actions:
        observation, reward, terminated, truncated, _ = environment.step(action)
        assert observation in environment.observation_space
        rewards.append(reward)
        if terminated or truncated:
            return rewards, terminated, truncated
    raise AssertionError("the episode did not end")


@pytest.mark.parametrize("name", NAMES)
def test_each_rig_passes_check_env(name):
    with make(name) as environment:
        check_env(environment.unwrapped)


def test_the_id_with_a_module_needs_no_import():
    source = "import gymnasium; gymnasium.make('learnling_tools.gym:learnling/Arm-v0').reset()"
    subprocess.run([sys.executable, "-c", source], check=True)


def test_the_arm_is_truncated_in_the_dark_and_terminated_by_a_hit():
    stay, stay_lit = 4, 13
    assert play(make("arm"), [stay] * 300) == ([-1] * 200, False, True)
    everywhere = {"cone": 180, "cell_x": 0, "cell_y": 20}
    assert play(make("arm", rig=everywhere), [stay, stay_lit]) == ([-1, 50], True, False)


def test_the_beam_fails_under_full_drive():
    rewards, terminated, _ = play(make("beam"), [np.ones(1, np.float32)] * 100)
    assert (rewards[-1], sum(rewards), terminated) == (-1, -1, True)


def test_an_action_out_of_range_is_refused():
    with pytest.raises(Refusal, match="from 0 to 17"):
        play(make("arm"), [18])


def test_a_frame_shows_the_robot_move():
    environment = make("crawler", render_mode="rgb_array")
    environment.reset(seed=0)
    before = environment.render()
    environment.step(0)
    environment.step(8)
    assert (environment.render() != before).any()


def test_the_command_learns_to_crawl():
    (run,) = learnling_json("gym", "learnling/Crawler-v0", "--episodes", 100)["runs"]
    assert run["score"] > 400  # the best gait makes 676
