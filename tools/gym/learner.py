"""An integer agent with the scales that fit it to an environment."""

from contextlib import suppress
from typing import Any

import numpy as np

from learnling.agent import Agent
from learnling.buffers import table
from learnling.choices import unknown
from learnling.errors import Refusal
from learnling.storage.checkpoint import Checkpoint

from ..choice.rule import Declared, pick
from ..project.agents import agent_type, require_weights
from ..project.recipe import Recipe, read_checkpoint
from ..translate import guard
from .cells import Levels, suits_a_table
from .environment import STEP_LIMIT, Environment
from .flat_space import Floats
from .units import REWARD_COUNTS, Actions, LinearScales, Scales


class Learner:
    """Takes and gives values in the environment's own units."""

    def __init__(self, environment: Environment, recipe: Recipe) -> None:
        self.task_name = environment.spec.id if environment.spec else ""
        self.scales = Scales(environment)
        self.actions = Actions(environment)
        declared = Declared(self.scales.space, self.actions.space, settings=[STEP_LIMIT.name])
        self.picked = pick(recipe, declared)
        kind = agent_type(self.picked.agent)
        if kind.name == "mpc":
            self.scales = LinearScales(environment)
        elif recipe.agent_file and suits_a_table(environment):
            self.scales = Levels(environment)
        known = [parameter.name for parameter in kind.PARAMETERS]
        for name in recipe.settings.keys() - {*known, STEP_LIMIT.name}:
            raise unknown("setting", name, [*known, STEP_LIMIT.name])
        settings = {"reward_scale": 1 / REWARD_COUNTS} | recipe.settings
        settings = {name: value for name, value in settings.items() if name in known}
        tiles = {name: value for name, value in settings.items() if name != "tabular"}
        self.agent = kind(self.scales.space, self.actions.space, recipe.seed, **tiles)
        if recipe.agent_file:
            require_weights(self.agent, recipe.agent_file)
            guard(self.agent)
        if "tabular" in known and suits_a_table(environment):
            self.try_table(environment, recipe, settings)
        if settings.get("tabular") and not self.agent.get("tabular"):
            raise Refusal(
                "tabular needs few discrete observations, within the budget and any --load"
            )
        self.agent.take_time()

    def try_table(
        self, environment: Environment, recipe: Recipe, settings: dict[str, float]
    ) -> None:
        """The tiles stay if the user or --load has chosen them, or if a table is too large."""
        tiled = self.agent, self.scales
        with suppress(Refusal):
            if settings.get("tabular", "tilings" not in settings):
                levels = Levels(environment)
                kind, tabular = type(self.agent), settings | {"tabular": 1}
                self.agent = kind(levels.space, self.actions.space, recipe.seed, **tabular)
                self.scales = levels
        if recipe.load and not read_checkpoint(recipe.load).startswith(self.checkpoint().header):
            self.agent, self.scales = tiled

    def start(self, observation: Floats) -> Any:
        return self.actions.convert(self.agent.start(self.scales.observation(observation)))

    def step(self, reward: float, observation: Floats) -> Any:
        action = self.agent.step(self.counts(reward), self.scales.observation(observation))
        return self.actions.convert(action)

    def end(self, reward: float) -> None:
        self.agent.end(self.counts(reward))

    def counts(self, reward: float) -> int:
        # The first reward can set the unit, and evaluation must change nothing.
        return self.scales.reward(reward) if self.agent.learning else 0

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(_WithScales(self.agent, self.scales), self.task_name, 0)


class _WithScales(Agent):
    """The weights mean nothing without the scales, so a checkpoint holds one after the other."""

    def __init__(self, agent: Agent, scales: Scales) -> None:
        super().__init__(agent.observations, agent.actions, 0)
        self.name = agent.name
        self.agent = agent
        self.scales = scales
        self.weights = table("H", [*agent.weights, *scales.stored.view("<u2").tolist()])

    def layout(self) -> tuple[int, ...]:
        return self.agent.layout()

    def restore(self) -> None:
        count = len(self.agent.weights)
        self.agent.weights[:] = self.weights[:count]
        self.agent.restore()
        self.scales.stored[:] = np.array(self.weights[count:], "<u2").view("<f8")
        self.scales.restore()
