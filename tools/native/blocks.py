"""The files of a large checkpoint, for machine code. A call to Python for each byte takes seconds.

`learnling.storage.blocks` is the other end.
"""

from typing import Any

from learnling.buffers import longs, words
from learnling.native import const

from .drivers import Drivers, FilesStandIn

_BLOCK_BYTES = const(128)

# The slots of `notes`. They are in an array because no Python object on the board has them.
_SLOT = const(0)
_START = const(1)  # the block's offset in its file
_READ = const(2)  # bytes in the block
_UNWRITTEN = const(3)


class BlocksStandIn(FilesStandIn):
    """A slot is written in order, and then its first byte again, which seals it."""

    def __init__(self, drivers: Drivers) -> None:
        super().__init__(drivers)
        self.write_byte, self.end_writes = self.write, self.flush
        del self.read, self.write, self.flush  # for the methods to show
        self.read_block: Any = drivers.one("block", "read", 2, "uint8_t")
        self.write_block: Any = drivers.one("block", "write", 2)
        self.block = words(_BLOCK_BYTES // 2)
        self.notes = longs(4)

    def drop(self) -> None:
        """What is still unwritten belongs to a save or a push that was given up."""
        self.notes[_READ] = self.notes[_UNWRITTEN] = 0

    def scan(self) -> None:
        self.drop()
        self.slots = self.count_slots()

    def flush(self) -> bool:
        self.drop()
        return self.end_writes()

    def byte(self, at: int) -> int:
        return self.block[at >> 1] >> 8 * (at & 1) & 255

    def read(self, slot: int, offset: int) -> int:
        notes = self.notes
        if slot != notes[_SLOT] or not notes[_START] <= offset < notes[_START] + notes[_READ]:
            self.drop()
            notes[_SLOT] = slot
            notes[_START] = offset
            notes[_READ] = self.read_block(slot, offset)
        return self.byte(offset - notes[_START]) if notes[_READ] else 255

    def write(self, slot: int, offset: int, byte: int) -> None:
        notes = self.notes
        count = notes[_UNWRITTEN]
        self.drop()
        if offset == 0:
            for at in range(count):
                self.write_byte(slot, notes[_START] + at, self.byte(at))
            self.write_byte(slot, 0, byte)
            return
        notes[_START] = offset - count
        self.block[count >> 1] = self.byte(count - 1) | byte << 8 if count & 1 else byte
        if count < _BLOCK_BYTES - 1:
            notes[_UNWRITTEN] = count + 1
        else:
            self.write_block(slot, notes[_START])
