"""Import the classes that users write, and turn what goes wrong into one line."""

import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar

from learnling.errors import Fault, Refusal
from learnling.native import const
from learnling.task import Task

from .check.declarations import declaration_mistakes
from .check.names import overriding_mistakes
from .sim.rig import Rig

Base = TypeVar("Base", Task, Rig)

# What a task may take from `micropython`. Off a board, each gives back what it is given.
MICROPYTHON: Any = SimpleNamespace(const=const, native=const, viper=const)


@contextmanager
def blaming(path: Path | None) -> Iterator[None]:
    """Run a user's code: its errors get their file and line, and its prints go to stderr."""
    if path is None:
        yield
        return
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Refusal, OSError):
        raise
    except Exception as error:
        raise blame(path, error) from error


def blame(path: Path, error: Exception) -> Exception:
    if isinstance(error, SyntaxError):
        return Refusal(f"{error.filename or path}:{error.lineno}: {error.msg}")
    theirs = {path.absolute(), rig_file(path).absolute()}
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{at.filename}:{at.lineno}" for at in frames if Path(at.filename) in theirs]
    if isinstance(error, Fault):
        return Fault(f"{places[-1]}: the robot stopped: {error}" if places else str(error))
    message = f"{places[-1] if places else path}: {type(error).__name__}: {error}"
    if isinstance(error, ModuleNotFoundError) and path.with_name(f"{error.name}.py").exists():
        return Refusal(f"{message}. Only the task's own file goes to a board, so move that code in")
    return Refusal(message if places else f"{message}. `learnling check` may say more")


def rig_file(task_file: Path) -> Path:
    """The model of robot.py is in robot_rig.py, which never goes to a board."""
    return task_file.with_name(task_file.stem + "_rig.py")


@cache
def _import(path: Path, source: bytes) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"learnling_user_{path.stem}", path)
    if spec is None:
        raise Refusal(f"{path} is not a Python file: its name must end in .py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.modules["micropython"] = MICROPYTHON
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        raise blame(path, error) from error
    finally:
        del sys.modules["micropython"]
    return module


def import_file(path: Path) -> ModuleType:
    return _import(path.absolute(), path.read_bytes())


def defines(module: ModuleType, member: object) -> bool:
    """Whether this is a class of the module's own, and not an import."""
    return isinstance(member, type) and member.__module__ == module.__name__


def _subclass_in(path: Path, base: type[Base]) -> type[Base]:
    module = import_file(path)
    classes = (member for member in vars(module).values() if defines(module, member))
    found: list[type[Base]] = [member for member in classes if issubclass(member, base)]
    if len(found) != 1:
        raise Refusal(f"{path} must define one subclass of {base.__name__}, not {len(found)}")
    for mistake in overriding_mistakes(found[0], path):
        raise Refusal(mistake)
    return found[0]


def task_in(path: Path) -> type[Task]:
    task_type = _subclass_in(path, Task)
    for mistake in declaration_mistakes(task_type):
        raise Refusal(f"{path}: {mistake}")
    return task_type


def rig_in(path: Path) -> type[Rig]:
    """Unlike a task, a rig may import the modules beside it."""
    sys.path.append(str(path.absolute().parent))
    try:
        return _subclass_in(path, Rig)
    finally:
        sys.path.pop()
