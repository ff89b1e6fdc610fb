import csv
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, Tuple

from learnling_tools.gym.flat_space import flat_observations
from learnling_tools.gym.training import prepared, probe
from learnling_tools.gym.units import Actions, Scales
from learnling_tools.project.recipe import Recipe
from support.commands import learnling, learnling_json, refusal


def ours(name):
    return f"support.environments:{name}-v0"


def one_run(environment, *words):
    (run,) = learnling_json("gym", environment, *words)["runs"]
    return run


def phase(run, name):
    return [episode for episode in run["episodes"] if episode["phase"] == name]


@pytest.mark.parametrize(
    ("environment", "threshold"), [("MountainCar-v0", -125), ("MountainCarContinuous-v0", 90)]
)
def test_defaults_learn_gymnasiums_own_tasks(environment, threshold):
    run = one_run(environment)
    returns = [episode["return"] for episode in phase(run, "eval")]
    assert (len(phase(run, "learn")), len(returns)) == (300, 100)
    assert run["score"] == pytest.approx(sum(returns) / 100)
    assert run["score"] >= threshold
    assert (run["agent"], run["agent_bytes"] <= 32768) == ("general", True)


@pytest.mark.parametrize(("name", "pay"), [("Line", 1), ("Tiny", 1e-7), ("Huge", 1e9)])
def test_units_of_observation_and_reward_do_not_matter(name, pay):
    assert -2.5 < one_run(ours(name), "--episodes", 150)["score"] / pay < -1.2


def test_several_outputs_find_levels_inside_their_ranges():
    run = one_run(ours("Mirror"), "--agent", "general")
    assert run["score"] > -2.6  # the ends and middles alone reach -2.8 at best


def test_a_planner_keeps_a_reward_that_depends_on_the_observation_before_the_step():
    for run in learnling_json("gym", ours("Mirror"), "--seeds", "0-2")["runs"]:
        returns = [episode["return"] for episode in phase(run, "learn")]
        assert run["agent"] == "mpc"
        assert min(run["score"], *np.reshape(returns[100:], (-1, 20)).mean(axis=1)) > -2


def test_a_reward_that_the_probe_never_saw_is_found_and_kept():
    run = one_run(ours("Treasure"), "--episodes", 200)
    assert not any(episode["return"] for episode in run["episodes"][:10])
    assert run["score"] == pytest.approx(1e-4)


def test_a_small_discrete_world_is_learned_as_a_table_and_its_checkpoint_loads(tmp_path):
    assert one_run("CliffWalking-v1", "--episodes", 80, "--out", tmp_path)["score"] == -13
    loaded = one_run("CliffWalking-v1", "--episodes", 0, "--load", tmp_path / "seed-0.ckpt")
    assert loaded["score"] == -13


@pytest.mark.parametrize(
    ("name", "settings", "tabular"),
    [
        ("FrozenLake-v1", {}, 1),
        ("FrozenLake-v1", {"tabular": 0}, 0),
        ("FrozenLake8x8-v1", {"budget": 600}, 0),
        ("Blackjack-v1", {}, 0),
    ],
)
def test_a_table_is_chosen_where_it_suits_and_fits(name, settings, tabular):
    with prepared(Recipe(name, "general", settings)) as (_, learner):
        assert learner.agent.tabular == tabular


def test_machine_code_takes_a_reward_beyond_16_bits_as_python_does():
    """The goal pays 3,500 times the usual step, and these episodes reach it."""
    words = ("MountainCarContinuous-v0", "--episodes", 8, "--set", "effort=2")
    here, there = (one_run(*words, "--runtime", runtime) for runtime in ("cpython", "native"))
    assert any(episode["ended"] for episode in phase(here, "learn")[2:])
    assert here == there


def test_a_table_for_continuous_inputs_is_refused():
    assert "tabular needs" in refusal("gym", "CartPole-v1", "--set", "tabular=1")


def test_nested_spaces_are_learned_and_their_checkpoint_loads(tmp_path):
    trained = one_run(ours("Quiz"), "--episodes", 150, "--out", tmp_path)
    assert trained["score"] > 16  # either answer alone gets 15 at most
    loaded = one_run(ours("Quiz"), "--episodes", 0, "--load", tmp_path / "seed-0.ckpt")
    assert loaded["episodes"] == phase(trained, "eval")


def test_each_state_of_a_discrete_world_has_its_own_evenly_spaced_inputs():
    environment = SimpleNamespace(observation_space=Discrete(48, start=-7))
    scales, flat = Scales(environment), flat_observations(environment.observation_space)
    scales.fit([flat.flatten(state) for state in (-7, -6, -7)], [1])
    inputs = {tuple(scales.observation(flat.flatten(state))) for state in range(-7, 41)}
    assert len(inputs) == 48
    assert np.diff(sorted({low for _, low in inputs})) == pytest.approx([4094 / 6] * 6, abs=1)


def test_a_discrete_value_beside_a_continuous_one_gets_equal_bands():
    space = Tuple([Discrete(3, start=-1), Box(0, 8, (1,))])
    actions = Actions(SimpleNamespace(action_space=space))
    chosen = [actions.convert((level, 0)) for level in range(-2047, 2048)]
    assert Counter(gear for gear, _ in chosen) == {-1: 1365, 0: 1365, 1: 1365}
    assert chosen[0][1] == [4]


def test_a_time_limit_is_not_an_end():
    evaluated = phase(one_run(ours("Toll")), "eval")
    assert {(episode["steps"], episode["ended"]) for episode in evaluated} == {(1, True)}


