"""The checkpoint format: header, weights, CRC-32. It streams, so no copy of the weights is made."""

import struct

from learnling.agent import Agent
from learnling.native import TYPE_CHECKING, const
from learnling.storage.crc import CRC_BYTES, Crc, checksum

if TYPE_CHECKING:
    from typing import Any

MAGIC = b"LLC"
VERSION = const(1)
HEADER = "<3sB14sH4sH"  # magic, version, label, period in ms, layout sum, count of weights
HEADER_BYTES = const(26)
_VERSION_AT = const(3)
_COUNT_AT = const(24)

# What verification can find.
SOUND = const(0)
FOREIGN = const(1)
DAMAGED = const(2)
NEWER = const(3)
NOT_A_CHECKPOINT = const(4)


class Checkpoint:
    """One agent's weights as bytes. Call rewind, then emit, verify or absorb byte by byte."""

    def __init__(self, agent: Agent, task_name: str, period_ms: int) -> None:
        self.agent = agent
        self.crc = Crc()
        label = agent.name + " " + task_name
        numbers = agent.observations.layout() + agent.actions.layout() + agent.layout()
        layout = checksum((label, period_ms) + numbers)
        count = len(agent.weights)
        self.header = struct.pack(
            HEADER, MAGIC, VERSION, label.encode(), min(period_ms, 65535), layout, count
        )
        self.crc_at = HEADER_BYTES + 2 * count
        self.size = self.crc_at + CRC_BYTES
        self.rewind()

    def rewind(self) -> None:
        self.position = 0
        self.count = 0  # of weights, as the header under verification states it
        self.finding = SOUND
        self.crc.clear()

    def emit(self) -> int:
        position = self.position
        self.position += 1
        if position >= self.crc_at:
            return self.crc.byte(position - self.crc_at)
        if position < HEADER_BYTES:
            byte = self.header[position]
        else:
            byte = self.agent.weights[(position - HEADER_BYTES) >> 1] >> 8 * (position & 1) & 255
        self.crc.add(byte)
        return byte

    def verify(self, byte: int) -> bool:
        """Check the next byte, changing no weight, and say whether more are needed.

        The result is in `finding`. A foreign header is read to its own end, since damage can
        make a header look foreign.
        """
        position = self.position
        self.position += 1
        if position < HEADER_BYTES and byte != self.header[position]:
            if position <= _VERSION_AT:
                newer = position == _VERSION_AT and byte > VERSION
                self.finding = NEWER if newer else NOT_A_CHECKPOINT
                return False
            self.finding = FOREIGN
        if _COUNT_AT <= position < HEADER_BYTES:
            self.count |= byte << 8 * (position & 1)
        past = position - HEADER_BYTES - 2 * self.count
        if past < 0:
            self.crc.add(byte)
        elif past >= CRC_BYTES or byte != self.crc.byte(past):
            self.finding = DAMAGED
            return False
        return past < CRC_BYTES - 1

    def absorb(self, byte: int) -> None:
        """Take in the next byte of a checkpoint that has been verified."""
        position = self.position
        self.position += 1
        if HEADER_BYTES <= position < self.crc_at:
            index = (position - HEADER_BYTES) >> 1
            weights = self.agent.weights
            weights[index] = weights[index] | byte << 8 if position & 1 else byte
        if self.position == self.size:
            self.agent.restore()

    def sections(self) -> "tuple[Any, Any, bytes]":
        """The header, the weights themselves and the sum. Every target is little-endian."""
        from binascii import crc32

        weights: Any = self.agent.weights
        return self.header, weights, struct.pack("<I", crc32(weights, crc32(self.header)))

    def dump(self) -> bytes:
        return b"".join(bytes(section) for section in self.sections())

    def load(self, data: bytes, source: str) -> None:
        """Replace the weights, or refuse and leave them as they are."""
        from learnling.storage.inspection import require_match

        require_match(data, self.header, source)
        self.rewind()
        for byte in data:
            self.absorb(byte)
