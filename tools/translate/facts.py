"""What is known of variables at one point in a function, and how tests and merges change that."""

from .ranges import FALSE, MIRRORS, OPPOSITES, TRUE, Range, calculate, satisfying
from .tree import Attribute, Expression, Local, Operation
from .values import Place, Value, join

# For each local, and for some attributes, what reading it gives. None where no run can arrive.
type Facts = dict[str | Place, Expression]


def variable(key: str | Place, value: Value) -> Expression:
    return Local(value, key) if isinstance(key, str) else Attribute(value, key)


def merge(*paths: Facts | None) -> Facts | None:
    arriving = [facts for facts in paths if facts is not None]
    if len(arriving) < 2:
        return arriving[0] if arriving else None
    first, second, *rest = arriving
    merged: Facts = {}
    if first.keys() != second.keys():
        merged = unsure(first) | unsure(second)
    for key, fact in first.items():
        if key in second:
            same = fact is second[key] or fact == second[key]
            merged[key] = fact if same else variable(key, join(fact.value, second[key].value))
    return merge(merged, *rest)


def unsure(facts: Facts) -> Facts:
    """The locals, for where other paths arrive that have not assigned them."""
    return {key: Local(fact.value, key) for key, fact in facts.items() if isinstance(key, str)}


def locals_of(facts: Facts) -> Facts:
    return {key: fact for key, fact in facts.items() if isinstance(key, str)}


def assume(facts: Facts | None, test: Expression, holds: bool) -> Facts | None:
    """The facts after a test has come out this way."""
    narrowed = _narrow(facts, test, TRUE if holds else FALSE)
    # A call in the test may have changed an attribute after it was compared.
    return locals_of(narrowed) if narrowed and test.writes else narrowed


def _narrow(facts: Facts | None, expression: Expression, allowed: Range | None) -> Facts | None:
    values = allowed and expression.range.meet(allowed)
    if facts is None or values is None:
        return None
    match expression:
        case Local(name=name) if name in facts:
            return _restrict(facts, name, values)
        case Attribute(place=place) if place in facts:
            return _restrict(facts, place, values)
        case Attribute(place=place):
            return facts | {place: Attribute(values, place)}
        case Operation(symbol="!", operands=(inner,)) if values.single:
            return _narrow(facts, inner, FALSE if values.low else TRUE)
        case Operation(symbol="&&" | "||" as symbol, operands=(left, right)) if values.single:
            if bool(values.low) == (symbol == "&&"):
                return _narrow(_narrow(facts, left, values), right, values)
            if not expression.writes:
                return merge(_narrow(facts, left, values), _narrow(facts, right, values))
        case Operation(symbol=symbol, operands=(left, right)) if symbol in OPPOSITES:
            if values.single:
                symbol = symbol if values.low else OPPOSITES[symbol]
                facts = _narrow(facts, left, satisfying(symbol, left.range, right.range))
                return _narrow(facts, right, satisfying(MIRRORS[symbol], right.range, left.range))
        case Operation(symbol="+" | "-" as symbol, operands=(left, right)):
            inverse = "-" if symbol == "+" else "+"
            return _narrow(facts, left, calculate(inverse, values, right.range))
        case Operation(symbol=">>", operands=(left, count)) if count.range.single:
            bits = count.range.low
            return _narrow(facts, left, Range(values.low << bits, (values.high + 1 << bits) - 1))
        case Operation(symbol="abs", operands=(inner,)):
            return _narrow(facts, inner, Range(-values.high, values.high))
    return facts


def _restrict(facts: Facts, key: str | Place, allowed: Range) -> Facts | None:
    known = facts[key].range
    values = known.meet(allowed)
    if values == known:
        return facts
    return facts | {key: variable(key, values)} if values else None
