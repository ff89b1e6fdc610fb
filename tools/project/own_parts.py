"""What a user's subclass of Part must declare before anything can run it."""

import ast
import inspect
import pkgutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from learnling.parts import Part, keys_of
from learnling.repl import probes
from learnling.runtime import board
from learnling.runtime.scheduler import Scheduler
from learnling.spaces import Box
from learnling.task import Task

from .names import definitions, overriding_mistakes

# A driver's methods, and how many arguments each takes.
DRIVER = {"setup": 0, "start": 0, "service": 0, "stop": 0, "read": 0, "write": 1}
ADJUSTABLE = {"misses", "absence"}  # the scheduler sets these, and a driver may too


@cache
def signals() -> list[str]:
    names = [module.name for module in pkgutil.iter_modules(board.__path__)]
    folder = Path(board.__path__[0])
    return [name for name in names if b"\nclass Channel(" in (folder / f"{name}.py").read_bytes()]


@cache
def _set_by_the_scheduler() -> set[str]:
    members = {"parts": (Part("part"),), "observations": Box((0,), (1,))}
    clock: Any = None
    scheduler = Scheduler(type("Bare", (Task,), members)(), {"part": {}}, clock)
    return set(vars(scheduler.parts[0])) - {"name"}


def own_part_mistakes(task: type[Task]) -> Iterator[str]:
    for part in task.parts:
        kind = type(part)
        if kind is Part:
            yield f"the part {part.name} must be of a subclass of Part, such as Analog"
        for path, definition in list(definitions(kind))[:1]:
            for mistake in _mistakes(part):
                yield f"{path}:{definition.lineno}: {kind.__name__} {mistake}"
            yield from overriding_mistakes(kind, Part, _set_by_the_scheduler() - ADJUSTABLE, set())
            yield from _reading_mistakes(kind)
    names = [part.name for part in task.parts]
    names += [f"{part.name}_{extra}" for part in task.parts for extra in part.extras]
    for name in names:
        if names.count(name) > 1:
            yield f"two slots of sense are named {name}: rename a part, or one of its extras"


def _mistakes(part: Part) -> Iterator[str]:
    """Only the first is sure to make sense."""
    ways = part.pins if isinstance(part.pins, tuple) else (part.pins,)
    if not (ways and all(way and _is_table(way, str) for way in ways)):
        yield 'must give each channel\'s signal, such as pins = {"pin": "analog"}'
    if not _is_table(part.ranges, int | float):
        yield 'must give ranges as numbers by name, such as ranges = {"address": 0x48}'
    if ("low" in part.ranges) != ("high" in part.ranges):
        yield "must have both low and high in its ranges, or neither"
    for way in ways:
        yield from _channel_mistakes(part, way)
    if not (hasattr(part, "read") or hasattr(part, "write")):
        yield "needs a method read(self) if it is a sensor, or write(self, value) if an output"
    for name, count in DRIVER.items():
        if hasattr(part, name) and not _takes(getattr(part, name), count):
            yield f"must define {name} as a method {name}(self{', value' * count})"
    if not (isinstance(part.extras, tuple) and all(map(_is_identifier, part.extras))):
        yield 'must give extras as a tuple of names, such as ("rate",) with its comma'
    for name in ("service_ms", "patience_ms"):
        if not (isinstance(getattr(part, name), int) and 0 <= getattr(part, name) <= 65535):
            yield f"must give {name} as a whole number from 0 to 65535"
    known = [name for name, each in vars(probes).items() if _is_probe(each)]
    if part.probe not in ("", *known):
        yield f"has the unknown probe {part.probe!r}: choose from {', '.join(sorted(known))}"


def _channel_mistakes(part: Part, way: dict[str, str]) -> Iterator[str]:
    taken = {*dir(Part), *DRIVER, *_set_by_the_scheduler(), "name"}
    keys = list(part.ranges)
    for name, signal in way.items():
        if signal not in signals():
            yield f"has the unknown signal {signal!r}: choose from {', '.join(signals())}"
        if name in taken or getattr(part, name, None) is not None:
            yield f"already has `{name}`: give that channel another name"
        if signal == "i2c" and not isinstance(part.ranges.get("address"), int):
            yield 'must give its I2C address, such as ranges = {"address": 0x48}'
        keys += keys_of(name, signal)
    for key in keys:
        if keys.count(key) > 1 or key != key.lower():
            yield f"needs a name in lower case, used once, for each pin and range: not `{key}`"


def _reading_mistakes(kind: type) -> Iterator[str]:
    """Those which the text shows, so that they are found with no simulation."""
    methods = ((path, each) for path, definition in definitions(kind) for each in definition.body)
    for path, method in methods:
        if isinstance(method, ast.FunctionDef) and method.name == "read":
            ends = [at for at in ast.walk(method) if isinstance(at, ast.Return | ast.Raise)]
            for node in [at for at in ends if isinstance(at, ast.Return)] if ends else [method]:
                if wrong := _not_whole(getattr(node, "value", None)):
                    yield (
                        f"{path}:{node.lineno}: {kind.__name__}.read must return a whole number, "
                        f"WILD or STALE, not {wrong}"
                    )
            return


def _not_whole(value: ast.expr | None) -> str:
    match value:
        case None | ast.Constant(None):
            return "None"
        case ast.Constant(float()) | ast.BinOp(_, ast.Div()):
            return "a float"
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return _not_whole(left) or _not_whole(right)
    return ""


def _is_identifier(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier()


def _is_table(table: object, kind: Any) -> bool:
    return isinstance(table, dict) and all(
        _is_identifier(name) and isinstance(value, kind) for name, value in table.items()
    )


def _is_probe(member: object) -> bool:
    return isinstance(member, type) and probes.Probe in member.__mro__[1:]


def _takes(method: Any, count: int) -> bool:
    try:
        inspect.signature(method).bind(*range(count))
    except TypeError, ValueError:
        return False
    return True
