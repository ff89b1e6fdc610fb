"""Runs on MicroPython: finds the task of `Recipe.portable_task`, and the user's agent."""

import errno
import io
import sys

from learnling.native import TYPE_CHECKING
from learnling.tasks import task_class

if TYPE_CHECKING:
    from typing import Any

    from learnling.agent import Agent
    from learnling.task import Task

_MOUNT = "/beside"
_FILE, _FOLDER = 0x8000, 0x4000


class Sources:
    """A file system in memory, with as much as `import` asks of one."""

    def __init__(self, texts: "dict[str, str]") -> None:
        self.texts = {"/" + path: text for path, text in texts.items()}

    def mount(self, readonly: bool, make: bool) -> None: ...

    def stat(self, path: str) -> "tuple[int, ...]":
        if not any((each + "/").startswith(path + "/") for each in self.texts):
            raise OSError(errno.ENOENT)
        return (_FILE if path in self.texts else _FOLDER, 0, 0, 0, 0, 0, 0, 0, 0, 0)

    def open(self, path: str, mode: str) -> io.BytesIO:
        return io.BytesIO(self.texts[path].encode())


def task_from(name: str, sources: "dict[str, str] | None" = None) -> "type[Task]":
    if not sources:
        return task_class(name)
    _mount(sources)
    found: type[Task] = getattr(__import__("user_task"), name)
    return found


def agent_from(sources: "dict[str, str]") -> "type[Agent]":
    _mount(sources)
    found: type[Agent] = __import__("user_agent_link").Own
    return found


def _mount(sources: "dict[str, str]") -> None:
    if _MOUNT in sys.path:  # the task's have the agent's among them
        return
    time: Any = __import__("standin_time").TIME
    __import__("vfs").mount(Sources(sources), _MOUNT)
    # The user's modules may have the same names as the simulator's.
    for module in [each for each in sys.modules if each.split(".")[0] != "learnling"]:
        del sys.modules[module]
    sys.modules["time"] = sys.modules["utime"] = time
    sys.path.insert(0, _MOUNT)


def traceback_of(error: Exception) -> str:
    text = io.StringIO()
    sys.print_exception(error, text)  # type: ignore[attr-defined]
    return text.getvalue()
