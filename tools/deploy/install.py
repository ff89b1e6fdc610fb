"""Decide what to change among a board's files, and change it all or not at all.

No rename can swap two folders. But MicroPython looks for a package at the top of the file system
before it looks in /lib. So the whole new package is built aside, and one rename to the top puts it
in force. While it hides the old one, that is taken away, and a last rename moves it to /lib.
"""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from learnling.errors import Fault, Refusal

from ..toolchains import DEVICE_PACKAGE
from . import machine_code
from .bundle import BESIDE, INITIAL, MAIN, SETUP, START, START_UP, USER_TASK
from .modules import PACKAGE, board_path, digest

LIBRARY, ON_TOP = PACKAGE.split("/")
STAGING = "learnling.new"
NEW = f"{STAGING}/new"
OLD = f"{STAGING}/old"
SWITCHING = f"{STAGING}/switching"  # says that the package on top is ours
CHUNK_BYTES = 1536

# Every module that a release has had, wherever it is now. Add to it with each release.
RELEASED = Path(__file__).with_name("released.json")
SHORT = 16  # the digits that it gives of each digest

# Of the main.py of version 0.1.0, which starts the robot whatever is deployed.
UNCONDITIONAL_START_UP = "673befac1925e4a5a24e613b80c46cf74fecf4cc7e7dbeec8d5003905e74cef5"

# Calls a method of a FileSystem, wherever that runs.
FileCall = Callable[..., Any]


@dataclass
class Changes:
    present: dict[str, str]  # the digest of each file now in the package, and of main.py
    written: dict[str, bytes] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)  # old and new paths
    removed: list[str] = field(default_factory=list)


def scan(on_files: FileCall) -> dict[str, str]:
    """The digests of the files that a deploy can change."""
    tidy(on_files)  # after a deploy that lost power
    for path in on_files("listing", ""):
        if path in (ON_TOP, f"{ON_TOP}.py", f"{ON_TOP}.mpy"):
            raise Refusal(f"/{path} would be imported instead of /{PACKAGE}: rename or remove it")
    present: dict[str, str] = on_files("digests", PACKAGE) | on_files("digests", MAIN)
    return present


def deployed_beside(on_files: FileCall) -> list[str]:
    """The user's modules that the last deploy put on the board."""
    try:
        return [f"{BESIDE}/{path}" for path in json.loads(on_files("read", SETUP, 0, -1))["beside"]]
    except ValueError, KeyError, TypeError:
        return []


def package_sources() -> dict[str, set[str]]:
    """Each .py that mip installs, or did in a release, with the start of each version's digest."""
    released: dict[str, list[str]] = json.loads(RELEASED.read_bytes())
    sources = {f"{PACKAGE}/{path}": set(digests) for path, digests in released.items()}
    for source in DEVICE_PACKAGE.rglob("*.py"):
        versions = sources.setdefault(board_path(source, ".py"), set())
        versions.add(digest(source.read_bytes())[:SHORT])
    return sources


def _spare(path: str, present: dict[str, str]) -> str:
    spares = (f"{path}.old{number or ''}" for number in count())
    return next(spare for spare in spares if spare not in present)


def plan_changes(
    present: dict[str, str], files: dict[str, bytes], beside: Sequence[str] = ()
) -> Changes:
    """Only what deploy or mip put there is replaced or removed."""
    main_is_ours = present.get(MAIN) in (digest(START_UP), UNCONDITIONAL_START_UP)
    if MAIN in files and MAIN in present and not main_is_ours:
        raise Refusal(
            "--start would overwrite your own main.py: rename that, or add to it "
            "`from learnling import Robot; Robot().learn()` and leave out --start"
        )
    changes = Changes(
        present, {path: data for path, data in files.items() if present.get(path) != digest(data)}
    )
    ours = [
        USER_TASK,
        INITIAL,
        START,
        *machine_code.PATHS,
        *([MAIN] if main_is_ours else []),
        *beside,
    ]
    sources = package_sources()
    # These would be overwritten by a module that goes beside the task, or would shadow it.
    for path in files:
        if path.startswith(f"{BESIDE}/"):
            sources[path.removesuffix(".mpy") + ".py"] = set()
            if path in present and path not in beside:
                changes.set_aside[path] = _spare(path, present)
                changes.written[path] = files[path]
    for path, known in sorted(sources.items()):
        ours.append(path.removesuffix(".py") + ".mpy")
        # A .py would shadow the new .mpy. One that differs from ours may hold the user's edits.
        if present.get(path, "")[:SHORT] in known:
            ours.append(path)
        elif path in present:
            changes.set_aside[path] = _spare(path, present)
    changes.removed = [path for path in ours if path in present and path not in files]
    return changes


def apply_changes(on_files: FileCall, changes: Changes) -> None:
    if not (changes.written or changes.set_aside or changes.removed):
        return
    unconditional = changes.present.get(MAIN) == UNCONDITIONAL_START_UP
    new_main = unconditional or MAIN in changes.written
    try:
        _stage(on_files, changes, {MAIN: START_UP} if new_main else {})
        on_files("make_folder", LIBRARY)  # takes room, and so must come before the switch
        on_files("append", SWITCHING, b"")
        # main.py starts only a package that has START, so that changes with the package too.
        if unconditional:
            on_files("append", START, b"")
        if new_main:
            on_files("rename", _staged(MAIN), MAIN)
        on_files("rename", NEW, ON_TOP)
        if MAIN in changes.removed:
            on_files("remove", MAIN)
    finally:
        tidy(on_files)


def _staged(path: str) -> str:
    return f"{STAGING}/{MAIN}" if path == MAIN else NEW + path.removeprefix(PACKAGE)


def _stage(on_files: FileCall, changes: Changes, main: dict[str, bytes]) -> None:
    expected = {}
    for path, data in (changes.written | main).items():
        expected[_staged(path)] = digest(data)
        for start in range(0, len(data) or 1, CHUNK_BYTES):
            on_files("append", _staged(path), base64.b64encode(data[start : start + CHUNK_BYTES]))
    for path, its_digest in changes.present.items():
        if path in changes.set_aside or path not in (MAIN, *changes.written, *changes.removed):
            target = _staged(changes.set_aside.get(path, path))
            expected[target] = its_digest
            on_files("copy", path, target)
    if on_files("digests", STAGING) != expected:
        raise Fault("a file was damaged on its way, so nothing was changed: check the cable")


def tidy(on_files: FileCall) -> None:
    """Leave the package that is in force in /lib, and nothing else of a deploy's."""
    if on_files("exists", SWITCHING) and on_files("exists", ON_TOP) and not on_files("exists", NEW):
        if on_files("exists", PACKAGE):
            on_files("rename", PACKAGE, OLD)
        on_files("make_folder", LIBRARY)
        on_files("rename", ON_TOP, PACKAGE)
    on_files("remove", SWITCHING)
    on_files("remove", STAGING)
