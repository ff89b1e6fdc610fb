"""`pointer` on robots other than the arm, with other rewards."""

import random
from statistics import fmean

import pytest

from learnling import Box, Discrete, Refusal, ServoSteps
from learnling.agents.pointer import Pointer
from learnling.buffers import table
from learnling_tools.check.overflow import board_integers


def trial(agent, starts, outcome):
    """The switch's state at each step of one episode."""
    space = agent.actions
    pose = table("h", map(starts.randint, space.joints.low, space.joints.high, strict=False))
    action, switches = agent.start(pose), []
    while len(switches) < 400:
        for joint, angle in enumerate(pose):
            pose[joint] = space.moved(action, joint, angle)
        switches.append(space.switched(action))
        reward, ended = outcome(pose, switches[-1])
        if ended:
            agent.end(reward)
            break
        action = agent.step(reward, pose)
    return switches


def trained(space, outcome, **settings):
    agent, starts = Pointer(space.joints, space, **settings), random.Random(0)
    with board_integers():
        for _ in range(3):
            trial(agent, starts, outcome)
    for _ in range(40):
        trial(agent, starts, outcome)
    agent.learning = False
    return [trial(agent, starts, outcome) for _ in range(30)]


def near(pose, goal, distance):
    return all(abs(angle - wanted) <= distance for angle, wanted in zip(pose, goal, strict=True))


@pytest.mark.parametrize(
    ("low", "high", "step", "goal", "distance", "most_steps"),
    [
        ((-90,), (90,), 5, (40,), 4, 13),
        ((0, 1000), (180, 2000), 30, (60, 1500), 40, 13),
        ((0, 0, 0), (180, 180, 180), 30, (140, 40, 90), 30, 5),
        ((0,) * 4, (90,) * 4, 30, (90, 0, 45, 45), 25, 4),
    ],
)
def test_any_joints_reach_a_goal_that_only_ends_the_cost(
    low, high, step, goal, distance, most_steps
):
    episodes = trained(
        ServoSteps(Box(low, high), step), lambda pose, _: (-1, near(pose, goal, distance))
    )
    assert fmean(map(len, episodes)) <= most_steps


SWITCHED = ServoSteps(Box((0, 0), (155, 155)), 20, switch=True)


@pytest.mark.parametrize("needed", [0, 1])
@pytest.mark.parametrize("cheaper", [0, 1])
def test_it_learns_which_way_the_switch_pays_and_which_way_is_cheap(needed, cheaper):
    def outcome(pose, switch):
        if switch == needed and near(pose, (30, 120), 22):
            return 900, True
        return (-3 if switch == cheaper else -40), False

    episodes = trained(SWITCHED, outcome)
    assert {switches[-1] for switches in episodes} == {needed}
    assert fmean(switch == cheaper for switches in episodes for switch in switches[:-1]) > 0.85
    assert fmean(map(len, episodes)) < 4.5


def test_an_end_that_hurts_is_not_taken_for_the_goal():
    endings = []

    def outcome(pose, _):
        reward = 5 if near(pose, (140, 140), 20) else -100 if near(pose, (0, 0), 30) else -1
        endings.append(reward)
        return reward, reward != -1

    trained(ServoSteps(SWITCHED.joints, 20), outcome)
    assert [reward for reward in endings if reward != -1][-30:].count(5) >= 27


@pytest.mark.parametrize("budget", [150, 400, 1024, 8192])
def test_the_budget_is_kept(budget):
    assert Pointer(SWITCHED.joints, SWITCHED, budget=budget).size() <= budget


@pytest.mark.parametrize(
    ("actions", "budget"),
    [(Discrete(3), 1024), (SWITCHED, 60), (ServoSteps(Box((0, 0), (9, 30000)), 1), 1024)],
)
def test_what_it_cannot_serve_is_refused(actions, budget):
    with pytest.raises(Refusal, match="pointer"):
        Pointer(SWITCHED.joints, actions, budget=budget)


@pytest.mark.parametrize("wild", [-32767, -300, 32767])
@pytest.mark.parametrize("cheaper", [0, 1])
def test_it_finds_the_cheap_way_to_travel_after_a_wild_first_step(wild, cheaper):
    first = iter([wild])

    def outcome(pose, switch):
        if switch and near(pose, (30, 120), 22):
            return 900, True
        cost = -3 if switch == cheaper else -40
        return cost if switch else next(first, cost), False

    episodes = trained(SWITCHED, outcome)
    assert fmean(switch == cheaper for switches in episodes for switch in switches[:-1]) > 0.85
