"""Short replacing eligibility traces over a tile-coded table."""

from learnling.buffers import fill, octets, words
from learnling.fixed import clamp, scale
from learnling.native import Buffer, const, micropython, ptr8, ptr16
from learnling.tiles import TileCoder

CHANGE_BITS = const(4)  # fraction bits of a change, beyond those of a weight
_FULL = const(4096)  # a fresh trace: 1.0 in Q12
_FAINT = const(64)  # weaker traces are dropped
_LARGEST_CHANGE = const(262143)  # keeps change * strength within 31 bits
_GOLDEN = const(40503)  # 2**16 / 1.618: its multiples spread evenly
_ZERO = const(32768)


def trace_bytes(tilings: int, steps: int) -> int:
    return tilings * (3 * steps + 1) + 2 * (steps + 1)


class Traces:
    """Lists, for each tiling, the weights that were active in the last `steps` steps.

    A weight is listed once however often it recurs, so an update costs only what is listed.
    """

    def __init__(self, coder: TileCoder, weights: Buffer, steps: int) -> None:
        self.weights = weights
        self.active = coder.active
        self.tilings = coder.tilings
        self.steps = steps
        self.indices = words(coder.tilings * steps)
        self.ages = octets(coder.tilings * steps)
        self.counts = octets(coder.tilings)
        self.strengths = words(steps + 1)  # by age; the first 0 ends the trace
        self.dither = 0

    def set_decay(self, decay: int) -> None:
        strength = _FULL
        for age in range(self.steps):
            self.strengths[age] = strength if strength >= _FAINT else 0
            strength = scale(strength, decay)

    def clear(self) -> None:
        fill(self.counts, 0)

    @micropython.viper
    def update(self, change: int, column: int) -> int:
        """Move each listed weight by its share of the change, then list the active tiles' column.

        Returns the sum of the newly listed weights.
        """
        weights = ptr16(self.weights)
        indices = ptr16(self.indices)
        ages = ptr8(self.ages)
        strengths = ptr16(self.strengths)
        counts = ptr8(self.counts)
        active = ptr16(self.active)
        steps = int(self.steps)
        change = int(clamp(change, 0 - _LARGEST_CHANGE, _LARGEST_CHANGE))
        # Rounding against a moving threshold lets changes below one unit add up, without bias.
        dither = (int(self.dither) + _GOLDEN) & 65535
        self.dither = dither
        total = 0
        for tiling in range(int(self.tilings)):
            newest = active[tiling] + column
            first = tiling * steps
            kept = first
            for entry in range(first, first + counts[tiling]):
                index = indices[entry]
                age = ages[entry]
                weight = weights[index] + ((change * strengths[age] + dither) >> 16)
                if weight >> 16:
                    weight = 0 if weight < 0 else 65535
                weights[index] = weight
                if index != newest and strengths[age + 1]:
                    indices[kept] = index
                    ages[kept] = age + 1
                    kept += 1
            indices[kept] = newest
            ages[kept] = 0
            counts[tiling] = kept + 1 - first
            total += weights[newest] - _ZERO
        return total
