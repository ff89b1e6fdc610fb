"""Builds that are kept in the user's cache, under a sum of all that they were made from."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ..sim.sweep import progress_bar
from ..toolchains import DEVICE_PACKAGE

MOST_BUILDS = 1000
_SOURCES = (DEVICE_PACKAGE, Path(__file__).parent, Path(__file__).parents[1] / "translate")


@cache
def _own_version() -> bytes:
    files = (path for folder in _SOURCES for path in sorted(folder.rglob("*")))
    texts = (path.read_bytes() for path in files if path.suffix in (".py", ".h", ".ld"))
    return hashlib.sha256(b"".join(texts)).digest()


def folder_for(*inputs: object) -> Path:
    name = hashlib.sha256(_own_version() + repr(inputs).encode()).hexdigest()[:32]
    return user_cache_path("learnling") / "native" / name


def built(folder: Path, build: Callable[[Path], None], title: str = "compiling") -> Path:
    """Fill the folder, unless it is there. The rename makes builds that run together safe."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            with progress_bar(f"{title}, this once", None):
                build(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():
                    raise
        _prune(folder.parent)
    return folder


def _prune(folder: Path) -> None:
    with suppress(OSError):  # another process is at it too
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-MOST_BUILDS]:
            shutil.rmtree(old)
