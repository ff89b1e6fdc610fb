"""Brings inputs to their set points, by moving the origin that the plan sees."""

from learnling.agents.balancer.regulator import UNIT, Regulator
from learnling.buffers import fill, longs, shorts, table
from learnling.fixed import clamp, rescale
from learnling.native import Buffer, const
from learnling.spaces import Box

_BITS = const(12)  # fraction bits of a rate, and of what it moves
_TRIM_BITS = const(15)  # so the trim takes eight times as long as the plan
_MOST_AIM = const(4194304)  # UNIT
_MOST_TRIM = const(67108864)  # 2 UNIT
_ARRIVED = const(32)
_MOVED = const(128)
_QUICKEST = const(2)  # steps
_SLOWEST = const(256)


class Tracker:
    """For each set point, `aim` glides to it, and `expected` follows as the robot should.

    `trim` integrates what the robot falls short of that. So it takes out any standing error, yet
    does not wind up on the way. All three go at the plan's own pace, and need no tuning.
    """

    def __init__(self, observations: Box, regulator: Regulator) -> None:
        self.box = observations
        self.regulator = regulator
        self.inputs = table("B", observations.set_points)
        count = len(self.inputs)
        self.mask = sum(1 << index for index in self.inputs)
        self.targets = shorts(count)
        self.aims = longs(count)
        self.expected = longs(count)
        self.trims = longs(count)
        self.offsets = shorts(count)  # of each input, as the plan sees it
        self.engaged = False
        self.interrupted = False  # an episode has started since the last step

    def follows(self, index: int) -> bool:
        return self.mask >> index & 1 == 1

    def observe(self, observation: Buffer) -> None:
        box = self.box
        for slot in range(len(self.inputs)):
            at = self.regulator.inputs + slot
            self.targets[slot] = rescale(observation[at], box.low[at], box.high[at], -UNIT, UNIT)

    def drop(self) -> None:
        self.engaged = False
        fill(self.offsets, 0)

    def engage(self, state: Buffer) -> None:
        self.engaged = True
        for slot in range(len(self.inputs)):
            self.set_out(slot, state[self.inputs[slot]])

    def resume(self, state: Buffer) -> None:
        """A robot that has been moved since its last step sets out afresh."""
        self.interrupted = False
        for slot in range(len(self.inputs)):
            value = state[self.inputs[slot]]
            if abs(value - (self.expected[slot] >> _BITS)) > _MOVED:
                self.set_out(slot, value)

    def set_out(self, slot: int, value: int) -> None:
        self.aims[slot] = self.expected[slot] = value << _BITS
        self.trims[slot] = 0

    def lead(self, slot: int, value: int, weight: int, goal: int) -> None:
        """Move on by a step, and offset the input so that the plan's goal is the aim."""
        regulator = self.regulator
        steps = clamp(regulator.response_steps(self.inputs[slot], weight), _QUICKEST, _SLOWEST)
        rate = (1 << _BITS) // steps
        aim = _glide(self.aims, slot, self.targets[slot], rate >> 1)
        shortfall = _glide(self.expected, slot, aim, rate) - value
        trim = self.trims[slot]
        # Against a command's bound, the trim may only shrink.
        if shortfall * (trim >> _TRIM_BITS) < 0 or not regulator.saturated():
            trim = self.trims[slot] = clamp(trim + shortfall * rate, -_MOST_TRIM, _MOST_TRIM)
        self.offsets[slot] = goal - aim - (trim >> _TRIM_BITS)

    def shift(self, state: Buffer) -> None:
        for slot in range(len(self.inputs)):
            index = self.inputs[slot]
            self.regulator.put(index, state[index] + self.offsets[slot])

    def withdraw(self, state: Buffer) -> None:
        """The model learns from the true terms."""
        for index in self.inputs:
            self.regulator.put(index, state[index])

    def furthest_stray(self, state: Buffer) -> int:
        """A set point takes a robot from its means, so only a miss of one counts, on arrival."""
        furthest = 0
        for slot in range(len(self.inputs)):
            expected = self.expected[slot] >> _BITS
            if abs(self.targets[slot] - expected) < _ARRIVED:
                furthest = max(furthest, abs(state[self.inputs[slot]] - expected))
        return min(furthest, 2 * UNIT)


def _glide(values: Buffer, slot: int, target: int, rate: int) -> int:
    moved = values[slot] + (target - (values[slot] >> _BITS)) * rate
    values[slot] = clamp(moved, -_MOST_AIM, _MOST_AIM)
    return values[slot] >> _BITS
