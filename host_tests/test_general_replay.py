"""`general` learns again from kept steps, and what it has learned holds when it is frozen."""

import random
from array import array
from pathlib import Path

import pytest

from learnling import Box, Discrete, Refusal
from learnling.agents.general import General
from learnling.agents.general.memory import Memory
from learnling.numeric.rng import Random
from learnling.storage.checkpoint import Checkpoint
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate

CASES = Path(__file__).parent / "cases"
LINE = Box((0,), (1000,))
LENGTH = 40


def at(place):
    return array("h", [25 * place])


def value_at(agent, place):
    """In counts of reward, by the table that is learning."""
    returns = agent.returns
    value = returns.value(returns.visit(at(place), returns.weights))
    return (value + agent.optimistic_value()) / agent.worth(1)


def walk(agent, prize, doubtful=None):
    """Along the line, with nothing paid until its end."""
    agent.start(at(0))
    for place in range(1, LENGTH):
        agent.skip(at(place)) if place == doubtful else agent.step(0, at(place))
    agent.end(prize)


def walker(**settings):
    return General(LINE, Discrete(1), optimism=0, tilings=40, **settings)


def kept(agent):
    memory = agent.replay.memory
    return list(zip(memory.lengths, memory.endings, strict=True))[: memory.used]


def test_replay_carries_a_prize_further_back_than_the_last_visits():
    values = []
    for effort in (0, 60):
        agent = walker(effort=effort)
        for _ in range(4):
            walk(agent, 50)
        values.append(value_at(agent, 5))
    assert values[0] < 2
    assert 8 < values[1] < 50


def test_a_segment_stops_at_an_end_a_guess_and_a_time_limit():
    agent = walker(effort=1)
    walk(agent, 1)
    walk(agent, 1, doubtful=11)
    agent.start(at(0))
    agent.step(0, at(1))
    agent.start(at(0))
    assert kept(agent) == [(32, 0), (8, 1), (10, 0), (29, 1), (1, 0), (0, 0)]


def test_no_step_is_kept_across_a_spell_without_learning():
    agent = walker(effort=1)
    agent.start(at(0))
    for place, learning in enumerate((True, False, True, True), 1):
        agent.learning = learning
        agent.step(0, at(place))
    assert kept(agent) == [(1, 0), (1, 0)]


def test_a_full_memory_takes_new_steps_and_keeps_some_old_ones():
    memory = Memory(20, 1, 1, Random(0))
    for number in range(50):
        memory.open()
        memory.keep_reward(number, False)
    numbers = sorted(memory.reward(memory.row(segment, 0)) for segment in range(20))
    assert (numbers[0] < 20, numbers[-1]) == (True, 49)


def test_kept_rewards_and_both_tables_follow_a_change_of_scale():
    agent = walker(effort=8)
    for _ in range(3):
        walk(agent, 10)

    def in_counts():
        prize = agent.replay.memory.reward(agent.replay.memory.row(1, 7))
        agent.learning = False
        agent.start(at(38))
        frozen = agent.returns.value(agent.returns.slot)
        return [prize * 40 / agent.worth(1), frozen / agent.worth(1), value_at(agent, 38)]

    before = in_counts()
    agent.halve(2)
    assert in_counts() == pytest.approx(before, rel=0.01)
    assert before[0] == pytest.approx(10, rel=0.01)


@pytest.mark.parametrize("effort", [5, 40])
def test_the_work_of_every_step_is_its_effort(effort):
    agent, calls = walker(effort=effort), []
    for name in ("sweep", "choose_segment"):
        method = getattr(agent.replay, name)
        setattr(agent.replay, name, lambda *given, method=method: calls.append(method(*given)))
    walk(agent, 1)
    assert len(calls) == LENGTH * effort


def test_only_a_session_turns_replay_on_unasked():
    assert General(LINE, Discrete(2)).effort == 0
    assert Recipe("beam", "general").build().agent.effort == 12
    assert Recipe("beam", "general", {"effort": 0}).build().agent.effort == 0


