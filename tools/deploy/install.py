"""Decide what to change among a board's files, and change it all or not at all."""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from learnling.errors import Fault, Refusal

from ..toolchains import DEVICE_PACKAGE
from .bundle import MAIN, START_UP, USER_TASK
from .modules import PACKAGE, board_path

STAGING = "learnling.new"
CHUNK_BYTES = 1536

# Calls a method of a Shelf, wherever that runs.
ShelfCall = Callable[..., Any]


@dataclass
class Changes:
    written: dict[str, bytes] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)  # old and new paths
    removed: list[str] = field(default_factory=list)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def plan_changes(shelf: ShelfCall, files: dict[str, bytes]) -> Changes:
    """Only what deploy or mip put there is replaced or removed."""
    for path in shelf("listing", ""):
        if path in ("learnling", "learnling.py", "learnling.mpy"):
            raise Refusal(f"/{path} would be imported instead of /{PACKAGE}: rename or remove it")
    present: dict[str, str] = shelf("digests", PACKAGE) | shelf("digests", MAIN)
    main_is_ours = present.get(MAIN) == digest(START_UP)
    if MAIN in files and MAIN in present and not main_is_ours:
        raise Refusal(
            "--start would overwrite your own main.py: rename that, or add to it "
            "`from learnling import Robot; Robot().learn()` and leave out --start"
        )
    changes = Changes(
        {path: data for path, data in files.items() if present.get(path) != digest(data)}
    )
    ours = [USER_TASK, MAIN] if main_is_ours else [USER_TASK]
    for source in sorted(DEVICE_PACKAGE.rglob("*.py")):
        ours.append(board_path(source, ".mpy"))
        # A .py would shadow the new .mpy. One that differs from ours may hold the user's edits.
        path = board_path(source, ".py")
        if present.get(path) == digest(source.read_bytes()):
            ours.append(path)
        elif path in present:
            spares = (f"{path}.old{number or ''}" for number in count())
            changes.set_aside[path] = next(spare for spare in spares if spare not in present)
    changes.removed = [path for path in ours if path in present and path not in files]
    return changes


def apply_changes(shelf: ShelfCall, changes: Changes) -> None:
    shelf("clear")  # of a deploy that lost power
    try:
        for number, data in enumerate(changes.written.values()):
            for start in range(0, len(data), CHUNK_BYTES):
                shelf("stage", number, base64.b64encode(data[start : start + CHUNK_BYTES]))
        sent = enumerate(map(digest, changes.written.values()))
        if shelf("digests", STAGING) != {f"{STAGING}/{number}": each for number, each in sent}:
            raise Fault("a file was damaged on its way, so nothing was changed: check the cable")
        shelf("commit", list(changes.written), changes.set_aside, changes.removed)
    finally:
        shelf("clear")
