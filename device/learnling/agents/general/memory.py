"""The steps that are kept for replay, in segments of consecutive ones."""

from learnling.buffers import ZERO, octets, words
from learnling.fixed import clamp
from learnling.native import Buffer, const
from learnling.numeric.rng import Random

_STEPS = const(32)  # in a full segment. One more row holds the observation that they led to.
_MOST_SEGMENTS = const(255)


def segments_in(room: int, inputs: int, outputs: int) -> int:
    """How many fit in this many bytes."""
    return min(room // (2 * (_STEPS + 1) * (inputs + outputs + 1) + 2), _MOST_SEGMENTS)


class Memory:
    """A row holds the reward of a step, the positions where it began, and its action.

    Once all segments are in use, a new one replaces any at random, so some old ones always remain.
    """

    def __init__(self, segments: int, inputs: int, outputs: int, random: Random) -> None:
        self.segments = segments
        self.inputs = inputs
        self.outputs = outputs
        self.width = 1 + inputs + outputs
        self.random = random
        self.rows = words(segments * (_STEPS + 1) * self.width)
        self.lengths = octets(segments)
        self.endings = octets(segments)  # 1 if the last step ended its episode
        self.used = 0
        self.newest = 0

    def row(self, segment: int, step: int) -> int:
        return (segment * (_STEPS + 1) + step) * self.width

    def reward(self, row: int) -> int:
        return self.rows[row] - ZERO

    def is_full(self) -> bool:
        return self.lengths[self.newest] == _STEPS

    def open(self) -> None:
        """Begin a segment, unless the newest has no step yet."""
        if self.used == 0 or self.lengths[self.newest]:
            if self.used < self.segments:
                self.newest = self.used
                self.used += 1
            else:
                self.newest = self.random.below(self.segments)
        self.lengths[self.newest] = 0
        self.endings[self.newest] = 0

    def keep_visit(self, positions: Buffer, picks: Buffer, at: int) -> None:
        row = self.row(self.newest, self.lengths[self.newest]) + 1
        for axis in range(self.inputs):
            self.rows[row + axis] = positions[axis]
        for output in range(self.outputs):
            self.rows[row + self.inputs + output] = picks[at + output]

    def keep_reward(self, reward: int, ended: bool) -> None:
        length = self.lengths[self.newest]
        self.rows[self.row(self.newest, length)] = ZERO + clamp(reward, -ZERO, ZERO - 1)
        self.lengths[self.newest] = min(length + 1, _STEPS)
        self.endings[self.newest] = 1 if ended else 0

    def recall_positions(self, row: int, positions: Buffer) -> None:
        for axis in range(self.inputs):
            positions[axis] = self.rows[row + 1 + axis]

    def recall_picks(self, row: int, picks: Buffer, at: int) -> None:
        for output in range(self.outputs):
            picks[at + output] = self.rows[row + 1 + self.inputs + output]

    def halve(self, times: int) -> None:
        for row in range(self.used * (_STEPS + 1)):
            at = row * self.width
            self.rows[at] = ZERO + (((self.reward(at) >> times - 1) + 1) >> 1)
