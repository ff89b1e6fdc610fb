"""Least squares in 16-bit words, by the square-root method.

A sum of squares |A z|^2 is kept as the upper triangular R with |R z| = |A z|. That needs half the
digits of A'A, and no rounding can make it negative. Adding rows to A is all that both fitting a
model and planning on one take.

The kernels keep the stored zero in a local, which makes their machine code much shorter.
"""

from learnling.buffers import table, words
from learnling.fixed import clamp, shift_round
from learnling.native import Buffer, const, micropython, ptr8, ptr16
from learnling.numeric.rng import Random

MATRIX_BITS = const(12)  # fraction bits of what `solve` gives and `multiply` takes
_LARGEST = const(15000)  # of any entry, so that nine products add up within 31 bits
_MOST_PRODUCTS = const(9)
_HALF_FULL = const(1073741823)
_DISCOUNT_BITS = const(8)
_MIRROR_BITS = const(14)  # fraction bits of a reflection's coefficients
_MIRROR_ONE = const(16384)
_GOLDEN = const(10125)  # _MIRROR_ONE / 1.618: its multiples spread evenly
_ZERO = const(32768)


def factor_words(rows: int, width: int) -> int:
    return rows * width - rows * (rows - 1) // 2


class QrFactor:
    """Row r holds columns r to width - 1. The rows lie end to end in `store`, from `first`."""

    def __init__(self, store: Buffer, first: int, rows: int, width: int) -> None:
        self.store = store
        self.rows = rows
        self.width = width
        # An entry lies at its row's origin plus its column.
        origins = [first + factor_words(row, width) - row for row in range(rows)]
        self.wide = origins[-1] > 255
        self.origins = table("H" if self.wide else "B", origins)

    @micropython.viper
    def solve(self, column: int, solution: ptr16, last: int):
        """Fit this column to the first `rows` columns. The weights go from `last` down."""
        store = ptr16(self.store)
        rows = int(self.rows)
        zero = _ZERO
        for row in range(rows - 1, -1, -1):
            origin = ptr16(self.origins)[row] if self.wide else ptr8(self.origins)[row]
            rest = (store[origin + column] - zero) << MATRIX_BITS
            for known in range(row + 1, rows):
                rest -= (store[origin + known] - zero) * (solution[last - known] - zero)
                if rows > _MOST_PRODUCTS + 1:
                    rest = int(clamp(rest, -_HALF_FULL, _HALF_FULL))
            diagonal = store[origin + row] - zero
            weight = (rest + (diagonal >> 1)) // diagonal
            if weight > _LARGEST:
                weight = _LARGEST
            elif weight < -_LARGEST:
                weight = -_LARGEST
            solution[last - row] = weight + zero

    @micropython.viper
    def multiply(self, row: int, matrix: ptr16, block: ptr16, skipped: int, lowest: int):
        """Multiply a row by a matrix, into the block, whose first row is for the row `lowest`.

        The matrix has no rows for the first `skipped` columns.
        The products lose 2**-_DISCOUNT_BITS, so that repeating this stays bounded.
        """
        store = ptr16(self.store)
        width = int(self.width)
        zero = _ZERO
        origin = ptr16(self.origins)[row] if self.wide else ptr8(self.origins)[row]
        first = (row - lowest) * width
        for product in range(first, first + width):
            total = 1 << (MATRIX_BITS - 1)
            factor = product + (lowest - skipped) * width
            for entry in range(origin + row, origin + width):
                total += (store[entry] - zero) * (matrix[factor] - zero)
                factor += width
            total = (total - (total >> _DISCOUNT_BITS)) >> MATRIX_BITS
            if total > _LARGEST:
                total = _LARGEST
            elif total < -_LARGEST:
                total = -_LARGEST
            block[product] = total + zero

    def magnify(self, factor: int) -> None:
        """Multiply every entry by this factor, or by the largest smaller one that all can take."""
        store = self.store
        stop = self.origins[self.rows - 1] + self.width
        for entry in range(self.origins[0], stop):
            while factor > 1 and abs(store[entry] - _ZERO) * factor > _LARGEST:
                factor -= 1
        for entry in range(self.origins[0], stop):
            store[entry] = _ZERO + (store[entry] - _ZERO) * factor

    def move_origin(self, column: int, distance: int, bits: int) -> None:
        """Measure a term from this much further on. The last term is a constant of 2**bits."""
        store = self.store
        for row in range(column + 1):
            last = self.origins[row] + self.width - 1
            change = shift_round((store[self.origins[row] + column] - _ZERO) * distance, bits)
            store[last] = _ZERO + clamp(store[last] - _ZERO - change, -_LARGEST, _LARGEST)

    def fade(self, least: int, most: int, bits: int, dither: int) -> None:
        """Take 2**-bits off each row with an entry past `most`. No diagonal stays below `least`."""
        store = self.store
        low = _ZERO - most
        high = _ZERO + most
        for row in range(self.rows):
            diagonal = self.origins[row] + row
            stop = diagonal - row + self.width
            for entry in range(diagonal, stop):
                if store[entry] < low or store[entry] > high:
                    for each in range(diagonal, stop):
                        store[each] -= (store[each] - _ZERO + dither) >> bits
                    break
            store[diagonal] = max(store[diagonal], _ZERO + least)


