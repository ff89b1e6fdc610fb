"""What the translator knows of a value: its range, or which live object it is."""

from array import array
from collections.abc import Sequence
from functools import cached_property
from types import MethodType
from typing import Any, NamedTuple

from learnling.agent import INTERPRETED
from learnling.parameters import Tunable

from .data_model import MISSING, is_integer, is_plain_sequence, obstacle_to_reading, special
from .ranges import FALSE, TRUE, TYPES, WIDE, Range, exactly

# The kinds of table whose C type follows from what they hold.
CONSTANTS, LIST, ROWS = "constants", "list", "rows"
_ARRAY_TYPES = {
    "B": "uint8_t",
    "b": "int8_t",
    "H": "uint16_t",
    "h": "int16_t",
    **dict.fromkeys("il", "int32_t"),  # "l" has 32 bits on every board
    **dict.fromkeys("IL", "uint32_t"),
    "q": "int64_t",
}
TOO_DEEP = "this nests too deeply: split it into simpler steps"
_FLAG = "_assigned "
ELEMENTS = "[]"  # a table's flag of this name says whether exact code stores into it


class Outside(Exception):
    """The reason why some code is outside the subset."""

    line = 0


class Thing:
    """One live object, and the name by which the code first reached it."""

    def __init__(self, live: Any, owner: Thing | None, name: str) -> None:
        self.live = live
        self.owner = owner
        self.name = name
        self.storage = self  # of a memoryview, the array that it shows
        self.rows: list[Thing] = []  # of a tuple or list of tables that are all of one kind

    @cached_property
    def kind(self) -> str | None:
        """None unless this is a table. That of an array is the C type of its elements."""
        live = self.live
        if self.storage is not self:
            return self.storage.kind
        if not is_plain_sequence(live):
            return None
        if self.rows:
            return f"{ROWS} of {self.rows[0].kind}"
        if isinstance(live, array | bytearray):
            known = _ARRAY_TYPES.get(getattr(live, "typecode", "B"))
            return known if known and range_of(live).within(TYPES[known]) else None
        if all(map(is_integer, live)) and range_of(live).within(WIDE):
            return LIST if isinstance(live, list) else CONSTANTS
        return None

    @property
    def immutable(self) -> bool:
        return self.kind == CONSTANTS or bool(self.rows)


# One of several arrays, chosen at run time. In C it is a pointer and a length.
type View = frozenset[Thing]
type Value = Range | Thing | View

NOTHING = Thing(None, None, "None")
MIXED = Thing(object(), None, "mixed")  # values that no one C variable could hold


class Place(NamedTuple):
    """An attribute of an object or, with no name, the elements of an array."""

    owner: Thing
    name: str = ""


def range_of(numbers: Sequence[int]) -> Range:
    return Range(int(min(numbers, default=0)), int(max(numbers, default=0)))


def flag_for(name: str) -> str:
    """The variable that says whether another has been assigned yet."""
    return name + _FLAG


def flagged_by(name: str) -> str:
    """The attribute whose flag this is, if it is one."""
    return name.removesuffix(_FLAG) if name.endswith(_FLAG) else ""


def tables_in(value: Value) -> View:
    if isinstance(value, Thing) and value.kind:
        return frozenset([value])
    return value if isinstance(value, frozenset) else frozenset()


def arrays_in(value: Value) -> View:
    """The tables, with each memoryview replaced by what it shows."""
    return frozenset(table.storage for table in tables_in(value))


def is_constant(value: Value) -> bool:
    return isinstance(value, Thing) or (isinstance(value, Range) and value.single)


def is_none(value: Value) -> bool:
    return isinstance(value, Thing) and value.live is None


def join(first: Value, second: Value) -> Value:
    if isinstance(first, Range) and isinstance(second, Range):
        return first.hull(second)
    if first == second or (is_none(first) and is_none(second)):
        return first
    if not (tables_in(first) and tables_in(second)):
        return MIXED
    view = tables_in(first) | tables_in(second)
    # A pointer cannot tell a memoryview from its array, whose __setitem__ the view passes by.
    distinct = len(arrays_in(view)) == len(view)
    return view if distinct and len({each.kind for each in view}) == 1 else MIXED


