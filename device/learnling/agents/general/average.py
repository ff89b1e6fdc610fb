"""A running mean of the table. Its policy is steadier than that of any one moment."""

from learnling.fixed import clamp
from learnling.native import Buffer, const, micropython, ptr16

_SLICES = const(32)  # the steps in which every weight has its turn
_RATE_BITS = const(12)
_LONGEST = const(8192)  # steps
_GOLDEN = const(2531)  # 2**12 / 1.618: its multiples spread evenly


class Average:
    def __init__(self, live: Buffer, mean: Buffer) -> None:
        self.live = live
        self.mean = mean
        self.count = len(live)
        self.slice = 0
        self.dither = 0

    def restore(self) -> None:
        """Learning goes on from the mean, since only that is saved."""
        self.slice = 0
        for index in range(self.count):
            self.live[index] = self.mean[index]

    def follow(self, steps: int) -> None:
        """Move one slice of the mean towards the live table, so that it spans this many steps."""
        self.blend((_SLICES << _RATE_BITS) // clamp(steps, _SLICES, _LONGEST))

    @micropython.viper
    def blend(self, rate: int):
        live = ptr16(self.live)
        mean = ptr16(self.mean)
        index = int(self.slice)
        self.slice = (index + 1) & (_SLICES - 1)
        dither = int(self.dither)
        if index == 0:
            dither = (dither + _GOLDEN) & ((1 << _RATE_BITS) - 1)
            self.dither = dither
        count = int(self.count)
        while index < count:
            weight = mean[index]
            mean[index] = weight + (((live[index] - weight) * rate + dither) >> _RATE_BITS)
            index += _SLICES
