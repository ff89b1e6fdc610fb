"""From Python's expressions to the tree's, keeping Python's order of evaluation."""

import ast
from collections.abc import Sequence
from functools import cache
from types import MethodType

from .access import place_of, read_attribute, read_name, slot_of
from .calls import call, truth
from .frame import Frame
from .operations import arithmetic, choose, compare, negation, number, power
from .ranges import Range, exactly
from .sequences import Bounds, Items, is_in, packed, pick, read_item
from .tree import Constant, Expression
from .values import Outside, Thing

_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_REASONS: dict[type[ast.AST], str] = {
    ast.Div: "/ gives a float: use //",
    ast.Is: "`is` is outside the subset: compare with ==",
    ast.IsNot: "`is not` is outside the subset: compare with !=",
    ast.Slice: "a slice allocates: loop over the indices",
    ast.List: "a list allocates: make an array beforehand",
    ast.ListComp: "a list allocates: make an array beforehand",
    ast.JoinedStr: "strings are outside the subset",
}


def outside(node: ast.AST) -> Outside:
    text = ast.unparse(node).partition("\n")[0] or type(node).__name__
    return Outside(_REASONS.get(type(node), f"`{text[:40]}` is outside the subset"))


def symbol_of(operator: ast.AST) -> str:
    if type(operator) not in _SYMBOLS:
        raise outside(operator)
    return _SYMBOLS[type(operator)]


def lower(frame: Frame, node: ast.expr) -> Expression:
    with frame.at(node):
        return _lower(frame, node)


def _lower(frame: Frame, node: ast.expr) -> Expression:
    match node:
        case ast.Name(name):
            return read_name(frame, name)
        case ast.Constant(str()):
            raise Outside("strings are outside the subset, except in `raise Fault(...)`")
        case ast.Constant(value):
            return Constant(frame.memory.value(value))
        case ast.Tuple():
            return packed(frame, lower_items(frame, node))
        case ast.Attribute(ast.Call(function, [], []), name) if _names(frame, function, super):
            return _inherited(frame, name)
        case ast.Attribute(owner, name):
            holder = lower(frame, owner)
            if slot := slot_of(holder, name):
                return read_item(frame, holder, slot, False)
            return read_attribute(frame, place_of(frame, holder, name))
        case ast.Subscript():
            return packed(frame, _subscript(frame, node))
        case ast.BinOp(left, operator, right):
            return binary(frame, symbol_of(operator), *in_order(frame, [left, right]))
        case ast.UnaryOp(ast.Not(), operand):
            return negation(lower_test(frame, operand))
        case ast.UnaryOp(ast.Invert(), operand):
            return arithmetic(frame, "^", lower(frame, operand), number(-1))
        case ast.UnaryOp(ast.USub(), operand):
            return arithmetic(frame, "-", number(0), lower(frame, operand))
        case ast.UnaryOp(ast.UAdd(), operand):
            return arithmetic(frame, "+", lower(frame, operand), number(0))
        case ast.Compare(left, operators, rest):
            return _comparison(frame, left, operators, rest)
        case ast.BoolOp(operator, operands):
            return _connective(frame, isinstance(operator, ast.And), operands, False)
        case ast.IfExp(test, yes, no):
            condition = lower_test(frame, test)
            return choose(frame, condition, lambda: lower(frame, yes), lambda: lower(frame, no))
        case ast.Call(function, arguments, keywords) if all(each.arg for each in keywords):
            callee = lower(frame, function)
            if isinstance(callee.value, Thing) and callee.value.live is print:
                raise Outside("print is outside the subset")
            given = in_order(frame, [*arguments, *(each.value for each in keywords)])
            named = zip((str(each.arg) for each in keywords), given[len(arguments) :], strict=True)
            return call(frame, callee, given[: len(arguments)], dict(named))
    raise outside(node)


def binary(frame: Frame, symbol: str, left: Expression, right: Expression) -> Expression:
    return power(frame, left, right) if symbol == "**" else arithmetic(frame, symbol, left, right)


def _names(frame: Frame, node: ast.expr, builtin: object) -> bool:
    value = lower(frame, node).value if isinstance(node, ast.Name) else None
    return isinstance(value, Thing) and value.live is builtin


def lower_items(frame: Frame, node: ast.expr) -> Expression | Items:
    """A value that is used at once, so that a tuple or list in it need never be made."""
    with frame.at(node):
        if isinstance(node, ast.Subscript):
            return _subscript(frame, node)
        if not isinstance(node, ast.Tuple | ast.List):
            return lower(frame, node)
        # A list inside may be kept and changed, so it is no tuple.
        items = (
            lower(frame, each) if isinstance(each, ast.List) else lower_items(frame, each)
            for each in node.elts
        )
        return [item if isinstance(item, list) else frame.copy(item) for item in items]


