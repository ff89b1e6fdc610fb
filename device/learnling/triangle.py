"""Least squares in 16-bit words, by the square-root method.

A sum of squares |A z|^2 is kept as the upper triangular R with |R z| = |A z|. That needs half the
digits of A'A, and no rounding can make it negative. Adding rows to A is all that both fitting a
model and planning on one take.
"""

from learnling.buffers import words
from learnling.native import Buffer, const, micropython, ptr16
from learnling.rng import Random

MATRIX_BITS = const(12)  # fraction bits of what `solve` gives and `multiply` takes
LARGEST = const(15000)  # of any entry, so that nine products add up within 31 bits
_MATRIX_HALF = const(2048)
_MIRROR_BITS = const(14)  # fraction bits of a reflection's coefficients
_MIRROR_ONE = const(16384)
_MIRROR_HALF = const(8192)
_GOLDEN = const(10125)  # _MIRROR_ONE / 1.618: its multiples spread evenly
_ZERO = const(32768)


def triangle_words(rows: int, width: int) -> int:
    return rows * width - rows * (rows - 1) // 2


class Triangle:
    """Row r holds columns r to width - 1. The rows lie end to end in `store`, from `first`."""

    def __init__(self, store: Buffer, first: int, rows: int, width: int) -> None:
        self.store = store
        self.first = first
        self.rows = rows
        self.width = width
        self.size = triangle_words(rows, width)

    def origin(self, row: int) -> int:
        """Add a column's number to this to find that entry in the store."""
        return self.first + row * self.width - (row * (row + 1) >> 1)

    @micropython.viper
    def copy(self, source: ptr16):
        """One kernel, so that Ctrl-C cannot leave half of each."""
        store = ptr16(self.store)
        first = int(self.first)
        for entry in range(int(self.size)):
            store[first + entry] = source[entry]

    @micropython.viper
    def solve(self, column: int, solution: ptr16, last: int):
        """Fit this column to the first `rows` columns. The weights go from `last` down."""
        store = ptr16(self.store)
        rows = int(self.rows)
        for row in range(rows - 1, -1, -1):
            origin = int(self.origin(row))
            rest = (store[origin + column] - _ZERO) << MATRIX_BITS
            for known in range(row + 1, rows):
                rest -= (store[origin + known] - _ZERO) * (solution[last - known] - _ZERO)
            diagonal = store[origin + row] - _ZERO
            weight = (rest + (diagonal >> 1)) // diagonal
            if weight > LARGEST:
                weight = LARGEST
            elif weight < 0 - LARGEST:
                weight = 0 - LARGEST
            solution[last - row] = weight + _ZERO

    @micropython.viper
    def multiply(self, matrix: ptr16, block: ptr16):
        """Fill the block with all rows but the first, times a matrix that has no first row."""
        store = ptr16(self.store)
        width = int(self.width)
        product = 0
        for row in range(1, int(self.rows)):
            origin = int(self.origin(row))
            for _ in range(width):
                total = _MATRIX_HALF
                factor = product
                for entry in range(origin + row, origin + width):
                    total += (store[entry] - _ZERO) * (matrix[factor] - _ZERO)
                    factor += width
                total >>= MATRIX_BITS
                if total > LARGEST:
                    total = LARGEST
                elif total < 0 - LARGEST:
                    total = 0 - LARGEST
                block[product] = total + _ZERO
                product += 1

    @micropython.viper
    def fade(self, row: int, least: int, most: int, bits: int, dither: int):
        """If an entry passes `most`, take 2**-bits off its row. The diagonal keeps `least`."""
        store = ptr16(self.store)
        origin = int(self.origin(row))
        stop = origin + int(self.width)
        full = False
        for entry in range(origin + row, stop):
            if store[entry] > _ZERO + most or store[entry] < _ZERO - most:
                full = True
        if full:
            for entry in range(origin + row, stop):
                dither = (dither + 7) & ((1 << bits) - 1)
                store[entry] = store[entry] - ((store[entry] - _ZERO + dither) >> bits)
        if store[origin + row] < _ZERO + least:
            store[origin + row] = _ZERO + least


