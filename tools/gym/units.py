"""Between an environment's own units and an agent's integers."""

import math
from itertools import product
from typing import Any

import numpy as np

from learnling.buffers import table
from learnling.errors import Fault
from learnling.native import Buffer
from learnling.spaces import Box, Discrete

from .environment import Environment
from .flat_space import FlatSpace, Floats, flat_observations

END = 2047  # the agent's observations and continuous actions run from -END to END
REWARD_COUNTS = 100  # in a typical reward
LARGEST_REWARD = 1 << 22
# An arctangent's width, in standard deviations of the probe. An input is likely to use bounds
# that are near, so it is squeezed less; bounds further apart than LOOSE_SPAN say little.
UNBOUNDED_WIDTH = 0.4
BOUNDED_WIDTH = 2.55
LOOSE_SPAN = 16
EVEN_WIDTH = 100  # in spans of a discrete input: so wide an arctangent is a straight line
LINEAR_END = 16383
HEADROOM = 8  # of a linear input with no near bounds, in times the furthest that the probe went
MOST_CHOICES = 256  # of an agent's Discrete


def agent_box(size: int) -> Box:
    return Box((-END,) * size, (END,) * size)


class Scales:
    """Each input goes through an arctangent, which is finest where the input usually is."""

    def __init__(self, environment: Environment) -> None:
        flat = flat_observations(environment.observation_space)
        self.low, self.high, self.discrete = flat.low, flat.high, flat.discrete
        self.space = agent_box(self.low.size)
        # All that a checkpoint must keep. The unit of reward is 0 until a reward has been seen.
        self.stored = np.zeros(2 * self.low.size + 1, "<f8")
        self.centre, self.width = np.split(self.stored[:-1], 2)
        low, high = np.where(np.isfinite(self.high - self.low), (self.low, self.high), [[-1], [1]])
        self.centre[:] = np.clip((low + high) / 2, self.low, self.high)
        self.width[:] = np.where(high > low, high - low, 1)
        self.width[self.discrete] *= EVEN_WIDTH
        self.restore()

    def fit(self, observations: list[Floats], rewards: list[float]) -> None:
        """An input that never moved keeps its scale. So does a discrete one, which is even."""
        seen = np.ma.masked_invalid(observations)
        moved = np.ma.filled(seen.max(axis=0) > seen.min(axis=0), False) & ~self.discrete
        spread = np.asarray(seen.std(axis=0))[moved]
        tight = 1 / (1 + ((self.high - self.low)[moved] / spread / LOOSE_SPAN) ** 2)
        self.centre[moved] = seen.mean(axis=0)[moved]
        self.width[moved] = spread * np.interp(tight, (0, 1), (UNBOUNDED_WIDTH, BOUNDED_WIDTH))
        self.fit_reward(rewards)
        self.restore()

    def fit_reward(self, rewards: list[float]) -> None:
        if sizes := [abs(reward) for reward in rewards if reward]:
            self.stored[-1] = np.median(sizes)

    def restore(self) -> None:
        """Work out what follows from `stored`."""
        least, most = np.arctan2((self.low - self.centre, self.high - self.centre), self.width)
        self.middle = (least + most) / 2
        self.gain = 2 * END / np.where(most > least, most - least, np.inf)

    def counts(self, values: Floats) -> Floats:
        counts: Floats = (np.arctan2(values - self.centre, self.width) - self.middle) * self.gain
        return np.minimum(np.maximum(counts, -END), END)

    def observation(self, values: Floats) -> Buffer:
        try:
            return table("h", [round(count) for count in self.counts(values).tolist()])
        except ValueError:
            raise Fault("the environment gave an observation that is not a number") from None

    def reward(self, reward: float) -> int:
        if not reward:
            return 0
        unit = self.stored[-1] = float(self.stored[-1]) or abs(reward)
        return round(math.copysign(min(abs(reward) / unit * REWARD_COUNTS, LARGEST_REWARD), reward))


class LinearScales(Scales):
    """For an agent that models the physics, which a curve would bend. It finds its own zoom."""

    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        self.space = Box((-LINEAR_END,) * self.low.size, (LINEAR_END,) * self.low.size)
        bounded = np.isfinite(self.high - self.low) & (self.high > self.low)
        self.width[:] = np.where(bounded, (self.high - self.low) / 2, HEADROOM)

    def fit(self, observations: list[Floats], rewards: list[float]) -> None:
        """Bounds that are near are kept, as they may be an angle's. So is a zero that is near."""
        seen = np.ma.masked_invalid(observations)
        least, most = (np.ma.filled(end, 0) for end in (seen.min(axis=0), seen.max(axis=0)))
        far = np.minimum(abs(least), abs(most)) > HEADROOM * (most - least)
        centre = np.where(far, (least + most) / 2, 0)
        width = HEADROOM * np.maximum(most - centre, centre - least)
        loose = (most > least) & ~self.discrete & (self.high - self.low > LOOSE_SPAN * width)
        self.centre[loose], self.width[loose] = centre[loose], width[loose]
        self.fit_reward(rewards)

    def restore(self) -> None:
        """Nothing follows from `stored`."""

    def counts(self, values: Floats) -> Floats:
        counts: Floats = (values - self.centre) / self.width * LINEAR_END
        return np.minimum(np.maximum(counts, -32767), 32767)


class Actions:
    """`space` is what the agent chooses from; `convert` gives the environment's action.

    Discrete values make one choice among all their combinations, if those are few enough. Otherwise
    each value is a continuous output, which a discrete one divides into equal bands.
    """

    def __init__(self, environment: Environment) -> None:
        self.theirs = flat = FlatSpace(environment.action_space)
        # A missing bound is taken as 1 in size, the scale that Gymnasium recommends.
        self.low = np.where(np.isfinite(flat.low), flat.low, np.minimum(flat.high, 0) - 1)
        self.high = np.where(np.isfinite(flat.high), flat.high, np.maximum(flat.low, 0) + 1)
        counts = [int(count) for count in (self.high - self.low + 1)[flat.discrete]]
        combinations = math.prod(counts)
        self.space: Box | Discrete
        if flat.discrete.all() and (combinations <= MOST_CHOICES or self.low.size == 1):
            self.space = Discrete(combinations)
            self.choices = np.array(list(product(*map(range, counts)))) + self.low
        else:
            self.space = agent_box(self.low.size)

    def sample(self, random: np.random.Generator) -> Any:
        """A random action, as an agent would give it."""
        if isinstance(self.space, Discrete):
            return int(random.integers(self.space.count))
        levels = random.integers(-END, END + 1, self.space.size).tolist()
        return table("h", levels) if levels[1:] else levels[0]

    def convert(self, action: Any) -> Any:
        if isinstance(self.space, Discrete):
            return self.theirs.unflatten(self.choices[action])
        share = (np.asarray(action, float) + END) / (2 * END)
        discrete = self.theirs.discrete
        values = np.minimum(self.low + share * (self.high - self.low + discrete), self.high)
        return self.theirs.unflatten(np.floor(values, out=values, where=discrete))