class Householder:
    """Adds a block of up to eight rows to a triangle, by Householder reflections.

    A light row changes an entry by less than one unit, so the triangle is rounded at random.
    """

    def __init__(self, rows: int, width: int, random: Random) -> None:
        self.block = words(rows * width)  # rows of the triangle's width, end to end
        self.pulls = words(rows)  # of each of the block's rows on the triangle's
        self.pushes = words(rows)  # of the triangle's row on each of the block's
        self.random = random
        self.shrink = 0  # of the triangle's row

    def absorb(self, triangle: QrFactor, count: int) -> None:
        for row in range(triangle.rows):
            self.eliminate(triangle, row, count)

    def eliminate(self, triangle: QrFactor, row: int, count: int) -> None:
        """Clear one column of the block into that row of the triangle. Take the rows in order."""
        store = triangle.store
        origin = triangle.origins[row]
        length = self.aim(store[origin + row] - _ZERO, row, triangle.width, count)
        if length:
            self.reflect(store, origin, row, triangle.width, count)
            store[origin + row] = _ZERO + min(length, _LARGEST)

    @micropython.viper
    def aim(self, diagonal: int, row: int, width: int, count: int) -> int:
        """Find the reflection that clears this column of the block, and the new diagonal.

        Returns 0 if the column is clear already.
        """
        block = ptr16(self.block)
        zero = _ZERO
        one = _MIRROR_ONE
        rest = 0
        for index in range(count):
            value = block[index * width + row] - zero
            rest += value * value
        if rest == 0:
            return 0
        rest += diagonal * diagonal
        # The square root, one bit at a time.
        length = 0
        bit = one << 16
        while bit:
            trial = length + bit
            length >>= 1
            if rest >= trial:
                rest -= trial
                length += bit
            bit >>= 2
        if rest > (length * int(self.random.below(one))) >> (_MIRROR_BITS - 1):
            length += 1
        pull = (one << _MIRROR_BITS) // length
        push = (one << _MIRROR_BITS) // (length + diagonal)
        self.shrink = ((length - diagonal) * pull + int(self.random.below(one))) >> _MIRROR_BITS
        for index in range(count):
            value = block[index * width + row] - zero
            ptr16(self.pulls)[index] = ((value * pull + (one >> 1)) >> _MIRROR_BITS) + zero
            ptr16(self.pushes)[index] = ((value * push + (one >> 1)) >> _MIRROR_BITS) + zero
        return length

    @micropython.viper
    def reflect(self, store: ptr16, origin: int, row: int, width: int, count: int):
        block = ptr16(self.block)
        pulls = ptr16(self.pulls)
        pushes = ptr16(self.pushes)
        shrink = int(self.shrink) & 32767  # the masks change no value, but allow 16-bit products
        dither = int(self.random.below(_MIRROR_ONE))
        zero = _ZERO
        high = _LARGEST
        low = -_LARGEST
        for column in range(row + 1, width):
            dither = (dither + _GOLDEN) & (_MIRROR_ONE - 1)
            old = store[origin + column] - zero
            change = dither - shrink * old
            for index in range(count):
                change += (pulls[index] - zero) * (block[index * width + column] - zero)
            new = old + (change >> _MIRROR_BITS)
            new = high if new > high else low if new < low else new
            store[origin + column] = new + zero
            both = ((old + new + zero) & 65535) - zero
            for index in range(count):
                entry = index * width + column
                push = (pushes[index] - zero) * both + (_MIRROR_ONE >> 1)
                value = block[entry] - zero - (push >> _MIRROR_BITS)
                block[entry] = (high if value > high else low if value < low else value) + zero
