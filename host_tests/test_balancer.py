"""The balancer: on the beam, on the cart-pole, and on plain arrays of any size and scale."""

from array import array

import numpy as np
import pytest

from learnling.agents.balancer import Balancer
from learnling.agents.balancer.regulator import regulator_words
from learnling.buffers import ZERO
from learnling.errors import Refusal
from learnling.spaces import Box, Discrete
from learnling_tools.check.overflow import board_integers
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets.avr.compiler import HERTZ
from learnling_tools.targets.avr.replay import replay
from learnling_tools.targets.host.runtime import CPython
from learnling_tools.targets.host.tape import Recorder
from support.commands import ROOT, learnling_json

FAULTS = ["delay=50", "polarity=-1", "dropout=0.02", "spikes=0.005", "tilt_error=0.04"]
SEGWAY = ROOT / "host_tests" / "cases" / "segway.py"
PUSH = Box((-100,), (100,))


def simulate(*words, task="beam"):
    (run,) = learnling_json("sim", task, *words)["runs"]
    return run


@pytest.mark.parametrize(
    "rig",
    [
        ["half_length=0.2"],
        ["speed=2.5", "lag=0.05", *FAULTS],
        ["half_length=0.3", "speed=0.9", "lag=0.12", *FAULTS],
    ],
)
def test_it_learns_the_beam_in_seconds_and_rides_out_flicks_smoothly(rig):
    run = simulate("--rig", *rig)
    *failed, hold = (episode for episode in run["episodes"] if episode["phase"] == "learn")
    assert (run["agent"], hold["steps"], hold["return"]) == ("balancer", 12000, 0)
    assert 1 <= run["failed_trials"] == len(failed) <= 2
    robot_seconds = sum(episode["seconds"] for episode in [*failed, hold])
    assert run["seconds_before_hold"] == pytest.approx(robot_seconds - 600, abs=0.01)
    assert run["seconds_before_hold"] <= 15
    assert run["full_length_share"] == 1
    assert run["command_change"] <= 0.25


def test_it_learns_where_the_fence_is_from_the_reward():
    run = simulate("--set", "fence=-0.03")
    assert run["failed_trials"] <= 5
    assert run["full_length_share"] == 1
    assert run["rms_position"] == pytest.approx(0.115, abs=0.02)


def test_it_goes_on_through_overtime_and_a_worn_motor():
    run = simulate("--rig", "overtime=15", "wear=0.3334", "wear_at=700")
    assert [episode["steps"] for episode in run["episodes"][-13:-10]] == [12000, 12000, 6000]
    assert (run["overtime_failures"], run["failures_after_wear"]) == (0, 0)


def test_a_sticky_ball_that_has_been_held_rides_out_flicks():
    run = simulate("--rig", "stick=3", "--seeds", 16)
    assert (run["failed_trials"], run["full_length_share"]) == (1, 1)


def test_a_robot_with_worn_gears_stays_up_when_learning_is_turned_off():
    run = simulate("--rig", "dead=0.3", "play=4", "--seeds", 1, "--episodes", 15, task=SEGWAY)
    assert run["learning_falls"] <= 2
    assert run["evaluation_falls"] == 0


def test_the_rattle_of_worn_gears_does_not_wear_the_model_and_the_plan_away():
    recipe = Recipe(str(SEGWAY))
    rig = build_rig(recipe, {"dead": 0.3, "play": 8})
    learned = []
    with CPython(recipe, rig) as runtime:
        for _ in range(6):
            rig.episodes.append(Episode(True, 1000))
            runtime.episode(True, 1000)
            learned.append(runtime.session.agent.weights[: regulator_words(4)])
    assert not any(episode.ended for episode in rig.episodes[-3:])
    assert learned[-1] == learned[-3]


def test_a_released_checkpoint_learns_on_without_a_failure():
    run = simulate("--load", ROOT / "host_tests" / "data" / "trained-1" / "balancer-beam.ckpt")
    assert (run["failed_trials"], run["full_length_share"]) == (0, 1)


def test_a_checkpoint_holds_all_that_it_needs(tmp_path):
    simulate("--set", "fence=-0.03", "--out", tmp_path)
    run = simulate("--set", "fence=-0.03", "--load", tmp_path / "seed-0.ckpt", "--seeds", 1)
    assert (run["failed_trials"], run["full_length_share"]) == (0, 1)


def test_it_learns_a_fence_that_is_put_across_ground_that_was_safe(tmp_path):
    simulate("--episodes", 1, "--out", tmp_path)
    run = simulate("--set", "fence=-0.03", "--load", tmp_path / "seed-0.ckpt", "--episodes", 8)
    assert (run["held"], run["full_length_share"]) == (1, 1)


@pytest.mark.tier("micropython")
def test_micropython_runs_the_same_trials():
    words = ("--episodes", 1, "--rig", *FAULTS)
    assert simulate(*words, "--runtime", "micropython") == simulate(*words)


def test_it_balances_the_cart_pole_of_a_users_file():
    run = simulate(task=ROOT / "examples" / "cartpole.py")
    assert (run["agent"], run["held"], run["full_length_share"]) == ("balancer", 1, 1)
    assert run["failed_trials"] <= 2


