"""mpc keeps to the subset's rules, and gives the same bits on every target that it fits."""

import random
from functools import cache, partial
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnling.agents.mpc import Mpc
from learnling.buffers import table
from learnling.runtime.twin import LEARNER
from learnling.spaces import Box, Discrete
from learnling_tools.check.overflow import board_integers
from learnling_tools.native import library
from learnling_tools.native.robots import agent_blueprint
from learnling_tools.project.recipe import Recipe, checkpoint_of
from learnling_tools.rigs import build_rig
from learnling_tools.sim.player import Player
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate
from learnling_tools.targets.host.tape import building_source, record
from support.commands import on_micropython
from support.pico_replay import replay
from support.processor import emulated_twin

RECIPE = Recipe("furuta", "mpc", {"effort": 700})
WORDS = st.integers(-32768, 32767)


@cache
def recording():
    """Long enough to meet a stop, find the angle, and take up gains."""
    recorder = record(RECIPE, 260)
    agent = recorder.agent
    assert any(agent.feedback.gains) and agent.inputs.angles[2] and agent.experience.endings()
    return recorder


@pytest.mark.parametrize("processor", ["host", "armv7m", "rv32imc"])
def test_machine_code_gives_the_same_bits(tmp_path, processor):
    twin_of = (
        library.twin_of if processor == "host" else partial(emulated_twin, processor, tmp_path)
    )
    recorder, fresh = recording(), RECIPE.build().agent
    twin = twin_of(agent_blueprint(RECIPE.build().agent), SimpleNamespace(agent=fresh))
    assert not twin.hasten(LEARNER)
    player = Player(fresh)
    assert all(player.play(recorder.tape, row) for row in range(recorder.rows))
    assert bytes(fresh.weights) == bytes(recorder.agent.weights)


@pytest.mark.tier("pico")
def test_a_pico_gives_the_same_bits_within_the_effort():
    recorder = recording()
    played = replay(recorder.agent, 0, recorder.tape, True)
    assert (played.mismatches, played.allocated_bytes) == (0, 0)
    assert played.weights == bytes(recorder.agent.weights)
    assert 0.8 < 125 * played.worst_step_us / (1000 * RECIPE.settings["effort"]) < 1.15


@pytest.mark.tier("pico")
def test_it_runs_in_closed_loop_on_a_pico():
    rig = build_rig(RECIPE, {})
    rig.schedule = lambda: (Episode(True, 40) for _ in range(2))
    run = simulate(RECIPE, rig, "pico")
    assert (run.results["overruns"], run.results["allocated_bytes"]) == (0, 0)
    assert run.results["max_step_us"] > 4000
    assert run.checkpoint != checkpoint_of(RECIPE.build()).dump()


@pytest.mark.tier("micropython")
def test_micropython_gives_the_same_bits_with_the_heap_locked(tmp_path):
    recorder = recording()
    (tmp_path / "tape").write_bytes(recorder.tape)
    source = f"""
import micropython
from array import array
from player import Player
{building_source(recorder.agent, 0)}
player = Player(make())
tape = array("h", open({str(tmp_path / "tape")!r}, "rb").read())
same = 0
micropython.heap_lock()
for row in range({recorder.rows}):
    same += player.play(tape, row)
micropython.heap_unlock()
print(same, sum(player.agent.weights))
"""
    expected = recorder.rows, sum(recorder.agent.weights)
    assert tuple(map(int, on_micropython(tmp_path, source).split())) == expected


def within(actions, action):
    if isinstance(actions, Discrete):
        return 0 <= action < actions.count
    values = [action] if actions.size == 1 else action
    return all(
        low <= each <= high
        for each, low, high in zip(values, actions.low, actions.high, strict=True)
    )


SPACES = [
    (Box((-32768, 0, -5), (32767, 1, 300)), Box(-32768, 32767)),
    (Box((-100, -100), (100, 100)), Discrete(1)),
    (Box((0,), (359,)), Box((0, -3), (1, 1000))),
]


@pytest.mark.parametrize(("observations", "actions"), SPACES)
def test_no_observation_or_reward_overflows(observations, actions):
    values = [
        st.integers(*each) | WORDS for each in zip(observations.low, observations.high, strict=True)
    ]
    rewards = st.integers(-2, 2) | WORDS | st.integers(-(2**30) + 1, 2**30 - 1)
    calls = st.sampled_from(["step"] * 8 + ["skip", "end"])

    @given(st.lists(st.tuples(calls, rewards, st.tuples(*values)), min_size=50, max_size=50))
    @settings(max_examples=2)
    def play(turns):
        agent = Mpc(observations, actions, effort=150)
        with board_integers():
            agent.start(table("h", turns[0][2]))
            for call, reward, readings in turns:
                observation = table("h", readings)
                if call == "end":
                    agent.end(reward)
                opening = {"end": agent.start, "skip": agent.skip}.get(call)
                assert within(actions, (opening or partial(agent.step, reward))(observation))

    play()


@pytest.mark.parametrize("seed", range(4))
def test_no_weights_overflow_or_lead_out_of_an_array(seed):
    chance = random.Random(seed)
    observations, actions = SPACES[seed % len(SPACES)]
    agent = Mpc(observations, actions, effort=600, budget=8000)
    for at in range(len(agent.weights)):
        agent.weights[at] = chance.choice(
            [chance.randrange(65536), 32768 + chance.randrange(12), 65535]
        )
    readings = lambda: table("h", [chance.randint(-32768, 32767) for _ in observations.low])  # noqa: E731
    with board_integers():
        agent.restore()
        agent.start(readings())
        for _ in range(6):
            assert within(actions, agent.step(chance.randint(-99, 99), readings()))
    agent.forget()
    assert agent.weights == Mpc(observations, actions, budget=8000).weights
