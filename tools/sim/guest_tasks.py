"""Runs on MicroPython: finds the task that `Recipe.portable_task` describes."""

from learnling.native import TYPE_CHECKING
from learnling.tasks import task_class

if TYPE_CHECKING:
    from typing import Any

    from learnling.task import Task


def task_from(name: str, file: str = "", source: str = "") -> "type[Task]":
    if not source:
        return task_class(name)
    members: dict[str, Any] = {"__name__": "task"}
    exec(compile(source, file, "exec"), members)
    found: type[Task] = members[name]
    return found
