"""Gives a Robot its run loop, and takes up all that it had saved."""

import gc
import time

from learnling import load
from learnling.errors import Refusal
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING, const
from learnling.runtime.board import Board
from learnling.runtime.installation import (
    FOLDER,
    INITIAL,
    MACHINE_CODE,
    import_from,
    layout_of,
    note_proof,
    proved,
    read,
)
from learnling.runtime.linking import connect, link
from learnling.runtime.twin import NOTHING
from learnling.storage.files import Files, path_of
from learnling.storage.store import NO_SLOT

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learnling.runtime.compiled import Compiled

_GARBAGE_BYTES = const(16384)
_NO_ROOM = "the heap has no room for that: reset with Ctrl-D, or deploy with a lower budget"


def wake(robot: "Any") -> None:
    task, agent, seed, wiring, settings = robot.arguments
    setup = read("setup.json")
    layout = layout_of(setup)
    if not hasattr(robot, "board"):  # a simulation brings its own
        _take_board(robot, setup.get("wiring", {}))
    whole = "channels" in layout and task in (None, setup["task"]) and not wiring
    as_deployed = agent in (None, setup.get("agent")) and not (seed or settings)
    if whole and as_deployed and layout["repeatable"]:
        try:
            compiled = proved_code(setup, layout)
        except MemoryError:
            raise Refusal(_NO_ROOM)  # noqa: B904
        robot.files = Files(setup["agent"] + "-" + setup["task"])
        connect(compiled, layout, robot.board, files=robot.files)
        robot.compiled = robot.board.scheduler = compiled
        robot.names = setup["agent"], setup["task"]
        parts, header = layout["parts"], bytes(layout["header"])
    else:
        robot.objects = objects_of(robot, whole)
        store = robot.controller().store
        parts, header = [part.name for part in store.tuning.task.parts], store.checkpoint.header
    _resume(robot, parts, header)


def _take_board(robot: "Any", wiring: "Any") -> None:
    try:
        import machine
    except ImportError:
        raise Refusal("Robot needs a MicroPython board: here, use learnling repl")  # noqa: B904
    clock: Any = time
    robot.board = Board(wiring, machine, clock)


def objects_of(robot: "Any", whole: bool = True) -> "Any":
    try:
        return compactly(lambda: load("repl.objects", "Objects")(robot, whole))
    except MemoryError:
        raise Refusal(_NO_ROOM)  # noqa: B904


def compactly(work: "Callable[..., Any]", *arguments: object) -> "Any":
    """What outlives much garbage would lie all over the heap, and leave no large block free."""
    collector: Any = gc
    if ON_MICROPYTHON:
        before = collector.threshold()
        collector.threshold(_GARBAGE_BYTES)
    try:
        return work(*arguments)
    finally:
        if ON_MICROPYTHON:
            collector.threshold(before)


def proved_code(setup: "dict[str, Any]", layout: "dict[str, Any]") -> "Compiled":
    name = setup["agent"] + ".native"
    prove = None if proved(name, setup["build"]) else load("runtime.proof", "prove_compiled")
    compiled = fresh_code(layout)
    if prove:
        prove(setup["agent"], compiled, layout)
        note_proof(name, setup["build"])
    return compiled


def fresh_code(layout: "dict[str, Any]") -> "Compiled":
    gc.collect()  # so that the large blocks fill the gaps that the imports have left
    with open(FOLDER + MACHINE_CODE + "state", "rb") as file:
        compiled = link(import_from(MACHINE_CODE, "learnling_code"), layout, file)
    compiled.messages = FOLDER + MACHINE_CODE + "messages"
    return compiled


def _resume(robot: "Any", parts: "list[str]", header: bytes) -> None:
    controller, files = robot.controller(), robot.files
    if _exists(path_of(robot.names[1] + ".json")):
        apply = load("storage.calibration", "apply_calibration")
        apply(robot.names[1], parts, robot.board.wiring, controller.set_travel)
    if not robot.objects:
        robot.board.wiring = {}  # the channels have been made
    controller.resume()
    refused = [files.path(slot) for slot in range(files.slots) if controller.refuses(slot)]
    files.flush()
    if refused:
        load("storage.copies", "name_refused")(refused, header)
    if controller.current() != NO_SLOT:
        print("resumed from", files.path(controller.current()))
    if _exists(INITIAL):
        robot.in_python().prepare(NOTHING)
        load("runtime.loading", "take_initial")(robot.controller().saver, INITIAL)


def _exists(path: str) -> bool:
    try:
        open(path).close()
    except OSError:
        return False
    return True