@pytest.mark.parametrize(("words", "steps"), [((), 1000), (("--set", "step_limit=7"), 7)])
def test_an_environment_without_a_time_limit_is_cut_short(words, steps):
    run = one_run(ours("Endless"), "--episodes", 0, *words)
    assert {(episode["steps"], episode["ended"]) for episode in run["episodes"]} == {(steps, False)}
    assert run["episodes_cut_short"] == 100


@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", ours("Mirror")])
def test_the_agent_is_taken_through_every_step_of_the_probe(name, monkeypatch):
    with prepared(Recipe(name, "general")) as (playground, learner):
        taken, answers, ends = [], [], []
        step, act, end = playground.step, learner.agent.act, learner.agent.end
        monkeypatch.setattr(playground, "step", lambda action: taken.append(action) or step(action))
        learner.agent.act = lambda seen: answers.append(act(seen)) or answers[-1]
        learner.agent.end = lambda reward: ends.append(end(reward))
        untrained = learner.agent.weights[:]
        assert probe(playground, learner, 1, 0) == len(taken)
    for action, answer in zip(taken, answers[: len(taken)], strict=True):
        assert np.array_equal(action, learner.actions.convert(answer))
    assert len(ends) == playground.episodes[0].ended
    assert learner.agent.weights != untrained


def test_the_probe_is_counted_among_the_learning_episodes():
    run = one_run(ours("Line"), "--episodes", 30)
    assert len(phase(run, "learn")) == 30
    assert (run["probe_steps"], run["learning_steps"]) == (10 * 20, 30 * 20)


@pytest.mark.parametrize("agent", ["auto", "sarsa"])
def test_a_checkpoint_repeats_the_evaluation(tmp_path, agent):
    words = (ours("Huge"), "--agent", agent, "--seeds", 4)
    trained = one_run(*words, "--episodes", 60, "--out", tmp_path)
    loaded = one_run(*words, "--episodes", 0, "--load", tmp_path / "seed-4.ckpt")
    assert loaded["episodes"] == phase(trained, "eval")
    assert (loaded["weights_crc"], loaded["probe_steps"]) == (trained["weights_crc"], 0)
    assert loaded["score"] != one_run(*words, "--episodes", 0)["score"]
    with (tmp_path / "episodes.csv").open(newline="") as file:
        assert len(list(csv.DictReader(file))) == 160
    assert {path.name for path in tmp_path.glob("*.png")} == {"curve.png", "maps.png"}


def test_two_agents_are_compared(tmp_path):
    words = (ours("Line"), "--agent", "general,sarsa", "--episodes", 20, "--out", tmp_path)
    assert [run["agent"] for run in learnling_json("gym", *words)["runs"]] == ["general", "sarsa"]
    assert (tmp_path / "sarsa" / "seed-0.ckpt").exists()


def test_another_environments_checkpoint_is_refused(tmp_path):
    one_run(ours("Tiny"), "--episodes", 2, "--out", tmp_path)
    assert "foreign" in refusal("gym", ours("Huge"), "--load", tmp_path / "seed-0.ckpt")


def test_a_seed_gives_the_same_run_alone_and_in_a_sweep():
    words = (ours("Line"), "--episodes", 25)
    first, second = learnling_json("gym", *words, "--seeds", "0-1")["runs"]
    assert second == one_run(*words, "--seeds", 1)
    assert first["weights_crc"] != second["weights_crc"]


@pytest.mark.parametrize(
    "name", ["Unbounded", "Geared", "Dazzled", "Chatty", "Switchboard", "Cockpit"]
)
def test_odd_but_legal_environments_run(name):
    assert one_run(ours(name), "--episodes", 6)["score"] == 5


def test_a_module_in_the_current_folder_is_found(tmp_path, monkeypatch):
    source = "from support.environments import *\nregister(3, 'Local')(Odd)\n"
    (tmp_path / "local_environment.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    status, out, _ = learnling("gym", "local_environment:Local-v0", "--episodes", 2)
    assert (status, out.split()[out.split().index("score") + 1]) == (0, "3")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["CartPol-v1"], "Did you mean 'CartPole-v1'?"),
        (["CartPole-v9"], "cannot make 'CartPole-v9'"),
        (["no_such_module:Thing-v0"], "No module named 'no_such_module'"),
        ([ours("Wordy")], "Text observations: they must be Box, Discrete,"),
        ([ours("Listed")], "Sequence actions"),
        ([ours("Hollow")], "empty actions"),
        ([ours("Keyed")], "an observation with no ['place']"),
        ([ours("Pixels")], "up to 128 inputs, not 100800"),
        ([ours("Blind")], "observation that is not a number"),
        ([ours("Priceless")], "a reward of inf"),
        ([ours("Narrow")], "an observation that is not 3 numbers"),
        ([ours("Lavish")], "a reward that is not 1 number"),
        ([ours("OldReset")], "reset must return (observation, info)"),
        ([ours("OldStep")], "step must return (observation, reward, terminated,"),
        ([ours("Broken")], "ZeroDivisionError"),
        (["Pendulum-v1", "--agent", "sarsa"], "sarsa needs Discrete actions"),
        (["CartPole-v1", "--set", "alhpa=0.1"], "Did you mean 'alpha'?"),
        (["CartPole-v1", "--set", "step_limt=9"], "Did you mean 'step_limit'?"),
        (["CartPole-v1", "--set", "budget=100"], "too small"),
    ],
)
def test_what_cannot_run_gets_one_line(words, message):
    assert message in refusal("gym", *words)


def test_missing_gymnasium_gets_the_line_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    assert "pip install gymnasium" in refusal("gym", "CartPole-v1")
