"""Let a robot learn for a moment on CPython, and count the operations of each of its periods."""

import inspect
import io
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import learnling
from learnling import guards
from learnling.agent import Agent
from learnling.buffers import Named, Saturating
from learnling.errors import Fault
from learnling.runtime.board import encoder
from learnling.runtime.scheduler import Scheduler
from learnling.runtime.session import CHOSEN, RESETTING, REWARDED, STARTED, Session

from ..project.beside import Modules
from ..project.recipe import Recipe
from ..project.user_files import blaming
from ..sim import own_code, standin, standin_i2c
from ..sim.circuit import Circuit, plain_wiring
from ..sim.rig import Episode
from .operations import listing_of
from .wandering import stand_in_rig

STEPS = 200
EPISODE_STEPS = 80  # so that the work at an episode's end and start is seen too
_ENOUGH_LINES = 600_000  # a heavy robot shows what it costs in fewer steps
_LEAST_STEPS = 3
_MOST_LINES = 8_000_000

_DEVICE = Path(learnling.__file__).parent
_CHANNELS = (_DEVICE / "runtime" / "board", _DEVICE / "runtime" / "watchdog.py")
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


class Span(NamedTuple):
    """From a waking until the next wait."""

    work: Counter[Any]
    ticks: bool  # it ends in a tick, which has a deadline
    step: int | None  # the one in which it ends, if not in a reset
    period_ms: int


def periods_of(spans: Iterable[Span]) -> Iterator[Span]:
    """Each tick's span has a period to itself. A step with no tick has one for all of its own."""
    steps = defaultdict(list)
    for span in spans:
        steps[span.step].append(span)
    for step, its_spans in steps.items():
        ticks = [span for span in its_spans if span.ticks]
        yield from ticks
        if step is not None and not ticks:
            yield its_spans[0]._replace(work=sum((span.work for span in its_spans), Counter()))


def workload_of(recipe: Recipe) -> list[Span]:
    """The periods of its first steps of learning, on its rig or else on made-up readings."""
    session = recipe.build()
    own = set(Modules(recipe.task_file).trees) if recipe.task_file else set()
    with blaming(recipe.own_file), redirect_stdout(io.StringIO()):
        rig = stand_in_rig(recipe, session.task)
        tracer = _Tracer(session, Circuit(rig, plain_wiring(session.task)), own)
        tracer.run()
    periods = [period for period in periods_of(tracer.spans) if period.period_ms > 0]
    if all(period.step is None for period in periods):
        raise Fault("it finished no step that has a period and a wait")
    # Floats fill MicroPython's heap, so sooner or later a collection falls in such a period.
    if floating := [each for each in periods if any(kind == "float" for *_, kind in each.work)]:
        busiest = max(floating, key=lambda period: period.work.total())
        collection = Counter([Operation("loop", "edge", "collection")])
        periods.append(busiest._replace(work=busiest.work + collection, step=None))
    return periods


class _Endless(BaseException):
    """A task's own `except Exception` must not catch this."""


@dataclass
class _Function:
    """One function's lines as they run in one place."""

    entry: Operation
    lines: dict[int, list[tuple[Operation, int]]]
    hits: dict[int, int]
    trace: Callable[[FrameType, str, Any], Any]


class _Tracer:
    def __init__(self, session: Session, circuit: Circuit, own: set[Path]) -> None:
        self.session = session
        self.circuit = circuit
        self.own = {path.resolve() for path in own}
        self.spans: list[Span] = []
        self.work: Work = Counter()
        self.functions: dict[tuple[CodeType, str], _Function | None] = {}
        self.places: dict[object, str] = {}  # of each function's `trace`
        self.thinking = self.stepping = self.outside = False
        self.steps = self.lines = self.woke_us = 0

    def run(self) -> None:
        session, rig = self.session, self.circuit.rig
        hardware = standin.simulated_hardware(session.task, self.circuit.wiring, self.circuit)
        hardware.mark = self.mark  # type: ignore[method-assign]
        session.step_limit = min(session.task.step_limit, EPISODE_STEPS)
        with hardware:
            self.woke_us = self.circuit.microseconds
            previous = sys.gettrace()
            sys.settrace(self.enter)
            try:
                while self.wants_more():
                    rig.episodes.append(Episode(True, session.step_limit))
                    session.begin(True)
                    while session.advance() and self.wants_more():
                        pass
            except _Endless:
                self.end_span(True)
            finally:
                sys.settrace(previous)

    def wants_more(self) -> bool:
        return self.steps < (STEPS if self.lines < _ENOUGH_LINES else _LEAST_STEPS)

    def mark(self, event: int, value: int) -> None:
        self.circuit.mark(event, value)
        self.thinking = event in (STARTED, REWARDED)
        self.stepping = event != RESETTING
        self.steps += event == REWARDED
        if event == CHOSEN:
            self.work[Operation("agent", "edge", "call")] += 1

    def enter(self, frame: FrameType, _: str, __: Any) -> Any:
        if self.outside:
            return None
        code, caller = frame.f_code, frame.f_back
        assert caller
        if code is Scheduler.sleep_until.__code__:
            self.end_span(caller.f_code is Scheduler.tick.__code__)
            return self.step_outside(frame)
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
        if code is not _Tracer.mark.__code__:
            self.work[Operation(origin, "edge", "firmware")] += 1
        if code is standin.ADC.read_u16.__code__:
            self.work[Operation(origin, "edge", "conversion")] += 1
        elif code in _TRANSFERS:
            octets = 1 + len(frame.f_locals[_TRANSFERS[code]])  # the address comes first
            self.work[Operation(origin, "edge", "bus byte")] += octets

    def step_outside(self, frame: FrameType) -> Any:
        def leave(frame: FrameType, event: str, _: Any) -> Any:
            if event == "return":
                self.outside = False
                if frame.f_code is Scheduler.sleep_until.__code__:
                    self.woke_us = self.circuit.microseconds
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
                    raise _Endless
            return trace

        self.places[trace] = place
        return _Function(Operation(place, style, "call"), lines, hits, trace)

    def end_span(self, ticks: bool) -> None:
        work, self.work = self.work, Counter()
        for function in self.functions.values():
            if function and function.hits:
                for line, hits in function.hits.items():
                    for operation, count in function.lines[line]:
                        work[operation] += hits * count
                function.hits.clear()
        work[Operation("loop", "edge", "waking")] += 1
        if ticks:  # a sleep of the task's own, or of a part's, uses the period up too
            work[Operation("loop", "edge", "pause")] += self.circuit.microseconds - self.woke_us
        step = self.steps if self.stepping else None
        self.spans.append(Span(work, ticks, step, self.session.task.period_ms))
