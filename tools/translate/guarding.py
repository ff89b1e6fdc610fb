"""Put checks into the syntax tree of one function."""

import ast
from collections.abc import Mapping
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from learnling.numeric.rng import Random
from learnling.servo_steps import ServoSteps

from .ranges import WIDE, Range
from .source import POINTER_TYPES

if TYPE_CHECKING:
    from .rewriting import Rewriter

Node = ast.expr | ast.stmt
type Span = tuple[int, int, int, int]  # the first line and column, then the last

_HELPER_MODULES = ("learnling.fixed", "learnling.parameters")
HELPER_METHODS: dict[str, Any] = {"below": Random.below, "moved": ServoSteps.moved}
_SATURATING = ("self.drive", "self.observation")


def span_of(node: Node) -> Span:
    return node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def _fitting(value: ast.expr, allowed: Range | None) -> ast.expr:
    if allowed is None:
        return value
    return ast.Call(ast.Name("_fitting"), [value, *map(ast.Constant, allowed[:2])], [])


def _assign(targets: list[ast.expr], value: ast.expr) -> ast.stmt:
    return ast.Assign(targets, value, lineno=0)


class Guarding(ast.NodeTransformer):
    """Rewrites the code of one function."""

    def __init__(self, rewriter: Rewriter, path: str, names: Mapping[str, object]) -> None:
        self.rewriter = rewriter
        self.path = path
        self.theirs = path == rewriter.path  # and not a copy of a helper
        self.names = names  # the globals that no local hides

    def limit(self, node: ast.AST) -> Range | None:
        if not (isinstance(node, Node) and node.end_lineno):  # new nodes have no place
            return None
        return self.rewriter.limits.get((self.path, type(node), span_of(node)))

    def resolve(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            owner = self.resolve(node.value)
            return vars(owner).get(node.attr) if isinstance(owner, ModuleType) else None
        return self.names.get(node.id) if isinstance(node, ast.Name) else None

    def helper(self, node: ast.AST) -> FunctionType | None:
        if not isinstance(node, ast.Call):
            return None
        called = self.resolve(node.func)
        if isinstance(called, FunctionType) and called.__module__ in _HELPER_MODULES:
            return called
        return self.rewriter.methods.get(getattr(node.func, "attr", ""))

    def bounds(self, node: ast.AST) -> list[ast.expr]:
        """The start, stop and step, if this searches a range."""
        match node:
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Call(called, given, [])]):
                plain = not any(isinstance(each, ast.Starred) for each in given)
                if plain and 1 <= len(given) <= 3 and self.resolve(called) is range:
                    return [*[ast.Constant(0)] * (len(given) == 1), *given, ast.Constant(1)][:3]
        return []

    def may_wrap(self, node: ast.AST) -> bool:
        """Whether this is the target of a store that needs a check."""
        if not (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)):
            return False
        sliced = any(isinstance(part, ast.Slice) for part in ast.walk(node.slice))
        return self.theirs and not sliced and ast.unparse(node.value) not in _SATURATING

    def is_checked(self, node: ast.AST) -> bool:
        return bool(self.limit(node)) or self.may_wrap(node)

    def concerns(self, node: ast.AST) -> bool:
        return any(self.is_checked(n) or self.helper(n) or self.bounds(n) for n in ast.walk(node))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _fitting(node, self.limit(node))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        node.right = self.operand(node, node.right)
        return _fitting(node, self.limit(node))

    def operand(self, node: ast.BinOp | ast.AugAssign, right: ast.expr) -> ast.expr:
        """A huge shift would use up the heap before its result could be checked."""
        if self.limit(node) and isinstance(node.op, ast.LShift | ast.Pow):
            return ast.Call(ast.Name("_min"), [right, ast.Constant(64)], [])
        return right

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not (bounds := self.bounds(node)):
            return node
        found = ast.Call(ast.Name("_in_range"), [node.left, *bounds], [])
        return found if isinstance(node.ops[0], ast.In) else ast.UnaryOp(ast.Not(), found)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        helper, allowed = self.helper(node), self.limit(node)
        self.generic_visit(node)
        if getattr(node.func, "id", "") in POINTER_TYPES and not self.theirs:
            return node.args[0]
        if helper:
            if helper in HELPER_METHODS.values() and isinstance(node.func, ast.Attribute):
                node.args.insert(0, node.func.value)
            node.func = ast.Name(self.rewriter.plain_copy(helper))
        if allowed == WIDE:
            return _fitting(node, allowed)
        node.args = [_fitting(given, allowed) for given in node.args]
        for keyword in node.keywords:
            keyword.value = _fitting(keyword.value, allowed)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt | list[ast.stmt]:
        return self.visit_Assign(ast.Assign([node.target], node.value)) if node.value else node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        """The values go into temporaries, and from there to their targets in Python's order."""
        self.generic_visit(node)
        if not any(self.is_checked(part) for target in node.targets for part in ast.walk(target)):
            return [_assign(node.targets, node.value)]
        match node.targets:
            case [ast.Attribute() | ast.Subscript() as target]:
                return [self.store(target, node.value, self.may_wrap(target))]
        stores: list[ast.stmt] = []

        def stand_in(target: ast.expr) -> ast.expr:
            match target:
                case ast.Tuple(items) | ast.List(items):
                    return ast.Tuple([stand_in(item) for item in items])
                case ast.Starred(rest):
                    return ast.Starred(stand_in(rest))
            temporary = ast.Name(f"_value{len(stores)}_")
            stores.append(self.store(target, temporary, self.may_wrap(target)))
            return temporary

        return [_assign(list(map(stand_in, node.targets)), node.value), *stores]

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        target, allowed, wraps = node.target, self.limit(node), self.may_wrap(node.target)
        if not (allowed or self.is_checked(target)):
            return [node]
        steps: list[ast.stmt] = []
        for part in ("value", "slice"):  # each is evaluated once
            if hasattr(target, part):
                steps.append(_assign([ast.Name(f"_{part}_")], getattr(target, part)))
                setattr(target, part, ast.Name(f"_{part}_"))
        total = ast.Name("_total_")
        operand = self.operand(node, node.value)
        steps += [_assign([total], target), ast.AugAssign(total, node.op, operand)]
        return [*steps, self.store(target, _fitting(total, allowed), wraps)]

    def store(self, target: ast.expr, value: ast.expr, wraps: bool) -> ast.stmt:
        value = _fitting(value, self.limit(target))
        if wraps and isinstance(target, ast.Subscript):
            return ast.Expr(ast.Call(ast.Name("_store"), [value, target.value, target.slice], []))
        return _assign([target], value)
