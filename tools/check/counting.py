"""Count the operations in the lines that a robot's code runs on CPython."""

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import learnling
from learnling import guards
from learnling.agent import Agent
from learnling.buffers import Named, Saturating
from learnling.runtime.board import encoder

from ..sim import own_code, standin, standin_i2c
from .operations import listing_of

_MOST_LINES = 8_000_000

_DEVICE = Path(learnling.__file__).parent
_CHANNELS = tuple(
    _DEVICE / path
    for path in ("runtime/board", "runtime/watchdog.py", "trace/board.py", "trace/tracer.py")
)
# C needs none of these.
_PYTHON_ONLY = {
    method.__code__
    for method in (
        *(Agent.accepts, Agent.fits, Agent.check, Agent.check_end),
        *(Named._slot, Named.__getattr__, Named.__setattr__, Saturating.__setitem__),
    )
}
# These cost more than their lines show: wide numbers in C, a wait for hardware, a slow search.
_DETOURS = {
    guards.fitting.__code__: "guard",
    encoder.Channel.read.__code__: "encoder",
    Named.__getattr__.__code__: "special method",
    Named.__setattr__.__code__: "special method",
    Saturating.__setitem__.__code__: "special method",
}
_TRANSFERS = {
    standin_i2c.I2C.writeto.__code__: "data",
    standin_i2c.I2C.readfrom_into.__code__: "buffer",
}


class Operation(NamedTuple):
    place: str  # "agent", "loop" for the task and its parts too, or "channel" for the thin layer
    style: str  # "plain", "viper", "own" for a user's code, "python" if C has none, or "edge"
    kind: str


Work = Counter[Operation]


class Endless(BaseException):
    """A task's own `except Exception` must not catch this."""


@dataclass
class _Function:
    """One function's lines as they run in one place."""

    entry: Operation
    lines: dict[int, list[tuple[Operation, int]]]
    hits: dict[int, int]
    trace: Callable[[FrameType, str, Any], Any]


class LineCounter:
    def __init__(self, own: set[Path]) -> None:
        self.own = {path.resolve() for path in own}
        self.work: Work = Counter()
        self.functions: dict[tuple[CodeType, str], _Function | None] = {}
        self.places: dict[object, str] = {}  # of each function's `trace`
        self.thinking = self.outside = False
        self.lines = 0

    @contextmanager
    def counting(self) -> Iterator[None]:
        previous = sys.gettrace()
        sys.settrace(self.enter)
        try:
            yield
        finally:
            sys.settrace(previous)
            self.outside = False  # leaving this block was a call that is never seen to return

    def note_agents_call(self) -> None:
        self.work[Operation("agent", "edge", "call")] += 1

    def enter(self, frame: FrameType, _: str, __: Any) -> Any:
        if self.outside:
            return None
        code, caller = frame.f_code, frame.f_back
        assert caller
        # The first calls a user's part. The second is counted in the lines that call it.
        if code.co_filename == own_code.__file__ or code is guards.store.__code__:
            return None
        origin = self.places.get(caller.f_trace, "loop")
        key = code, "agent" if self.thinking else origin
        if key not in self.functions:
            self.functions[key] = self.function(*key)
        if function := self.functions[key]:
            self.work[function.entry] += 1
            if function.entry.place == "channel" != origin:
                self.work[Operation("channel", "edge", "call")] += 1
            if code in _DETOURS:
                self.work[Operation(origin, "edge", _DETOURS[code])] += 1
            return function.trace
        if caller.f_trace:
            self.count_foreign(frame, origin)
        return self.step_outside(frame)

    def count_foreign(self, frame: FrameType, origin: str) -> None:
        """A call of what the firmware has built in."""
        code = frame.f_code
        self.work[Operation(origin, "edge", "firmware")] += 1
        if code is standin.ADC.read_u16.__code__:
            self.work[Operation(origin, "edge", "conversion")] += 1
        elif code in _TRANSFERS:
            octets = 1 + len(frame.f_locals[_TRANSFERS[code]])  # the address comes first
            self.work[Operation(origin, "edge", "bus byte")] += octets

    def step_outside(self, frame: FrameType, after: Callable[[], None] = lambda: None) -> Any:
        def leave(frame: FrameType, event: str, _: Any) -> Any:
            if event == "return":
                self.outside = False
                after()
            return leave

        self.outside = True
        frame.f_trace_lines = False
        return leave

    def function(self, code: CodeType, place: str) -> _Function | None:
        path = Path(inspect.getfile(code))
        own = path.resolve() in self.own
        if not (own or path.is_relative_to(_DEVICE)):
            return None
        listing = listing_of(path.read_bytes())
        place = "channel" if any(map(path.is_relative_to, _CHANNELS)) else place
        style = "own" if own else "viper" if code.co_firstlineno in listing.kernels else "plain"
        if code in _PYTHON_ONLY or code.co_filename == guards.__file__:
            style = "python"
        lines = {
            line: [
                (Operation(place, style, kind), n) for kind, n in listing.operations[line].items()
            ]
            for *_, line in code.co_lines()
            if line
        }
        hits: dict[int, int] = defaultdict(int)

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            if event == "line":
                hits[frame.f_lineno] += 1
                self.lines += 1
                if self.lines > _MOST_LINES:
                    raise Endless
            return trace

        self.places[trace] = place
        return _Function(Operation(place, style, "call"), lines, hits, trace)

    def take(self) -> Work:
        """All since the last call."""
        work, self.work = self.work, Counter()
        for function in self.functions.values():
            if function and function.hits:
                for line, hits in function.hits.items():
                    for operation, count in function.lines[line]:
                        work[operation] += hits * count
                function.hits.clear()
        return work
