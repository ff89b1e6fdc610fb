"""Tile-coded Sarsa(lambda), against its equations and against a float baseline."""

import random
from statistics import fmean, median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnling import Box, Discrete, Refusal, Sarsa
from learnling.buffers import ZERO, table
from learnling.storage.tuning import Tuning
from learnling_tools.bench.float_sarsa import FloatSarsa
from learnling_tools.bench.mountain_car import ACTIONS, OBSERVATIONS, drive
from learnling_tools.check.overflow import board_integers
from learnling_tools.project.recipe import Recipe
from learnling_tools.targets.avr.replay import replay
from learnling_tools.targets.host.tape import record
from support.chores import LINE, NUDGES, Centring
from support.commands import ROOT, learnling_json

DIMMER = ROOT / "examples" / "dimmer.py"
WEIGHT_UNIT = 1 / 32
POINTS = st.tuples(st.integers(0, 300), st.integers(0, 300))
SHARES = st.integers(0, 100).map(lambda percent: percent / 100)


@given(
    st.lists(st.tuples(st.integers(-20, 20), POINTS), min_size=2, max_size=30),
    SHARES,
    SHARES,
    SHARES,
)
def test_each_update_is_the_textbooks_within_a_tenth(turns, alpha, lam, gamma):
    agent = Sarsa(OBSERVATIONS, ACTIONS, alpha=alpha, lam=lam, gamma=gamma, epsilon=0.3)

    agent.appraiser.step_filter.usual = 20  # so that no reward here is an outlier

    def values():
        return [(weight - ZERO) * WEIGHT_UNIT for weight in agent.weights]

    def features(action):
        return [tile + action for tile in agent.active]

    last = features(agent.start(table("h", turns[0][1])))
    ages = dict.fromkeys(last, 0)
    for reward, point in turns[1:]:
        expected = values()
        now = features(agent.step(reward, table("h", point)))
        error = (
            reward + gamma * fmean(expected[at] for at in now) - fmean(expected[at] for at in last)
        )
        for at, age in ages.items():
            if age < 22 and (gamma * lam) ** age > 1 / 64:
                expected[at] += alpha * error * (gamma * lam) ** age
        faint = 0.1 + abs(error) / 60  # a trace on the verge of being dropped may go either way
        assert max(abs(one - other) for one, other in zip(values(), expected, strict=True)) < faint
        ages = {at: age + 1 for at, age in ages.items()} | dict.fromkeys(now, 0)
        last = now


def mean_steps(agent, seed, episodes):
    starts = random.Random(seed)
    return fmean(drive(agent, starts) for _ in range(episodes))


def test_mountain_car_follows_the_float_baseline_and_the_known_curve():
    seeds = range(12)
    ours = fmean(
        mean_steps(Sarsa(OBSERVATIONS, ACTIONS, alpha=1.2, seed=seed), seed, 20) for seed in seeds
    )
    floats = fmean(mean_steps(FloatSarsa(1.2, 0.9), seed, 20) for seed in seeds)
    assert ours == pytest.approx(floats, rel=0.05)
    assert ours == pytest.approx(266, rel=0.05)


def test_the_true_end_has_no_future():
    agent, here = Sarsa(Box((0,), (9,)), Discrete(1), alpha=1.0, reward_scale=0.5), table("h", [3])
    for _ in range(3):
        agent.start(here)
        agent.end(14)
    assert {(agent.weights[tile] - ZERO) * WEIGHT_UNIT for tile in agent.active} == {7}


def test_epsilon_explores_only_while_learning():
    agent, here = Sarsa(Box((0,), (9,)), Discrete(4), epsilon=1.0), table("h", [3])
    chosen = set()
    for _ in range(60):
        chosen.add(action := agent.start(here))
        agent.end(10 if action == 2 else 0)
    agent.learning = False
    assert (chosen, {agent.start(here) for _ in range(20)}) == ({0, 1, 2, 3}, {2})


@given(st.integers(1, 12), st.integers(1, 32), st.integers(1, 32), st.integers(1, 65536))
def test_the_budget_is_kept_or_refused(inputs, actions, tilings, budget):
    box = Box((0,) * inputs, (1023,) * inputs)
    try:
        agent = Sarsa(box, Discrete(actions), tilings=tilings, budget=budget)
    except Refusal as refusal:
        assert "budget" in str(refusal)
        assert budget < 2 * (4 * tilings * actions + 10 * inputs + 4 * tilings + 100)
    else:
        assert agent.size() <= budget


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Box((0,), (1.5,)), "integers"),
        (lambda: Box((0, 0), (1,)), "one low and one high"),
        (lambda: Box((0,), (40000,)), "32767"),
        (lambda: Discrete(0), "1 to 256"),
        (lambda: Sarsa(OBSERVATIONS, OBSERVATIONS), "Discrete"),
        (lambda: Sarsa(OBSERVATIONS, ACTIONS, alpha=-1), "alpha must be from"),
        (lambda: Sarsa(OBSERVATIONS, ACTIONS, alpha=0.00001), "steps of 0.0001"),
        (lambda: Sarsa(OBSERVATIONS, ACTIONS, tilings=2.5), "whole number"),
        (lambda: Sarsa(OBSERVATIONS, ACTIONS).set("tilings", 4), "only at the start"),
    ],
)
def test_bad_arguments_are_refused(make, message):
    with pytest.raises(Refusal, match=message):
        make()


