"""The files that an install has left beside the package's modules."""

import json
import sys

import learnling
from learnling.native import TYPE_CHECKING
from learnling.storage.files import make_folder, path_of

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# A package that is frozen into the firmware has no folder, but deploy writes to the same place.
FROZEN = learnling.__path__ == ".frozen/learnling"  # type: ignore[comparison-overlap]
FOLDER = "/lib/learnling/" if FROZEN else __file__[: __file__.rfind("runtime/")]
INITIAL = FOLDER + "initial.ckpt"  # the weights of deploy --load
MACHINE_CODE = "machine_code/"


def read(name: str) -> "dict[str, Any]":
    try:
        with open(FOLDER + name) as file:
            found: dict[str, Any] = json.load(file)
            return found
    except OSError:
        return {}


def layout_of(setup: "dict[str, Any]") -> "dict[str, Any]":
    """That of the machine code. Empty if there is none, or if source was installed over it."""
    compiled = setup.get("native") and (FROZEN or __file__[-4:] == ".mpy")
    return read(MACHINE_CODE + "layout") if compiled else {}


def table() -> "Iterator[Any]":
    """That of `mirror`, a row at a time, since the whole would fill the heap."""
    with open(FOLDER + MACHINE_CODE + "table") as file:
        for line in file:
            yield json.loads(line)


def import_from(folder: str, module: str) -> "Any":
    sys.path.insert(0, (FOLDER + folder)[:-1])
    try:
        return __import__(module)
    finally:
        sys.path.pop(0)


def _stamp(version: object) -> str:
    return repr((sys.version, sys.implementation, version))


def proved(name: str, version: object) -> bool:
    """Whether this version of the code has passed its known run on this firmware."""
    try:
        with open(path_of(name + ".proved")) as file:
            return file.read() == _stamp(version)
    except (OSError, ValueError):
        return False


def note_proof(name: str, version: object) -> None:
    try:
        make_folder()
        with open(path_of(name + ".proved"), "w") as file:
            file.write(_stamp(version))
    except OSError:
        pass  # the next Robot() checks again
