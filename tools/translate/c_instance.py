"""C that keeps all its data in one struct, and so runs at any address, on any number of copies.

The struct holds no pointer, and has the same bytes on every little-endian processor.
"""

import struct
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .c_globals import Globals
from .c_module import NOTICE, code_of, outer_names, paragraphs
from .interface import CFunction, Entry
from .program import Program, analysed, variant_of
from .ranges import Range
from .tree import Body, Call, For, While, expressions_in
from .values import Memory, Place, Thing, Value

SPAN = "Span"
# The codes of the `struct` module.
FORMATS = {
    **{"bool": "B", "uint8_t": "B", "int8_t": "b", "uint16_t": "H", "int16_t": "h"},
    **{"uint32_t": "I", "int32_t": "i", "int64_t": "q", SPAN: "II"},
}
_NEAR = 32  # a Thumb load reaches this many of its own size from a pointer, in one instruction
_FEW_TURNS = 8
_PREAMBLE = """\
#include <stdbool.h>
#include <stdint.h>

#define FLASH
#define SMALL static __attribute__((minsize))
#define OFFSET(field) __builtin_offsetof(State, field)
#define ELEMENTS(type, span) ((type *)((char *)state + (span).at))
#ifndef RECALL
#define RECALL(state) /* a build may keep this pointer in a register, and so need not pass it */
#endif

typedef struct { int32_t at, length; } Span;"""
_DRIVERS = """\
/* The program that includes this file defines these. */
static void learnling_fault(const char *message) __attribute__((noreturn));
static void breathe(State *state); /* at each turn of a user's loop, which may never end */"""
_RESERVED = ("state", "State", SPAN, "SMALL", "OFFSET", "ELEMENTS", "RECALL", "breathe")


class Field(NamedTuple):
    name: str
    type: str
    length: int  # 1 for a variable
    offset: int = 0

    @property
    def alignment(self) -> int:
        return struct.calcsize("<" + FORMATS[self.type][0])

    @property
    def size(self) -> int:
        return max(self.length, 1) * struct.calcsize("<" + FORMATS[self.type])


@dataclass(frozen=True)
class Instance:
    source: str  # to be included, beside integers.h
    state: bytes  # a State that holds the objects as they were
    fields: dict[Place, Field]
    drivers: list[CFunction]  # those that are called
    memory: Memory


def translate_instance(
    entries: Mapping[str, Entry], shared: Mapping[str, object], hot: Collection[str] = ()
) -> Instance:
    """Like `translate`. What the `hot` entries reach is built for speed, and the rest for size."""
    with analysed(entries, shared) as program:
        module = _Fields(program, hot)
        functions, wrappers = code_of(module, entries)
        for place in program.shared:
            module.variable(place)
        fields = module.fields()
        texts = [function.text() for function in functions]
    prototypes = [
        f"static {each.result} {each.name}({', '.join(['State *', *each.parameters])});"
        for each in module.drivers.values()
    ]
    members = [
        f"    {each.type} {each.name}{'' if place.name else f'[{max(each.length, 1)}]'};"
        for place, each in fields.items()
    ]
    state = module.contents(fields)
    source = paragraphs(
        [NOTICE, _PREAMBLE],
        [
            "typedef struct __attribute__((aligned(8))) {",
            *(members or ["    char unused;"]),
            "} State;",
        ],
        [f'_Static_assert(sizeof(State) == {len(state)}, "the tools lay it out otherwise");'],
        [_DRIVERS, *prototypes, '#include "integers.h"'],
        [f"#define {macro} {text}" for macro, text in module.constants.items()],
        *([text] for text in texts),
        *(["static " + wrapper] for wrapper in wrappers),
    )
    return Instance(source + "\n", state, fields, list(module.drivers.values()), program.memory)


class _Fields(Globals):
    context = (("State *", "state"),)
    short_int = False

    def __init__(self, program: Program, hot: Iterable[str]) -> None:
        super().__init__(program, [*_RESERVED, *outer_names(program)])
        self._mentions: Counter[Place] = Counter()
        self._hot: set[Body] = set()
        waiting = [program.entries[name][0] for name in hot]
        while waiting:
            body = program.functions[variant_of(waiting.pop())]
            if body not in self._hot:
                self._hot.add(body)
                callees = (at.callee for at in expressions_in(body.block) if isinstance(at, Call))
                waiting += [each.invocation for each in callees if isinstance(each, Body)]

    def variable(self, place: Place) -> str:
        self._mentions[place] += 1
        return "state->" + super().variable(place)

    def elements(self, view: str, table: Thing) -> str:
        return f"ELEMENTS({self.element_type(table)}, {view})"

    def address(self, table: Thing) -> str:
        return f"OFFSET({super().variable(Place(table))})"

    def traits(self, body: Body, tiny: bool) -> str:
        return super().traits(body, tiny) if body in self._hot else "SMALL"

    def prologue(self, body: Body) -> list[str]:
        return [] if body in self._hot else ["RECALL(state);"]

    def each_turn(self, body: Body, loop: For | While) -> list[str]:
        brief = isinstance(loop, For) and loop.trips <= _FEW_TURNS
        return [] if brief or body.invocation.source.ours else ["breathe(state);"]

    def type(self, value: Value | None) -> str:
        return SPAN if isinstance(value, frozenset) else super().type(value)

    def fields(self) -> dict[Place, Field]:
        """In the order of the struct. The variables that are used most come nearest."""
        for place in list(self.variables):
            if place.name and isinstance(first := self.program.memory.initial(place), Thing):
                self.address(first.storage)
        found = {place: self._field(place) for place in self.variables}
        waiting = [place for place in found if place.name]
        waiting.sort(key=lambda place: -self._mentions[place])
        order: list[Place] = []
        for size in (1, 2, 4):
            room = (_NEAR * size - sum(found[place].size for place in order)) // size
            order += [place for place in waiting if found[place].size == size][:room]
        order += sorted((at for at in found if at not in order), key=lambda at: found[at].size)
        fields, end = {}, 0
        for place in order:
            field = found[place]
            fields[place] = field._replace(offset=end + -end % field.alignment)
            end = fields[place].offset + field.size
        return fields

    def _field(self, place: Place) -> Field:
        if place.name:
            return Field(self.variables[place], self.type(self.written[place]), 1)
        return Field(self.variables[place], self.element_type(place.owner), len(place.owner.live))

    def contents(self, fields: dict[Place, Field]) -> bytes:
        end = max((field.offset + field.size for field in fields.values()), default=1)
        state = bytearray(end + -end % 8)

        def numbers(value: Value | None) -> list[int]:
            if isinstance(value, Thing):
                return [fields[Place(value.storage)].offset, len(value.live)]
            return [value.low] if isinstance(value, Range) else []

        for place, field in fields.items():
            if place.name:
                values = numbers(self.program.memory.initial(place))
            elif place.owner.rows:
                values = [number for row in place.owner.rows for number in numbers(row)]
            else:
                values = list(place.owner.live)
            struct.pack_into(
                f"<{len(values)}{FORMATS[field.type][0]}", state, field.offset, *values
            )
        return bytes(state)
