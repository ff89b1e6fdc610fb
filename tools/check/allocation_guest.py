"""Runs on MicroPython: a task's steps, fed recorded readings, with the heap locked."""

import json
import sys

import micropython

from learnling.buffers import table
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

    from ..sim.guest_tasks import task_from
else:
    from guest_tasks import task_from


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


def main() -> None:
    portable, settings, calls, rows = json.loads(sys.stdin.readline())
    task: Any = task_from(*portable)(0, **settings)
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
