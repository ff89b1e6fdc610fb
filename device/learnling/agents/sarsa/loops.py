"""Notices when a frozen policy goes round in circles, at a cost.

While the agent learns, the costs lower the values along a loop until it leaves. Frozen, it would
stay there for the rest of the episode.
"""

from learnling.native import Buffer, const

_LAPS = const(5)  # chance alone seldom brings a robot back so often
_LONGEST_LAP = const(32)  # steps


class LoopWatch:
    """Brent's cycle detection, on a hash of the observation."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.anchor = -1
        self.patience = 1
        self.steps = 0  # since the anchor was last seen
        self.laps = 0

    def is_stuck(self, reward: int, observation: Buffer) -> bool:
        if reward >= 0:
            self.clear()
            return False
        place = 0
        for value in observation:
            place = (place * 251 + int(value)) & 0xFFFFF
        self.steps = min(self.steps + 1, _LONGEST_LAP)
        if place == self.anchor:
            self.steps = 0
            self.laps = min(self.laps + 1, _LAPS)
        elif self.steps >= self.patience:
            self.anchor = place
            self.patience = min(2 * self.patience, _LONGEST_LAP)
            self.steps = 0
            self.laps = 0
        if self.laps < _LAPS:
            return False
        # One step aside may lead straight back, and then the next comes at once.
        return place == self.anchor
