"""Straightens a position sensor whose reading is steep at one end and flat at the other.

The curve is a hyperbola through both ends of the travel, as an infrared ranger's is. It is fitted
to a ball that rolls from rest, whose path is the double integral of the tilt.
"""

from learnling.buffers import shorts, table
from learnling.fixed import clamp
from learnling.native import const
from learnling.tasks.outlier_filter import BEYOND, END

ONE = const(2048)  # at the low end, the slope is (ONE + bend) / (ONE - bend)
_STEPS = const(32)  # of a roll that are kept
_NEARLY_LEVEL = const(128)
_TILT_BITS = const(4)  # dropped, so that a tilt fits a byte
_PATH_BITS = const(7)  # dropped, so that a product fits 30 bits
_STALL = const(24)  # a ball that gains less in a step has arrived


class Bend:
    def __init__(self) -> None:
        self.bend = 0
        self.low = -END  # the readings at the bumpers, which straightening leaves as they are
        self.high = END
        self.readings = shorts(_STEPS)
        self.tilts = table("b", bytes(_STEPS))
        self.begin(0)

    def straighten(self, reading: int) -> int:
        span = max(self.high - self.low, 1)
        along = reading - self.low
        weight = ONE - self.bend + 2 * self.bend * clamp(along, 0, span) // span
        return clamp(self.low + along * (ONE + self.bend) // weight, -BEYOND, BEYOND)

    def begin(self, reading: int) -> None:
        """The ball rests here, and is about to roll."""
        self.start = reading
        self.gained = 0
        self.arrived = False
        self.count = 0

    def follow(self, reading: int, tilt: int) -> None:
        """Take in one step. The tilt rises as the beam swings to send the ball on its way."""
        gained = abs(reading - self.start)
        count = clamp(self.count, 0, _STEPS)
        if self.arrived or count == _STEPS or tilt < -_NEARLY_LEVEL:
            return
        self.arrived = self.gained > END // 2 and gained < self.gained + _STALL
        self.gained = gained
        self.readings[count] = reading
        self.tilts[count] = tilt >> _TILT_BITS
        self.count = count + 1

    def fit(self, level: int) -> int:
        """The bend that gives the last roll's readings the shape of its path, by bisection."""
        step = ONE // 2
        while step > 4 and self.gained > END // 2:
            speed = path = paths = gone = gones = 0
            # The last two readings may be of a ball that has met the bumper.
            for at in range(self.count - 2):
                path += speed
                paths += path >> _PATH_BITS
                speed = max(speed + (self.tilts[at] << _TILT_BITS) - level, 0)
                gone = self.straighten(self.readings[at]) - self.start
                gones += gone
            self.bend += step if gones * (path >> _PATH_BITS) < gone * paths else -step
            step >>= 1
        found = self.bend
        self.bend = 0
        return found