class Reflector:
    """Adds a block of up to eight rows to a triangle, by Householder reflections.

    A light row changes an entry by less than one unit, so the triangle is rounded at random.
    """

    def __init__(self, rows: int, width: int, random: Random) -> None:
        self.block = words(rows * width)  # rows of the triangle's width, end to end
        self.pulls = words(rows)  # of each of the block's rows on the triangle's
        self.pushes = words(rows)  # of the triangle's row on each of the block's
        self.random = random
        self.length = 0  # of the column that is being cleared, and so the new diagonal
        self.shrink = 0

    def absorb(self, triangle: Triangle, count: int) -> None:
        for row in range(triangle.rows):
            origin = triangle.origin(row)
            if self.aim(triangle.store[origin + row] - _ZERO, row, triangle.width, count):
                self.reflect(triangle.store, origin, row, triangle.width, count)

    @micropython.viper
    def aim(self, diagonal: int, row: int, width: int, count: int) -> bool:
        """Find the reflection that clears this column of the block, unless it is clear."""
        block = ptr16(self.block)
        pulls = ptr16(self.pulls)
        pushes = ptr16(self.pushes)
        rest = 0
        for index in range(count):
            value = block[index * width + row] - _ZERO
            rest += value * value
        if rest == 0:
            return False
        rest += diagonal * diagonal
        # The square root, one bit at a time.
        length = 0
        bit = _MIRROR_ONE
        bit <<= 16
        while bit:
            trial = length + bit
            length >>= 1
            if rest >= trial:
                rest -= trial
                length += bit
            bit >>= 2
        if rest > ((2 * length + 1) * int(self.random.below(_MIRROR_ONE))) >> _MIRROR_BITS:
            length += 1
        pull = (_MIRROR_ONE << _MIRROR_BITS) // length
        push = (_MIRROR_ONE << _MIRROR_BITS) // (length + diagonal)
        for index in range(count):
            value = block[index * width + row] - _ZERO
            pulls[index] = ((value * pull + _MIRROR_HALF) >> _MIRROR_BITS) + _ZERO
            pushes[index] = ((value * push + _MIRROR_HALF) >> _MIRROR_BITS) + _ZERO
        dither = int(self.random.below(_MIRROR_ONE))
        self.shrink = ((length - diagonal) * pull + dither) >> _MIRROR_BITS
        self.length = length if length < LARGEST else LARGEST
        return True

    @micropython.viper
    def reflect(self, store: ptr16, origin: int, row: int, width: int, count: int):
        block = ptr16(self.block)
        pulls = ptr16(self.pulls)
        pushes = ptr16(self.pushes)
        shrink = int(self.shrink)
        dither = int(self.random.below(_MIRROR_ONE))
        store[origin + row] = int(self.length) + _ZERO
        for column in range(row + 1, width):
            dither = (dither + _GOLDEN) & (_MIRROR_ONE - 1)
            old = store[origin + column] - _ZERO
            change = dither - shrink * old
            entry = column
            for index in range(count):
                change += (pulls[index] - _ZERO) * (block[entry] - _ZERO)
                entry += width
            new = old + (change >> _MIRROR_BITS)
            if new > LARGEST:
                new = LARGEST
            elif new < 0 - LARGEST:
                new = 0 - LARGEST
            store[origin + column] = new + _ZERO
            both = old + new
            entry = column
            for index in range(count):
                push = (pushes[index] - _ZERO) * both
                value = block[entry] - ((push + _MIRROR_HALF) >> _MIRROR_BITS)
                if value > _ZERO + LARGEST:
                    value = _ZERO + LARGEST
                elif value < _ZERO - LARGEST:
                    value = _ZERO - LARGEST
                block[entry] = value
                entry += width
