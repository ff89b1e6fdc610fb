"""A Robot's runs. A board holds this module, the console and the tracer only while one lasts."""

import gc

from learnling.errors import Fault, Paused, Refusal
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING, const
from learnling.runtime.board.console import Console
from learnling.runtime.installation import MACHINE_CODE, read
from learnling.runtime.linking import FIRST_DRIVER, give
from learnling.runtime.runner import FOREVER
from learnling.runtime.twin import WHOLE
from learnling.storage.files import path_of
from learnling.trace.board import BoardTracer

if TYPE_CHECKING:
    from typing import Any, TypeAlias

    _Order: TypeAlias = tuple[bool, int, int] | None  # none, to serve

# Heap that is held during a run, so that a save can follow a MemoryError.
_RESERVE_BLOCKS = const(12)
_BLOCK_BYTES = const(2048)
_MOST_EPISODES = const(999999999)


def run(robot: "Any", learning: bool, episodes: "Any", steps: "Any") -> None:
    for count in (episodes, steps):
        if not (count is None or (isinstance(count, int) and 1 <= count <= _MOST_EPISODES)):
            raise Refusal(f"episodes and steps are whole numbers from 1 up, not {count!r}")
    _traced(robot, (learning, episodes or FOREVER, steps or 0))


def serve(robot: "Any") -> None:
    while True:
        try:
            _traced(robot, None)
        except Fault as fault:
            print("\nfault", fault)


def _traced(robot: "Any", order: "_Order") -> None:
    """The trace is seen to last, when the outputs are off and the weights are saved."""
    places: list[int] = []
    try:
        robot._call(WHOLE, _drive, robot, order, places)
    except Exception as error:
        if robot.tracer and robot.tracer.path:
            try:
                kind = "" if isinstance(error, Fault) else type(error).__name__ + ": "
                robot.tracer.keep_for(kind + str(error))
            except MemoryError:
                pass
        raise
    finally:
        for place in places:
            give(robot.compiled, place, None)
        _close(robot)


def _drive(loop: "Any", robot: "Any", order: "_Order", places: "list[int]") -> None:
    _open(loop, robot, places)
    if order:
        loop.order(*order)
    robot.console.prepare()
    robot.board.attentive = True
    if ON_MICROPYTHON:
        gc.collect()  # a step allocates nothing, so no collection will fall within one
        # A task that allocates keeps half of what is free.
        try:
            for _ in range(min(_RESERVE_BLOCKS, gc.mem_free() // (2 * _BLOCK_BYTES))):  # type: ignore[attr-defined]
                robot.reserve.append([0] * (_BLOCK_BYTES // 4))
        except MemoryError:
            pass  # the rest is in small pieces
    while True:
        try:
            loop.drive(not order)
            return
        except Paused:
            loop.halt()


def _open(loop: "Any", robot: "Any", places: "list[int]") -> None:
    """Point the tracer at the row of whichever form is to run."""
    if loop is robot.compiled:
        layout = read(MACHINE_CODE + "layout")
        first, stop, columns, period_ms = layout["trace"]
        row: Any = memoryview(loop.state)[first:stop]
        robot.console = robot.console or Console(robot.board.clock)
        robot.tracer = robot.tracer or BoardTracer(row, columns, robot.console, robot.board.clock)
        for place, (owner, method) in enumerate(layout["drivers"], FIRST_DRIVER):
            if owner in ("console", "tracer"):
                places.append(place)
                give(loop, place, getattr(getattr(robot, owner), method))
    else:
        row, period_ms = loop.runner.session.recorder.row, loop.task.period_ms
    robot.tracer.row = row
    robot.tracer.open(path_of(robot.files.name + ".trace"), period_ms)


def _close(robot: "Any") -> None:
    if robot.tracer:
        try:
            robot.tracer.close()
        except MemoryError:
            pass
        if not (robot.objects or robot.tracer.followed):
            robot.console = robot.tracer = None
