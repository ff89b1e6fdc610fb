"""Saves to two slots in turn, so that a power cut leaves the old or the new weights.

A slot holds a seal, a sequence number, a checkpoint and, if there is room, the tuned settings.
The seal is broken first and made last. A sealed slot that cannot be used is left alone.
"""

from learnling.native import TYPE_CHECKING, const
from learnling.storage.checkpoint import DAMAGED, FOREIGN, NOT_A_CHECKPOINT, SOUND, Checkpoint
from learnling.storage.crc import CRC_BYTES
from learnling.storage.tuning import Tuning

if TYPE_CHECKING:
    from typing import Protocol

    class Medium(Protocol):
        """Numbered slots of bytes, which read as 255 until they are written."""

        slots: int  # at least 2, or 0 where nothing can be saved
        slot_bytes: int
        eeprom: bool  # written slowly, in the background; other programs leave their bytes in it

        def ready(self) -> bool:
            """Whether a write would start at once."""

        def read(self, slot: int, offset: int) -> int: ...
        def write(self, slot: int, offset: int, byte: int) -> None: ...
        def flush(self) -> bool:
            """End a slot's writes, and say whether all of them worked."""


CHECKPOINT_AT = const(2)
_SEAL_AT = const(0)
_SEQUENCE_AT = const(1)
OPEN = const(255)
_SEALED = const(0xA5)
NO_SLOT = const(-1)
LARGE_BYTES = const(8192)  # a checkpoint beyond this is too slow to move a byte at a time

# `trouble` is one of these, or a checkpoint's finding where refused slots leave no room to save.
UNWRITABLE = const(5)
_BLANK = const(6)


class Store:
    """To save: if open returns true, call write until it returns false."""

    def __init__(self, checkpoint: Checkpoint, tuning: Tuning, medium: "Medium") -> None:
        self.checkpoint = checkpoint
        self.tuning = tuning
        self.medium = medium
        self.tuning_at = CHECKPOINT_AT + checkpoint.size
        self.tuning_bytes = 4 * tuning.saved
        self.size = self.tuning_at + self.tuning_bytes + CRC_BYTES
        if self.size > medium.slot_bytes:
            self.size = self.tuning_at
        self.sequence = 0
        self.offset = 0
        self.clear()

    def clear(self) -> None:
        self.current = NO_SLOT  # the newest sound slot
        self.spare = NO_SLOT  # where the next save goes
        self.reserve = NO_SLOT  # and the one after, while there is no current slot
        self.refused = False  # some slot must be left alone
        self.obstacle = SOUND  # the trouble that they make when they leave no spare
        self.trouble = SOUND

    def scan(self) -> None:
        """Look at every slot, to find the newest sound one and a spare."""
        self.clear()
        blank = NO_SLOT
        for slot in range(self.medium.slots):
            finding = self.examine(slot)
            if finding == SOUND:
                sequence = self.medium.read(slot, _SEQUENCE_AT)
                if self.current == NO_SLOT or (sequence - self.sequence) & 255 < 128:
                    self.spare = self.current
                    self.current = slot
                    self.sequence = sequence
                else:
                    self.spare = slot
            elif finding != _BLANK:
                self.refused = True
                self.obstacle = finding if self.medium.eeprom else UNWRITABLE
            elif blank == NO_SLOT:
                blank = slot
            elif self.reserve == NO_SLOT:
                self.reserve = slot
        if self.spare == NO_SLOT:
            self.spare = blank
        if self.spare == NO_SLOT:
            self.trouble = self.obstacle

    def examine(self, slot: int) -> int:
        medium = self.medium
        checkpoint = self.checkpoint
        seal = medium.read(slot, _SEAL_AT)
        if seal == OPEN:
            return _BLANK
        checkpoint.rewind()
        for offset in range(CHECKPOINT_AT, medium.slot_bytes):
            if not checkpoint.verify(medium.read(slot, offset)):
                if medium.eeprom and seal != _SEALED and checkpoint.finding == NOT_A_CHECKPOINT:
                    return _BLANK
                return checkpoint.finding
            if checkpoint.finding == FOREIGN and not medium.eeprom:
                return FOREIGN  # or damaged, but there may be many files, and each is left alone
        return DAMAGED

    def refuses(self, slot: int) -> bool:
        finding = self.examine(slot) if self.refused else SOUND
        return finding != SOUND and finding != _BLANK

    def make_room(self) -> None:
        """On a person's order, give up an EEPROM's refused slots if they leave no other.

        Files stay, since their owner can choose which to delete.
        """
        if self.spare == NO_SLOT and self.medium.eeprom:
            for slot in range(self.medium.slots - 1, -1, -1):
                if slot != self.current:
                    self.medium.write(slot, _SEAL_AT, OPEN)
                    self.reserve = self.spare
                    self.spare = slot
            self.refused = False

    def load(self) -> None:
        if self.current != NO_SLOT:
            self.checkpoint.rewind()
            for offset in range(CHECKPOINT_AT, self.tuning_at):
                self.checkpoint.absorb(self.medium.read(self.current, offset))

    def load_tuning(self) -> None:
        if self.current == NO_SLOT or self.size == self.tuning_at:
            return
        self.checkpoint.crc.clear()
        for index in range(self.tuning_bytes + CRC_BYTES):
            byte = self.medium.read(self.current, self.tuning_at + index)
            if index < self.tuning_bytes:
                self.checkpoint.crc.add(byte)
            elif byte != self.tuning_byte(index):
                return
        for index in range(self.tuning.saved):
            at = self.tuning_at + 4 * index
            value = (self.medium.read(self.current, at + 3) ^ 128) - 128
            for offset in range(at + 2, at - 1, -1):
                value = value * 256 + self.medium.read(self.current, offset)
            self.tuning.assign(index, value)
        self.tuning.retune()

    def tuning_byte(self, index: int) -> int:
        crc = self.checkpoint.crc
        if index == 0:
            crc.clear()
        if index >= self.tuning_bytes:
            index -= self.tuning_bytes
            return crc.byte(index) ^ self.tuning.signature[index]
        byte = self.tuning.value(index >> 2) >> 8 * (index & 3) & 255
        crc.add(byte)
        return byte

    def open(self) -> bool:
        if self.spare == NO_SLOT:
            self.trouble = self.obstacle
            return False
        self.medium.flush()  # in case the last writing was given up
        self.checkpoint.rewind()
        self.offset = 0
        return True

    def write(self) -> bool:
        """Write the slot's next byte, and say whether there is more to do."""
        offset = self.offset
        if offset == _SEAL_AT:
            self.put(OPEN)
        elif offset == _SEQUENCE_AT:
            self.put((self.sequence + 1) & 255)
        elif offset < self.tuning_at:
            self.put(self.checkpoint.emit())
        elif offset < self.size:
            self.put(self.tuning_byte(offset - self.tuning_at))
        elif offset == self.size:
            self.medium.write(self.spare, _SEAL_AT, _SEALED)
            self.offset += 1
        else:
            self.commit()
            return False
        return True

    def put(self, byte: int) -> None:
        self.medium.write(self.spare, self.offset, byte)
        self.offset += 1

    def commit(self) -> None:
        if not self.medium.flush():
            self.trouble = UNWRITABLE
            return
        saved = self.spare
        self.spare = self.reserve if self.current == NO_SLOT else self.current
        self.current = saved
        self.sequence = (self.sequence + 1) & 255
        self.trouble = SOUND
