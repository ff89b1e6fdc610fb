"""Let a robot learn for a moment on CPython, and count the operations of each of its periods."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from learnling.errors import Fault
from learnling.runtime.scheduler import Scheduler
from learnling.runtime.session import CHOSEN, RESETTING, REWARDED, STARTED, Session
from learnling.trace.board import BoardTracer
from learnling.trace.recorder import recorder_of

from ..project.recipe import Recipe
from ..project.user_files import blaming
from ..sim import standin
from ..sim.circuit import Circuit, plain_wiring
from ..sim.rig import Episode
from .counting import Endless, LineCounter, Operation
from .wandering import stand_in_rig

STEPS = 200
EPISODE_STEPS = 80  # so that the work at an episode's end and start is seen too
_ENOUGH_LINES = 600_000  # a heavy robot shows what it costs in fewer steps
_LEAST_STEPS = 3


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
    own = set(recipe.own_trees())
    with blaming(recipe.own_file), redirect_stdout(io.StringIO()):
        rig = stand_in_rig(recipe, session.task)
        profiler = _Profiler(session, Circuit(rig, plain_wiring(session.task)), own)
        profiler.run()
    periods = [period for period in periods_of(profiler.spans) if period.period_ms > 0]
    if all(period.step is None for period in periods):
        raise Fault("it finished no step that calls self.wait or self.tick")
    # Floats fill MicroPython's heap, so sooner or later a collection falls in such a period.
    if floating := [each for each in periods if any(kind == "float" for *_, kind in each.work)]:
        busiest = max(floating, key=lambda period: period.work.total())
        collection = Counter([Operation("loop", "edge", "collection")])
        periods.append(busiest._replace(work=busiest.work + collection, step=None))
    return periods


class _Profiler(LineCounter):
    def __init__(self, session: Session, circuit: Circuit, own: set[Path]) -> None:
        super().__init__(own)
        self.session = session
        self.circuit = circuit
        self.spans: list[Span] = []
        self.stepping = False
        self.steps = self.woke_us = 0

    def run(self) -> None:
        session, rig = self.session, self.circuit.rig
        hardware = standin.simulated_hardware(session.task, self.circuit.wiring, self.circuit)
        hardware.mark = self.mark  # type: ignore[method-assign]
        vigil = self.circuit.vigil  # gives up sooner, since counting is slow
        vigil.most_seconds, vigil.most_waits = 300, 3000
        recorder = recorder_of(session)
        recorder.tracer = BoardTracer(recorder.row, "", None, None)
        recorder.marking = False
        session.step_limit = min(session.task.step_limit, EPISODE_STEPS)
        with hardware, self.counting():
            self.wake()
            try:
                while self.wants_more():
                    rig.episodes.append(Episode(True, session.step_limit))
                    session.begin(True)
                    while session.advance() and self.wants_more():
                        pass
            except Endless:
                self.end_span(True)

    def wants_more(self) -> bool:
        return self.steps < (STEPS if self.lines < _ENOUGH_LINES else _LEAST_STEPS)

    def mark(self, event: int, value: int) -> None:
        self.circuit.mark(event, value)
        self.thinking = event in (STARTED, REWARDED)
        self.stepping = event != RESETTING
        self.steps += event == REWARDED
        if event == CHOSEN:
            self.note_agents_call()

    def enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        if self.outside or frame.f_code is not Scheduler.sleep_until.__code__:
            return super().enter(frame, event, argument)
        assert frame.f_back
        self.end_span(frame.f_back.f_code is Scheduler.tick.__code__)
        return self.step_outside(frame, self.wake)

    def wake(self) -> None:
        self.woke_us = self.circuit.microseconds

    def count_foreign(self, frame: FrameType, origin: str) -> None:
        if frame.f_code is not _Profiler.mark.__code__:
            super().count_foreign(frame, origin)

    def end_span(self, ticks: bool) -> None:
        work = self.take()
        work[Operation("loop", "edge", "waking")] += 1
        if ticks:  # a sleep of the task's own, or of a part's, uses the period up too
            work[Operation("loop", "edge", "pause")] += self.circuit.microseconds - self.woke_us
        step = self.steps if self.stepping else None
        self.spans.append(Span(work, ticks, step, self.session.task.period_ms))
