"""Catch, on CPython, the arithmetic that would wrap or allocate on a 32-bit board."""

import ast
import inspect
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

VIPER_BITS = 31  # and a sign
BYTECODE_BITS = 30  # larger integers go on the heap


def within(value, bits):
    if isinstance(value, int) and not -(1 << bits) <= value < 1 << bits:
        raise OverflowError(f"{value} does not fit in {bits} bits and a sign")
    return value


class Guard(ast.NodeTransformer):
    """Wraps each result, and each value that leaves a kernel, in a call of `within`."""

    bits = BYTECODE_BITS

    def guarded(self, node, bits):
        call = ast.Call(ast.Name("_within", ast.Load()), [node, ast.Constant(bits)], [])
        return ast.copy_location(call, node)

    def visit_FunctionDef(self, node):
        if node.name == "__init__":
            return node
        viper = any("viper" in ast.unparse(decorator) for decorator in node.decorator_list)
        self.bits = VIPER_BITS if viper else BYTECODE_BITS
        return self.generic_visit(node)

    def visit_BinOp(self, node):
        return self.guarded(self.generic_visit(node), self.bits)

    def visit_AugAssign(self, node):
        check = ast.parse(f"_within({ast.unparse(node.target)}, {self.bits})").body[0]
        for part in ast.walk(check):
            ast.copy_location(part, node)
        return [self.generic_visit(node), check]

    def visit_Return(self, node):
        if node.value:
            node.value = self.guarded(self.visit(node.value), BYTECODE_BITS)
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        node.args = [
            self.guarded(given, BYTECODE_BITS) if isinstance(given, ast.Call) else given
            for given in node.args
        ]
        return node


def nested_code(code):
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


@cache
def guarded_code(path):
    tree = ast.fix_missing_locations(Guard().visit(ast.parse(Path(path).read_text())))
    return {code.co_qualname: code for code in nested_code(compile(tree, path, "exec"))}


def functions_of(module):
    for member in list(vars(module).values()):
        for candidate in vars(member).values() if inspect.isclass(member) else [member]:
            if isinstance(candidate, FunctionType) and candidate.__globals__ is vars(module):
                yield candidate


@contextmanager
def board_integers():
    """Inside this block, device code raises OverflowError where a board would go wrong.

    It covers the modules already imported, so build the agent first.
    """
    originals = {}
    for name, module in list(sys.modules.items()):
        if name.startswith("learnling."):
            module._within = within
            for function in functions_of(module):
                originals.setdefault(function, function.__code__)
                function.__code__ = guarded_code(module.__file__)[function.__code__.co_qualname]
    try:
        yield
    finally:
        for function, code in originals.items():
            function.__code__ = code
