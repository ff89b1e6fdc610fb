import random
from array import array
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnling import Box, Discrete, Refusal
from learnling.agents.general import General
from learnling.agents.general.heads import ContinuousHead, DiscreteHead
from learnling.agents.general.projections import Projections
from learnling.agents.general.returns import ReturnBuffer
from learnling.buffers import ZERO, longs, words
from learnling.storage.checkpoint import Checkpoint
from learnling_tools.check.overflow import board_integers
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate

shorts = st.integers(-32768, 32767)
bounds = st.lists(shorts, min_size=2, max_size=2, unique=True).map(sorted)
HERE = array("h", [0])
REPLAY_SETTINGS_BYTES = 12


def boxes(most):
    return st.lists(bounds, min_size=1, max_size=most).map(
        lambda rows: Box(*zip(*rows, strict=True))
    )


def cube(inputs):
    return Box((-1000,) * inputs, (1000,) * inputs)


action_spaces = st.integers(1, 20).map(Discrete) | boxes(4)


@given(boxes(12), action_spaces, st.integers(100, 9000))
def test_the_budget_is_kept_or_the_refusal_names_one_that_will_do(observations, actions, budget):
    try:
        agent = General(observations, actions, budget=budget)
    except Refusal as error:
        budget = int(str(error).split()[-1])
        agent = General(observations, actions, budget=budget)
    replay_bytes = agent.replay_bytes if budget >= 2048 else 0
    assert agent.size() <= budget + REPLAY_SETTINGS_BYTES + replay_bytes


@given(boxes(9), st.integers(5, 24), st.integers(4, 200), st.data())
def test_each_grid_keeps_to_its_own_tiles(box, tilings, share, data):
    coder = Projections(box, tilings, 3, tilings * share)
    active = words(tilings)
    coder.encode(array("h", [data.draw(shorts) for _ in range(box.size)]), active, 0)
    edges = [*coder.firsts, coder.tiles]
    assert coder.tiles <= tilings * share
    assert all(3 * edges[at] <= active[at] < 3 * edges[at + 1] for at in range(tilings))


@pytest.mark.parametrize("inputs", [2, 3, 4, 6])
def test_every_pair_of_inputs_shares_a_grid(inputs):
    coder = General(cube(inputs), Discrete(3)).returns.coder
    rows = zip([0, *coder.stops], coder.stops, strict=False)
    met = {pair for at, stop in rows for pair in combinations(sorted(coder.sides[at:stop:3]), 2)}
    assert met == set(combinations(range(inputs), 2))


def test_more_inputs_than_the_tilings_cover_get_more_tilings():
    coder = General(cube(61), Discrete(2), tilings=4).returns.coder
    assert set(coder.sides[::3]) == set(range(61))


@given(st.lists(st.integers(0, 1 << 22), min_size=3, max_size=3))
def test_a_parabolas_best_level_is_the_top_of_the_float_one(heights):
    least, middle, most = heights
    sums, picks = longs(3), words(1)
    sums[:] = array("i", heights)

    def height(x):
        return middle + x * (most - least) / 2 + x * x * ((most + least) / 2 - middle)

    head = ContinuousHead(Box((-256,), (256,)))
    head.pick_best(sums, picks, 0)
    reached = height(head.action(picks, 0) / 256)
    tolerance = 2 + (max(heights) - min(heights)) / 8000
    assert reached >= max(height(level / 256) for level in range(-256, 257)) - tolerance
    assert head.value(sums, picks, 0) == pytest.approx(reached, abs=tolerance)


@given(st.lists(st.integers(-20000, 20000), min_size=1, max_size=20))
def test_a_visit_moves_towards_its_truncated_lambda_return(errors):
    coder = Projections(Box((0,), (999,)), 1, 2, 11)
    weights = words(2 * coder.tiles)
    weights[:] = array("H", [ZERO] * len(weights))
    head = DiscreteHead(Discrete(2))
    returns = ReturnBuffer(coder, head, weights)
    for step, error in enumerate(errors):
        returns.visit(array("h", [999 if step else 0]), weights)
        returns.targets[returns.slot] = 0
        returns.advance()
        returns.add_error(error, 24576)
        returns.update(8192, 2048, False)
    returns.update(8192, 2048, True)
    change = 0.25 * sum(error * 0.75**age for age, error in enumerate(errors[:8]))
    assert weights[0] - ZERO == pytest.approx(change, abs=4)
    assert weights[1] - ZERO == pytest.approx(change / 2, abs=4)


