"""Import a user's files on CPython, as a board would find them.

Each folder has a namespace of its own, so modules of the same name in two folders never mix. Its
files have their own `__import__`, so nothing else sees the stand-ins for MicroPython's modules.
"""

import __future__

import ast
import builtins
import importlib.util
import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FrameType, ModuleType, SimpleNamespace
from typing import Any

from learnling.errors import Refusal
from learnling.native import const

from .absent import Absent, Unanswered, Use, absent_module
from .beside import Modules, find
from .imports import HARDWARE, on_boards, optional_imports
from .nesting import too_deep_at
from .preparation import ABSENT, EXCUSED, go_on_without_hardware
from .sources import compiling, source_in, tree_of
from .standin_time import TIME

PREFIX = "learnling_user_"
VIPER_NAMES = ("ptr", "ptr8", "ptr16", "ptr32", "uint")

# Off a board, each decorator gives back what it is given.
MICROPYTHON = SimpleNamespace(
    **dict.fromkeys(("const", "native", "viper", "asm_thumb"), const),
    **dict.fromkeys(
        ("alloc_emergency_exception_buf", "heap_lock", "heap_unlock", "kbd_intr", "mem_info"),
        partial(lambda *_: None),
    ),
    schedule=partial(lambda function, argument: function(argument)),
)
# The translator refuses a partial, where it would follow a method into the simulated clock.
BOARD_TIME = SimpleNamespace(
    **vars(time)
    | {name: partial(getattr(TIME, name)) for name in dir(TIME) if name[:2] in ("ti", "sl")}
)


def places(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[Path, int]]:
    """The file and the line of each frame that runs a user's code."""
    return [
        (Path(frame.f_code.co_filename), line)
        for frame, line in frames
        if str(frame.f_globals.get("__name__")).startswith(PREFIX)
        and frame.f_code.co_filename == frame.f_globals.get("__file__")
    ]


