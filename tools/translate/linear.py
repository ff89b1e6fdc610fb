"""Tighter ranges for a sum in which one variable occurs twice, as in a leaky filter.

Taken term by term, `x + (reading - x) // 8` seems to grow at every step. As 7/8 of x and a bounded
rest, it settles, and so needs no 64-bit arithmetic.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from .ranges import Range
from .tree import Attribute, Expression, Local, Operation, parts_of
from .values import Place


class Line(NamedTuple):
    """A value that is `slope` times the variable, and then from `low` to `high` more."""

    slope: Fraction
    low: Fraction
    high: Fraction

    def times(self, factor: Fraction) -> Line:
        return Line(self.slope * factor, *sorted((self.low * factor, self.high * factor)))

    def plus(self, other: Line) -> Line:
        return Line(self.slope + other.slope, self.low + other.low, self.high + other.high)


def tightened(total: Operation) -> Range:
    values = total.range
    left, right = (_variables(operand) for operand in total.operands)
    shared = left.keys() & right.keys()
    if not shared or total.writes:  # a call might change the variable between the two reads
        return values
    for key in shared:
        line = _line(total, key)
        # A test within the sum may have narrowed one of the reads, so all of them count.
        held = left[key].hull(right[key])
        ends = sorted((line.slope * held.low, line.slope * held.high))
        bounds = Range(math.ceil(ends[0] + line.low), math.floor(ends[1] + line.high))
        values = values.meet(bounds) or values
    return values


def _key(expression: Expression) -> str | Place | None:
    if isinstance(expression, Local):
        return expression.name
    return expression.place if isinstance(expression, Attribute) else None


def _variables(expression: Expression) -> dict[str | Place, Range]:
    found: dict[str | Place, Range] = {}
    for part in parts_of([expression]):
        if (key := _key(part)) and isinstance(part.value, Range):
            found[key] = found.get(key, part.value).hull(part.value)
    return found


def _line(expression: Expression, key: str | Place) -> Line:
    if _key(expression) == key:
        return Line(Fraction(1), Fraction(0), Fraction(0))
    match expression:
        case Operation(symbol="+" | "add", operands=(left, right)):
            return _line(left, key).plus(_line(right, key))
        case Operation(symbol="-" | "subtract", operands=(left, right)):
            return _line(left, key).plus(_line(right, key).times(Fraction(-1)))
        case Operation(symbol="*" | "multiply", operands=(left, right)):
            for factor, other in ((left, right), (right, left)):
                if factor.range.single:
                    return _line(other, key).times(Fraction(factor.range.low))
        case Operation(symbol="//" | ">>" as symbol, operands=(left, right)) if right.range.single:
            divisor = right.range.low if symbol == "//" else 1 << right.range.low
            quotient = _line(left, key).times(Fraction(1, divisor))
            return quotient._replace(low=quotient.low - 1)
    return Line(Fraction(0), Fraction(expression.range.low), Fraction(expression.range.high))
