"""A table of action values that corrects each visit once, when its next few steps are known.

This is the forward view of Sarsa(lambda). Traces would rewrite every recent tile at every step.
"""

from learnling.agents.general.projections import Projections
from learnling.buffers import longs, words
from learnling.fixed import clamp, scale
from learnling.native import TYPE_CHECKING, Buffer, const, micropython, ptr16, ptr32

if TYPE_CHECKING:
    from learnling.agents.general.heads import ContinuousHead, DiscreteHead

_SLOTS = const(9)  # the visit in hand, and the 8 before it
SPARE_SLOT = const(9)  # after those, for a step that is replayed
WHOLE = const(4096)  # of a correction
_NO_SHARE = const(2048)  # as in heads, but viper is quick only with its own constants
_SHARE_BITS = const(11)
_CHANGE_BITS = const(4)  # fraction bits of a change, beyond those of a weight
_LARGEST_CHANGE = const(262143)  # keeps change * share within 31 bits
LARGEST_ERROR = const(16777215)
_GOLDEN = const(40503)  # 2**16 / 1.618: its multiples spread evenly
_ZERO = const(32768)


def buffer_bytes(tilings: int, head: "DiscreteHead | ContinuousHead") -> int:
    return _SLOTS * (2 * tilings + 2 * head.outputs + 4) + 4 * head.columns


class ReturnBuffer:
    """A value is the sum of its tiles' weights. Recent visits wait in a ring of slots."""

    def __init__(
        self,
        coder: Projections,
        head: "DiscreteHead | ContinuousHead",
        weights: Buffer,
        spare: bool = False,
    ) -> None:
        self.coder = coder
        self.head = head
        self.weights = weights
        self.tilings = coder.tilings
        self.columns = head.columns
        self.count = coder.tiles * head.columns  # the weights after these are the agent's
        self.active = words((_SLOTS + spare) * coder.tilings)
        self.picks = words((_SLOTS + spare) * head.outputs)
        self.targets = longs(_SLOTS)
        self.sums = longs(head.columns)
        self.slot = 0  # of the visit in hand
        self.waiting = 0  # visits before it
        self.linked = 0  # of those, the latest ones, whose targets take further errors
        self.held = 0  # the value of the action in hand
        self.steps = 0  # since the agent last cleared this
        self.shortfall = 0  # of that value, from the best
        self.exploring = False  # that action is a random one
        self.was_paid = 0  # the last step's reward
        self.dither = 0
        self.full = 0  # 1 once a weight has saturated

    def visit(self, observation: Buffer, weights: Buffer) -> int:
        """Value every action here, and return where in `picks` the chosen one belongs."""
        self.coder.encode(observation, self.active, self.slot * self.tilings)
        self.add_up(weights, self.slot)
        return self.slot * self.head.outputs

    def value(self, at: int) -> int:
        return self.head.value(self.sums, self.picks, at) - self.tilings * _ZERO

    def repeat(self, at: int) -> None:
        """Pick the action of the visit before."""
        before = (at if at else _SLOTS * self.head.outputs) - self.head.outputs
        for output in range(self.head.outputs):
            self.picks[at + output] = self.picks[before + output]

    def advance(self) -> None:
        self.slot = self.slot + 1 if self.slot < _SLOTS - 1 else 0
        self.waiting += 1
        self.linked = min(self.linked + 1, self.waiting)
        self.steps += 1

    def add_error(self, error: int, decay: int) -> None:
        """Add an error to the linked targets, fading with their age."""
        error = clamp(error, -LARGEST_ERROR, LARGEST_ERROR)
        targets = self.targets
        slot = self.slot
        for _ in range(self.linked):
            slot = (slot if slot else _SLOTS) - 1
            targets[slot] += error
            error = scale(error, decay)

    def update(self, rate: int, own: int, every: bool) -> None:
        """Move the oldest visit's value towards its target once it is due, or every visit's."""
        while self.waiting > (0 if every else _SLOTS - 2):
            slot = self.slot - self.waiting
            if slot < 0:
                slot += _SLOTS
            self.waiting -= 1
            at = slot * self.head.outputs
            self.add_up(self.weights, slot)
            error = clamp(self.targets[slot] - self.value(at), -LARGEST_ERROR, LARGEST_ERROR)
            self.head.share(self.picks, at)
            self.correct(slot, self.change_for(error, rate), own, WHOLE - own)

    def change_for(self, error: int, rate: int) -> int:
        return clamp(scale(error << _CHANGE_BITS, rate), -_LARGEST_CHANGE, _LARGEST_CHANGE)

    def halve(self, times: int) -> None:
        for slot in range(_SLOTS):
            self.targets[slot] >>= times
        self.held >>= times
        self.halve_weights(self.weights, times)
        self.full = 0

    @micropython.viper
    def halve_weights(self, weights: ptr16, times: int):
        for index in range(int(self.count)):
            weights[index] = ((weights[index] - _ZERO) >> times) + _ZERO

    @micropython.viper
    def add_up(self, weights: ptr16, slot: int):
        active = ptr16(self.active)
        sums = ptr32(self.sums)
        first = slot * int(self.tilings)
        stop = first + int(self.tilings)
        for column in range(int(self.columns)):
            total = 0
            for entry in range(first, stop):
                total += weights[active[entry] + column]
            sums[column] = total

    @micropython.viper
    def correct(self, slot: int, change: int, own: int, common: int):
        """Every action takes `common` of the change, and the head's action `own` besides."""
        weights = ptr16(self.weights)
        active = ptr16(self.active)
        shares = ptr16(self.head.shares)
        first = slot * int(self.tilings)
        stop = first + int(self.tilings)
        # Rounding against a moving threshold lets changes below one unit add up, without bias.
        dither = (int(self.dither) + _GOLDEN) & 65535
        self.dither = dither
        for column in range(int(self.columns)):
            share = common + ((shares[column] - _NO_SHARE) * own >> _SHARE_BITS)
            step = (change * share + dither) >> 16
            if step:
                for entry in range(first, stop):
                    index = active[entry] + column
                    weight = weights[index] + step
                    if weight >> 16:
                        weight = 0 if weight < 0 else 65535
                        self.full = 1
                    weights[index] = weight
