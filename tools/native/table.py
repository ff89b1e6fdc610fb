"""The table by which `learnling.runtime.mirror` matches objects with machine code's state."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from types import MethodType, ModuleType, SimpleNamespace
from typing import Any

from learnling import native
from learnling.errors import Refusal
from learnling.runtime.hardware import Hardware
from learnling.runtime.mirror import ROOT, SCALAR, SPAN, trait

from ..project.folder import PREFIX
from ..translate import CFunction, Instance
from ..translate.c_instance import FORMATS
from ..translate.ranges import Range
from ..translate.values import Place, Thing, flag_for, flagged_by
from .drivers import BoardStandIn, FilesStandIn

Row = list[Any]

_UNLIKE_PYTHON = (CFunction, SimpleNamespace, BoardStandIn, memoryview, float)


def _is_users_module(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__.startswith(PREFIX)


class Table:
    """Add the roots in turn. The rows so far then cover all that those can reach."""

    def __init__(self, instance: Instance, unchecked: Collection[object]) -> None:
        self.fields = instance.fields
        self.memory = instance.memory
        self.rows: list[Row] = []
        self.homes: dict[int, int | None] = dict.fromkeys(map(id, unchecked))  # each object's row
        self.things = {id(thing.live): thing for thing in self.memory.things.values()}
        self.covered = {Place(self.things[at]) for at in self.homes if at in self.things}
        self.names: dict[Thing, set[str]] = defaultdict(set)
        for owner, name in {*self.memory.read, *self.fields}:
            self.names[owner].add(flagged_by(name) or name)

    def add(self, name: str, root: object, patchable: bool = True) -> None:
        """A user may replace the methods of objects that are `patchable`."""
        waiting: deque[tuple[int, str | int, Any]] = deque([(ROOT, name, root)])
        spans: list[tuple[Row, frozenset[Thing]]] = []
        while waiting:
            parent, key, value = waiting.popleft()
            row = self._row(value, patchable)
            if row is None:
                continue
            self.rows.append([parent, key, *row])
            if isinstance(value, int | MethodType | None) or id(value) in self.homes:
                continue
            at = self.homes[id(value)] = len(self.rows) - 1
            for key, place in self._members(value):
                if place in self.fields or Place(place.owner, flag_for(place.name)) in self.fields:
                    self._add_variable(at, place, spans)
                elif isinstance(key, int):
                    waiting.append((at, key, value[key]))
                elif hasattr(value, key) and not (isinstance(value, Hardware) and key == "poll"):
                    waiting.append((at, key, getattr(value, key)))
        for row, tables in spans:
            self.rows.append(row + sorted(self._choice(each.storage) for each in tables))

    def _row(self, value: Any, patchable: bool) -> Row | None:
        thing = self.things.get(id(value))
        if isinstance(value, _UNLIKE_PYTHON) or id(value) in self.homes:
            return None
        if isinstance(value, MethodType) and (
            not patchable or isinstance(value.__self__, Hardware)
        ):
            return None
        if thing and Place(thing) in self.memory.written:
            field, values = self.fields.get(Place(thing)), self.memory.written[Place(thing)]
            assert field and isinstance(values, Range)
            self.covered.add(Place(thing))
            return [FORMATS[field.type], field.offset, field.length, None, values.low, values.high]
        return [None if isinstance(value, FilesStandIn | ModuleType) else trait(value)]

    def _members(self, value: Any) -> Iterator[tuple[str | int, Place]]:
        thing = self.things.get(id(value)) or Thing(value, None, "")
        if isinstance(value, tuple | list):
            items = (at for at, item in enumerate(value) if not isinstance(item, int))
            yield from ((at, Place(thing, "[]" + str(at))) for at in items)
        # Arrays that only the caller uses, and a module's own, are not read as attributes.
        held = {
            name
            for name, member in getattr(value, "__dict__", {}).items()
            if id(member) in self.things and self._is_data(member)
        }
        names = {"slots"} if isinstance(value, FilesStandIn) else held | self.names[thing]
        if _is_users_module(value):
            names |= {name for name, member in vars(value).items() if self._is_folded(name, member)}
        yield from ((name, Place(thing, name)) for name in sorted(names) if name.isidentifier())

    def _is_folded(self, name: str, member: object) -> bool:
        """Whether a name of a user's module may lead to a number that is built into the code."""
        if name.startswith("_") or hasattr(native, name):
            return False  # a board has no private `const`, and has other flags
        if isinstance(member, type) and id(member) in self.things:
            return member.__module__.startswith(PREFIX)
        return isinstance(member, int) or _is_users_module(member)

    def _is_data(self, member: object) -> bool:
        thing = self.things[id(member)]
        ours = isinstance(member, ModuleType) and not _is_users_module(member)
        plain = member is None or callable(member) or isinstance(member, str)
        return not (ours or plain) and bool(
            thing.kind or self.names[thing] or isinstance(member, tuple)
        )

    def _add_variable(
        self, parent: int, place: Place, spans: list[tuple[Row, frozenset[Thing]]]
    ) -> None:
        flag = Place(place.owner, flag_for(place.name))
        if place not in self.fields:
            raise Refusal(f"{place.name} is given an object only after setup")
        field, values = self.fields[place], self.memory.written[place]
        code = "?" if field.type == "bool" else FORMATS[field.type]
        flag_at = self.fields[flag].offset if flag in self.fields else None
        row = [parent, place.name, code, field.offset, SCALAR, flag_at]
        self.covered |= {place, flag}
        if isinstance(values, Range):
            self.rows.append([*row, values.low, values.high])
        else:
            assert code == SPAN and isinstance(values, frozenset)
            spans.append((row, values))

    def _choice(self, table: Thing) -> list[Any]:
        home = self.homes.get(id(table.live))
        if home is None and table.rows:
            raise Refusal(f"{table.name} has no attribute of its own that always holds it")
        return [self.fields[Place(table)].offset, list(table.live) if home is None else home]

    def require_complete(self) -> None:
        for place in self.fields.keys() & self.memory.written.keys() - self.covered:
            what = place.name or place.owner.name
            raise Refusal(f"{what} changes, but no attribute of the task always leads to it")
