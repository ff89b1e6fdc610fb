"""CRC-32 as in zlib, kept in two halves because a board's small integers have 31 bits."""

from learnling.buffers import fill, words
from learnling.native import TYPE_CHECKING, const, micropython, ptr16

if TYPE_CHECKING:
    from collections.abc import Iterable

CRC_BYTES = const(4)


class Crc:
    def __init__(self) -> None:
        self.halves = words(2)
        self.clear()

    def clear(self) -> None:
        fill(self.halves, 65535)

    @micropython.viper
    def add(self, byte: int):
        halves = ptr16(self.halves)
        low = halves[0] ^ byte
        high = halves[1]
        for _ in range(8):
            carry = low & 1
            low = low >> 1 | (high & 1) << 15
            high >>= 1
            if carry:
                low ^= 0x8320
                high ^= 0xEDB8
        halves[0] = low
        halves[1] = high

    def byte(self, index: int) -> int:
        """One of the sum's four bytes, lowest first."""
        return (self.halves[index >> 1] >> 8 * (index & 1) & 255) ^ 255


def crc_of(data: "Iterable[int]") -> bytes:
    crc = Crc()
    for byte in data:
        crc.add(byte)
    return bytes(crc.byte(index) for index in range(CRC_BYTES))


def checksum(items: "Iterable[object]") -> bytes:
    """The CRC of some names and integers, written out with a space between each two."""
    return crc_of(" ".join(str(item) for item in items).encode())
