"""The tasks, by name."""

from learnling import load
from learnling.choices import unknown
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from learnling.task import Task

# Each is the class of that name, capitalised, in the module of that name.
NAMES = ("arm", "beam", "crawler", "furuta", "laserbeam", "line", "servobeam", "twowheel")


def task_class(name: str) -> "type[Task]":
    if name not in NAMES:
        raise unknown("task", name, NAMES)
    found: type[Task] = load("tasks." + name, name[0].upper() + name[1:])
    return found
