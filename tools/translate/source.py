"""A live function's syntax tree, and what can be seen from that alone."""

import ast
import builtins
import inspect
import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType

from .values import Thing

POINTER_TYPES = {"ptr8": "8_t", "ptr16": "16_t", "ptr32": "32_t"}  # how an element's type ends


@cache
def _definitions(text: bytes) -> dict[int, ast.FunctionDef]:
    found = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef))
    return {
        (node.decorator_list[0] if node.decorator_list else node).lineno: node for node in found
    }


@cache
def source_of(function: FunctionType) -> Source | None:
    code = function.__code__
    path = Path(code.co_filename)
    node = _definitions(path.read_bytes()).get(code.co_firstlineno) if path.is_file() else None
    return Source(function, node) if node and node.name == code.co_name else None


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def is_viper(decorator: ast.expr) -> bool:
    return ast.unparse(decorator) == "micropython.viper"


def names_in(node: ast.AST, context: type[ast.expr_context]) -> list[ast.Name]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return [name for name in names if isinstance(name.ctx, context)]


class Source:
    def __init__(self, function: FunctionType, node: ast.FunctionDef) -> None:
        self.function = function
        self.node = node
        self.path = function.__code__.co_filename
        origin = f"{node.name} ({Path(self.path).name}:{node.lineno})"
        self.nothing = Thing(None, None, f"the result of {origin}, which returns nothing")
        declared = node.args.posonlyargs + node.args.args + node.args.kwonlyargs
        self.parameters = [each.arg for each in declared]
        stored = (name.id for name in names_in(node, ast.Store))
        self.locals = {*stored, *self.parameters, *function.__code__.co_varnames}
        self.module: str = function.__globals__.get("__name__", "")
        self.ours = self.module.partition(".")[0] in ("learnling", "learnling_tools")

    @cached_property
    def obstacle(self) -> str:
        """What changes the meaning of the whole function, even from a branch that never runs."""
        if inspect.isgeneratorfunction(self.function):
            return "`yield` is outside the subset"
        for node in ast.walk(self.node):
            if isinstance(node, ast.Global | ast.Nonlocal):
                return f"`{ast.unparse(node)}` is outside the subset: use an attribute"
        return ""

    def outer(self, name: str) -> object:
        """The value of a name that is not local. Raises KeyError, or ValueError."""
        function, name = self.function, self.attribute(name)
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if name in cells:
            return cells[name].cell_contents
        return (function.__globals__ if name in function.__globals__ else vars(builtins))[name]

    def attribute(self, name: str) -> str:
        """The name that Python looks up, which for `__private` includes the class."""
        # A function inside a method mangles names as the method does.
        path = self.function.__code__.co_qualname
        *classes, _ = re.sub(r"\w+\.<locals>\.", "", path).split(".")
        private = classes and name.startswith("__") and not name.endswith("__")
        return f"_{classes[-1].lstrip('_')}{name}" if private else name

    @cached_property
    def pointers(self) -> set[str]:
        """The names of the pointers, whose indices are neither checked nor ever negative."""
        found = set()
        for node in ast.walk(self.node):
            match node:
                case ast.arg(name, ast.Name(cast)) | ast.Assign(
                    [ast.Name(name)], ast.Call(ast.Name(cast))
                ) if cast in POINTER_TYPES:
                    found.add(name)
        return found

    @cached_property
    def shift_counts(self) -> set[str]:
        """The names that say how far to shift. The AVR shifts far faster by a constant."""
        found = set()
        for node in ast.walk(self.node):
            match node:
                case ast.BinOp(_, ast.LShift() | ast.RShift(), count) | ast.AugAssign(
                    _, ast.LShift() | ast.RShift(), count
                ):
                    found |= {name.id for name in names_in(count, ast.Load)}
        return found

    @cached_property
    def counters(self) -> set[str]:
        """The loop variables that behave as in C: only read, and only inside their loops."""
        found, inside, assigned = set(), set(), set()
        for node in ast.walk(self.node):
            if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
                name, body = node.target.id, ast.Module(node.body, [])
                found.add(name)
                inside |= {each for each in names_in(body, ast.Load) if each.id == name}
                assigned |= {each.id for each in names_in(body, ast.Store) if each.id == name}
        outside = {each.id for each in names_in(self.node, ast.Load) if each not in inside}
        return found - assigned - outside
