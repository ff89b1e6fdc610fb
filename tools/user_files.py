"""Import the classes that users write, and turn what goes wrong into one line."""

import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from learnling.errors import Fault, Refusal
from learnling.task import Task

from .check.declarations import declaration_mistakes

Base = TypeVar("Base")


@contextmanager
def blaming(path: Path | None) -> Iterator[None]:
    """Report an error that comes out of a user's file, or its rig's, by its file and line."""
    try:
        yield
    except (Refusal, Fault, OSError):
        raise
    except Exception as error:
        if path is None:
            raise
        raise blame(path, error) from error


def blame(path: Path, error: Exception) -> Refusal:
    if isinstance(error, SyntaxError):
        return Refusal(f"{error.filename or path}:{error.lineno}: {error.msg}")
    theirs = {path.absolute(), rig_file(path).absolute()}
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{at.filename}:{at.lineno}" for at in frames if Path(at.filename) in theirs]
    return Refusal(f"{places[-1] if places else path}: {type(error).__name__}: {error}")


def rig_file(task_file: Path) -> Path:
    """The model of robot.py is in robot_rig.py, which never goes to a board."""
    return task_file.with_name(task_file.stem + "_rig.py")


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
    task_type = subclass_in(path, Task)
    for mistake in declaration_mistakes(task_type):
        raise Refusal(f"{path}: {mistake}")
    return task_type