def lower_iterable(frame: Frame, node: ast.expr) -> Expression | Items | Bounds:
    match node:
        case ast.Call(function, [_] | [_, _] | [_, _, _], []) if _names(frame, function, range):
            bounds = [frame.whole(bound) for bound in in_order(frame, node.args)]
            start, stop, *rest = bounds if len(bounds) > 1 else [number(0), *bounds]
            step = rest[0].range if rest else exactly(1)
            if not (step.single and step.low):
                raise Outside("the step of a range must be a constant other than 0")
            return Bounds(start, stop, step.low)
    items = lower_items(frame, node)
    match items:
        case Expression(Thing(live=range() as live)):
            start, stop = (frame.whole(number(end)) for end in (live.start, live.stop))
            return Bounds(start, stop, live.step)
    return items


def _subscript(frame: Frame, node: ast.Subscript) -> Expression | Items:
    sequence = lower_items(frame, node.value)
    if isinstance(sequence, list):
        return pick(frame, sequence, lower(frame, node.slice))
    table, position = in_order(frame, [sequence, node.slice])
    return read_item(frame, table, position, is_pointer(frame, node.value))


def lower_test(frame: Frame, node: ast.expr) -> Expression:
    if isinstance(node, ast.BoolOp):
        return _connective(frame, isinstance(node.op, ast.And), node.values, True)
    return truth(frame, lower(frame, node))


def is_pointer(frame: Frame, node: ast.expr) -> bool:
    """Exact code has none: on its way to MicroPython it becomes bytecode."""
    return not frame.exact and isinstance(node, ast.Name) and node.id in frame.source.pointers


def has_call(node: ast.expr | Expression) -> bool:
    return isinstance(node, ast.expr) and _has_call(node)


@cache
def _has_call(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Call) for each in ast.walk(node))


def in_order(frame: Frame, nodes: Sequence[ast.expr | Expression]) -> list[Expression]:
    """Operands that C may evaluate in any order: those that could tell are held beforehand."""
    operands, ends = [], []
    for position, node in enumerate(nodes):
        operand = node if isinstance(node, Expression) else lower(frame, node)
        # In exact code, a subscript or a test may be the call of a special method.
        calls = any(frame.exact or has_call(each) for each in nodes[position + 1 :])
        if operand.writes and calls:
            operand = frame.hold(operand)
        operands.append(operand)
        ends.append(len(frame.block))
    for position in reversed(range(len(nodes) - 1)):
        operand, later = operands[position], operands[position + 1 :]
        clash = any(each.writes or (operand.writes and each.reads) for each in later)
        clash |= operand.faults and any(each.faults for each in later)
        if (operand.reads or operand.faults) and (clash or len(frame.block) > ends[position]):
            operands[position] = frame.hold(operand, ends[position])
    return operands


def _inherited(frame: Frame, name: str) -> Expression:
    if not (frame.source.parameters and "__class__" in frame.source.function.__code__.co_freevars):
        raise Outside("super() works only in a method")
    owner = read_name(frame, frame.source.parameters[0]).value
    base = frame.source.outer("__class__")
    name = frame.source.attribute(name)
    method = getattr(super(base, owner.live), name, None) if isinstance(owner, Thing) else None
    if not isinstance(method, MethodType):
        raise Outside(f"super() has no method {name}")
    return Constant(frame.memory.thing(method), name)


def _comparison(
    frame: Frame, first: ast.expr | Expression, operators: list[ast.cmpop], rest: list[ast.expr]
) -> Expression:
    if isinstance(operators[0], ast.In | ast.NotIn):
        if len(rest) > 1:
            raise Outside("`in` cannot start a chain of comparisons: use `and`")
        value = frame.hold(in_order(frame, [first])[0])
        found = is_in(frame, value, lower_iterable(frame, rest[0]))
        return found if isinstance(operators[0], ast.In) else negation(found)
    symbol = symbol_of(operators[0])
    left, right = in_order(frame, [first, rest[0]])
    if len(rest) == 1:
        return compare(frame, symbol, left, right)
    left, right = frame.hold(left), frame.hold(right)
    return choose(
        frame,
        compare(frame, symbol, left, right),
        lambda: _comparison(frame, right, operators[1:], rest[1:]),
        lambda: number(False),
    )


def _connective(frame: Frame, both: bool, nodes: list[ast.expr], as_test: bool) -> Expression:
    """`and` or `or`. Outside a test, the result is the operand that decided."""
    first = lower_test(frame, nodes[0]) if as_test else lower(frame, nodes[0])
    if len(nodes) == 1:
        return first
    if not (isinstance(first.value, Range) and first.value.truth):
        first = decided = frame.hold(first)
    else:
        decided = number(not both)
    arms = (lambda: _connective(frame, both, nodes[1:], as_test), lambda: decided)
    return choose(frame, truth(frame, first), *(arms if both else arms[::-1]))
