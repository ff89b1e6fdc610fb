"""Learns from failures how far each input may go."""

from learnling.buffers import ZERO
from learnling.native import Buffer, const
from learnling.regulator import UNIT

_SLACK = const(32)  # this near its record, an input counts as setting a new one
_CLEARANCE = const(448)  # that a goal keeps from each limit, where there is room

# Each input has these words for its low side, then for its high side.
_RECORD = const(0)  # the furthest that it has safely gone, counted from the opposite bound
_INSET = const(1)  # of the limit from this side's bound
_SIDE_WORDS = const(2)
INPUT_WORDS = const(4)


class Limits:
    """The limits start at the bounds. A failure draws one in, and surviving pushes it out."""

    def __init__(self, weights: Buffer, first: int) -> None:
        self.weights = weights
        self.first = first

    def side(self, index: int, sign: int) -> int:
        return self.first + INPUT_WORDS * index + (_SIDE_WORDS if sign > 0 else 0)

    def survive(self, index: int, value: int) -> None:
        weights = self.weights
        for sign in range(-1, 2, 2):
            side = self.side(index, sign)
            weights[side + _RECORD] = max(weights[side + _RECORD], ZERO + UNIT + sign * value)
            weights[side + _INSET] = min(weights[side + _INSET], ZERO + UNIT - sign * value)

    def record(self, index: int, sign: int) -> int:
        return self.weights[self.side(index, sign) + _RECORD] - ZERO - UNIT

    def limit(self, index: int, sign: int) -> int:
        """Like a record, this is counted outwards: the low limit of -900 is 900."""
        return UNIT + ZERO - self.weights[self.side(index, sign) + _INSET]

    def could_explain(self, index: int, sign: int, value: int) -> bool:
        """An input is not to blame at a value that it has been well past before."""
        return sign * value >= self.record(index, sign) - _SLACK

    def blame(self, index: int, sign: int) -> None:
        self.weights[self.side(index, sign) + _INSET] = ZERO + UNIT - self.record(index, sign)

    def room(self, index: int) -> int:
        return self.limit(index, -1) + self.limit(index, 1)

    def goal(self, index: int) -> int:
        """As near the middle of the bounds as is clear of both limits."""
        clearance = min(self.room(index) >> 1, _CLEARANCE)
        return max(clearance - self.limit(index, -1), min(self.limit(index, 1) - clearance, 0))
