"""A user's file as text and as a syntax tree, or one line on why it is neither."""

import ast
import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from learnling.errors import Refusal

from .nesting import ADVICE


def rig_file(task_file: Path) -> Path:
    """The model of robot.py is in robot_rig.py, which never goes to a board."""
    return task_file.with_name(task_file.stem + "_rig.py")


def source_in(path: Path) -> str:
    """The text, by Python's own rules: UTF-8 unless the file declares another encoding."""
    data = path.read_bytes()
    if path.suffix != ".py":
        raise Refusal(f"{path} is not a Python file: its name must end in .py")
    with suppress(SyntaxError, UnicodeDecodeError):
        source = importlib.util.decode_source(data)
        if "\0" not in source:  # as in UTF-16 that has no byte order mark
            return source
    raise Refusal(f"{path} is not UTF-8 text: save it again with that encoding")


def tree_of(path: Path) -> ast.Module:
    """It is shared, so it must not be changed."""
    return _parse(path.absolute(), source_in(path))


@cache
def _parse(path: Path, source: str) -> ast.Module:
    with compiling(path):
        return ast.parse(source, path)


@contextmanager
def compiling(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError, MemoryError:  # the parser's stack, not the computer's memory
        raise Refusal(f"{path} nests too deeply for Python. {ADVICE}") from None
    except SyntaxError as error:
        line = f":{error.lineno}" if error.lineno else ""
        raise Refusal(f"{path}{line}: {error.msg}") from error
