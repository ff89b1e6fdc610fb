"""Tile coding in which each grid spans only two or three of the inputs.

A grid over every input needs exponentially many tiles. These stay fine at any number of inputs.
"""

from learnling.buffers import table, words
from learnling.fixed import rescale
from learnling.native import Buffer, const, micropython, ptr8, ptr16
from learnling.spaces import Box

_POSITION_BITS = const(12)
_OFFSET_BITS = const(8)  # of a tile's width
_FINEST = const(10)
_MOST_ACROSS = const(255)
_TRIPLE_EVERY = const(5)
_LEAST_TRIPLE = const(27)  # tiles
# Q8 roots of primes. Their multiples spread evenly, and never line up with each other.
_STRIDES = (158, 106, 187, 60, 165, 81, 155, 31)

# Each side of a grid is a row of `sides`, which starts with the number of its input.
_ACROSS = const(1)
_OFFSET = const(2)
_ROW = const(3)


def projection_bytes(box: Box, tilings: int) -> int:
    return 2 * box.size + tilings * (4 + 2 * _ROW) + tilings // _TRIPLE_EVERY * _ROW


def _least_met(count: int, inputs: int, earlier: "list[list[int]]") -> "list[int]":
    """The inputs that the earlier grids have used least, alone and together."""
    group: list[int] = []
    for _ in range(min(count, inputs)):
        costs = [0] * inputs
        for other in earlier:
            shared = sum(axis in group for axis in other)
            for axis in other:
                costs[axis] += 1 + 4 * shared
        group.append(min((costs[axis], axis) for axis in range(inputs) if axis not in group)[1])
    return group


def cells_in(box: Box) -> int:
    """The different observations, or 0 if an input has too many levels for a tile each."""
    cells = 1
    for low, high in zip(box.low, box.high):
        cells *= high - low + 1 if high - low <= _MOST_ACROSS else 0
    return cells


class Projections:
    """Shares out at most `room` tiles, 4 or more a grid, in a table of `width` words a tile.

    If `tabular`, there is one grid over all the inputs, with a tile for each observation.
    """

    def __init__(
        self, box: Box, tilings: int, width: int, room: int, tabular: bool = False
    ) -> None:
        self.box = box
        self.tilings = tilings
        self.width = width
        self.positions = words(box.size)
        self.firsts = words(tilings)  # each grid's first tile
        self.stops = words(tilings)  # where its rows end
        self.tiles = 0
        self.sides = table("B", self.one_grid() if tabular else self.many_grids(room))

    def one_grid(self) -> "list[int]":
        rows = []
        for axis in range(self.box.size):
            rows += [axis, self.box.high[axis] - self.box.low[axis], 128]
        self.stops[0] = len(rows)
        self.tiles = cells_in(self.box)
        return rows

    def many_grids(self, room: int) -> "list[int]":
        box, tilings = self.box, self.tilings
        groups: list[list[int]] = []
        uses = [0] * box.size
        rows = []
        for tiling in range(tilings):
            share = (room - self.tiles) // (tilings - tiling)
            triple = (tiling + 1) % _TRIPLE_EVERY == 0 and share >= _LEAST_TRIPLE
            group = _least_met(3 if triple else 2, box.size, groups)
            groups.append(group)
            finest = _FINEST
            while (finest + 1) ** len(group) > share:
                finest -= 1
            tiles = 1
            for axis in group:
                across = min(finest, box.high[axis] - box.low[axis] + 1)
                rows += [axis, across, (128 + uses[axis] * _STRIDES[axis & 7]) & 255]
                uses[axis] += 1
                tiles *= across + 1  # an offset grid needs one more
            self.firsts[tiling] = self.tiles
            self.stops[tiling] = len(rows)
            self.tiles += tiles
        return rows

    def encode(self, observation: Buffer, active: Buffer, at: int) -> None:
        """Write each active tile's first index, from `at` on. A stray input counts as the edge."""
        box = self.box
        for axis in range(box.size):
            self.positions[axis] = rescale(
                observation[axis], box.low[axis], box.high[axis], 0, (1 << _POSITION_BITS) - 1
            )
        self.locate(active, at)

    @micropython.viper
    def locate(self, active: ptr16, at: int):
        positions = ptr16(self.positions)
        firsts = ptr16(self.firsts)
        stops = ptr16(self.stops)
        sides = ptr8(self.sides)
        width = int(self.width)
        row = 0
        for tiling in range(int(self.tilings)):
            tile = 0
            while row < stops[tiling]:
                across = sides[row + _ACROSS]
                place = (positions[sides[row]] * across) >> (_POSITION_BITS - _OFFSET_BITS)
                tile = tile * (across + 1) + ((place + sides[row + _OFFSET]) >> _OFFSET_BITS)
                row += _ROW
            active[at + tiling] = (firsts[tiling] + tile) * width
