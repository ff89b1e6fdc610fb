"""Names in a user's class that would hide those which learnling relies on."""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path

from .folder import PREFIX
from .sources import tree_of

FINAL_METHODS = {"get", "set", "tick", "wait", "wire"}


def definitions(kind: type) -> Iterator[tuple[Path, ast.ClassDef]]:
    """The file and the text of this class and of its bases, as far as they are the user's."""
    for each in kind.__mro__:
        if each.__module__.startswith(PREFIX):
            path = Path(inspect.getfile(each))
            for node in ast.walk(tree_of(path)):
                if isinstance(node, ast.ClassDef) and node.name == each.__name__:
                    yield path, node
                    break


def overriding_mistakes(
    kind: type, base: type, owned: set[str], final: set[str] = FINAL_METHODS
) -> Iterator[str]:
    methods = {name for name, _ in inspect.getmembers(base, inspect.isfunction)}
    for path, definition in definitions(kind):
        for node in ast.walk(definition):
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()) if name in owned | methods:
                    pass
                case ast.FunctionDef(name) if name in owned | (methods & final):
                    pass
                case _:
                    continue
            how = "fill it in place, or choose" if name in owned and final else "choose"
            yield f"{path}:{node.lineno}: {base.__name__} already has `{name}`: {how} another name"


def signature_mistakes(kind: type, base: type) -> Iterator[str]:
    """Methods that cannot be called as learnling calls them."""
    for path, definition in definitions(kind):
        for node in definition.body:
            if not isinstance(node, ast.FunctionDef):
                continue
            own, ours = (inspect.getattr_static(each, node.name, None) for each in (kind, base))
            if inspect.isfunction(own) and inspect.isfunction(ours):
                names = ours.__code__.co_varnames[: ours.__code__.co_argcount]
                try:
                    inspect.signature(own).bind(*names)
                except TypeError:
                    advice = f"{node.name} must take ({', '.join(names)})"
                    if node.name == "__init__" and hasattr(base, "setup"):
                        advice = "make your variables in `setup(self)`, and not in `__init__`"
                    yield f"{path}:{node.lineno}: {advice}"
