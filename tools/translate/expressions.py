"""From Python's expressions to the tree's, keeping Python's order of evaluation."""

import ast
from collections.abc import Sequence
from types import MethodType

from .access import element, place_of, read_attribute, read_name
from .calls import call
from .frame import Frame
from .operations import arithmetic, choose, compare, negation, number, truth
from .tree import Constant, Expression
from .values import Outside, Thing

_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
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
    ast.Pow: "** is outside the subset: multiply, or shift",
    ast.In: "`in` is outside the subset: compare with ==",
    ast.NotIn: "`not in` is outside the subset: compare with !=",
    ast.Is: "`is` is outside the subset: compare with ==",
    ast.IsNot: "`is not` is outside the subset: compare with !=",
    ast.Slice: "a slice allocates: loop over the indices",
    ast.Tuple: "a tuple allocates: use separate variables, or an array made beforehand",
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
    try:
        return _lower(frame, node)
    except Outside as reason:
        reason.line = reason.line or node.lineno
        raise


def _lower(frame: Frame, node: ast.expr) -> Expression:
    match node:
        case ast.Name(name):
            return read_name(frame, name)
        case ast.Constant(str()):
            raise Outside("strings are outside the subset, except in `raise Fault(...)`")
        case ast.Constant(value):
            return Constant(frame.memory.value(value))
        case ast.Attribute(ast.Call(ast.Name("super"), []), name):
            return _inherited(frame, name)
        case ast.Attribute(owner, name):
            return read_attribute(frame, place_of(frame, lower(frame, owner), name))
        case ast.Subscript(sequence, index):
            table, position = in_order(frame, [sequence, index])
            return frame.settle(element(frame, table, position, is_pointer(frame, sequence)))
        case ast.BinOp(left, operator, right):
            return arithmetic(frame, symbol_of(operator), *in_order(frame, [left, right]))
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
        case ast.Call(function, arguments, []):
            callee = lower(frame, function)
            if isinstance(callee.value, Thing) and callee.value.live is print:
                raise Outside("print is outside the subset")
            return call(frame, callee, in_order(frame, arguments))
        case ast.Call():
            raise Outside("keyword arguments are outside the subset: pass them by position")
    raise outside(node)


def lower_test(frame: Frame, node: ast.expr) -> Expression:
    if isinstance(node, ast.BoolOp):
        return _connective(frame, isinstance(node.op, ast.And), node.values, True)
    return truth(frame, lower(frame, node))


def is_pointer(frame: Frame, node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in frame.source.pointers


def has_call(node: ast.expr | Expression) -> bool:
    return isinstance(node, ast.expr) and any(isinstance(each, ast.Call) for each in ast.walk(node))


def in_order(frame: Frame, nodes: Sequence[ast.expr | Expression]) -> list[Expression]:
    """Operands that C may evaluate in any order: those that could tell are held beforehand."""
    operands, ends = [], []
    for position, node in enumerate(nodes):
        operand = node if isinstance(node, Expression) else lower(frame, node)
        if operand.writes and any(map(has_call, nodes[position + 1 :])):
            operand = frame.hold(operand)
        operands.append(operand)
        ends.append(len(frame.block))
    for position in reversed(range(len(nodes) - 1)):
        operand, later = operands[position], operands[position + 1 :]
        clash = any(each.writes or (operand.writes and each.reads) for each in later)
        if operand.reads and (clash or len(frame.block) > ends[position]):
            operands[position] = frame.hold(operand, ends[position])
    return operands


def _inherited(frame: Frame, name: str) -> Expression:
    owner = read_name(frame, frame.source.parameters[0]).value
    base = frame.source.outer("__class__")
    method = getattr(super(base, owner.live), name, None) if isinstance(owner, Thing) else None
    if not isinstance(method, MethodType):
        raise Outside(f"super() has no method {name}")
    return Constant(frame.memory.thing(method), name)


def _comparison(
    frame: Frame, first: ast.expr | Expression, operators: list[ast.cmpop], rest: list[ast.expr]
) -> Expression:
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
    if isinstance(first.value, Thing) or not first.range.truth:
        first = decided = frame.hold(first)
    else:
        decided = number(not both)
    arms = (lambda: _connective(frame, both, nodes[1:], as_test), lambda: decided)
    return choose(frame, truth(frame, first), *(arms if both else arms[::-1]))
