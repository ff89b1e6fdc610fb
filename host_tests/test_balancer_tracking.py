"""The balancer with set points and with several commands, on plain arrays."""

from array import array

import numpy as np
import pytest

from learnling.agents import best_for
from learnling.agents.balancer import Balancer
from learnling.errors import Refusal
from learnling.runtime.replay import build, problem_of
from learnling.spaces import Box, Discrete
from learnling_tools.check.overflow import board_integers
from learnling_tools.targets.avr.replay import replay
from learnling_tools.targets.host.tape import Recorder


def box(size, set_points=()):
    return Box((-1000,) * size, (1000,) * size, set_points)


class Pendulums:
    """Each has a place and a speed. Every command pushes all of them, and a load pulls on each."""

    def __init__(self, count, tracked=(), seed=0, load=0.0):
        self.count, self.load = count, load
        self.observations, self.actions = box(2 * count, tracked), box(count)
        self.numbers = np.random.default_rng(seed)
        mixing = np.eye(count) + self.numbers.uniform(-0.3, 0.3, (count, count))
        self.mixing = self.numbers.permutation(mixing) * self.numbers.choice([-1, 1], count)

    def observe(self, targets):
        noisy = self.state.ravel() + self.numbers.normal(0, 0.003, 2 * self.count)
        return array("h", [*np.rint(1000 * noisy).astype(int), *targets])

    def trial(self, agent, steps=600, targets=None):
        """The places at each step, or None if it failed."""
        targets = targets or (lambda _: [0] * len(self.observations.set_points))
        state = self.state = self.numbers.uniform(-0.1, 0.1, (self.count, 2))
        action, places = agent.start(self.observe(targets(0))), []
        for step in range(steps):
            push = self.mixing @ np.ravel(action) / 1000
            state[:, 1] += 0.03 * state[:, 0] + 0.1 * (push + self.load)
            state[:, 0] += 0.08 * state[:, 1]
            if np.abs(state[:, 0]).max() > 1:
                agent.end(-1)
                return None
            places.append(1000 * state[:, 0])
            action = agent.step(0, self.observe(targets(step)))
        return np.array(places)

    def trained(self, agent=None, trials=4, steps=600):
        agent = agent or Balancer(self.observations, self.actions)
        assert any(self.trial(agent, steps) is not None for _ in range(trials))
        return agent


@pytest.mark.parametrize("count", [2, 3, 4])
def test_it_balances_with_several_commands_that_are_mixed_up(count):
    plant = Pendulums(count)
    agent = plant.trained(trials=5)
    agent.learning = False
    assert np.abs(plant.trial(agent)[100:]).max() < 300


@pytest.mark.parametrize("learning", [True, False])
@pytest.mark.parametrize(("count", "tracked"), [(1, (0,)), (2, (0, 2))])
def test_it_follows_changing_set_points_against_a_load_that_it_has_never_met(
    count, tracked, learning
):
    plant = Pendulums(count, tracked)
    agent = plant.trained()
    agent.learning, plant.load = learning, 0.15
    first, second = [500, -300][:count], [-400, 200][:count]
    places = plant.trial(agent, 1400, lambda step: first if step < 700 else second)
    assert places[600:700].mean(0) == pytest.approx(first, abs=4)
    assert places[1300:].mean(0) == pytest.approx(second, abs=4)
    assert places[700:, 0].min() > -600


def test_a_new_episode_elsewhere_does_not_inherit_the_old_set_point():
    plant = Pendulums(1, (0,))
    agent = plant.trained()
    agent.learning = False
    plant.trial(agent, 500, lambda _: [700])
    assert np.abs(plant.trial(agent, 200)).max() < 150


def test_the_first_action_answers_to_a_tracked_input_so_that_the_policy_can_be_printed():
    agent = Pendulums(1, (0,)).trained()
    agent.learning = False
    left, right, again = (agent.start(array("h", [place, 0, 0])) for place in (-300, 300, -300))
    assert left == again and left * right < -10000


def test_a_plant_that_never_fails_is_brought_to_its_set_point_even_after_one_out_of_reach():
    agent, level, levels = Balancer(box(1, (0,)), box(1)), 0.0, []
    action = agent.start(array("h", [0, 1000]))
    for step in range(2400):
        level += (0.7 * action - 100 - level) / 15
        levels.append(level)
        action = agent.step(0, array("h", [round(level), 1000 if step < 2000 else 300]))
    assert levels[1990] == pytest.approx(600, abs=40)
    assert levels[-1] == pytest.approx(300, abs=4)


def test_auto_picks_it_for_set_points_and_for_several_commands():
    assert best_for(box(6, (0, 2)), box(1)) == "balancer"
    assert best_for(box(8), box(4), balancing=True) == "balancer"
    assert best_for(box(4), box(2)) == "general"
    assert best_for(box(2, (0,)), Discrete(3)) == "general"


@pytest.mark.parametrize("set_points", [0, (2,), (-1,), (1, 0), (0, 0), ("place",), {0: 1}])
def test_a_wrong_declaration_is_refused(set_points):
    with pytest.raises(Refusal, match="set_points must be a tuple"):
        box(2, set_points)


def test_a_set_point_has_its_inputs_bounds_and_is_part_of_the_layout():
    tracked = Box((0, -5), (9, 5), set_points=(1,))
    assert (tracked.size, tracked.low, tracked.high) == (3, (0, -5, -5), (9, 5, 5))
    assert tracked.layout() != Box(tracked.low, tracked.high).layout()
    assert vars(build(Balancer, problem_of(tracked, box(1))).observations) == vars(tracked)


@pytest.mark.parametrize("weight", [0.01, 10])
def test_the_largest_size_overflows_nothing_under_violent_inputs(weight):
    observations = Box((-1,) * 8, (1,) * 8, (0, 7))
    agent = Balancer(observations, box(4), probe=1, effort=weight, smoothness=weight)
    numbers = np.random.default_rng(0)
    with board_integers():
        for held in (0, 4, 8, 1):
            agent.learning = held != 1
            agent.start(array("h", [1] * 10))
            for _ in range(16):
                wild = numbers.choice([-32768, 32767], 10 - held)
                assert max(map(abs, agent.step(0, array("h", [*wild, *[1] * held])))) <= 1000
            agent.end(-1)


@pytest.mark.tier("avr-gcc", "simavr")
def test_two_commands_with_set_points_give_the_same_bits_on_the_avr():
    plant = Pendulums(2, (0, 2))
    recorder = plant.trained(Recorder(Balancer(plant.observations, plant.actions)), steps=300)
    assert recorder.agent.tracker.engaged
    played = replay(Balancer(plant.observations, plant.actions), recorder.tape)
    assert (played.mismatches, played.weights) == (0, bytes(recorder.agent.weights))


def test_steps_from_before_forget_leave_no_trace():
    def first_trial(earlier_steps):
        agent = Balancer(box(3), box(1))
        state, pushes = agent.random.state[:], agent.pushes[:]
        agent.start(array("h", [900] * 3))
        for _ in range(earlier_steps):
            agent.step(0, array("h", [900] * 3))
        agent.forget()
        agent.random.state[:], agent.pushes[:] = state, pushes
        agent.start(array("h", [0] * 3))
        for step in range(20):
            agent.step(0, array("h", [step, 2 * step, -step]))
        return bytes(agent.weights)

    assert first_trial(30) == first_trial(0)
