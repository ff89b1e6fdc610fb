"""How the columns of a table of values stand for actions.

An action is kept as one word for each output, in `picks` from `at` on. `sums` has each column's
value. `shares` says how much each column counts in an action's value.
"""

from learnling.buffers import fill, shorts, words
from learnling.fixed import clamp, rescale, scale
from learnling.native import TYPE_CHECKING, Buffer, const
from learnling.numeric.rng import Random
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Action

# A share is Q11. It can be negative, so it is stored with _NO_SHARE added.
_NO_SHARE = const(2048)
_ALL = const(2048)
_LEVEL_BITS = const(8)
_MIDDLE = const(256)  # a level runs from 0 to twice this


class DiscreteHead:
    """A column for each action."""

    def __init__(self, actions: Discrete) -> None:
        self.outputs = 1
        self.columns = actions.count
        self.size = 2 * self.columns  # in bytes
        self.shares = words(self.columns)

    def pick_best(self, sums: Buffer, picks: Buffer, at: int) -> None:
        best = 0
        for column in range(1, self.columns):
            if sums[column] > sums[best]:
                best = column
        picks[at] = best

    def pick_any(self, random: Random, picks: Buffer, at: int) -> None:
        picks[at] = random.below(self.columns)

    def pick(self, action: "Action", picks: Buffer, at: int) -> None:
        picks[at] = clamp(action, 0, self.columns - 1)

    def value(self, sums: Buffer, picks: Buffer, at: int) -> int:
        return sums[picks[at]]

    def share(self, picks: Buffer, at: int) -> None:
        fill(self.shares, _NO_SHARE)
        self.shares[picks[at]] = _NO_SHARE + _ALL

    def action(self, picks: Buffer, at: int) -> "Action":
        return picks[at]


class ContinuousHead:
    """Three columns for each output: the values of its least, middle and greatest level.

    The parabola through them values every level between. The outputs' values are averaged.
    """

    def __init__(self, actions: Box) -> None:
        self.box = actions
        self.outputs = actions.size
        self.columns = 3 * actions.size
        self.size = 2 * (self.columns + self.outputs)  # in bytes
        self.shares = words(self.columns)
        self.command = shorts(actions.size)

    def pick_best(self, sums: Buffer, picks: Buffer, at: int) -> None:
        for output in range(self.outputs):
            rise = sums[3 * output + 2] - sums[3 * output]
            bulge = 2 * sums[3 * output + 1] - sums[3 * output] - sums[3 * output + 2]
            if bulge < 0:  # a trough, so the higher end is the best
                peak = _MIDDLE if rise > 0 else -_MIDDLE
            else:
                peak = (rise << _LEVEL_BITS - 1) // max(bulge, 1)
            picks[at + output] = _MIDDLE + clamp(peak, -_MIDDLE, _MIDDLE)

    def pick_any(self, random: Random, picks: Buffer, at: int) -> None:
        for output in range(self.outputs):
            picks[at + output] = _MIDDLE * random.below(3)

    def pick(self, action: "Action", picks: Buffer, at: int) -> None:
        box = self.box
        for output in range(self.outputs):
            level = action if self.outputs == 1 else action[output]
            picks[at + output] = rescale(level, box.low[output], box.high[output], 0, 2 * _MIDDLE)

    def value(self, sums: Buffer, picks: Buffer, at: int) -> int:
        total = 0
        for output in range(self.outputs):
            middle = sums[3 * output + 1]
            half = (picks[at + output] - _MIDDLE) << 14 - _LEVEL_BITS  # of the level, Q15
            bend = half * half >> 13
            total += middle + scale(sums[3 * output] - middle, (bend >> 1) - half)
            total += scale(sums[3 * output + 2] - middle, (bend >> 1) + half)
        return total // self.outputs

    def share(self, picks: Buffer, at: int) -> None:
        for output in range(self.outputs):
            level = picks[at + output] - _MIDDLE
            lean = _ALL * level >> _LEVEL_BITS
            bend = lean * level >> _LEVEL_BITS
            self.shares[3 * output] = _NO_SHARE + ((bend - lean) >> 1)
            self.shares[3 * output + 1] = _NO_SHARE + _ALL - bend
            self.shares[3 * output + 2] = _NO_SHARE + ((bend + lean) >> 1)

    def action(self, picks: Buffer, at: int) -> "Action":
        box = self.box
        for output in range(self.outputs):
            self.command[output] = rescale(
                picks[at + output], 0, 2 * _MIDDLE, box.low[output], box.high[output]
            )
        if self.outputs == 1:
            return self.command[0]
        return self.command
