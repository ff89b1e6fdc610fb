"""Agents to be timed, each with a recorded run."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from learnling.agent import Agent
from learnling.agents import agent_class
from learnling.agents.sarsa import Sarsa
from learnling.buffers import shorts
from learnling.native import Buffer
from learnling.spaces import Box, Discrete

from ..project.recipe import Recipe
from ..targets.host.tape import Recorder, building_source, record
from . import mountain_car

STEPS = 300
PAIRINGS = {
    "arm": ("pointer", "paper", "sarsa"),
    "beam": ("balancer", "ssr", "srv", "reinforce", "general"),
    "crawler": ("gait",),
}


@dataclass(frozen=True)
class Subject:
    label: str
    agent: Agent  # as it was before the recording
    tape: Buffer
    source: str  # builds the agent on another interpreter, as `make()`

    @classmethod
    def of(cls, label: str, fresh: Agent, recorder: Recorder) -> Subject:
        return cls(label, fresh, recorder.tape, building_source(fresh, 0))


def on_task(recipe: Recipe, steps: int = STEPS) -> Subject:
    fresh = recipe.build().agent
    return Subject.of(f"{fresh.name} on {recipe.task}", fresh, record(recipe, steps))


def every_pairing() -> Iterator[Recipe]:
    return (Recipe(task, agent) for task, agents in PAIRINGS.items() for agent in agents)


def on_mountain_car(steps: int) -> tuple[Subject, Subject]:
    """`sarsa` at the yardstick's size and settings, and the yardstick on the same recording."""
    spaces = mountain_car.OBSERVATIONS, mountain_car.ACTIONS
    fresh, recorded = (Sarsa(*spaces, 0, tiles=8, alpha=1.0) for _ in range(2))
    recorder, starts = Recorder(recorded), random.Random(0)
    while recorder.rows < steps:
        mountain_car.drive(recorder, starts)
    del recorder.tape[steps * recorder.width :]
    ours = Subject.of("sarsa", fresh, recorder)
    return ours, replace(ours, label="floats", source="from float_sarsa import FloatSarsa as make")


def of_size(name: str, inputs: int, actions: int, **settings: float) -> Subject:
    """An agent on inputs that wander, with a reward for staying near the middle."""
    box = Box((0,) * inputs, (1023,) * inputs)
    space = Discrete(actions) if actions else Box((-1024,), (1024,))
    fresh, recorded = (agent_class(name)(box, space, 0, **settings) for _ in range(2))
    recorder, wander, observation = Recorder(recorded), random.Random(0), shorts(inputs)
    for step in range(STEPS):
        for axis, value in enumerate(observation):
            observation[axis] = abs(value + wander.randint(-60, 80)) % 1024
        if step % 100 == 0:
            recorder.start(observation)
        elif step % 100 == 99:
            recorder.end(-1)
        else:
            recorder.step(-(abs(observation[0] - 512) // 128), observation)
    kind = f"{actions} actions" if actions else "1 output"
    chosen = "".join(f", {setting} {value}" for setting, value in settings.items())
    return Subject.of(f"{name}, {inputs} inputs, {kind}{chosen}", fresh, recorder)


def every_size() -> Iterator[Subject]:
    """From 4 inputs, 4 actions and 8 KB, one thing changes at a time."""
    for name in ("sarsa", "general"):
        yield from (of_size(name, inputs, 4) for inputs in (1, 2, 4, 8))
        yield from (of_size(name, 4, actions) for actions in (2, 8, 32))
        yield from (of_size(name, 4, 4, budget=budget) for budget in (1024, 65536))
    yield of_size("sarsa", 2, 2, budget=256, tilings=2)
    yield of_size("general", 2, 2, budget=256)
    yield from (of_size("balancer", inputs, 0) for inputs in (2, 4, 6))
