"""What holds for every agent, on the task that it serves."""

import mpy_cross
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnling.buffers import table
from learnling.spaces import Box
from learnling_tools.check.overflow import board_integers
from learnling_tools.project.agents import agent_names
from learnling_tools.project.recipe import Recipe, checkpoint_of
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import plain_wiring
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate
from learnling_tools.toolchains import DEVICE_PACKAGE
from support.commands import on_micropython
from support.pairings import PAIRINGS

every_agent = pytest.mark.parametrize(("task", "agent"), PAIRINGS)
WORDS = st.integers(-32768, 32767)
REWARDS = st.integers(-2, 2) | WORDS | st.integers(-(2**30) + 1, 2**30 - 1)


def short_run(recipe, phases, runtime="cpython"):
    rig = build_rig(recipe, {})
    rig.schedule = lambda: (Episode(learning, 100) for learning in phases)
    return simulate(recipe, rig, runtime)


def test_the_pairings_cover_every_agent():
    """mpc is too heavy for these runs. test_mpc_targets.py holds it to the same."""
    assert sorted([*(agent for _, agent in PAIRINGS), "mpc"]) == agent_names()


@pytest.mark.tier("micropython")
@every_agent
def test_micropython_gives_the_same_episodes_and_weights(task, agent):
    recipe, phases = Recipe(task, agent, seed=3), [True] * 8 + [False] * 2
    there, here = short_run(recipe, phases, "micropython"), short_run(recipe, phases)
    assert there.as_json() == here.as_json()
    assert here.weights_crc != short_run(recipe, []).weights_crc


@every_agent
def test_evaluation_leaves_the_weights_alone(task, agent):
    recipe = Recipe(task, agent)
    learned = short_run(recipe, [True] * 4)
    assert short_run(recipe, [True] * 4 + [False] * 3).checkpoint == learned.checkpoint


@every_agent
def test_forgetting_restores_the_first_weights(task, agent):
    recipe = Recipe(task, agent)
    session = recipe.build()
    blank = bytes(session.agent.weights)
    checkpoint_of(session).load(short_run(recipe, [True] * 3).checkpoint, "the run")
    assert bytes(session.agent.weights) != blank
    session.agent.forget()
    assert bytes(session.agent.weights) == blank


@every_agent
def test_no_observation_or_reward_overflows(task, agent):
    recipe = Recipe(task, agent)
    box = recipe.build().agent.observations
    values = [st.integers(*bounds) | WORDS for bounds in zip(box.low, box.high, strict=True)]
    calls = st.sampled_from(["step"] * 6 + ["skip", "end"])
    turns = st.tuples(calls, REWARDS, st.tuples(*values), st.integers(1, 6))

    @given(st.lists(turns, min_size=5, max_size=20))
    @settings(max_examples=12)
    def play(turns):
        learner = recipe.build().agent
        space = learner.actions
        low, high = (
            (space.low[0], space.high[0]) if isinstance(space, Box) else (0, space.count - 1)
        )
        with board_integers():
            learner.start(table("h", turns[0][2]))
            for call, reward, values, repeats in turns:
                observation = table("h", values)
                for _ in range(repeats):
                    if call == "step":
                        action = learner.step(reward, observation)
                    elif call == "skip":
                        action = learner.skip(observation)
                    else:
                        learner.end(reward)
                        action = learner.start(observation)
                    assert low <= action <= high

    play()


@pytest.mark.tier("micropython")
@every_agent
def test_a_step_through_the_pins_passes_with_the_heap_locked(tmp_path, task, agent):
    recipe = Recipe(task, agent)
    rig, readings = build_rig(recipe, {}), []
    read = rig.read
    rig.read = lambda part: readings.append(read(part)) or readings[-1]
    rig.schedule = lambda: (Episode(True, 100) for _ in range(5))
    run = simulate(recipe, rig)
    counts = [min(max(round(1023 * reading), 0), 1023) for reading in readings]
    printed = on_micropython(
        tmp_path,
        f"""
        import micropython
        from standin import simulated_hardware
        from learnling.runtime.assembly import assemble
        from learnling.tasks import task_class

        class Recording:
            def __init__(self):
                self.counts, self.position = {counts}, -1
            def analog(self, pin):
                self.position += 1
                return self.counts[self.position]
            def advance(self, microseconds):
                return ()
            def output(self, pin, high, period):
                pass
            def mark(self, event, value):
                pass

        session = assemble(task_class({task!r}), {agent!r}, 0, {{}})
        with simulated_hardware(session.task, {plain_wiring(rig.task)}, Recording()):
            for _ in range(5):
                micropython.heap_lock()
                session.run_episode(True, 100)
                micropython.heap_unlock()
                print(session.steps)
        """,
    )
    assert list(map(int, printed.split())) == [episode.steps for episode in run.episodes]


@pytest.mark.parametrize("architecture", ["armv6m", "xtensawin", "rv32imc"])
def test_every_device_module_compiles(tmp_path, architecture):
    for module in DEVICE_PACKAGE.rglob("*.py"):
        command = [f"-march={architecture}", "-o", str(tmp_path / "out.mpy"), str(module)]
        assert mpy_cross.run(*command).wait() == 0, module
