"""An episode that was played without the agent, for it to learn from afterwards."""

from dataclasses import dataclass, field
from typing import Any

from learnling.agent import Agent

from .flat_space import Floats
from .learner import Learner


@dataclass
class Recording:
    """Each observation has an action, in the agent's units. The last one was not taken."""

    observations: list[Floats]
    actions: list[Any]
    rewards: list[float] = field(default_factory=list)
    ended: bool = False

    def teach(self, learner: Learner) -> None:
        """Take the agent through the episode, if it can learn from another's actions."""
        agent = learner.agent
        if type(agent).impose is Agent.impose:
            return
        agent.impose(self.actions[0])
        learner.start(self.observations[0])
        for step, reward in enumerate(self.rewards, 1):
            if self.ended and step == len(self.rewards):
                learner.end(reward)
            else:
                agent.impose(self.actions[step])
                learner.step(reward, self.observations[step])
