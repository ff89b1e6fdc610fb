"""Stands between a known run and an agent, to see each call."""

from functools import partial
from typing import Any

from learnling.agent import Agent


class Intermediary:
    """A subclass extends `call`."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.observations, self.weights = agent.observations, agent.weights
        self.learning = True
        if hasattr(agent, "is_own"):
            self.is_own = True
        for name in ("start", "step", "skip", "end"):
            setattr(self, name, partial(self.call, name))

    def call(self, name: str, *given: Any) -> Any:
        self.agent.learning = self.learning
        return getattr(self.agent, name)(*given)
