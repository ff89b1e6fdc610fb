"""Plays a recorded run back to an agent, on CPython, on MicroPython or as C."""

from learnling.agent import Agent
from learnling.buffers import shorts
from learnling.native import Buffer, const
from learnling.spaces import Box

# A row of the tape is: call, learning, reward, the observation, the action.
START = const(0)
STEP = const(1)
SKIP = const(2)
END = const(3)
_OBSERVATION = const(3)


class Player:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.observation = shorts(agent.observations.size)
        self.outputs = agent.actions.size if isinstance(agent.actions, Box) else 1
        self.action_at = _OBSERVATION + len(self.observation)
        self.width = self.action_at + self.outputs

    def play(self, tape: Buffer, row: int) -> bool:
        """Make the row's call, and say whether the agent acted as it did in the recording."""
        agent = self.agent
        at = row * self.width
        call = tape[at]
        agent.learning = tape[at + 1] != 0
        for index in range(len(self.observation)):
            self.observation[index] = tape[at + _OBSERVATION + index]
        if call == END:
            agent.end(tape[at + 2])
            return True
        if call == STEP:
            action = agent.step(tape[at + 2], self.observation)
        elif call == START:
            action = agent.start(self.observation)
        else:
            action = agent.skip(self.observation)
        if self.outputs == 1:
            return bool(action == tape[at + self.action_at])
        same = True
        for index in range(self.outputs):
            if action[index] != tape[at + self.action_at + index]:
                same = False
        return same
