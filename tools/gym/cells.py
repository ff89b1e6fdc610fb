"""Small discrete worlds, which are learned best with a value for every state and action."""

import math

from learnling.spaces import Box

from .environment import Environment
from .flat_space import Floats, StateNumber, flat_observations
from .units import Scales

# Several discrete values often have an order, which tiles make use of. A state's number has none.
MOST_ORDERED_CELLS = 256


def suits_a_table(environment: Environment) -> bool:
    flat = flat_observations(environment.observation_space)
    few = math.prod((flat.high - flat.low + 1).tolist()) <= MOST_ORDERED_CELLS
    return bool(flat.discrete.all()) and (few or isinstance(flat, StateNumber))


class Levels(Scales):
    """Each input counts its levels from 0."""

    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        self.tops = [max(int(top), 1) for top in self.high - self.low]
        self.space = Box([0] * len(self.tops), self.tops)

    def counts(self, values: Floats) -> Floats:
        counts: Floats = (values - self.low).clip(0, self.tops)
        return counts
