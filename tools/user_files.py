"""Import the classes that users write, and turn what goes wrong into one line."""

import importlib.util
import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from learnling.errors import Refusal
from learnling.task import Task

Base = TypeVar("Base")


def blame(path: Path, error: Exception) -> Refusal:
    """Name the last line of the user's file that the error passed through."""
    if isinstance(error, SyntaxError):
        return Refusal(f"{error.filename or path}:{error.lineno}: {error.msg}")
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).resolve() == path.resolve()]
    place = f"{path}:{lines[-1]}" if lines else str(path)
    return Refusal(f"{place}: {type(error).__name__}: {error}")


@cache
def _import(path: Path, source: bytes) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"learnling_user_{path.stem}", path)
    if spec is None:
        raise Refusal(f"{path} is not a Python file: its name must end in .py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        raise blame(path, error) from error
    return module


def subclass_in(path: Path, base: type[Base]) -> type[Base]:
    module = _import(path.absolute(), path.read_bytes())
    found = [
        member
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, base)
        and member.__module__ == module.__name__
    ]
    if len(found) != 1:
        raise Refusal(f"{path} must define one subclass of {base.__name__}, not {len(found)}")
    return found[0]


def task_in(path: Path) -> type[Task]:
    return subclass_in(path, Task)
