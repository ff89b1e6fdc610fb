"""Between the actions of a Box or a Discrete and the planner's levels, from -UNIT to UNIT."""

from learnling.agents.mpc.model import UNIT
from learnling.buffers import shorts, table
from learnling.fixed import clamp, rescale
from learnling.native import TYPE_CHECKING, const
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Action

_FEW = const(32)  # with fewer values than this, a plan must use only those


class Commands:
    def __init__(self, actions: "Box | Discrete") -> None:
        self.continuous = isinstance(actions, Box)
        self.low = actions.low if isinstance(actions, Box) else (0,)
        self.high = actions.high if isinstance(actions, Box) else (max(actions.count - 1, 1),)
        self.top = 32767 if isinstance(actions, Box) else actions.count - 1
        self.count = len(self.low)
        self.stepped = any(high - low < _FEW for low, high in zip(self.low, self.high))
        self.action = shorts(self.count)
        # The level of the action that is nearest to 0, which is taken to do least.
        self.rest = table("h", [self.level_of(output, 0) for output in range(self.count)])

    def is_switch(self, output: int) -> bool:
        return self.high[output] - self.low[output] == 1

    def level_of(self, output: int, value: int) -> int:
        return rescale(value, self.low[output], self.high[output], -UNIT, UNIT)

    def value_of(self, output: int, level: int) -> int:
        return min(rescale(level, -UNIT, UNIT, self.low[output], self.high[output]), self.top)

    def possible(self, output: int, level: int) -> int:
        """The nearest level that an action has."""
        if self.stepped:
            return self.level_of(output, self.value_of(output, level))
        return clamp(level, -UNIT, UNIT)

    def chosen(self) -> "Action":
        if self.count == 1:
            return self.action[0]
        return self.action
