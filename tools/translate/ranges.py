"""The integers that an expression can take, and the arithmetic of such ranges."""

import operator
from collections.abc import Callable
from typing import NamedTuple


class Range(NamedTuple):
    low: int
    high: int
    truth: bool = False  # it is a bool

    @property
    def single(self) -> bool:
        return self.low == self.high

    def within(self, other: Range) -> bool:
        return other.low <= self.low and self.high <= other.high

    def hull(self, other: Range) -> Range:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Range(low, high, self.truth and other.truth)

    def meet(self, other: Range) -> Range | None:
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Range(low, high, self.truth) if low <= high else None

    def widened(self, grown: Range) -> Range:
        """Move each bound that grew out to the edge of a C type, so that growth soon ends."""
        low, high = min(self.low, grown.low), max(self.high, grown.high)
        if low < self.low:
            low = next((edge for edge in _LOW_EDGES if edge <= low), WIDE.low)
        if high > self.high:
            high = next((edge for edge in _HIGH_EDGES if edge >= high), WIDE.high)
        return Range(low, high, self.truth and grown.truth)


BOOL = Range(0, 1, True)
TRUE = Range(1, 1, True)
FALSE = Range(0, 0, True)
INT = Range(-32768, 32767)
WORD = Range(0, 65535)
LONG = Range(-(1 << 31), (1 << 31) - 1)
WIDE = Range(-(1 << 63), (1 << 63) - 1)

_LOW_EDGES = (0, -128, -32768, LONG.low)
_HIGH_EDGES = (1, 255, 32767, 65535, LONG.high)

# Cheapest first.
TYPES = {
    "bool": BOOL,
    "uint8_t": Range(0, 255),
    "int8_t": Range(-128, 127),
    "int16_t": INT,
    "uint16_t": WORD,
    "int32_t": LONG,
    "int64_t": WIDE,
    "uint32_t": Range(0, (1 << 32) - 1),  # only ever the type of an array or of a driver's value
}

ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "min": min,
    "max": max,
}
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
MIRRORS = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def exactly(number: int) -> Range:
    return Range(int(number), int(number), isinstance(number, bool))


def type_of(values: Range) -> str:
    fitting = (name for name, span in TYPES.items() if values.within(span) and name != "bool")
    return "bool" if values.truth else next(fitting)


def width_of(*ranges: Range) -> Range:
    """The narrowest of INT, WORD and LONG in which C can work on all of these."""
    fitting = (width for width in (INT, WORD) if all(each.within(width) for each in ranges))
    return next(fitting, LONG)


def calculate(symbol: str, left: Range, right: Range) -> Range:
    """All results of an operation whose divisor is not zero and whose shift is not negative."""
    function = ARITHMETIC[symbol]
    truth = left.truth and right.truth and symbol in ("&", "|", "^", "min", "max")
    if left.single and right.single:
        number = function(left.low, right.low)
        return Range(number, number, truth)
    if symbol in ("&", "|", "^"):
        return _bitwise(symbol, left, right)._replace(truth=truth)
    if symbol == "%":
        high = max(right.high - 1, 0)
        return Range(min(right.low + 1, 0), min(high, left.high) if left.low >= 0 else high)
    seconds = [right.low, right.high]
    if symbol == "//":
        seconds = [each for each in (*seconds, -1, 1) if each and right.low <= each <= right.high]
    corners = [function(first, second) for first in left[:2] for second in seconds]
    return Range(min(corners), max(corners), truth)


def _bitwise(symbol: str, left: Range, right: Range) -> Range:
    masks = [side.high for side in (left, right) if side.low >= 0]
    if symbol == "&" and masks:
        return Range(0, min(masks))
    ones = (1 << max(left.high, right.high, ~left.low, ~right.low).bit_length()) - 1
    return Range(0 if len(masks) == 2 else ~ones, ones)


def satisfying(symbol: str, left: Range, right: Range) -> Range | None:
    """The part of `left` for which the comparison can hold."""
    low, high, truth = left
    if symbol in ("<", "<=", "=="):
        high = min(high, right.high - (symbol == "<"))
    if symbol in (">", ">=", "=="):
        low = max(low, right.low + (symbol == ">"))
    if symbol == "!=" and right.single:
        low, high = low + (low == right.low), high - (high == right.low)
    return Range(low, high, truth) if low <= high else None
