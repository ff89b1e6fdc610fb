"""Machine code for this computer, as a shared library."""

import ctypes
import sys
import sysconfig
from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any

from learnling.runtime.linking import link
from learnling.runtime.twin import Twin

from .blueprint import Blueprint
from .cache import built, folder_for
from .zig import build, warming

FILE = "robot" + {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
# A cache can be shared by several computers, so nothing is built for this processor alone.
FLAGS = (
    "-shared",
    "-O2",
    "-g0",
    "-mcpu=baseline",
    '-DINTERPRETER="cpython.h"',
)
warming_for_library = partial(warming, FILE, *FLAGS)
_FUNCTIONS = (
    *("Py_IncRef", "Py_DecRef", "PyErr_Clear", "PyErr_Occurred", "PyLong_AsLongLong"),
    *("PyLong_FromLong", "PyBytes_FromString", "PyObject_IsTrue", "PyObject_GetAttr"),
    *("PyObject_Vectorcall", "PyObject_GetBuffer", "PyBuffer_Release"),
)
_OBJECTS = (None, sys.intern("learning"))
_FASTCALL = 0x80


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("documentation", ctypes.c_char_p),
    )


def _address(function: Any) -> int | None:
    return ctypes.cast(function, ctypes.c_void_p).value


class Library:
    """Its entries are built-in functions, since a call through ctypes outlasts many a step."""

    def __init__(self, path: Path) -> None:
        library, python = ctypes.CDLL(str(path)), ctypes.pythonapi
        addresses: list[Any] = [
            *map(id, _OBJECTS),
            *(_address(python[name]) for name in _FUNCTIONS),
        ]
        (ctypes.c_void_p * len(addresses)).in_dll(library, "python")[:] = addresses
        definition = _MethodDefinition(b"enter", _address(library.enter), _FASTCALL, None)
        # The function reads it even while being freed, so it must outlast everything.
        python.Py_IncRef(ctypes.py_object(definition))
        new_function = python["PyCFunction_NewEx"]
        new_function.restype = ctypes.py_object
        self.enter = new_function(ctypes.byref(definition), None, None)

    def bind(self, state: object, entry: int) -> Callable[..., Any]:
        return partial(self.enter, state, entry)


def build_library(blueprint: Blueprint) -> Path:
    folder = folder_for(blueprint.source, sysconfig.get_platform())
    return built(folder, lambda draft: build(blueprint.source, draft / FILE, *FLAGS))


@cache
def _library(folder: Path) -> Library:
    return Library(folder / FILE)


def twin_of(blueprint: Blueprint, session: Any) -> Twin:
    """Machine code beside a session, or anything with an `agent`. It is built at its first use."""
    layout = blueprint.layout | {"words": blueprint.words(ctypes.sizeof(ctypes.c_void_p))}
    compiled = link(_library(build_library(blueprint)), layout, BytesIO(blueprint.state))
    return Twin(compiled, layout, lambda: blueprint.table, session)
