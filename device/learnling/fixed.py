"""Saturating fixed point. Qn means that 1.0 is stored as 2**n."""

from learnling.native import const, micropython

ONE = const(32768)  # 1.0 in Q15, the scale of every rate, discount and probability


@micropython.viper
def clamp(value: int, low: int, high: int) -> int:
    if value < low:
        return low
    if value > high:
        return high
    return value


@micropython.viper
def shift_round(value: int, bits: int) -> int:
    """value / 2**bits, for bits from 1 up. Ties go to the even side, so errors cancel."""
    return (value + (1 << (bits - 1)) - 1 + ((value >> bits) & 1)) >> bits


@micropython.viper
def scale(value: int, factor: int) -> int:
    """value times a Q15 factor from 0 to 2, to the nearest integer.

    The value is multiplied in two halves, because the whole product can pass 32 bits.
    """
    return (value >> 15) * factor + (((value & 32767) * factor + 16384) >> 15)


def rescale(value: int, low: int, high: int, new_low: int, new_high: int) -> int:
    """Map low..high onto new_low..new_high, saturating. The two spans' product is below 2**30."""
    span = high - low
    return new_low + ((clamp(value, low, high) - low) * (new_high - new_low) + (span >> 1)) // span


def square_root(value: int) -> int:
    """The whole part of the root of a value from 0 to 2**30 - 1."""
    root = 0
    bit = 1 << 14
    while bit:
        if (root + bit) * (root + bit) <= value:
            root += bit
        bit >>= 1
    return root
