"""Small environments of the kinds that users bring. Name one as support.environments:Name-v0."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Sequence, Text, Tuple


def register(step_limit=None, name=None, **kwargs):
    def decorate(kind):
        gymnasium.register(
            f"{name or kind.__name__}-v0", kind, max_episode_steps=step_limit, kwargs=kwargs
        )
        return kind

    return decorate


class Checked(gymnasium.Env):
    """Refuses any action that is not in its space."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.begin(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        observation, reward, ended = self.move(action)
        return observation, reward, ended, False, {}


@register(20, "Tiny", offset=0, unit=1e-6, pay=1e-7)
@register(20, "Huge", offset=5e8, unit=1e4, pay=1e9)
@register(20)
class Line(Checked):
    """Walk to the middle. The best mean return is -1.9 times `pay`, and standing still gets -10."""

    observation_space = Box(-np.inf, np.inf, (1,), np.float64)
    action_space = Discrete(3, start=-1)

    def __init__(self, offset=0, unit=1, pay=1):
        self.offset, self.unit, self.pay = offset, unit, pay

    def begin(self):
        self.place = self.np_random.uniform(-1, 1)
        return np.array([self.offset + self.unit * self.place])

    def move(self, action):
        self.place += 0.1 * action
        return np.array([self.offset + self.unit * self.place]), -self.pay * abs(self.place), False


@register(10)
class Mirror(Checked):
    """Answer two of four readings with levels well inside the actions' ranges."""

    observation_space = Box(-1, 1, (2, 2))
    action_space = Box(np.float32([[0], [-30]]), np.float32([[1], [10]]))

    def begin(self):
        self.shown = self.np_random.uniform(-1, 1, (2, 2)).astype(np.float32)
        return self.shown

    def move(self, action):
        levels = np.array([2 * action[0, 0] - 1, (action[1, 0] + 10) / 20])
        misses = levels - (0.5 + 0.1 * self.shown[0, 0], -0.5 * self.shown[1, 1])
        return self.begin(), -float(misses @ misses), False


@register(100)
class Treasure(Checked):
    """No reward at all, until a tiny one far from the start and the walls."""

    observation_space = Box(0, 9, (2,), np.int64)
    action_space = Discrete(4)

    def begin(self):
        self.cell = np.zeros(2, np.int64)
        return self.cell

    def move(self, action):
        self.cell[action // 2] += 1 if action % 2 else -1
        found = bool((self.cell.clip(0, 9, out=self.cell) == 7).all())
        return self.cell, 1e-4 * found, found


@register(None, "Endless")
@register(2)
class Toll(Checked):
    """Staying costs 1 a step for ever, and leaving costs 5 once.

    An agent that takes the time limit for an end stays.
    """

    observation_space = Box(0, 1, (1,))
    action_space = Discrete(2)

    def begin(self):
        return np.zeros(1, np.float32)

    def move(self, action):
        return self.begin(), -5 if action else -1, bool(action)


@register(10)
class Quiz(Checked):
    """Say back a card's colour and a lamp. Each right answer earns 1, so chance scores 8.3."""

    observation_space = Dict(
        card=Tuple([Discrete(3, start=5), Box(0, 1, (1,))]), lamp=MultiBinary(1)
    )
    action_space = Dict(colour=Discrete(3, start=5), lamp=MultiDiscrete([2]))

    def begin(self):
        self.colour, self.lamp = self.np_random.integers((5, 0), (8, 2))
        card = (self.colour, self.np_random.random(1, np.float32))
        return {"lamp": np.int8([self.lamp]), "card": card}

    def move(self, action):
        right = int(action["colour"] == self.colour) + int(action["lamp"][0] == self.lamp)
        return self.begin(), right, False


@register(5, "Unbounded", action_space=Box(-np.inf, np.inf, (2,)))
@register(5, "Geared", action_space=Box(-3, 4, (), np.int32))
@register(5, "Pixels", observation_space=Box(0, 255, (210, 160, 3), np.uint8))
@register(5, "Keyed", observation_space=Dict(place=Box(0, 1)))
@register(5, "Wordy", observation_space=Tuple([Box(0, 1), Text(5)]))
@register(5, "Listed", action_space=Sequence(Discrete(2)))
@register(5, "Hollow", action_space=Dict())
@register(5, "Switchboard", action_space=MultiDiscrete([[9, 9], [9, 9]], start=[[1, 2], [-3, 4]]))
@register(5, "Cockpit", action_space=Dict(gear=Discrete(3, start=1), stick=Tuple([Box(-2, 2)])))
@register(5, "Blind", reading=np.nan)
@register(5, "Dazzled", reading=np.inf)
@register(5, "Priceless", reward=np.inf)
@register(5, "Broken", move=lambda action: 1 / 0)
@register(5, "Narrow", observation_space=Box(0, 1, (3,)))
@register(5, "Lavish", reward=(1, 2))
@register(5, "OldReset", reset=lambda **_: np.zeros(2))
@register(None, "OldStep", step=lambda action: (np.zeros(1), 1, True, {}))
@register(5, "Chatty", chatter="hello")
class Odd(Checked):
    observation_space = Box(-np.inf, np.inf, (1,))
    action_space = Discrete(2)
    reading, reward, chatter = 0, 1, ""

    def __init__(self, **oddities):
        vars(self).update(oddities)

    def begin(self):
        print(self.chatter, end="")
        return np.float32([self.reading])

    def move(self, action):
        return self.begin(), self.reward, False