@pytest.mark.parametrize("inputs", [1, 2, 6, 30, 128])
def test_it_replays_within_32_kb_and_not_at_all_on_a_small_chip(inputs):
    box = Box((0,) * inputs, (1000,) * inputs)
    agent = General(box, Discrete(2))
    assert agent.size() <= 32768
    assert agent.replay or inputs == 128
    for settings in ({"replay_bytes": 0}, {"budget": 1536})[: 2 if inputs < 30 else 1]:
        agent = General(box, Discrete(2), **settings)
        assert (agent.replay, agent.average) == (None, None)


def test_a_load_drops_the_kept_steps_and_learning_goes_on_from_it():
    agent, other = walker(effort=8), walker(effort=8)
    for _ in range(20):
        walk(agent, 50)
        walk(other, -50)
    Checkpoint(other, "task", 0).load(Checkpoint(agent, "task", 0).dump(), "it")
    assert kept(other) == []
    assert value_at(other, 38) > 30


def test_the_frozen_values_are_a_mean_over_many_steps():
    agent, luck = General(LINE, Discrete(1), gamma=0, tilings=40), random.Random(0)
    agent.start(at(0))
    live, saved = [], []
    tile = agent.returns.active[0]
    for _ in range(4000):
        agent.step(luck.choice((-1, 1)), at(0))
        live.append(agent.returns.weights[tile])
        saved.append(agent.weights[tile])
    assert 0 < max(saved[-500:]) - min(saved[-500:]) < (max(live[-500:]) - min(live[-500:])) / 4


def test_a_table_gives_every_observation_its_own_values():
    agent = General(Box((0, -3, 5), (255, 1, 6)), Discrete(1), tabular=1)
    cells = set()
    for place in ((a, b, c) for a in range(256) for b in range(-3, 2) for c in (5, 6)):
        agent.returns.visit(array("h", place), agent.weights)
        cells.add(agent.returns.active[0])
    assert cells == set(range(256 * 5 * 2))


@pytest.mark.parametrize(("high", "words"), [((256, 1), "256 levels"), ((99, 99), "too small")])
def test_a_table_that_cannot_be_made_is_refused(high, words):
    with pytest.raises(Refusal, match=words):
        General(Box((0, 0), high), Discrete(2), tabular=1)


@pytest.mark.parametrize(
    ("name", "episodes", "least"), [("line", 30, 7000), ("rover", 30, 1700), ("heater", 8, -4500)]
)
def test_users_robots_learn_soon_and_keep_it_when_frozen(name, episodes, least):
    """Their hand-written rules make 8,660, 2,430 and about -2,900."""
    recipe = Recipe(str(CASES / f"{name}.py"), "general", seed=1000)
    rig = build_rig(recipe, {}, episodes)
    rig.evaluation_episodes = 4
    assert simulate(recipe, rig, "auto").results["score"] > least


@pytest.mark.parametrize(
    ("continuing", "pay", "then", "strays"),
    [(True, 10, 10, False), (True, 10, 0, True), (True, -10, -50, False), (False, 10, 0, False)],
)
def test_a_frozen_agent_strays_only_while_it_earns_far_less_than_it_learned_to(
    continuing, pay, then, strays
):
    agent = General(LINE, Discrete(3), seed=1000)
    agent.continuing = continuing
    agent.retune()
    agent.start(at(0))
    for _ in range(3000):
        agent.step(pay, at(0))
    agent.learning = False
    weights, best = bytes(agent.weights), agent.start(at(0))
    assert ({agent.step(then, at(0)) for _ in range(300)} != {best}) == strays
    assert set([agent.step(pay, at(0)) for _ in range(360)][60:]) == {best}
    assert bytes(agent.weights) == weights


@pytest.mark.tier("micropython")
def test_micropython_replays_a_continuing_task_to_the_same_bits():
    recipe, runs = Recipe(str(CASES / "heater.py"), "general"), []
    for runtime in ("cpython", "micropython", "native"):
        rig = build_rig(recipe, {}, 1)
        rig.evaluation_episodes = 1
        runs.append(simulate(recipe, rig, runtime).as_json())
    assert runs[0] == runs[1] == runs[2]
