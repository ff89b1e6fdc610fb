"""Make a user's code fault as Python wherever it would as C, and never wrap on MicroPython."""

from collections.abc import Mapping
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from learnling.agent import Agent
from learnling.buffers import shorts
from learnling.errors import Refusal
from learnling.spaces import Box
from learnling.task import Task

from .agent_calls import AgentCalls
from .interface import Entry
from .program import analysed
from .rewriting import Rewriter
from .source import Source, nested_code
from .subset import own_drivers, unwired
from .tree import Limit, Operation, expressions_in


class Survey(NamedTuple):
    """Both are empty for a task that is outside the subset, which has no C to agree with."""

    limits: list[Limit]
    functions: set[Source]  # the user's own


_guarded: set[tuple[type, bytes]] = set()


def survey(entries: Mapping[str, Entry], shared: Mapping[str, object]) -> Survey:
    try:
        with analysed(entries, shared) as program:
            bodies = program.functions.values()
            parts = [part for body in bodies for part in expressions_in(body.block)]
    except Refusal:
        return Survey([], set())
    limits = [part.limit for part in parts if isinstance(part, Operation) and part.limit]
    sources = (body.invocation.source for body in bodies)
    return Survey(limits, {source for source in sources if not source.ours})


def survey_task(task: Task) -> Survey:
    shared: dict[str, object] = {
        "drive": task.drive,
        "sense": task.sense,
        "settings": task.settings,
    }
    if isinstance(task.actions, Box) and task.actions.size > 1:
        shared["action"] = shorts(task.actions.size)
    number = "int16_t" if isinstance(task.actions, Box) else "uint8_t"
    entries = {name: Entry(getattr(task, name)) for name in ("calibrate", "reset", "retune")}
    entries["step"] = Entry(task.step, shared.get("action", number))
    entries |= own_drivers(task)
    with unwired(task):
        return survey(entries, shared)


def survey_of(owner: Task | Agent) -> Survey:
    if isinstance(owner, Task):
        return survey_task(owner)
    calls = AgentCalls(owner)
    entries = calls.entries("int32_t") | {"retune": Entry(owner.retune)}
    return survey(entries, calls.shared() | {"settings": owner.settings})


def guarded_source(path: str, names: dict[str, object], limits: list[Limit]) -> str:
    """The text of a user's file for MicroPython, with every line where it was."""
    return _rewriter(path, names, limits).text


def guard(owner: Task | Agent) -> None:
    """Give a user's task or agent on CPython the limits that it has as C."""
    key = type(owner), bytes(owner.settings)
    if key in _guarded or type(owner).__module__.startswith("learnling."):
        return
    limits, sources = survey_of(owner)
    _guarded.add(key)
    for path, names in {each.path: each.function.__globals__ for each in sources if limits}.items():
        rewriter = _rewriter(path, names, limits)
        exec(rewriter.support, names)
        guarded = nested_code(compile(rewriter.text, path, "exec"))
        codes = {(code.co_qualname, code.co_firstlineno): code for code in guarded}
        for function in (each.function for each in sources if each.path == path):
            code = function.__code__
            function.__code__ = codes[code.co_qualname, code.co_firstlineno]


def _rewriter(path: str, names: dict[str, object], limits: list[Limit]) -> Rewriter:
    return Rewriter(path, decode_source(Path(path).read_bytes()), names, limits)
