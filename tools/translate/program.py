"""Analyse all that the entries can reach, until what is known of the objects stops changing."""

import gc
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager

from learnling.errors import Refusal

from .calls import bind
from .frame import Frame
from .interface import Entry, Shared
from .ranges import LONG, TRUE, TYPES, WIDE, Range, width_of
from .statements import lower_function
from .tree import (
    Assign,
    Attribute,
    Body,
    Call,
    Constant,
    Element,
    Expression,
    Invocation,
    Local,
    expressions_in,
    statements_in,
)
from .values import (
    ELEMENTS,
    TOO_DEEP,
    Memory,
    Outside,
    Place,
    Thing,
    Value,
    arrays_in,
    capacity,
    flag_for,
    join,
)

_PATIENCE = 3  # changes before a place's range is widened
_TIGHTENINGS = 3
_YOUNG_OBJECTS = 200_000  # between collections, which find little here and take long


def variant_of(invocation: Invocation) -> Hashable:
    """Calls that agree in this share one C function.

    Each object and array gets its own, so that addresses and sizes are constants. So does each
    constant shift, and each mix of widths for a function of integers alone or for a store.
    """
    source, arguments, exact = invocation
    plain = all(isinstance(argument, Range) for argument in arguments)
    plain |= source.node.name == "__setitem__"
    traits: list[Hashable] = [source, exact]
    for name, argument in zip(source.parameters, arguments, strict=True):
        if not isinstance(argument, Range):
            tables = arrays_in(argument)
            text = tables and all(isinstance(table.live, bytes) for table in tables)
            traits.append(bytes if text else argument)
        elif argument.single and name in source.shift_counts:
            traits.append(argument.low)
        elif not argument.within(LONG):
            traits.append(WIDE)
        else:
            traits.append(width_of(argument) if plain else None)
    return tuple(traits)


class Program:
    """`functions` has one body for each C function, and `memory.written` the variables."""

    def __init__(
        self, memory: Memory, entries: Mapping[str, Entry], shared: Mapping[str, object]
    ) -> None:
        self.memory = memory
        self.functions: dict[Hashable, Body] = {}
        self._bodies: dict[Invocation, Body] = {}
        self._active: list[Hashable] = []
        self.entries = {name: self._enter(entry) for name, entry in entries.items()}
        self.shared = {self._place(name, each): name for name, each in shared.items()}
        self._fixed: dict[Place, Value] = {
            place: TYPES[each.type] if isinstance(each, Shared) else capacity(place.owner)
            for place, each in zip(self.shared, shared.values(), strict=True)
        }
        memory.shared = self._fixed
        self._solve()
        for body in self.functions.values():
            if body.refusal:
                raise Refusal(body.refusal)

    def _enter(self, entry: Entry) -> tuple[Invocation, tuple[Expression, ...]]:
        arguments: list[Expression] = [
            Local(TYPES[given], "")
            if isinstance(given, str)
            else Constant(self.memory.value(given))
            for given in entry.arguments
        ]
        name = getattr(entry.method, "__qualname__", "")
        try:
            source, operands = bind(self.memory, entry.method, arguments, {}, name)
        except Outside as reason:
            raise Refusal(str(reason)) from None
        values = tuple(operand.value for operand in operands)
        return Invocation(source, values, not source.ours), operands

    def _place(self, name: str, shared: object) -> Place:
        if isinstance(shared, Shared):
            return Place(self.memory.thing(shared.owner), shared.attribute)
        return Place(self.memory.thing(shared, None, name))

    def _solve(self) -> None:
        """Start as if nothing were ever written, and admit each store that proves reachable."""
        written = dict(self._fixed)
        changes: Counter[Place] = Counter()
        while True:
            stored = self._survey(written)
            grown = dict(written)
            for place, value in stored.items():
                before = written.get(place, value)
                grown[place] = after = join(before, value)
                changes[place] += after != before
                ranges = isinstance(before, Range) and isinstance(after, Range)
                if ranges and changes[place] > _PATIENCE:
                    grown[place] = before.widened(after)  # type: ignore[union-attr, arg-type]
            if grown == written:
                break
            written = grown
        # Widening overshoots, so keep what is really stored for as long as that proves itself.
        for _ in range(_TIGHTENINGS):
            if stored == written or any(body.refusal for body in self.functions.values()):
                break
            again = self._survey(stored)
            if any(
                place not in stored or join(stored[place], value) != stored[place]
                for place, value in again.items()
            ):
                self._survey(written)
                break
            written, stored = stored, again

    def _survey(self, written: dict[Place, Value]) -> dict[Place, Value]:
        """Find the functions, given what the places may hold, and return what they store."""
        self.memory.written = written
        self._bodies = {
            invocation: body
            for invocation, body in self._bodies.items()
            if all(written.get(place) == value for place, value in body.assumed.items())
        }
        self.functions = {}
        pending = [invocation for invocation, _ in self.entries.values()]
        while pending:
            pending = [call for body in self._admit(pending) for call in _calls(body)]
        stored: dict[Place, Value] = {}
        for body in self.functions.values():
            for place, value in _stores(body):
                before = stored.get(place) or self.memory.initial(place) or value
                stored[place] = join(before, value)
        return stored | self._fixed

    def _admit(self, invocations: list[Invocation]) -> list[Body]:
        """Make each function serve these calls too. Returns the bodies that changed."""
        needed: dict[Hashable, Invocation] = {}
        for invocation in invocations:
            variant = variant_of(invocation)
            known = self.functions[variant].invocation if variant in self.functions else None
            before = needed.get(variant, known)
            arguments = map(
                join, (before or invocation).arguments, invocation.arguments, strict=False
            )
            after = invocation._replace(arguments=tuple(arguments))
            if after != before:
                needed[variant] = after
        bodies = {variant: self._analyse(each) for variant, each in needed.items()}
        self.functions |= bodies
        return list(bodies.values())

    def _analyse(self, invocation: Invocation) -> Body:
        if invocation not in self._bodies:
            source, arguments, _ = invocation
            activation = (source, *(each for each in arguments if isinstance(each, Thing)))
            if activation in self._active:
                raise Outside(f"{source.node.name} calls itself: recursion is outside the subset")
            self._active.append(activation)
            self._bodies[invocation] = lower_function(Frame(invocation, self.memory, self._analyse))
            self._active.pop()
        return self._bodies[invocation]


@contextmanager
def analysed(entries: Mapping[str, Entry], shared: Mapping[str, object]) -> Iterator[Program]:
    """The program, for a block in which code too deep to follow is refused with its line."""
    memory = Memory()
    thresholds = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield Program(memory, entries, shared)
    except RecursionError:
        raise Refusal(f"{memory.place}: {TOO_DEEP}") from None
    finally:
        gc.set_threshold(*thresholds)


def _calls(body: Body) -> list[Invocation]:
    calls = (each for each in expressions_in(body.block) if isinstance(each, Call))
    return [call.callee.invocation for call in calls if isinstance(call.callee, Body)]


def _stores(body: Body) -> list[tuple[Place, Value]]:
    found: list[tuple[Place, Value]] = []
    for statement in statements_in(body.block):
        match statement:
            case Assign((Attribute(value, place), _)):
                found.append((place, value))
            case Assign((Element(Range() as values, operands=(sequence, _)), _)):
                for table in arrays_in(sequence.value):
                    fits = values.within(capacity(table))
                    found.append((Place(table), values if fits else capacity(table)))
                    if body.invocation.exact:
                        found.append((Place(table, flag_for(ELEMENTS)), TRUE))
    return found
