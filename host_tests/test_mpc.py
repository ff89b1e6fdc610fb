"""What mpc learns, as machine code on this computer."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from learnling.agents.mpc import Mpc
from learnling.buffers import table
from learnling.errors import Refusal
from learnling.runtime.twin import LEARNER
from learnling.spaces import Box, Discrete
from learnling_tools.native.library import twin_of
from learnling_tools.native.robots import agent_blueprint
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate
from support.commands import learnling_json

SWING = str(Path(__file__).parent / "cases" / "swing.py")
ON_A_PICO = {"effort": 1300}  # at 50 Hz


def trained(task, episodes, evaluations, load=None, **rig_settings):
    recipe = Recipe(task, "mpc", ON_A_PICO, load=load)
    rig = build_rig(recipe, rig_settings, episodes)
    rig.evaluation_episodes = evaluations
    return simulate(recipe, rig, "native")


def test_it_swings_up_a_cart_pole_and_keeps_off_the_rails_ends():
    run = trained(SWING, 6, 10)
    assert run.results["score"] > 8300  # of 10,000 for 10 s upright
    crashes = [episode.learning for episode in run.episodes if episode.ended]
    assert all(crashes) and len(crashes) <= 3


@pytest.mark.parametrize(
    "rig", [{}, {"delay": 35, "dead_band": 0.15}, {"polarity": -1, "mass": 1.3}], ids=str
)
def test_it_swings_up_a_rotary_pendulum_in_30_seconds(rig):
    run = trained("furuta", 5, 5, **rig)
    assert run.results["learning_steps"] <= 1500
    assert run.results["balanced_share"] >= 0.8


def test_a_checkpoint_keeps_the_skill_and_goes_on_learning(tmp_path):
    path = tmp_path / "learned.ckpt"
    path.write_bytes(trained("furuta", 5, 0).checkpoint)
    loaded = trained("furuta", 0, 3, path)
    assert loaded.checkpoint == path.read_bytes()
    assert loaded.results["balanced_share"] == 1
    resumed = trained("furuta", 1, 0, path)
    assert resumed.checkpoint != loaded.checkpoint
    assert resumed.episodes[0].total > 0.9 * loaded.results["score"]


def test_more_learning_does_not_make_it_worse():
    assert (
        trained("furuta", 60, 5).results["score"] > 0.97 * trained("furuta", 5, 5).results["score"]
    )


def test_auto_holds_a_water_bath_after_two_hours():
    heater = Path(SWING).with_name("heater.py")
    report = learnling_json("sim", heater, "--episodes", 4, "--set", "effort=1300")
    (run,) = report["runs"]
    assert run["agent"] == "mpc" and "slow plant" in report["choices"][0]["why"]
    errors = [each["return"] / -3600 for each in run["episodes"] if each["phase"] == "eval"]
    assert max(errors) < 0.9  # the mean, in degrees


def test_commands_with_no_known_effect_are_left_off():
    agent = Mpc(Box((-900,) * 2, (900,) * 2), Discrete(2), effort=400)
    agent.start(table("h", [0, 5]))
    for step in range(1, 60):
        agent.step(-step, table("h", [5 * step, 5]))
    agent.learning = False
    assert agent.identification.rounds() > 4
    assert not any(agent.step(-9, table("h", [100, 5])) for _ in range(10))


def test_auto_solves_pendulum_in_five_episodes():
    (run,) = learnling_json("gym", "Pendulum-v1", "--episodes", 5, "--set", "effort=1300")["runs"]
    assert run["agent"] == "mpc" and run["score"] > -200


class Carts:
    """Each output pushes a cart of its own, two steps late and through a dead band."""

    def __init__(self, count, actions, bound, target):
        def make():
            return Mpc(Box((-bound,) * 2 * count, (bound,) * 2 * count), actions, effort=2500)

        self.count, self.target = count, target
        self.agent = make()
        twin_of(agent_blueprint(make()), SimpleNamespace(agent=self.agent)).hasten(LEARNER)

    def episode(self, place, push, glitch_at=-1):
        """Returns the furthest cart's distance from its target, at the end."""
        places, speeds = [place] * self.count, [0.0] * self.count
        waiting = [[0] * self.count] * 2
        observation = table("h", [place, 0] * self.count)
        action = self.agent.start(observation)
        for step in range(100):
            waiting.append([push(each) for each in ([action] if self.count == 1 else action)])
            for cart, force in enumerate(waiting.pop(0)):
                speeds[cart] += 6 * (force - max(-0.2, min(force, 0.2))) - 0.1 * speeds[cart]
                places[cart] += speeds[cart]
                observation[2 * cart : 2 * cart + 2] = table(
                    "h", map(round, (places[cart], speeds[cart]))
                )
            reward = -sum(round(abs(each - self.target)) for each in places)
            action = self.agent.step(32000 if step == glitch_at else reward, observation)
        return max(abs(each - self.target) for each in places)


@pytest.mark.parametrize(
    ("count", "actions", "push"),
    [
        (1, Discrete(3), lambda action: action - 1),
        (1, Box(0, 200), lambda action: action / 100 - 1),
        (3, Box((-100,) * 3, (100,) * 3), lambda action: action / 100),
    ],
    ids=["choices", "one-sided", "three"],
)
def test_it_copes_with_loose_bounds_a_set_point_delay_and_a_wild_reward(count, actions, push):
    carts = Carts(count, actions, *((30000, 100) if count == 1 else (600, 0)))
    for episode in range(12):
        carts.episode(400 if episode % 2 else -400, push, 50 if episode == 10 else -1)
    carts.agent.learning = False
    assert carts.episode(-300, push) < 50


@pytest.mark.parametrize(("inputs", "outputs"), [(1, 1), (4, 1), (12, 4)])
def test_it_takes_at_most_32_kilobytes(inputs, outputs):
    spaces = Box((0,) * inputs, (9,) * inputs), Box((0,) * outputs, (9,) * outputs)
    assert 10_000 < Mpc(*spaces).size() <= 32768
    assert Mpc(*spaces, budget=24_000).size() <= 24_000


@pytest.mark.parametrize(
    ("inputs", "outputs", "budget", "words"),
    [(13, 1, 32768, "12 inputs"), (3, 5, 32768, "4 outputs"), (4, 1, 4000, "too small")],
)
def test_what_does_not_fit_is_refused(inputs, outputs, budget, words):
    spaces = Box((0,) * inputs, (9,) * inputs), Box((0,) * outputs, (9,) * outputs)
    with pytest.raises(Refusal, match=words):
        Mpc(*spaces, budget=budget)


def test_with_nothing_learned_and_learning_off_it_rests():
    agent = Mpc(Box((-9,) * 3, (9,) * 3), Box((-500, 0), (900, 700)))
    agent.learning = False
    observation = table("h", [5, -3, 8])
    assert list(agent.start(observation)) == list(agent.step(1, observation)) == [0, 0]
