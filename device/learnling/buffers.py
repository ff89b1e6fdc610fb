"""Arrays, allocated once so that a step allocates nothing."""

from array import array

from learnling.native import ON_MICROPYTHON, TYPE_CHECKING, Buffer, const

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    _Array = Buffer
else:
    _Array = array

# Viper loads words unsigned, so a signed word is stored with this added.
ZERO = const(32768)
_MANY = const(4096)


def table(typecode: str, values: "Iterable[int]") -> Buffer:
    return array(typecode, values)  # type: ignore[return-value]


def octets(count: int) -> Buffer:
    """Unsigned bytes, for ptr8."""
    return table("B", bytes(count))


def words(count: int) -> Buffer:
    """Unsigned 16-bit words, for ptr16."""
    if not ON_MICROPYTHON or count < _MANY:
        return table("H", bytes(2 * count))
    buffer = table("H", range(count))  # the bytes would need as much heap again
    fill(buffer, 0)
    return buffer


def shorts(count: int) -> Buffer:
    """Signed 16-bit words: observations, actions and readings."""
    return table("h", bytes(2 * count))


def longs(count: int) -> Buffer:
    """Signed 32-bit words. Through ptr32, only those from zero up read the same everywhere."""
    return table("i", bytes(4 * count))


def fill(buffer: Buffer, value: int) -> None:
    for index in range(len(buffer)):
        buffer[index] = value


class Named(_Array):
    """An array whose slots are also its attributes, as in `self.drive.left = 500`."""

    _names: "tuple[str, ...]" = ()

    def _slot(self, name: str) -> int:
        if name not in self._names:
            raise AttributeError(f"no slot is named {name}: choose from {', '.join(self._names)}")
        return self._names.index(name)

    def __getattr__(self, name: str) -> int:
        return self[self._slot(name)]

    def __setattr__(self, name: str, value: int) -> None:
        self[self._slot(name)] = value

    def __reduce_ex__(self, _: "Any") -> "Any":
        """CPython would copy it as a plain array, with no names."""
        if isinstance(self, Saturating):
            items = (item for item in enumerate(self) if item[1] or self.written[item[0]])
            return saturating, (len(self), self._names), None, None, items
        return named, (self.typecode, list(self), self._names)

    __copy__ = None  # type: ignore[assignment]
    __deepcopy__ = None  # type: ignore[assignment]


class Saturating(Named):
    """An array("h") that holds a value beyond 16 bits at the nearest end, on every target.

    A plain one raises on CPython and wraps on a board. `written` has a 1 for each slot so far set.
    """

    _cells: Buffer
    written: Buffer

    def __setitem__(self, index: "Any", value: "Any") -> None:
        if isinstance(index, slice):
            for at, each in zip(range(len(self))[index], value):
                self[at] = each
        else:
            self._cells[index] = 32767 if value > 32767 else -32768 if value < -32768 else value
            self.written[index] = 1


def named(typecode: str, values: "Any", names: "Iterable[str]", kind: "Any" = Named) -> "Any":
    """A hyphen in a name becomes an underscore."""
    names = tuple(name.replace("-", "_") if "-" in name else name for name in names)
    # A slot such as `count` or `reverse` comes before CPython's method of that name.
    for at, name in enumerate(names):
        if not ON_MICROPYTHON and hasattr(array, name):
            kind = type("Named", (kind,), {name: property(lambda buffer, at=at: buffer[at])})  # type: ignore[misc]
    buffer = kind(typecode, values)
    object.__setattr__(buffer, "_names", names)
    return buffer


def saturating(count: int, names: "Iterable[str]" = ()) -> "Any":
    buffer = named("h", bytes(2 * count), names, Saturating)
    # MicroPython has no array.__setitem__ to call.
    object.__setattr__(buffer, "_cells", memoryview(buffer))
    object.__setattr__(buffer, "written", octets(count))
    return buffer