def describe(value: Value) -> str:
    if isinstance(value, Range):
        return "an integer"
    if isinstance(value, frozenset):
        return "an array"
    if value is MIXED:
        return "a value that may be of several kinds, or one of several objects"
    if isinstance(value.live, array) and is_plain_sequence(value.live) and not value.kind:
        return f"'{value.name}', whose elements are floats or do not fit a board's"
    return value.name if is_none(value) else f"'{value.name}' ({type(value.live).__name__})"


class Memory:
    """The live objects, and all that translated code may store in them."""

    def __init__(self) -> None:
        self.things: dict[object, Thing] = {id(None): NOTHING}
        self.written: dict[Place, Value] = {}
        self.shared: dict[Place, Value] = {}  # what other C reads and writes, and its capacity
        self.read: set[Place] = set()  # the attributes whose present values were looked at
        self._initial: dict[Place, Value | None] = {}
        self.limits: dict[Thing, list[Range]] = {}  # of each of an object's settings
        self.place = ""  # the last file and line of the user's that the translator worked on

    def thing(self, live: Any, owner: Thing | None = None, name: str = "") -> Thing:
        if isinstance(live, memoryview) and _shows_all(live):
            shown = self.thing(live.obj, owner, name)
            if not special(shown.live, "__setitem__"):
                return shown
        # Each look-up of a method makes a new object.
        key = (id(live.__self__), live.__func__) if isinstance(live, MethodType) else id(live)
        if key not in self.things:
            thing = self.things[key] = Thing(live, owner, name or type(live).__name__)
            if isinstance(live, memoryview) and _shows_all(live):
                thing.storage = self.thing(live.obj)
            elif isinstance(live, tuple | list) and all(map(is_plain_sequence, live)):
                rows = [self.thing(row, thing, str(at)) for at, row in enumerate(live)]
                kinds = {row.kind for row in rows}
                thing.rows = rows if len(kinds) == 1 and None not in kinds else []
        return self.things[key]

    def constant_tuple(self, items: Sequence[Value]) -> Thing:
        """The same object for the same items, however often its code is analysed."""
        if tuple(items) not in self.things:
            live = tuple(each.low if isinstance(each, Range) else each.live for each in items)  # type: ignore[union-attr]
            self.things[tuple(items)] = self.thing(live)
        return self.things[tuple(items)]

    def value(self, live: Any, owner: Thing | None = None, name: str = "") -> Value:
        label = f"item {name}" if name.lstrip("-").isdigit() else name
        if live is INTERPRETED:
            return FALSE
        if isinstance(live, float):
            raise Outside(f"{label or live} is a float: scale it to an integer beforehand")
        if not is_integer(live):
            return self.thing(live, owner, name)
        if not exactly(live).within(WIDE):
            raise Outside(f"{label or 'this number'} does not fit in 64 bits")
        return exactly(live)

    def initial(self, place: Place) -> Value | None:
        if place not in self._initial:
            self._initial[place] = self._look_up(place)
        return self._initial[place]

    def _look_up(self, place: Place) -> Value | None:
        owner, name = place
        if not name:
            return range_of(owner.live)
        if flagged := flagged_by(name):
            return TRUE if hasattr(owner.live, flagged) else FALSE
        if obstacle := obstacle_to_reading(owner.live, name):
            raise Outside(obstacle)
        self.read.add(place)
        live = getattr(owner.live, name, MISSING)
        if live is MISSING:
            return None
        value = self.value(live, owner, name)
        if name == "settings" and isinstance(owner.live, Tunable) and isinstance(value, Thing):
            self.limits[value] = [Range(each.low, each.high) for each in owner.live.PARAMETERS]
        return value


def _shows_all(view: memoryview[int]) -> bool:
    whole = memoryview(view.obj)
    return all(
        getattr(view, trait) == getattr(whole, trait)
        for trait in ("format", "shape", "strides", "readonly")
    )


def capacity(table: Thing) -> Range:
    return TYPES.get(str(table.kind), WIDE)
