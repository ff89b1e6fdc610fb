"""Names that nothing reads, and that are nearly one which learnling would."""

import ast
import difflib
from collections.abc import Iterable, Iterator

from ..project.names import definitions

# What other libraries call it.
_SYNONYMS = {"done": "ended", "terminated": "ended", "finished": "ended", "max_steps": "step_limit"}


def misspellings(kind: type, meant: set[str], trees: Iterable[ast.Module]) -> Iterator[str]:
    """`trees` are all of the user's files that might read a name."""
    read = {name for tree in trees for node in ast.walk(tree) if (name := _read_by(node))}
    given = {
        name: f"{path}:{line}"
        for path, definition in definitions(kind)
        for name, line in reversed(list(_given_by(definition)))
    }
    missing = {name.lower(): name for name in meant - given.keys()}
    for name, place in given.items():
        if name not in read | meant and not name.startswith("_"):
            word = _SYNONYMS.get(name, name.lower())
            for near in difflib.get_close_matches(word, missing, n=1, cutoff=0.8):
                yield f"{place}: nothing reads `{name}`. Did you mean `{missing[near]}`?"


def _read_by(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(_, name, ast.Load()) | ast.Name(name, ast.Load()):
            return name
        case ast.AugAssign(ast.Attribute(_, name)) | ast.Constant(str(name)):
            return name
    return None


def _given_by(definition: ast.ClassDef) -> Iterator[tuple[str, int]]:
    for member in definition.body:
        match member:
            case (
                ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name))
            ):
                yield name, member.lineno
    for node in ast.walk(definition):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                yield name, node.lineno