class Folder:
    """`events` has what each file has done with the hardware, by itself or through its calls.

    An event is a Use, the name of a module that was imported, Unanswered, or an error's text.
    It is mapped to the place where it first came about.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.namespace = PREFIX + sha256(bytes(path)).hexdigest()[:8]
        self.modules: dict[Path, ModuleType] = {}
        self.contents: dict[Path, bytes] = {}
        self.events: dict[Path, dict[object, str]] = {}
        self.hardware = absent_module(self.note)
        # MicroPython's compiler knows some names with no import.
        self.builtins = vars(builtins) | dict.fromkeys(("const", *VIPER_NAMES), const)
        self.builtins |= {"micropython": MICROPYTHON, "__import__": self.import_}
        self.builtins |= {EXCUSED: self.excuse, ABSENT: Absent()}
        sys.modules[self.namespace] = ModuleType(self.namespace)  # for pickle

    def is_stale(self) -> bool:
        return any(_contents(path) != data for path, data in self.contents.items())

    def load(self, path: Path, name: str) -> ModuleType:
        if path in self.modules:
            return self.modules[path]
        module = ModuleType(f"{self.namespace}.{name}")
        vars(module).update(__file__=str(path), __builtins__=self.builtins)
        self.contents[path] = _contents(path)
        sys.modules[module.__name__] = self.modules[path] = module
        try:
            if path.is_file():
                exec(_compile(path), vars(module))
        except BaseException:
            del self.modules[path]
            raise
        return module

    def beside(self, name: str) -> ModuleType:
        package, _, last = name.rpartition(".")
        parent = self.beside(package) if package else None
        if not (path := find(self.path, name)):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        fresh = path not in self.modules
        module = self.load(path, name)
        if parent and fresh:
            setattr(parent, last, module)
        return module

    def import_(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        caller = sys._getframe(1)
        importer = Path(caller.f_globals.get("__file__", self.path / "by exec"))
        if level:
            package = ".".join(importer.relative_to(self.path).parts[:-1])
            name = importlib.util.resolve_name("." * level + name, package)
        top = name.partition(".")[0]
        if find(self.path, top):
            module = self.beside(name)
            for member in fromlist or ():
                if not hasattr(module, member) and find(self.path, f"{name}.{member}"):
                    setattr(module, member, self.beside(f"{name}.{member}"))
            return module if fromlist else self.beside(top)
        if name in HARDWARE and not (
            importer.is_file() and caller.f_lineno in optional_imports(tree_of(importer))
        ):
            self.note(name)
            return self.hardware
        if name == "micropython":
            return MICROPYTHON
        if name in ("time", "utime") and not _on_behalf_of_a_rig():
            return BOARD_TIME
        if name not in HARDWARE and on_boards(name):
            name = name.removeprefix("u")
        return __import__(name, None, None, fromlist or ())

    def note(self, event: Use | str | type[Unanswered], place: str = "") -> None:
        stack = _stack()
        if stack:
            here = place or "{}:{}".format(*stack[0])
            self.events.setdefault(stack[-1][0], {}).setdefault(event, here)

    def excuse(self) -> bool:
        """Whether preparations may go on past the exception in hand."""
        error = sys.exception()
        assert error
        frames = list(traceback.walk_tb(error.__traceback__))
        path, line = places(frames)[-1]
        if isinstance(error, Unanswered):
            self.note(Unanswered, f"{path}:{line}")
            return True
        # A driver that was written for MicroPython alone may rely on what CPython does otherwise.
        importing = any(frame.f_code.co_name == "<module>" for frame, _ in frames[1:])
        if importing or isinstance(error, Refusal) or not isinstance(error, Exception):
            return False
        modules = Modules(_stack()[-1][0])
        if path == modules.task_file or not is_driver(modules, path):
            return False
        self.note(Unanswered, f"{path}:{line}")
        self.note(Failure(f"{type(error).__name__}: {error}"), f"{path}:{line}")
        return True


class Failure(str):
    """An error that a driver has met on CPython."""


def is_driver(modules: Modules, path: Path) -> bool:
    """Whether the file was written for MicroPython's hardware, and knows nothing of learnling."""
    foreign = path in modules.trees and "learnling" not in modules.imports_of(path)
    return foreign and modules.may_use_hardware()


def _stack() -> list[tuple[Path, int]]:
    """From the innermost of the user's frames, out to the top of a file at most."""
    frames = []
    for frame, line in traceback.walk_stack(sys._getframe()):
        frames.append((frame, line))
        if frame.f_code.co_name == "<module>":
            break
    return places(frames)


def _on_behalf_of_a_rig() -> bool:
    stack = places(traceback.walk_stack(sys._getframe()))
    return any(path.name.endswith("_rig.py") for path, _ in stack)


def _contents(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _compile(path: Path) -> CodeType:
    source = source_in(path)
    with compiling(path):
        # Only a rig's files may nest so deeply, and Python compiles them only from their text.
        code = source if too_deep_at(tree_of(path)) else go_on_without_hardware(ast.parse(source))
        # MicroPython never evaluates an annotation.
        compiled: CodeType = compile(code, path, "exec", __future__.annotations.compiler_flag)
    return compiled


_folders: dict[Path, Folder] = {}


def folder_of(path: Path) -> Folder:
    """Once any file of it has changed, all are imported afresh."""
    place = path.absolute().parent
    if place not in _folders or _folders[place].is_stale():
        _folders[place] = Folder(place)
    return _folders[place]


@contextmanager
def imported_afresh() -> Iterator[None]:
    """Within this block the user's files are other modules, so what it does to them is lost."""
    folders = _folders.copy()
    modules = {name: module for name, module in sys.modules.items() if name.startswith(PREFIX)}
    _folders.clear()
    try:
        yield
    finally:
        _folders.clear()
        _folders.update(folders)
        sys.modules.update(modules)
