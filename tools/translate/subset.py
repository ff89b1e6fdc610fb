"""The subset checker: the translator itself, run over all that a board may run."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from inspect import getmembers, isfunction
from itertools import compress
from types import SimpleNamespace
from typing import Any

from learnling import load
from learnling.parts import keys_of
from learnling.runtime.scheduler import Scheduler
from learnling.runtime.session import Session
from learnling.task import Task

from .c_module import translate
from .interface import CFunction, Entry

RUN_METHODS = ("start", "service", "stop", "read", "write")  # of a part
_CLOCK: Any = SimpleNamespace(
    ticks_us=CFunction("ticks_us", (), "int32_t"),
    **{name: CFunction(name, ("int32_t",) * 2, "int32_t") for name in ("ticks_add", "ticks_diff")},
)
_IO = SimpleNamespace(
    wait=CFunction("wait", ("int32_t",)),
    tick=CFunction("tick"),
    read=CFunction("read"),
    renew=CFunction("renew"),
    mark=CFunction("mark", ("int32_t", "int32_t")),
)


def check_subset(session: Session) -> None:
    """Raise a Refusal, with file, line and reason, if the task or the agent cannot become C.

    If the task has a target's scheduler, that and its parts' drivers are judged too.
    """
    task, agent = session.task, session.agent
    entries = {
        "episode": Entry(session.run_episode, "bool", "int32_t"),
        "retune_task": Entry(task.retune),
        "retune_agent": Entry(agent.retune),
        "skip": Entry(agent.skip, task.observation),
        "end": Entry(agent.end, "int16_t"),
        "forget": Entry(agent.forget),
        "restore": Entry(agent.restore),
    }
    # These change from outside, so no branch may be passed over for what they hold now.
    shared = {
        "drive": task.drive,
        "sense": task.sense,
        "weights": agent.weights,
        "task_settings": task.settings,
        "agent_settings": agent.settings,
    }
    if hasattr(task, "io"):
        translate("checked", entries | {"start": Entry(task.io.start)}, shared)
        return
    with unwired(task):
        translate("checked", entries, shared)


class _AnyTarget(Scheduler):
    """Its channels have the methods of MicroPython's, and may give any 32-bit number."""

    def __init__(self, task: Task) -> None:
        wiring = {
            part.name: {key: 0 for pair in part.ways()[0].items() for key in keys_of(*pair)}
            for part in task.parts
        }
        super().__init__(copy(task), wiring, _CLOCK)
        vars(self).update(vars(_IO), sleep=_IO.wait, doze=_IO.wait, task=task)
        vars(self).update({name: CFunction(name) for name in ("close", "feed", "unwind")})

    def channel(self, signal: str, part: Any, pins: list[int]) -> Any:
        methods = getmembers(load("runtime.board." + signal, "Channel"), isfunction)
        return SimpleNamespace(
            **{
                name: CFunction(name, ("int32_t",) * (method.__code__.co_argcount - 1), "int32_t")
                for name, method in methods
                if name[0] != "_"
            }
        )


def own_drivers(task: Task) -> dict[str, Entry]:
    """The methods of the parts that a user has written, as the task's scheduler calls them."""
    own = [not type(part).__module__.startswith("learnling.") for part in task.parts]
    if not any(own):
        return {}
    parts = (getattr(task, "io", None) or _AnyTarget(task)).parts
    return {
        f"{name}_{part.slot}": Entry(getattr(part, name), *["int16_t"] * (name == "write"))
        for part in compress(parts, own)
        for name in RUN_METHODS
        if hasattr(part, name)
    }


@contextmanager
def unwired(task: Task) -> Iterator[None]:
    """Inside this block the task's pins and time are C drivers, as they are in the firmware."""
    before = vars(task).copy()
    task.io = _IO
    try:
        yield
    finally:
        task.__dict__ = before
