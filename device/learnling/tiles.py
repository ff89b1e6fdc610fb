"""Tile coding (the CMAC): offset grids over the inputs, with one active tile in each."""

from learnling.buffers import ZERO, table, words
from learnling.native import const, micropython, ptr16
from learnling.spaces import Box

_ZERO = const(32768)
_MIXER = const(20077)  # odd, so that no coordinate is lost; scatters neighbours over a small table

# Each input's row in `axes`.
_LOW = const(0)
_SPAN = const(1)
_GAIN = const(2)  # from counts to tile widths, Q16
_RADIX = const(3)
_ROW = const(4)


def _tiles_across(box: Box, tiles: int) -> "list[int]":
    return [min(tiles, high - low + 1) for low, high in zip(box.low, box.high)]


def grid_size(box: Box, tiles: int) -> int:
    """The tiles in one whole grid. An offset grid needs one more along each input."""
    size = 1
    for across in _tiles_across(box, tiles):
        size *= across + 1
    return size


def coder_bytes(box: Box, tilings: int) -> int:
    return 2 * (_ROW * box.size + tilings)


class TileCoder:
    """Finds the active tiles in a table that has `width` words for each tile.

    Each tiling owns at most `room` tiles of the table. A larger grid is hashed into them.
    """

    def __init__(self, box: Box, tilings: int, tiles: int, width: int, room: int) -> None:
        whole = grid_size(box, tiles)
        self.inputs = box.size
        self.tilings = tilings
        self.width = width
        self.hashed = whole > room
        self.room = min(whole, room)
        self.size = tilings * self.room * width
        self.stagger = 256 // tilings
        rows = []
        for low, high, across in zip(box.low, box.high, _tiles_across(box, tiles)):
            gain = min((across << 16) // (high - low + 1), 65535)
            rows += [low + ZERO, high - low, gain, _MIXER if self.hashed else across + 1]
        self.axes = table("H", rows)
        self.active = words(tilings)

    @micropython.viper
    def encode(self, observation: ptr16):
        """Leave each active tile's first index in `active`. A stray input counts as the edge."""
        active = ptr16(self.active)
        axes = ptr16(self.axes)
        tilings = int(self.tilings)
        stagger = int(self.stagger)
        for tiling in range(tilings):
            active[tiling] = 0
        for axis in range(int(self.inputs)):
            row = axis * _ROW
            position = ((observation[axis] + _ZERO) & 65535) - axes[row + _LOW]
            if position < 0:
                position = 0
            elif position > axes[row + _SPAN]:
                position = axes[row + _SPAN]
            position = (position * axes[row + _GAIN]) >> 8  # tile widths, Q8
            radix = axes[row + _RADIX]
            # Odd multiples (1, 3, 5...) keep the grids from lining up along a diagonal.
            shift = (2 * axis + 1) * stagger
            for tiling in range(tilings):
                coordinate = (position + ((tiling * shift) & 255)) >> 8
                active[tiling] = (active[tiling] * radix + coordinate) & 32767
        room = int(self.room)
        width = int(self.width)
        if self.hashed:
            for tiling in range(tilings):
                active[tiling] = (((active[tiling] * _MIXER) & 32767) * room) >> 15
        for tiling in range(tilings):
            active[tiling] = (tiling * room + active[tiling]) * width
