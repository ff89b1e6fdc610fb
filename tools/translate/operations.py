"""Python's operators on integers, in terms that C can compute exactly."""

from collections.abc import Callable
from dataclasses import replace

from .facts import assume, merge
from .frame import Frame, fitted, fitted_range
from .ranges import BOOL, FALSE, INT, LONG, OPPOSITES, TRUE, Range, calculate, exactly, satisfying
from .tree import Assign, Constant, Expression, If, Operation, effects_of
from .values import MIXED, Outside, Thing, is_constant, join

_RING = ("+", "-", "*", "<<", "&", "|", "^")  # the low bits of a result need only low bits
_SHIFTS = Range(0, 31)
_CONSTANT_SHIFTS = Range(0, 1024)  # worked out here, so that (1 << 31) - 1 is a fine constant
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "<<": 0, ">>": 0, "|": 0, "^": 0}


def number(value: int) -> Constant:
    return Constant(exactly(value))


def whole(expression: Expression) -> Expression:
    """An integer all of whose bits matter, so that it must fit 32."""
    values = fitted_range(expression.range)
    return expression if values == expression.value else replace(expression, value=values)


def arithmetic(frame: Frame, symbol: str, left: Expression, right: Expression) -> Expression:
    divisor = right.range.low if right.range.single else 0
    if symbol in ("//", "%") and divisor > 0 and divisor.bit_count() == 1:
        bits = divisor.bit_length() - 1
        symbol, right = (">>", number(bits)) if symbol == "//" else ("&", number(divisor - 1))
    if symbol not in _RING:
        left, right = whole(left), whole(right)
    if symbol in ("//", "%") and right.range.low <= 0 <= right.range.high:
        divisors = satisfying("!=", right.range, FALSE) or Range(1, 2)
        right = Operation(divisors, "nonzero", operands=(right,))
    shifts = _CONSTANT_SHIFTS if left.range.single and right.range.single else _SHIFTS
    if symbol in ("<<", ">>") and not right.range.within(shifts):
        counts = calculate("min", calculate("max", right.range, FALSE), exactly(31))
        # Past 31, only a 0 still fits, and the low 31 bits stay as they are.
        right = Operation(counts, "shift_count", operands=(whole(right),))
    if right == number(_NEUTRAL.get(symbol, 0)) and symbol in _NEUTRAL and not left.range.truth:
        return left
    if symbol == "+" and left == number(0) and not right.range.truth:
        return right
    values = calculate(symbol, left.range, right.range)
    if symbol in ("+", "-", "*") and values.within(LONG) and _worth_spelling(left, right):
        return Constant(values, formula=Operation(values, symbol, operands=(left, right)))
    if not values.single:
        left, right = (whole(each) if each.range.single else each for each in (left, right))
    return frame.settle(Operation(values, symbol, operands=(left, right)))


def _worth_spelling(*operands: Expression) -> bool:
    """`SIZE - 1` tells a reader more than its value does."""
    plain = [each for each in operands if isinstance(each, Constant) and not each.formula]
    fit = all(each.range.within(LONG) for each in plain)
    return len(plain) == len(operands) and fit and any(each.name for each in plain)


def absolute(frame: Frame, operand: Expression) -> Expression:
    operand = whole(operand)
    low, high, _ = operand.range
    if low >= 0:
        return operand
    values = Range(max(0, -high), max(-low, high))
    return frame.settle(Operation(values, "abs", operands=(operand,)))


def compare(frame: Frame, symbol: str, left: Expression, right: Expression) -> Expression:
    left, right = whole(left), whole(right)
    can_hold = satisfying(symbol, left.range, right.range)
    can_fail = satisfying(OPPOSITES[symbol], left.range, right.range)
    values = BOOL if can_hold and can_fail else TRUE if can_hold else FALSE
    return frame.settle(Operation(values, symbol, operands=(left, right)))


def truth(frame: Frame, operand: Expression) -> Expression:
    if isinstance(operand.value, Thing):
        return number(bool(operand.value.live))
    return operand if operand.range.truth else compare(frame, "!=", operand, number(0))


def negation(test: Expression) -> Expression:
    values = Range(1 - test.range.high, 1 - test.range.low, True)
    match test:
        case Constant():
            return Constant(values)
        case Operation(symbol=symbol) if symbol in OPPOSITES:
            return Operation(values, OPPOSITES[symbol], operands=test.operands)
        case Operation(symbol="!", operands=(inner,)):
            return inner
    return Operation(values, "!", operands=(test,))


def choose(
    frame: Frame, test: Expression, yes: Callable[[], Expression], no: Callable[[], Expression]
) -> Expression:
    """`yes() if test else no()`, where either may need statements of its own."""
    paths = assume(frame.facts, test, True), assume(frame.facts, test, False)
    if paths[0] is None or paths[1] is None:
        frame.block += effects_of(test)
        frame.resume(merge(*paths))
        return no() if paths[0] is None else yes()
    arms, results = [], {}
    for facts, lower in ((paths[0], yes), (paths[1], no)):
        with frame.arm(facts) as arm:
            results[arm] = lower()
        arms.append(arm)
    options = list(results.values())
    value = join(options[0].value, options[-1].value) if options else INT
    if value is MIXED:
        raise Outside("both sides must be integers, or arrays of one type, or the same object")
    blocks = tuple(arm.block for arm in arms)
    if any(blocks) or len(options) < 2:
        result: Expression = frame.temporary(fitted(value), "chosen")
        for arm, option in results.items():
            arm.block += effects_of(option) if is_constant(value) else [Assign((result, option))]
        frame.block.append(If((test,), blocks))
    else:
        result = _conditional(Operation(value, "?:", operands=(test, *options)))
    frame.resume(merge(*(arm.facts for arm in arms)))
    return frame.settle(result)


def _conditional(choice: Operation) -> Expression:
    test, yes, no = choice.operands
    if isinstance(choice.value, Range) and choice.value.truth:
        if isinstance(no, Constant) and no.value == FALSE:
            same = isinstance(yes, Constant) and yes.value == TRUE
            return test if same else Operation(choice.value, "&&", operands=(test, yes))
        if isinstance(yes, Constant) and yes.value == TRUE:
            return Operation(choice.value, "||", operands=(test, no))
    return choice