class Toppler:
    """A pendulum whose push acts through a chain of lags, each of which is an input too."""

    def __init__(self, inputs, low, high, seed=0):
        self.box = Box((low,) * inputs, (high,) * inputs)
        self.numbers = np.random.default_rng(seed)

    def observe(self):
        low, high = self.box.low[0], self.box.high[0]
        noisy = self.state + self.numbers.normal(0, 0.003, len(self.state))
        return array("h", np.rint(np.interp(noisy, (-1, 1), (low, high))).astype(int))

    def trial(self, agent, steps=800, reward=-1):
        """Whether it lasted."""
        state = self.state = self.numbers.uniform(-0.1, 0.1, self.box.size)
        action = agent.start(self.observe())
        for _ in range(steps):
            least, most = agent.actions.layout()
            assert least <= action <= most
            push = np.interp(action, (least, most), (-1, 1))
            for lag in range(2, len(state)):
                push = state[lag] = (state[lag] + 3 * push) / 4
            state[1] += 0.03 * state[0] + 0.1 * push
            state[0] += 0.08 * state[1]
            if abs(state[0]) > 1:
                agent.end(reward)
                return False
            action = agent.step(0, self.observe())
        return True


@pytest.mark.parametrize(
    ("inputs", "low", "high", "actions"),
    [
        (2, -32768, 32767, Box((-32768,), (32767,))),
        (3, 0, 255, Box((0,), (255,))),
        (4, 1000, 3000, Box((1000,), (2000,))),
        (5, -900, -100, Box((-10,), (10,))),
        (6, -500, 500, PUSH),
    ],
)
def test_it_serves_two_to_six_inputs_with_any_bounds(inputs, low, high, actions):
    plant = Toppler(inputs, low, high)
    agent = Balancer(plant.box, actions)
    assert agent.size() <= 1024
    assert len(bytes(agent.weights)) <= 480
    assert any(plant.trial(agent) for _ in range(4))
    agent.learning = False
    assert plant.trial(agent)


@pytest.mark.tier("avr-gcc", "simavr")
@pytest.mark.parametrize(("inputs", "most_ms"), [(2, 5.5), (3, 5), (4, 6), (5, 7), (6, 8)])
def test_every_size_leaves_room_in_a_period_of_10_ms_on_the_avr(inputs, most_ms):
    plant = Toppler(inputs, -500, 500)
    recorder = Recorder(Balancer(plant.box, PUSH))
    recorder.actions = PUSH
    assert any(plant.trial(recorder, 150) for _ in range(4))
    played = replay(Balancer(plant.box, PUSH), recorder.tape)
    assert (played.mismatches, played.weights) == (0, bytes(recorder.agent.weights))
    assert played.max_step_cycles <= most_ms * HERTZ / 1000


def test_the_sway_stays_clear_of_a_failure_that_lies_well_within_the_bounds():
    plant = Toppler(2, -500, 500)
    agent = Balancer(Box((-4000, -4000), (4000, 4000)), PUSH)
    assert any(plant.trial(agent) for _ in range(4))
    agent.learning = False
    assert plant.trial(agent)


def test_without_a_negative_reward_it_has_no_reason_to_balance():
    plant = Toppler(2, -500, 500)
    agent = Balancer(plant.box, PUSH)
    assert not any(plant.trial(agent, reward=0) for _ in range(5))


def test_it_relearns_when_the_motor_is_reversed():
    plant = Toppler(2, -500, 500)
    agent = Balancer(plant.box, PUSH)
    assert any(plant.trial(agent) for _ in range(3))
    observe = plant.observe
    plant.observe = lambda: array("h", [-value for value in observe()])
    assert not plant.trial(agent)
    assert any(plant.trial(agent) for _ in range(5))


def test_a_guess_trains_nothing_not_even_the_step_after():
    weights = []
    for guess in (-400, 400):
        agent = Balancer(Box((-500, -500), (500, 500)), PUSH)
        agent.start(array("h", [0, 0]))
        agent.skip(array("h", [guess, guess]))
        agent.step(0, array("h", [10, 10]))
        weights.append(agent.weights)
    assert weights[0] == weights[1]


def test_forgetting_starts_afresh():
    plant = Toppler(2, -500, 500)
    agent = Balancer(plant.box, PUSH)
    assert any(plant.trial(agent) for _ in range(3))
    agent.forget()
    assert set(agent.weights) == {ZERO}
    assert not plant.trial(agent)
    assert any(plant.trial(agent) for _ in range(2))


@pytest.mark.parametrize("weight", [0.01, 10])
def test_six_violent_inputs_and_extreme_settings_overflow_nothing(weight):
    agent = Balancer(Box((-1,) * 6, (1,) * 6), PUSH, probe=1, effort=weight, smoothness=weight)
    numbers = np.random.default_rng(0)
    with board_integers():
        for held in (0, 2, 4, 6):
            agent.start(array("h", [1] * 6))
            for _ in range(25):
                wild = numbers.choice([-32768, 32767], 6 - held)
                assert -100 <= agent.step(0, array("h", [*wild, *[1] * held])) <= 100
            agent.end(-1)


@pytest.mark.parametrize(
    ("inputs", "actions"),
    [(1, PUSH), (7, PUSH), (4, Discrete(2)), (9, Box((0, 0), (9, 9))), (8, Box([0] * 5, [9] * 5))],
)
def test_what_it_cannot_serve_is_refused(inputs, actions):
    with pytest.raises(Refusal, match="2 to 6 inputs and a Box of one action"):
        Balancer(Box((0,) * inputs, (9,) * inputs), actions)