@given(
    boxes(4),
    action_spaces,
    st.sampled_from([0.0001, 1.0, 100.0]),
    st.sampled_from([1, 20, 64]),
    st.lists(st.tuples(st.integers(-(2**30) + 1, 2**30 - 1), shorts, st.booleans()), max_size=30),
    st.booleans(),
    st.booleans(),
)
def test_nothing_overflows_at_the_extremes(box, actions, unit, tilings, steps, scrambled, endless):
    extremes = {"alpha": 1, "lam": 1, "gamma": 1, "optimism": 1, "budget": 30000}
    extremes |= {"effort": 4, "replay_bytes": 65536}
    agent = General(box, actions, reward_scale=unit, tilings=tilings, **extremes)
    agent.continuing = endless
    if scrambled:
        edges = random.Random(0).choices((0, ZERO, 65535), k=len(agent.weights))
        agent.weights[:] = array("H", edges)
    with board_integers():
        agent.restore()
        agent.start(array("h", box.low))
        for reward, reading, ended in steps:
            observation = array("h", [reading] * box.size)
            if ended:
                agent.end(reward)
            action = agent.start(observation) if ended else agent.step(reward, observation)
            if isinstance(actions, Discrete):
                assert 0 <= action < actions.count
            else:
                levels = [action] if actions.size == 1 else action
                ranges = zip(actions.low, levels, actions.high, strict=True)
                assert all(low <= level <= high for low, level, high in ranges)


@pytest.mark.parametrize("size", [1, 30, 3000])
def test_values_make_room_for_rewards_of_any_size(size):
    agent = General(cube(1), Discrete(3))
    action = agent.start(HERE)
    for _ in range(3000):
        action = agent.step(size * (-9 if action == 1 else -10), HERE)
    agent.learning = False
    assert agent.start(HERE) == 1
    assert min(agent.weights) > 0


def test_an_untrained_agent_rests_in_the_middle_and_reuses_its_array():
    agent = General(cube(1), Box((-100, 0), (100, 1000)))
    agent.learning = False
    action = agent.start(HERE)
    assert action == array("h", [0, 500])
    assert agent.step(0, HERE) is action


def test_a_checkpoint_keeps_the_scale_and_the_pace():
    agent, twin = (General(cube(1), Discrete(2), settling=20) for _ in range(2))
    fresh = agent.schedule.random_share
    for _ in range(100):
        agent.step(500 * agent.start(HERE), HERE)
    agent.start(HERE)
    Checkpoint(twin, "task", 0).load(Checkpoint(agent, "task", 0).dump(), "it")
    for one in (agent, twin):
        assert (one.optimistic_value(), one.worth(7), one.schedule.rate) == (
            agent.optimistic_value(),
            agent.worth(7),
            agent.schedule.rate,
        )
        assert one.schedule.random_share < fresh / 10
    twin.forget()
    assert twin.schedule.random_share == fresh


def test_it_learns_to_crawl_with_weights_that_fit_an_eeprom_twice():
    recipe = Recipe("crawler", "general", {"budget": 700})
    run = simulate(recipe, build_rig(recipe, {}, 100))
    assert run.saved_bytes <= 480
    assert run.results["score"] > 300  # the best gait makes 676


def test_a_guess_corrects_no_visit_at_once_and_later_rewards_do_not_reach_back_past_it():
    targets = []
    for reward in (0, 5):
        agent = General(Box((0,), (9,)), Discrete(2), epsilon=0)
        agent.start(HERE)
        for _ in range(4):
            agent.step(1, HERE)
        before = agent.weights[:]
        agent.skip(HERE)
        assert agent.weights == before
        agent.step(reward, HERE)
        targets.append(list(agent.returns.targets[:5]))
        agent.end(0)
        assert agent.returns.waiting == 0
    assert targets[0][:4] == targets[1][:4]
    assert targets[0][4] < targets[1][4]


def test_several_halvings_in_one_pass_equal_as_many_passes():
    agents = [General(Box((0,), (9,)), Discrete(2)) for _ in range(2)]
    for agent, halvings in zip(agents, ([3], [1, 1, 1]), strict=True):
        agent.start(HERE)
        for step in range(40):
            agent.step(step % 7 - 3, array("h", [step % 10]))
        before = agent.weights[:]
        for times in halvings:
            agent.halve(times)
    assert agents[0].weights == agents[1].weights != before
