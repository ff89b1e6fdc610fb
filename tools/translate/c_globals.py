"""The constants, variables and arrays of a C module. Each is declared when first mentioned."""

import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from .c_names import Names, snake_case, string
from .c_tables import Families
from .interface import CFunction
from .program import Program
from .ranges import LONG, WIDE, Range, exactly, type_of
from .tree import Body, Constant, For, While
from .values import Place, Thing, Value, View

_LOWEST = (-32768, LONG.low, WIDE.low)
_PIECE = 64  # bytes of text on one line


def literal(values: Range) -> str:
    if values.truth:
        return "true" if values.low else "false"
    # C reads a minus sign apart from the digits, which alone might not fit.
    return f"({values.low + 1} - 1)" if values.low in _LOWEST else str(values.low)


class Globals:
    context: tuple[tuple[str, str], ...] = ()  # the type and name of what each function gets first
    short_int = True  # `int` may have 16 bits. Where it has 32, narrowing a number only costs time.

    def __init__(self, program: Program, taken: Iterable[str]) -> None:
        self.program = program
        self.written = program.memory.written
        self.names = Names(taken)
        self.constants: dict[str, str] = {}
        self.spans: dict[str, str] = {}
        self.variables: dict[Place, str] = {}
        self.drivers: dict[str, CFunction] = {}
        self.pointed_at: set[Thing] = set()
        self._families = Families(program)
        self._instances = Counter(type(thing.live) for thing in program.memory.things.values())

    def _stem(self, thing: Thing) -> str:
        """An object goes by its class if it is the only one, else by how it was reached."""
        if isinstance(thing.live, ModuleType):
            return thing.name
        if Place(thing) in self.program.shared:
            return self.program.shared[Place(thing)]
        if self._instances[type(thing.live)] == 1 and not thing.kind:
            return snake_case(type(thing.live).__name__)
        owner = self._stem(thing.owner) + "_" if thing.owner else ""
        return owner + snake_case(thing.name)

    def function(self, body: Body) -> str:
        """Its owner and name, then the built-in arguments that set it apart."""
        source, arguments, _ = body.invocation
        method = source.parameters[:1] == ["self"] and isinstance(arguments[0], Thing)
        versions = [each.invocation for each in self.program.functions.values()]
        words = [Path(source.path).stem, source.node.name]
        numbers = []
        for position, argument in enumerate(arguments):
            if isinstance(argument, Range) and argument.single:
                numbers.append(str(argument.low).replace("-", "minus"))
            elif isinstance(argument, Thing) and method and position == 0:
                words[0] = self._stem(argument)
            elif isinstance(argument, Thing):
                others = {each.arguments[position] for each in versions if each.source is source}
                words += [argument.name] * (len(others) > 1)
        words += numbers if len(numbers) <= 2 else []
        return self.names(body, "_".join(word.strip("_") for word in words))

    def constant(self, constant: Constant) -> str:
        text = literal(constant.range)
        if not constant.name:
            return text
        owner = self._stem(constant.owner) + "_" if constant.owner else ""
        wanted = (owner + constant.name.strip("_")).upper()
        name = self.names((wanted, text), wanted)
        self.constants[name] = f"({text})" if text.startswith("-") else text
        return name

    def variable(self, place: Place) -> str:
        if not place.name and place not in self.variables:
            self._items(place.owner)  # C must see a table's rows before the table
        wanted = self._stem(place.owner) + (f"_{place.name.strip('_ ')}" if place.name else "")
        # A bare word might be a function that the compiler knows.
        wanted += "" if "_" in wanted else "_table"
        name = self.program.shared.get(place) or self.names(place, wanted)
        return self.variables.setdefault(place, name)

    def elements(self, view: str, table: Thing) -> str:
        """The first element of the table that a span leads to."""
        return f"{view}.at"

    def address(self, table: Thing) -> str:
        """What a span that leads to this table holds."""
        return self.variable(Place(table))

    def traits(self, body: Body, tiny: bool) -> str:
        """How a function is declared. A call of a tiny one takes longer than its body."""
        return "INLINE" if tiny else "static"

    def prologue(self, body: Body) -> list[str]:
        """The first lines of a function."""
        return []

    def each_turn(self, body: Body, loop: For | While) -> list[str]:
        """The statements that start a loop's block."""
        return []

    def type(self, value: Value | None) -> str:
        if isinstance(value, Range):
            return type_of(value)
        if not isinstance(value, frozenset):
            return "void"
        table = next(iter(value)).storage
        plain = self.element_type(table)
        in_flash = table.immutable and self._suits_flash(table)
        element = f"const FLASH {plain}" if in_flash else plain
        wanted = f"{'flash_' * in_flash}{plain.removesuffix('_t')}_span"
        name = self.names(element, wanted)
        self.spans[name] = f"typedef struct {{ {element} *at; uint16_t length; }} {name};"
        return name

    def local_type(self, value: Value | None) -> str:
        narrow = isinstance(value, Range) and value.within(LONG) and not value.truth
        return "int32_t" if narrow and not self.short_int else self.type(value)

    def element_type(self, table: Thing) -> str:
        families = self._families
        return self.type(families.rows(table)) if table.rows else families.number_type(table)

    def _suits_flash(self, table: Thing) -> bool:
        return self.element_type(table) != "int64_t"  # avr-gcc 5 crashes on loading one from there

    def _is_text(self, table: Thing) -> bool:
        live = table.live
        plain = isinstance(live, bytes) and self.element_type(table) == "uint8_t"
        return plain and 4 * sum(32 <= byte < 127 for byte in live) > 3 * len(live)

    def _items(self, table: Thing) -> list[str]:
        if table.rows:
            return [self.span(row, frozenset(), cast=False) for row in table.rows]
        return [str(n) if n > WIDE.low else literal(exactly(n)) for n in map(int, table.live)]

    def span(self, table: Thing, view: View, cast: bool = True) -> str:
        table = table.storage
        self.pointed_at.add(table)
        members = f"{{{self.address(table)}, {len(table.live)}}}"
        return f"({self.type(view)}){members}" if cast else members

    def declaration(self, place: Place) -> str:
        name, table = self.variable(place), place.owner
        if place.name:
            return f"{self.type(self.written[place])} {name}"
        changes = place in self.written or (table in self.pointed_at and not table.immutable)
        storage = "const FLASH " if self._suits_flash(table) and not changes else ""
        size = "" if self._is_text(table) else max(len(table.live), 1)
        return f"{storage}{self.element_type(table)} {name}[{size}]"

    def definitions(self) -> list[str]:
        """Arrays first, as a variable may point at one. Their present contents are built in."""
        scalars = [self._define(place) for place in list(self.variables) if place.name]
        return [self._define(place) for place in self.variables if not place.name] + scalars

    def _define(self, place: Place) -> str:
        text = ("" if place in self.program.shared else "static ") + self.declaration(place)
        live = place.owner.live
        if place.name:
            first, held = self.program.memory.initial(place), self.written[place]
            if isinstance(first, Thing) and isinstance(held, frozenset):
                return f"{text} = {self.span(first, held, cast=False)};"
            return (
                f"{text} = {literal(first)};"
                if isinstance(first, Range) and first.low
                else text + ";"
            )
        if self._is_text(place.owner):
            pieces = [string(live[at : at + _PIECE]) for at in range(0, len(live), _PIECE)]
            return ("\n    " if len(pieces) > 1 else " ").join([text + " =", *pieces]) + ";"
        if not (place.owner.rows or any(live)):
            return f"{text} = {{0}};" if "FLASH" in text.split() else text + ";"
        numbers = ", ".join(self._items(place.owner))
        if len(text) + len(numbers) < 94:
            return f"{text} = {{{numbers}}};"
        return f"{text} = {{\n" + textwrap.indent(textwrap.fill(numbers, 96), "    ") + "\n};"
