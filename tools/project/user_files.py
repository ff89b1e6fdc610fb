"""Import the classes that users write, and turn what goes wrong into one line."""

import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from learnling.errors import Fault, Refusal
from learnling.task import Task

from .absent import Unanswered
from .beside import Modules
from .board_sources import TASK
from .declarations import declaration_mistakes
from .direct import DirectUse
from .folder import folder_of, places
from .names import overriding_mistakes, signature_mistakes
from .own_parts import own_part_mistakes
from .sources import source_in

TRY_CHECK = ". `learnling check` may say more"
TASK_OWNS = {"drive", "io", "observation", "random", "sense", "settings", "travel"}


@contextmanager
def blaming(path: Path | None) -> Iterator[None]:
    """Run a user's code: its errors get their file and line, and its prints go to stderr."""
    if path is None:
        yield
        return
    try:
        with redirect_stdout(sys.stderr):
            yield
    except Unanswered:
        line = DirectUse(path).limitation()
        raise Refusal(line or f"{path} waits for an answer from a board's hardware") from None
    except Refusal:
        raise
    except Exception as error:
        if isinstance(error, OSError) and not places(traceback.walk_tb(error.__traceback__)):
            raise
        raise blame(path, error) from error


def blame(path: Path, error: Exception) -> Exception:
    found = places(traceback.walk_tb(error.__traceback__))
    place = "{}:{}".format(*found[-1]) if found else None
    if isinstance(error, Fault):
        if not place and (remote := _place_on_micropython(path, error)):
            return Fault(f"{remote}: {error}")
        return Fault(f"{place}: the robot stopped: {error}" if place else str(error))
    message = f"{place or path}: {type(error).__name__}: {error}"
    if isinstance(error, TypeError) and "memoryview: invalid type" in message:  # from Saturating
        return Refusal(f"{place or path}: a slot takes a whole number: divide with //, not /")
    if isinstance(error, TypeError) and _raised_in(error) == "Session.advance" and "<" in message:
        return Refusal(f"{path}: step must return the reward, a whole number")
    if isinstance(error, ModuleNotFoundError):
        return Refusal(f"{message}. If it is a driver, put its .py file beside the task")
    return Refusal(message if place else message + TRY_CHECK)


def _raised_in(error: Exception) -> str:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_code.co_qualname


def _place_on_micropython(path: Path, fault: Fault) -> str | None:
    """A runtime puts MicroPython's traceback among the arguments or the notes of its Fault."""
    text = "\n".join(map(str, [*fault.args, *getattr(fault, "__notes__", ())]))
    for file, line in reversed(re.findall(r'File "(?:/beside/)?(.*)", line (\d+)', text)):
        found = path if file == TASK else path.parent / file
        # Ours are compiled without line numbers, and may have the same names.
        if line != "1" and found.absolute() in Modules(path).trees:
            return f"{found}:{line}"
    return None


def import_mistakes(path: Path) -> list[str]:
    advice = "Do without it, or guard the import with try and except ImportError"
    return [
        f"{shown(file, path)}: line {line}: a MicroPython board has no {name}. {advice}"
        for file, line, name in Modules(path).missing_imports()
    ]


def shown(file: Path, task_file: Path) -> Path:
    """The path of a file beside the task, in the form in which the user gave the task's."""
    return task_file.parent / file.relative_to(task_file.absolute().parent)


def require_board_imports(path: Path) -> None:
    """MicroPython has few of Python's modules."""
    for mistake in import_mistakes(path):
        raise Refusal(mistake)


def import_file(path: Path) -> ModuleType:
    source_in(path)  # which says so if there is no such file
    with blaming(path):
        return folder_of(path).load(path.absolute(), path.stem)


def defines(module: ModuleType, member: object) -> bool:
    """Whether this is a class of the module's own, and not an import."""
    return isinstance(member, type) and member.__module__ == module.__name__


def subclass_in[Base](path: Path, base: type[Base], owned: set[str]) -> type[Base]:
    module = import_file(path)
    classes = (member for member in vars(module).values() if defines(module, member))
    found: list[type[Base]] = [member for member in classes if issubclass(member, base)]
    if len(found) != 1:
        raise Refusal(f"{path} must define one subclass of {base.__name__}, not {len(found)}")
    for mistake in overriding_mistakes(found[0], base, owned):
        raise Refusal(mistake)
    for mistake in signature_mistakes(found[0], base):
        raise Refusal(mistake)
    return found[0]


def task_in(path: Path) -> type[Task]:
    Modules(path)  # which refuses a file that the tools cannot read
    task_type = subclass_in(path, Task, TASK_OWNS)
    with blaming(path):
        for mistake in declaration_mistakes(task_type):
            raise Refusal(f"{path}: {mistake}")
        for mistake in own_part_mistakes(task_type):
            raise Refusal(mistake)
    return task_type
