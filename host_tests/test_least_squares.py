"""The square-root kernels and the regulator, against numpy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnling.agents.balancer.regulator import Regulator, regulator_words
from learnling.buffers import ZERO, words
from learnling.numeric.least_squares import MATRIX_BITS, Householder, QrFactor, factor_words
from learnling.numeric.rng import Random
from learnling_tools.check.overflow import board_integers

LARGEST = 15000


def stored(values):
    buffer = words(0)
    buffer.extend(int(value) + ZERO for value in np.ravel(values))
    return buffer


def signed(buffer):
    return np.array(buffer, dtype=float) - ZERO


def packed(matrix):
    return QrFactor(stored(matrix[np.triu_indices_from(matrix)]), 0, *matrix.shape)


def unpacked(triangle):
    matrix = np.zeros((triangle.rows, triangle.width))
    size = factor_words(*matrix.shape)
    matrix[np.triu_indices_from(matrix)] = signed(triangle.store)[triangle.origins[0] :][:size]
    return matrix


def absorb(triangle, block, random):
    householder = Householder(len(block), triangle.width, random)
    householder.block[:] = stored(block)
    householder.absorb(triangle, len(block))


@given(st.integers(0, 1000), st.integers(1, 8), st.integers(2, 10))
def test_absorbing_rows_is_a_qr_factorisation_within_four_units(seed, count, width):
    numbers = np.random.default_rng(seed)
    before = np.triu(numbers.integers(-500, 500, (width, width)), 1) + 1000 * np.eye(width)
    block = numbers.integers(-1000, 1000, (count, width))
    triangle = packed(before)
    absorb(triangle, block, Random(seed))
    exact = np.linalg.qr(np.vstack([before, block]), mode="r")
    assert np.abs(unpacked(triangle) - exact * np.sign(np.diag(exact))[:, None]).max() <= 4


def test_rows_too_light_to_move_an_entry_by_one_unit_still_add_up():
    triangle = packed(np.array([[4000, 0]]))
    random = Random(0)
    for _ in range(4000):
        absorb(triangle, [[40, 20]], random)
    diagonal, entry = unpacked(triangle)[0]
    assert diagonal**2 == pytest.approx(4000**2 + 4000 * 40 * 40, rel=0.02)
    assert diagonal * entry == pytest.approx(4000 * 40 * 20, rel=0.06)


@given(st.integers(0, 1000))
def test_solving_is_back_substitution(seed):
    numbers = np.random.default_rng(seed)
    matrix = np.triu(numbers.integers(-900, 900, (5, 6)), 1) + 3000 * np.eye(5, 6)
    solution = words(5)
    packed(matrix).solve(5, solution, 4)
    exact = np.linalg.solve(matrix[:, :5], matrix[:, 5]) * (1 << MATRIX_BITS)
    assert signed(solution)[::-1] == pytest.approx(exact, abs=1.5)


@given(st.integers(0, 1000), st.sampled_from([0.0, 0.5, 1.0]))
def test_no_kernel_overflows_at_its_largest_size_and_entries(seed, negative):
    numbers = np.random.default_rng(seed)

    def extremes(*shape):
        return np.where(numbers.random(shape) < negative, -LARGEST, LARGEST)

    def triangle(rows, width):
        diagonal = numbers.choice([1, LARGEST]) * np.eye(rows, width)
        return packed(np.triu(extremes(rows, width), 1) + diagonal)

    plan, solution, block = triangle(9, 10), words(10), words(80)
    with board_integers():
        triangle(10, 11).solve(10, solution, 9)
        matrix = stored(extremes(9, 10) + 4096 * np.eye(9, 10, 1))
        for row in range(1, 9):
            plan.multiply(row, matrix, block, 1, 1)
        plan.move_origin(8, int(numbers.choice([-2048, 2048])), 8)
        plan.magnify(4)
        absorb(plan, extremes(8, 10), Random(seed))
    for buffer in (solution, block, plan.store):
        assert np.abs(signed(buffer)).max() <= LARGEST


def test_moving_a_terms_origin_moves_the_sum_of_squares_with_it():
    matrix = np.triu(np.random.default_rng(0).integers(-900, 900, (3, 4)))
    triangle = packed(matrix)
    triangle.move_origin(1, 300, 8)
    after = unpacked(triangle) @ [10, 20 + 300, 30, 256]
    assert after == pytest.approx(matrix @ [10, 20, 30, 256], abs=128)


@pytest.mark.parametrize(("largest", "factor"), [(3750, 4), (-3751, 3), (LARGEST, 1)])
def test_magnifying_keeps_every_ratio(largest, factor):
    matrix = np.array([[100, -7, 3], [0, 50, largest]])
    triangle = packed(matrix)
    triangle.magnify(4)
    assert (unpacked(triangle) == factor * matrix).all()


@pytest.mark.parametrize("inputs", range(2, 7))
def test_a_model_fitted_in_slices_has_taken_every_step_once(inputs):
    regulator = Regulator(stored(np.zeros(regulator_words(inputs))), inputs, Random(0))
    numbers = np.random.default_rng(0)
    regulator.charge_command(200, 300)
    rows = []
    for _ in range(31):
        regulator.advance(numbers.integers(-700, 700, inputs).tolist())
        regulator.issue(int(numbers.integers(-1000, 1000)))
        regulator.learn(numbers.integers(-700, 700, inputs).tolist())
        rows.append(list(regulator.smoothed))
    while regulator.slice:
        regulator.work()
    model = unpacked(regulator.model)
    rows = np.vstack([96 * np.eye(*model.shape), rows])  # the prior comes first
    assert (model.T @ model)[: len(model)] == pytest.approx((rows.T @ rows)[: len(model)], abs=4e4)


@pytest.mark.parametrize("inputs", range(2, 7))
def test_the_regulator_finds_a_linear_law_and_its_optimal_gains(inputs):
    numbers = np.random.default_rng(0)
    law, push = 0.5 * np.eye(inputs), np.zeros(inputs)
    law[:2, :2], push[1:] = [[1.0, 0.1], [0.05, 0.9]], 0.2
    regulator = Regulator(stored(np.zeros(regulator_words(inputs))), inputs, Random(0))
    for _ in range(400):
        state, command = numbers.integers(-700, 700, inputs), int(numbers.integers(-1000, 1000))
        regulator.advance(state.tolist())
        regulator.issue(command)
        if regulator.slice == 0:
            regulator.charge_command(200, 300)
            for index in range(inputs):
                regulator.charge_input(index, 400, 0)
        regulator.learn([round(value) for value in law @ state + push * command])

    # The oracle's state is the inputs and the last command; then comes the command.
    last, now = np.eye(inputs + 2)[-2:]
    step = np.vstack([np.column_stack([law, np.zeros(inputs), push]), now])
    roots = np.vstack([np.diag([400] * inputs + [200, 0]), 300 * (now - last)])
    to_go = np.zeros((inputs + 1, inputs + 1))
    for _ in range(400):
        cost = roots.T @ roots + (255 / 256) ** 2 * step.T @ to_go @ step
        gains = -cost[-1, :-1] / cost[-1, -1]
        to_go = cost[:-1, :-1] + np.outer(cost[:-1, -1], gains)
    now, last, earlier, *of_inputs, constant = unpacked(regulator.plan)[0]
    found = -np.array([*of_inputs[::-1], last, earlier, constant]) / now
    assert found == pytest.approx([*gains, 0, 0], abs=0.03)