def median_score(task, *words):
    runs = learnling_json("sim", task, "--agent", "sarsa", "--seeds", "0-4", *words)["runs"]
    return median(run["score"] for run in runs)


def test_the_defaults_learn_continuing_tasks():
    assert median_score(DIMMER) > -40
    assert median_score("crawler") > 400  # the best gait makes 674


@pytest.mark.parametrize("offset", [0, -1])
def test_a_loop_that_never_ends_is_noticed(offset):
    def share(seed):
        chore = Centring(Sarsa(LINE, NUDGES, seed), seed)
        chore.play(8000, lambda _, hit: hit + offset)
        return chore.play(1000, lambda _, hit: hit + offset)

    assert median(map(share, range(5))) > 0.75


@pytest.mark.parametrize(("gamma", "value"), [(0.9, -10), (1.0, -1024)])
@pytest.mark.parametrize("assigned", [False, True])
def test_a_gamma_that_is_given_is_obeyed(gamma, value, assigned):
    agent = Sarsa(LINE, Discrete(1), **{} if assigned else {"gamma": gamma})
    agent.continuing = True
    if assigned:
        agent.gamma = gamma
    here = table("h", [0])
    agent.start(here)
    for _ in range(3000):
        agent.step(-1, here)
    assert (agent.weights[agent.active[0]] - ZERO) * WEIGHT_UNIT == pytest.approx(value, abs=0.5)


def test_a_long_search_for_the_first_end_stays_undiscounted():
    agent, here = Sarsa(LINE, Discrete(1), alpha=0.1), table("h", [0])
    agent.start(here)
    for _ in range(3000):
        agent.step(-1, here)
    assert (agent.weights[agent.active[0]] - ZERO) * WEIGHT_UNIT == pytest.approx(-300, rel=0.02)


@pytest.mark.parametrize(
    ("reward", "lap", "settings", "leaves"),
    [
        (-1, 1, {}, True),
        (-1, 5, {}, True),
        (0, 2, {}, False),
        (-1, 99, {}, False),
        (-1, 2, {"gamma": 0.9}, False),
    ],
)
def test_a_frozen_policy_leaves_only_a_loop_that_cannot_be_the_best(reward, lap, settings, leaves):
    agent = Sarsa(LINE, Discrete(9), **settings)
    agent.weights[::9] = table("H", [ZERO + 1] * (len(agent.weights) // 9))
    agent.learning = False
    agent.start(table("h", [0]))
    assert any(agent.step(reward, table("h", [step % lap])) for step in range(60)) == leaves


def test_saved_settings_keep_their_signature_on_a_continuing_task():
    session = Recipe("crawler", "sarsa").build()
    assert bytes(Tuning(session.task, session.agent).signature).hex() == "3d579a22"


@pytest.mark.tier("micropython")
def test_micropython_learns_a_continuing_task_to_the_same_bits():
    here, there = (
        learnling_json("sim", "crawler", "--agent", "sarsa", "--runtime", runtime)["runs"][0]
        for runtime in ("cpython", "micropython")
    )
    assert here["weights_crc"] == there["weights_crc"]


@given(
    st.sampled_from([0.0001, 1.0, 100.0]),
    st.sampled_from([1, 32]),
    st.lists(st.tuples(st.integers(-(2**30) + 1, 2**30 - 1), st.integers(1, 40)), max_size=8),
)
def test_nothing_overflows_in_a_run_without_ends(unit, tilings, spells):
    agent, here = Sarsa(LINE, NUDGES, reward_scale=unit, tilings=tilings), table("h", [0])
    agent.continuing = True
    with board_integers():
        agent.start(here)
        for reward, steps in spells:
            assert all(agent.step(reward, here) in range(3) for _ in range(steps))


@pytest.mark.tier("avr-gcc", "simavr")
def test_the_avr_learns_a_continuing_task_to_the_same_bits():
    recipe = Recipe("crawler", "sarsa", {"budget": 1400})
    recorder = record(recipe, 600)
    played = replay(recipe.build().agent, recorder.tape)
    assert (played.mismatches, played.weights) == (0, bytes(recorder.agent.weights))
