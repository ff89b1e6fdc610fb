"""The crawler's task and rig, and `gait` on them."""

import pytest

from learnling import Box, Refusal, ServoSteps
from learnling.agents.gait import Gait
from learnling.buffers import table
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.rigs.crawler import best_speed
from learnling_tools.targets import simulate
from support.commands import learnling_json


@pytest.mark.parametrize(("height", "best"), [(40, 6.75), (30, 6.00)])
def test_two_minutes_give_nine_tenths_of_the_best_gait(height, best):
    assert best_speed(height) == pytest.approx(best, abs=0.01)
    (run,) = learnling_json("sim", "crawler", "--rig", f"height={height}")["runs"]
    assert run["learning_steps"] == 600
    assert run["score"] >= 0.9 * 100 * best


def test_the_encoder_gives_the_task_the_true_signed_travel():
    recipe = Recipe("crawler")
    rig, rewards = build_rig(recipe, {}), []
    score = rig.score
    rig.score = lambda episode, reward: (rewards.append(reward), score(episode, reward))
    run = simulate(recipe, rig)
    assert min(rewards) < 0
    assert sum(rewards) == sum(episode.total for episode in run.episodes)


def test_a_checkpoint_walks_at_once(tmp_path):
    recipe = Recipe("crawler")
    (tmp_path / "gait.ckpt").write_bytes(simulate(recipe, build_rig(recipe, {})).checkpoint)
    (run,) = learnling_json("sim", "crawler", "--episodes", 0, "--load", tmp_path / "gait.ckpt")[
        "runs"
    ]
    assert run["share_of_best"] > 0.95


def test_it_adapts_when_the_floor_changes():
    recipe = Recipe("crawler")
    rig = build_rig(recipe, {"height": 30}, 30)
    rig.prepare = lambda _: setattr(rig, "height", 30 if len(rig.episodes) <= 6 else 40)
    assert simulate(recipe, rig).results["share_of_best"] > 0.85


def test_one_joint_with_a_magnet_learns_to_inch_along():
    space = ServoSteps(Box((0,), (50,)), 20, switch=True)  # the last step is a short one
    agent, pose, rewards = Gait(space.joints, space), table("h", [0]), []
    action = agent.start(pose)
    for step in range(300):
        agent.learning = step < 200
        moved = space.moved(action, 0, pose[0])
        rewards.append((pose[0] - moved) * space.switched(action))
        pose[0] = moved
        action = agent.step(rewards[-1], pose)
    assert sum(rewards[-100:]) >= 900


def test_too_many_poses_or_too_few_bytes_are_refused():
    fine = ServoSteps(Box((0, 0), (180, 180)), 5)
    with pytest.raises(Refusal, match="larger steps"):
        Gait(fine.joints, fine)
    with pytest.raises(Refusal, match="needs a budget of 891"):
        Recipe("crawler", settings={"budget": 890}).build()


def test_the_budget_grows_for_four_servos_unless_it_is_set():
    four = ServoSteps(Box((60,) * 4, (120, 90, 120, 90)), 30)
    agent = Gait(four.joints, four)
    assert 8192 < agent.size() <= agent.budget
    with pytest.raises(Refusal, match=f"needs a budget of {agent.budget}"):
        Gait(four.joints, four, budget=8192)
    # Saved settings apply only while the deployed ones stay the same.
    assert Recipe("crawler").build().agent.budget == 8192


def test_no_budget_is_asked_for_that_cannot_be_given():
    huge = ServoSteps(Box((0,) * 4, (90,) * 4), 30, switch=True)
    with pytest.raises(Refusal, match="use larger steps"):
        Gait(huge.joints, huge)
