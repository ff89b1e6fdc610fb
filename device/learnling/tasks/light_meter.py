"""Tells whether an LED shines on a photocell, through flicker, room light and afterglow."""

from learnling.errors import Fault
from learnling.native import const
from learnling.parts import FULL_SCALE
from learnling.task import Task

READING_MS = const(10)
_SAMPLES = const(32)
_LEAST_MARGIN = const(40)
_MOST_MARGIN = const(300)
_HEADROOM = const(120)  # above the margin, for the room to brighten unnoticed
_LEAST_FALL = const(8)  # a cell that falls by less in so many readings has settled
_SETTLED_READINGS = const(50)
_LONGEST_RISE_MS = const(300)


class LightMeter:
    def __init__(self, task: Task, led: int, cell: int) -> None:
        self.task = task
        self.led = led
        self.cell = cell
        self.level = 0  # the last reading
        self.peak = 0  # the highest reading since this was last cleared
        self.dark = 0  # the reading with the LED off
        self.margin = 0  # by which a lit reading exceeds it

    def calibrate(self) -> None:
        self.dark = self.margin = 0
        self.fade()
        jitter = 0
        for _ in range(_SAMPLES):
            previous = self.level
            self.read(READING_MS + 3)  # out of step with the mains, so that any flicker left shows
            jitter += abs(self.level - previous)
        # Seven times the mean jump between readings is about eight standard deviations.
        self.margin = max(_LEAST_MARGIN, 7 * jitter // _SAMPLES)
        if self.margin > _MOST_MARGIN:
            raise Fault("the photocell is too noisy: check its wires, and shade it from lamps")
        self.follow_room()

    def read(self, ms: int) -> None:
        """Wait, and end with four samples. Pairs 5 and 4 ms apart cancel 100 and 120 Hz."""
        total = self.sample(max(ms - 9, 1)) + self.sample(4) + self.sample(1) + self.sample(4)
        self.level = total >> 2
        self.dark = min(self.dark, self.level)
        self.peak = max(self.peak, self.level)

    def sample(self, ms: int) -> int:
        self.task.wait(ms)
        return self.task.sense[self.cell]

    def bright(self) -> bool:
        return self.level >= self.dark + self.margin

    def fade(self) -> None:
        """Turn the LED off, and wait until the cell reads dark or has stopped falling."""
        self.task.drive[self.led] = 0
        lowest = FULL_SCALE
        still = 0
        while still < _SETTLED_READINGS:
            self.read(READING_MS)
            if 2 * (self.level - self.dark) < self.margin:
                return
            still += 1
            if self.level <= lowest - _LEAST_FALL:
                lowest = self.level
                still = 0
        self.follow_room()

    def time_rise(self, most_ms: int) -> int:
        """Turn the LED on. Returns the ms until the cell sees it, or 0 if it does not in time."""
        self.task.drive[self.led] = 1
        lit = self.level + self.margin
        ms = 0
        while ms < most_ms:
            self.read(READING_MS)
            ms += READING_MS
            if self.level >= lit:
                return ms
        return 0

    def follows_led(self) -> bool:
        """Room light would not fall as the LED goes off, and afterglow would not rise again."""
        bright = self.level
        self.fade()
        if 2 * (bright - self.level) >= self.margin and self.time_rise(_LONGEST_RISE_MS):
            return True
        self.follow_room()
        return False

    def follow_room(self) -> None:
        self.dark = self.level
        if self.dark + self.margin + _HEADROOM > FULL_SCALE:
            raise Fault("the room is too bright to tell lit from unlit: shade the photocell")
