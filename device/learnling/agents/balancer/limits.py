"""Learns from failures how far each input may go."""

from learnling.agents.balancer.regulator import UNIT
from learnling.buffers import ZERO
from learnling.fixed import clamp
from learnling.native import Buffer, const

_SLACK = const(32)  # this near its record, an input counts as setting a new one
_CLEARANCE = const(448)

# Each input has these words for its low side, then for its high side.
_RECORD = const(0)  # the furthest that it has safely gone, counted from the opposite bound
_INSET = const(1)  # of the limit from this side's bound
_HIGH = const(2)
INPUT_WORDS = const(4)


class Limits:
    """The limits start at the bounds. A failure draws one in, and surviving pushes it out."""

    def __init__(self, weights: Buffer, first: int) -> None:
        self.weights = weights
        self.first = first

    def survive(self, state: Buffer) -> None:
        weights = self.weights
        side = self.first
        for index in range(len(state)):
            reach = UNIT - state[index]
            for _ in range(2):
                if weights[side + _RECORD] < ZERO + reach:
                    weights[side + _INSET] = min(weights[side + _INSET], ZERO + 2 * UNIT - reach)
                    weights[side + _RECORD] = ZERO + reach
                reach = 2 * UNIT - reach
                side += _HIGH

    def side(self, index: int, high: bool) -> int:
        return self.first + INPUT_WORDS * index + (_HIGH if high else 0)

    def could_explain(self, index: int, high: bool, value: int) -> bool:
        """An input is not to blame at a value that it has been well past before."""
        reach = UNIT + (value if high else -value)
        return ZERO + reach + _SLACK >= self.weights[self.side(index, high) + _RECORD]

    def blame(self, index: int, high: bool) -> None:
        side = self.side(index, high)
        self.weights[side + _INSET] = 2 * (ZERO + UNIT) - self.weights[side + _RECORD]

    def clear_records(self, inputs: int) -> None:
        for side in range(self.first, self.first + INPUT_WORDS * inputs, _HIGH):
            self.weights[side + _RECORD] = ZERO

    def low(self, index: int) -> int:
        return self.weights[self.first + INPUT_WORDS * index + _INSET] - ZERO - UNIT

    def high(self, index: int) -> int:
        return ZERO + UNIT - self.weights[self.first + INPUT_WORDS * index + _HIGH + _INSET]

    def room(self, index: int) -> int:
        return self.high(index) - self.low(index)

    def goal(self, index: int) -> int:
        """As near the middle of the bounds as is clear of both limits."""
        low = self.low(index)
        high = self.high(index)
        clearance = min((high - low) >> 1, _CLEARANCE)
        return clamp(0, low + clearance, high - clearance)
