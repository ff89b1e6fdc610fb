"""Mountain Car as in Sutton and Barto: the task on which `sarsa` meets its baselines."""

import math
import random
from typing import Any

from learnling.buffers import shorts
from learnling.spaces import Box, Discrete

OBSERVATIONS = Box((0, 0), (1023, 1023))
ACTIONS = Discrete(3)
LEFT, GOAL, TOP_SPEED = -1.2, 0.5, 0.07


def drive(agent: Any, starts: random.Random) -> int:
    """Run one episode, with no step limit, and return its length."""
    position, speed = starts.uniform(-0.6, -0.4), 0.0
    observation = shorts(2)
    steps = 0
    while position < GOAL:
        observation[0] = min(int(1024 * (position - LEFT) / (GOAL - LEFT)), 1023)
        observation[1] = min(int(512 * (speed / TOP_SPEED + 1)), 1023)
        action = agent.step(-1, observation) if steps else agent.start(observation)
        speed += 0.001 * (action - 1) - 0.0025 * math.cos(3 * position)
        speed = max(-TOP_SPEED, min(TOP_SPEED, speed))
        position += speed
        if position < LEFT:
            position, speed = LEFT, 0.0
        steps += 1
    agent.end(-1)
    return steps
