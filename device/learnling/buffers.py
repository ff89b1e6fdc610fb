"""Arrays, allocated once so that a step allocates nothing."""

from array import array

from learnling.native import TYPE_CHECKING, Buffer, const

if TYPE_CHECKING:
    from collections.abc import Iterable

# Viper loads words unsigned, so a signed word is stored with this added.
ZERO = const(32768)


def table(typecode: str, values: "Iterable[int]") -> Buffer:
    return array(typecode, values)  # type: ignore[return-value]


def octets(count: int) -> Buffer:
    """Unsigned bytes, for ptr8."""
    return table("B", bytes(count))


def words(count: int) -> Buffer:
    """Unsigned 16-bit words, for ptr16."""
    return table("H", bytes(2 * count))


def shorts(count: int) -> Buffer:
    """Signed 16-bit words: observations, actions and readings."""
    return table("h", bytes(2 * count))


def longs(count: int) -> Buffer:
    """Signed 32-bit words. Through ptr32, only those from zero up read the same everywhere."""
    return table("i", bytes(4 * count))


def fill(buffer: Buffer, value: int) -> None:
    for index in range(len(buffer)):
        buffer[index] = value
