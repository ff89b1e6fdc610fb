"""Write the checks of learnling.guards into a user's source, leaving every line where it was.

A value that meets one of C's limits is checked. So is a store by index, since MicroPython's arrays
wrap. And no user's value reaches viper, which keeps only a machine word of it: the user's functions
all become bytecode, and learnling's helpers are called as plain copies.
"""

import ast
import copy
from collections.abc import Iterator, Mapping
from itertools import accumulate
from types import FunctionType

from learnling.errors import Refusal

from .guarding import HELPER_METHODS, Guarding, Node, Span, span_of
from .source import names_in, source_of
from .tree import Limit
from .values import TOO_DEEP

type _Edit = tuple[Span, str]

# Where each name that a check may use comes from. A board loads only those that it needs.
_IMPORTS = {
    "_min": "builtins import min",
    "_unchanged": "learnling.native import const",
    **{f"_{name}": f"learnling.guards import {name}" for name in ("fitting", "in_range", "store")},
}
# Neither checks that a local has been assigned, and viper checks no index and no overflow.
_EMITTERS = ("micropython.viper", "micropython.native")


class Rewriter:
    """`text` is the new source. `support` is the part of it that defines the names it adds."""

    def __init__(
        self, path: str, source: str, names: Mapping[str, object], limits: list[Limit]
    ) -> None:
        self.path = path
        self.limits = {
            (each.source.path, type(each.node), span_of(each.node)): each.allowed for each in limits
        }
        tree = ast.parse(source)
        own = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
        self.methods = {name: each for name, each in HELPER_METHODS.items() if name not in own}
        self.copies: dict[FunctionType, str] = {}
        edits = list(self._edits(tree, {"range": range, **names}))
        added = " ".join([*(text for _, text in edits), *self.copies.values()])
        imports = [f"from {origin} as {name}" for name, origin in _IMPORTS.items() if name in added]
        header = "; ".join([*imports, *map(_provisional, self.copies)])
        self.support = "\n".join([header, *self.copies.values()])
        if not edits:
            self.text = source
            return
        # Imports can share a line with the user's first, but a definition cannot.
        first = next(filter(_can_follow_an_import, tree.body), None)
        line = first.lineno if first else 1
        edits.append(((line, 0, line, 0), header + ("; " if first else "\n")))
        self.text = "\n".join([_spliced(source, edits), *self.copies.values(), ""])

    def plain_copy(self, function: FunctionType) -> str:
        """The name of a copy of one of learnling's helpers that is not viper."""
        source, name = source_of(function), f"_plain_{function.__name__}"
        assert source
        if function not in self.copies:
            node = copy.deepcopy(source.node)
            node.name, node.decorator_list, node.returns = name, [], None
            names = {k: v for k, v in function.__globals__.items() if k not in source.locals}
            for used in names_in(node, ast.Load):
                if type(names.get(used.id)) is int:
                    used.id = str(names[used.id])
            self.copies[function] = ast.unparse(Guarding(self, source.path, names).visit(node))
        return name

    def _edits(self, scope: ast.AST, names: Mapping[str, object]) -> Iterator[_Edit]:
        """Code outside functions is left alone, since CPython has run it to the same effect."""
        for node in ast.iter_child_nodes(scope):
            if isinstance(node, ast.FunctionDef):
                hidden = {_defined(part) for part in ast.walk(node)}
                visible = {name: each for name, each in names.items() if name not in hidden}
                yield from self._guard(node, Guarding(self, self.path, visible))
            elif not isinstance(node, ast.expr):
                yield from self._edits(node, names)

    def _guard(self, compound: ast.AST, guard: Guarding) -> Iterator[_Edit]:
        for node in ast.iter_child_nodes(compound):
            if not isinstance(node, Node) or _is_compound(node):
                yield from self._guard(node, guard)
            elif isinstance(node, ast.expr) and node in getattr(compound, "decorator_list", ()):
                if ast.unparse(node) in _EMITTERS:
                    yield span_of(node), "_unchanged"
            elif guard.concerns(node) and not isinstance(getattr(node, "ctx", None), ast.Store):
                span = span_of(node)
                yield span, self._replacement(node, guard, "\n" * (span[2] - span[0]))

    def _replacement(self, node: Node, guard: Guarding, padding: str) -> str:
        try:
            new = guard.visit(node)
            text = "; ".join(map(ast.unparse, new if isinstance(new, list) else [new]))
        except RecursionError:
            raise Refusal(f"{self.path}:{node.lineno}: {TOO_DEEP}") from None
        if isinstance(node, ast.expr):
            return f"({text}{padding})"
        return f"{text}; ({padding})" if padding else text


def _defined(node: ast.AST) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.arg(name) | ast.Name(name, ast.Store()):
            return name
    return None


def _is_compound(node: Node) -> bool:
    return isinstance(node, ast.Match) or (isinstance(node, ast.stmt) and hasattr(node, "body"))


def _can_follow_an_import(node: ast.stmt) -> bool:
    imports = isinstance(node, ast.Import | ast.ImportFrom) and not node.col_offset
    return imports and getattr(node, "module", "") != "__future__"


def _provisional(function: FunctionType) -> str:
    """Until the end of the module defines the copy, its name stands for the original."""
    outer, _, method = function.__qualname__.partition(".")
    name = f"_plain_{function.__name__}"
    statement = f"from {function.__module__} import {outer} as {name}"
    return f"{statement}; {name} = {name}.{method}" if method else statement


def _spliced(source: str, edits: list[_Edit]) -> str:
    data = source.encode()  # columns count bytes
    starts = [0, 0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    for (line, column, last_line, last_column), text in sorted(edits, reverse=True):
        start, end = starts[line] + column, starts[last_line] + last_column
        data = data[:start] + text.encode() + data[end:]
    return data.decode()
