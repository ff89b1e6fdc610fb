"""Ends a simulation whose task waits for something that its rig will never give."""

from learnling.errors import Fault
from learnling.task import Task

_PERIODS = 2000


class Vigil:
    """A long wait is not endless unless it also keeps looking."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.most_seconds = 1200
        self.most_waits = 20_000
        self.watch("")

    def watch(self, method: str) -> None:
        """The task's method that runs from now on, if any does."""
        self.method = method
        self.waits = self.microseconds = 0

    def note_wait(self, microseconds: int) -> None:
        self.waits += 1
        self.microseconds += microseconds
        if self.waits > self.most_waits and self.method:
            seconds = self.microseconds / 1e6
            if seconds > max(self.most_seconds, _PERIODS * self.task.period_ms / 1000):
                method, self.method = self.method, ""
                raise Fault(
                    f"{method} was still waiting after {seconds / 60:.0f} minutes of robot time. "
                    "If it waits for your hand, lend one in the rig's `prepare`"
                )
