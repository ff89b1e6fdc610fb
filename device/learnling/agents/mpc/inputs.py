"""Scales each input to the range that it really uses, and notices one that wraps as an angle."""

from learnling.agents.mpc.memory import Memory
from learnling.buffers import octets, table
from learnling.fixed import clamp
from learnling.native import const, ptr8
from learnling.spaces import Box

FULL = const(16384)  # 1.0 in a scaled input or command. An angle's half turn is this too.
_WIDEST = const(18432)  # a larger input halves its scale
_FINEST = const(10)  # the scale starts at the Box's, doubled this many times
_MOST_HALVINGS = const(13)
_SURE = const(8)  # crossings
_MEAN_WINDOW = const(256)  # steps


def half_turn(change: int) -> int:
    """The shorter way round."""
    return ((change + FULL) & (2 * FULL - 1)) - FULL


class Inputs:
    def __init__(self, box: Box, memory: Memory) -> None:
        self.box = box
        self.count = box.size
        bounds = list(zip(box.low, box.high))
        self.halves = table("i", [(high - low + 1) // 2 for low, high in bounds])
        # Friction and distances have their kink at zero, so that stays where it is if it can.
        self.centres = table(
            "i",
            [
                0 if 16 * abs(low + high) <= high - low else (low + high) // 2
                for low, high in bounds
            ],
        )
        self.halvings = memory.region(box.size)
        self.crossings = memory.region(box.size)  # from bound to bound, less the other leaps
        self.least = memory.region(box.size)  # that an episode has survived
        self.most = memory.region(box.size)
        self.mean = memory.region(box.size)
        self.set_points = memory.region(box.size)  # where the reward may have a peak
        self.angles = octets(box.size)

    def restore(self) -> None:
        for axis in range(self.count):
            self.halvings[axis] = clamp(self.halvings[axis], 0, _MOST_HALVINGS)
            self.angles[axis] = self.looks_like_angle(axis)

    def scaled(self, axis: int, reading: int) -> int:
        half = self.halves[axis]
        offset = reading - self.centres[axis]
        doublings = _FINEST - self.halvings[axis]
        if doublings > 0:
            offset = clamp(offset << doublings, -2 * half + 1, 2 * half - 1)
        return clamp(offset * FULL // half >> max(-doublings, 0), -32767, 32767)

    def overflows(self, axis: int, reading: int) -> bool:
        room = self.halvings[axis] < _MOST_HALVINGS and not self.angles[axis]
        return room and abs(self.scaled(axis, reading)) > _WIDEST

    def halve(self, axis: int) -> None:
        self.halvings[axis] += 1
        self.least[axis] >>= 1
        self.most[axis] >>= 1
        self.mean[axis] >>= 1
        self.set_points[axis] >>= 1

    def share_of_box(self, axis: int, scaled: int) -> int:
        """Q14 of the way from its centre to a bound."""
        return min(abs(scaled), 32767) << self.halvings[axis] >> _FINEST

    def change(self, axis: int, before: int, after: int) -> int:
        angles = ptr8(self.angles)
        return half_turn(after - before) if angles[axis] else after - before

    def looks_like_angle(self, axis: int) -> bool:
        return self.crossings[axis] > 0 and self.halvings[axis] == _FINEST

    def note_leap(self, axis: int, leap: int) -> bool:
        """Take in a change of the reading, and say whether the input has changed its kind."""
        span = self.box.high[axis] - self.box.low[axis]
        # A switch leaps by the whole span, and a glitch by any share of it.
        if span < 4 * abs(leap) < 4 * span:
            evidence = 1 if 4 * abs(leap) > 3 * span else -1
            self.crossings[axis] = clamp(self.crossings[axis] + evidence, -_SURE, _SURE)
        was = self.angles[axis]
        self.angles[axis] = self.looks_like_angle(axis)
        return self.angles[axis] != was

    def note_survival(self, axis: int, before: int, after: int, earlier: int) -> None:
        """It takes two readings in a row to widen the range, so that a glitch does not."""
        if not earlier:
            self.least[axis] = self.most[axis] = self.mean[axis] = before
        self.least[axis] = min(self.least[axis], max(before, after))
        self.most[axis] = max(self.most[axis], min(before, after))
        window = min(earlier + 1, _MEAN_WINDOW)
        mean = self.mean[axis]
        mean += (self.change(axis, mean, after) + (window >> 1)) // window
        self.mean[axis] = self.change(axis, 0, mean)
