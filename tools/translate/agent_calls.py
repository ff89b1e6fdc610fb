"""The same calls in C for every agent."""

from typing import Any

from learnling.agent import Agent
from learnling.buffers import shorts
from learnling.native import Buffer
from learnling.spaces import Box

from .interface import Entry, Shared


class AgentCalls:
    """They read `observation` and fill `action`."""

    def __init__(self, agent: Agent, observation: Buffer | None = None) -> None:
        self.agent = agent
        self.observation = observation or shorts(agent.observations.size)
        self.action = shorts(agent.actions.size if isinstance(agent.actions, Box) else 1)

    def entries(self, reward: str = "int16_t") -> dict[str, Entry]:
        return {
            "agent_start": Entry(self.start),
            "agent_step": Entry(self.step, reward),
            "agent_skip": Entry(self.skip),
            "agent_end": Entry(self.agent.end, reward),
            "agent_forget": Entry(self.agent.forget),
            "agent_restore": Entry(self.agent.restore),
        }

    def shared(self) -> dict[str, object]:
        return {
            "agent_observation": self.observation,
            "agent_action": self.action,
            "agent_weights": self.agent.weights,
            "agent_learning": Shared(self.agent, "learning", "bool"),
        }

    def start(self) -> None:
        self.keep(self.agent.start(self.observation))

    def step(self, reward: int) -> None:
        self.keep(self.agent.step(reward, self.observation))

    def skip(self) -> None:
        self.keep(self.agent.skip(self.observation))

    def keep(self, action: Any) -> None:
        if len(self.action) == 1:
            self.action[0] = action
        else:
            for index in range(len(self.action)):
                self.action[index] = action[index]
