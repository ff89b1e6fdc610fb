"""Follows one analog sensor from step to step, and sees through its wild readings."""

from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import const

END = const(1024)  # a value runs from -END to END over the sensor's travel
BEYOND = const(1230)  # nothing on the robot can give a reading this far out
_MOST_MISSES = const(10)


class OutlierFilter:
    def __init__(self, name: str, surprise: int) -> None:
        """`surprise` is the most by which the change per step can itself change in one step."""
        self.complaint = "the " + name + " sensor keeps reading outside its travel: check its wires"
        self.surprise = surprise
        self.value = 0
        self.change = 0  # per step
        self.trusted = 0  # the last value that was no guess
        self.misses = 0  # guesses since then
        self.following = False

    def restart(self) -> None:
        """Believe the next reading that is in range, wherever the last one was."""
        self.following = False
        self.change = 0
        self.misses = 0

    def update(self, reading: int, leeway: int) -> None:
        """If this step's reading is wild, guess and count a miss. `leeway` adds to `surprise`."""
        guess = self.value + self.change
        # A bumper can cut the move short, and the last move may itself have been a wild one.
        before = self.trusted - self.change
        expected = clamp(reading, min(before, guess), max(before, guess))
        surprising = abs(reading - expected) > (self.surprise + leeway) << self.misses
        if abs(reading) > BEYOND or (surprising and self.following):
            if self.misses >= _MOST_MISSES:
                raise Fault(self.complaint)
            self.misses += 1
            self.value = clamp(guess, -END, END)
            return
        self.change = reading - self.trusted if self.following else 0
        if self.misses:
            self.change //= self.misses + 1
        self.value = reading
        self.trusted = reading
        self.misses = 0
        self.following = True
