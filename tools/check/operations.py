"""What each line of a source file does, by the kinds of operation that cost a board time."""

import ast
import builtins
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache

from ..translate.source import is_viper

_FREE_CALLS = ("int", "bool", "ptr8", "ptr16", "ptr32", "range")


@dataclass
class Listing:
    operations: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    kernels: set[int] = field(default_factory=set)  # the first line of each viper function


@cache
def listing_of(source: bytes) -> Listing:
    listing = Listing()
    _Tally(listing).visit(ast.parse(source))
    return listing


def _is_constant(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_constant(node.left) and _is_constant(node.right)
    if isinstance(node, ast.UnaryOp):
        return _is_constant(node.operand)
    return isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and node.id.isupper())


def _arithmetic(operator: ast.operator, left: ast.expr, right: ast.expr, indexing: bool) -> str:
    literals = [each.value for each in (left, right) if isinstance(each, ast.Constant)]
    if isinstance(operator, ast.Div) or any(isinstance(each, float) for each in literals):
        return "float"
    if isinstance(operator, ast.FloorDiv | ast.Mod):
        by = right.value if isinstance(right, ast.Constant) else None
        return "shift" if isinstance(by, int) and by.bit_count() == 1 else "divide"
    if isinstance(operator, ast.Mult | ast.Pow):
        return "scale" if indexing or _is_constant(left) or _is_constant(right) else "multiply"
    if isinstance(operator, ast.LShift | ast.RShift):
        return "shift"
    return "add"


class _Tally(ast.NodeVisitor):
    """A call of a Python function is left to whoever sees it run."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.indexing = False

    def count(self, node: ast.expr | ast.stmt, kind: str, times: int = 1) -> None:
        self.listing.operations[node.lineno][kind] += times

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        if any(map(is_viper, node.decorator_list)):
            self.listing.kernels.add(node.decorator_list[0].lineno)
        for statement in node.body:
            self.visit(statement)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        for part in filter(None, (node.target, node.value)):
            self.visit(part)

    def visit_For(self, node: ast.For) -> None:
        """Its line runs at every turn, but what it goes over is worked out only once."""
        self.count(node, "turn")
        for statement in node.body + node.orelse:
            self.visit(statement)

    def visit_BinOp(self, node: ast.BinOp) -> None:
        if not _is_constant(node):
            self.count(node, _arithmetic(node.op, node.left, node.right, self.indexing))
        self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.count(node, _arithmetic(node.op, node.target, node.value, False))
        if not isinstance(node.target, ast.Name):  # it is read as well as written
            self.count(node, "index" if isinstance(node.target, ast.Subscript) else "attribute")
        self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> None:
        self.count(node, "compare", len(node.ops))
        self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        self.count(node, "slot" if _is_constant(node.slice) else "index")
        if isinstance(node.ctx, ast.Store):
            self.count(node, "guarded store")
        self.visit(node.value)
        before, self.indexing = self.indexing, True
        self.visit(node.slice)
        self.indexing = before

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.count(node, "store" if isinstance(node.ctx, ast.Store) else "attribute")
        self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> None:
        self.count(node, "name")

    def visit_Call(self, node: ast.Call) -> None:
        name = ast.unparse(node.func)
        if name.startswith("math."):
            self.count(node, "float", 2)
        elif name not in _FREE_CALLS:
            if hasattr(builtins, name):
                self.count(node, "builtin")
            else:
                self.visit(node.func)
        for given in (*node.args, *node.keywords):
            self.visit(given)
