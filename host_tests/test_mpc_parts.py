"""mpc's kernels, each beside the same thing in floats."""

import math

import numpy as np
import pytest

from learnling.agents.mpc import Mpc
from learnling.agents.mpc.model import BITS, COUNT, PLAIN, ROW, SHAPES, TERM, TERMS
from learnling.agents.mpc.selection import MOST_ROWS, Selection
from learnling.buffers import table
from learnling.numeric.sine import cosine, sine
from learnling.spaces import Box
from learnling_tools.check.overflow import board_integers


def test_sine_and_cosine_are_within_two_thousandths():
    for angle in range(-4096, 4097):
        assert abs(sine(angle) / 4096 - math.sin(angle * math.pi / 4096)) < 0.002
        assert abs(cosine(angle) / 4096 - math.cos(angle * math.pi / 4096)) < 0.002


def selected(columns, target):
    selection = Selection()
    selection.begin(columns.shape[1])
    for row in np.column_stack([columns, target]):
        selection.row[: len(row)] = table("h", [round(4096 * value) for value in row])
        selection.add_row()
    while selection.choose():
        pass
    selection.solve()
    chosen = selection.chosen
    return dict(zip(selection.order[:chosen], selection.coefficients[:chosen], strict=True))


@pytest.mark.parametrize("likeness", [0, 0.9, 0.99])
def test_selection_finds_the_columns_that_matter_and_their_least_squares(likeness):
    random = np.random.default_rng(1)
    columns = (1 - likeness) * random.uniform(-1, 1, (400, 12))
    columns += likeness * random.uniform(-1, 1, (400, 1))
    columns[:, 0] = 1
    target = columns[:, [0, 3, 7]] @ [0.1, 0.9, -0.6] + random.normal(0, 0.0005, 400)
    found = selected(columns, target)
    assert {0, 3, 7} <= found.keys() and len(found) <= 5
    fitted = columns[:, list(found)] @ np.array(list(found.values())) / 2048
    assert np.std(fitted - target) < 0.001


def test_selection_takes_nothing_from_noise():
    random = np.random.default_rng(2)
    columns = random.uniform(-1, 1, (400, 12))
    assert list(selected(columns, random.uniform(-1, 1, 400))) == [0]


def test_selection_does_not_overflow_on_the_largest_rows():
    signs = np.random.default_rng(3).choice([-1.25, 1.25], (MOST_ROWS, 3))
    with board_integers():
        found = selected(signs[:, [0, 1, 1, 2]], signs[:, 1])
    assert found.get(1, 0) + found.get(2, 0) == pytest.approx(2048, abs=2)


def test_the_riccati_gains_are_those_of_floats():
    agent = Mpc(Box((-100,) * 2, (100,) * 2), Box(-100, 100))
    slopes = np.array([[0, 0.1, 0], [0.15, -0.02, 0.05]])  # a falling pole: angle, speed, command
    rows = agent.model.rows
    for target, row in enumerate(slopes):
        rows[target * ROW + COUNT], rows[target * ROW + BITS] = len(row), 14
        for variable, slope in enumerate(row):
            term = target * ROW + TERMS + TERM * variable
            rows[term], rows[term + 1] = round(2048 * slope), 1 + SHAPES * variable + PLAIN
    riccati = agent.policy_search.riccati
    riccati.begin()
    weights, effort = np.diag(riccati.weights[:2]), riccati.command_weight
    while not riccati.done():
        riccati.advance()
    motion, push, costs = np.eye(2) + slopes[:, :2], slopes[:, 2:], weights
    for _ in range(500):
        gains = -push.T @ costs @ motion / (effort + push.T @ costs @ push)
        costs = weights + motion.T @ costs @ (motion + push @ gains)
    assert np.array(riccati.gains[:2]) / 512 == pytest.approx(gains[0], rel=0.03)


def after_readings(box, readings):
    agent = Mpc(box, Box(-1, 1), effort=0)
    agent.start(table("h", readings[:1]))
    for reading in readings[1:]:
        agent.step(0, table("h", [reading]))
    return agent


@pytest.mark.parametrize(
    ("box", "readings", "angle"),
    [
        (Box(0, 359), [(300 + 7 * step) % 360 for step in range(20)], True),
        (Box(-1200, 1200), [-1200, 1199, 1190, -1195], True),
        (Box(-1200, 1200), range(-1200, 1200, 50), False),
        (Box(0, 1), [0, 1, 0, 0, 1], False),
        (Box(0, 500), [20, 500, 30, 200, 500, 250, 300, 500, 310], False),
    ],
    ids=["degrees", "counts", "rail", "switch", "dropouts"],
)
def test_only_an_input_that_wraps_is_taken_for_an_angle(box, readings, angle):
    assert after_readings(box, list(readings)).inputs.angles[0] == angle


def test_kept_steps_and_the_scale_stay_in_step_as_an_input_widens():
    readings = [3 * step * step for step in range(40)]  # to beyond the Box
    agent = after_readings(Box(-2000, 2000), readings)
    for step, reading in enumerate(readings[1:]):
        assert abs(agent.experience.after(step, 0) - agent.inputs.scaled(0, reading)) <= 1
    assert 8192 < agent.experience.after(38, 0) <= 18432


def test_a_long_rest_does_not_crowd_out_the_other_steps():
    sweep = [round(900 * math.sin(step / 9)) for step in range(600)]
    experience = after_readings(Box(-1000, 1000), sweep + [0] * 8000).experience
    moving = sum(experience.before(step, 0) != 0 for step in range(experience.kept()))
    assert moving > experience.kept() // 2
