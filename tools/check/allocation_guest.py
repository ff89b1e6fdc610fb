"""Runs on MicroPython: a task's steps and own parts, on recorded readings, with the heap locked."""

import json
import sys

import micropython

from learnling.buffers import table
from learnling.native import TYPE_CHECKING
from learnling.runtime.scheduler import Scheduler

if TYPE_CHECKING:
    from typing import Any

    from ..project.standin_time import TIME
    from ..sim.guest_tasks import task_from
else:
    from guest_tasks import task_from
    from standin_time import TIME


class Readings:
    """Stands in for the hardware."""

    def __init__(self, task: "Any", rows: "list[list[int]]") -> None:
        self.sense = task.sense
        self.rows = rows
        self.next = 0

    def wait(self, ms: int) -> None:
        row = self.rows[self.next % len(self.rows)]
        self.next += 1
        for slot in range(len(row)):
            self.sense[slot] = row[slot]

    def tick(self) -> None:
        self.wait(0)

    read = tick


class Answers:
    """Stands in for one method of a channel or of the clock."""

    def __init__(self, values: "list[object]") -> None:
        self.values = values or [0]
        self.next = -1

    def __call__(self, a: int = 0, b: int = 0, c: int = 0, d: int = 0, e: int = 0) -> object:
        self.next += 1  # a list of arguments would allocate
        return self.values[self.next % len(self.values)]


class Replay(Scheduler):
    """Calls the user's own parts as the trial did, and answers for their channels."""

    def __init__(self, task: "Any", wiring: "Any", answers: "Any", calls: "Any") -> None:
        self.answers = answers
        self.calls = calls
        clock = self.answering("clock")
        clock.ticks_add, clock.ticks_diff = TIME.ticks_add, TIME.ticks_diff
        super().__init__(task, wiring, clock)

    def answering(self, place: str) -> "Any":
        stand_in = type("Answering", (), {})()
        for name, values in self.answers[place].items():
            setattr(stand_in, name, Answers(values).__call__)
        return stand_in

    def channel(self, signal: str, part: "Any", pins: "list[int]") -> "Any":
        return self.answering(signal + " " + " ".join(map(str, pins)))

    def sleep(self, ms: int) -> None:
        pass

    def run(self) -> None:
        for slot, name, given, woke in self.calls:
            self.woke = woke
            method = getattr(self.parts[slot], name)
            if name in ("start", "stop"):
                method()
                continue
            micropython.heap_lock()
            try:
                method(given[0]) if given else method()
            finally:
                micropython.heap_unlock()


def main() -> None:
    portable, settings, calls, rows, drivers = json.loads(sys.stdin.readline())
    task: Any = task_from(*portable)(0, **settings)
    if drivers[-1]:
        Replay(task, *drivers).run()
    task.io = Readings(task, rows or [[]])
    task.calibrate()
    for values in calls:
        if values is None:
            task.ended = False
            task.reset()
            continue
        action = values[0] if len(values) == 1 else table("h", values)
        micropython.heap_lock()
        try:
            task.step(action)
        finally:
            micropython.heap_unlock()


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        sys.print_exception(error, sys.stdout)  # type: ignore[attr-defined]
        sys.exit(1)
