"""The checkpoint format: header, weights, CRC-32. It streams, so no copy of the weights is made."""

import struct

from learnling.agent import Agent
from learnling.crc import Crc
from learnling.errors import Refusal
from learnling.native import const

VERSION = const(1)
HEADER_BYTES = const(26)
_HEADER = "<3sB7s7sH4sH"  # magic, version, task, agent, period in ms, layout sum, count of weights
_VERSION_AT = const(3)
_CRC_BYTES = const(4)

# What verification can find.
SOUND = const(0)
FOREIGN = const(1)
DAMAGED = const(2)
NEWER = const(3)
NOT_A_CHECKPOINT = const(4)


class Checkpoint:
    """One agent's weights as bytes. Call rewind, then emit, verify or absorb `size` times."""

    def __init__(self, agent: Agent, task_name: str, period_ms: int) -> None:
        self.agent = agent
        self.crc = Crc()
        numbers = agent.observations.layout() + agent.actions.layout() + agent.layout()
        for byte in " ".join(
            [task_name, agent.name] + [str(number) for number in numbers]
        ).encode():
            self.crc.add(byte)
        layout = bytes(self.crc.byte(index) for index in range(_CRC_BYTES))
        names = task_name.encode(), agent.name.encode()
        count = len(agent.weights)
        self.header = struct.pack(
            _HEADER, b"LLC", VERSION, names[0], names[1], period_ms, layout, count
        )
        self.crc_at = HEADER_BYTES + 2 * count
        self.size = self.crc_at + _CRC_BYTES
        self.rewind()

    def rewind(self) -> None:
        self.position = 0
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

    def verify(self, byte: int) -> None:
        """Check the next byte, changing no weight. The result is in `finding`."""
        position = self.position
        self.position += 1
        finding = SOUND
        if position >= self.crc_at:
            if position >= self.size or byte != self.crc.byte(position - self.crc_at):
                finding = DAMAGED
        else:
            self.crc.add(byte)
        if position < HEADER_BYTES and byte != self.header[position]:
            if position < _VERSION_AT:
                finding = NOT_A_CHECKPOINT
            else:
                finding = NEWER if position == _VERSION_AT and byte > VERSION else FOREIGN
        if self.finding == SOUND:
            self.finding = finding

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

    def dump(self) -> bytes:
        self.rewind()
        return bytes(self.emit() for _ in range(self.size))

    def load(self, data: bytes, source: str) -> None:
        """Replace the weights, or refuse and leave them as they are."""
        self.rewind()
        for byte in data[: self.size + 1]:
            self.verify(byte)
        if self.finding == NOT_A_CHECKPOINT:
            raise Refusal(f"{source} is not a learnling checkpoint")
        if self.finding == NEWER:
            raise Refusal(f"{source} is from a newer learnling: upgrade to open it")
        if self.finding == FOREIGN and len(data) >= HEADER_BYTES:
            theirs, ours = _describe(data), _describe(self.header)
            detail = "another layout of " + ours if theirs == ours else f"{theirs}, not {ours}"
            raise Refusal(f"{source} is foreign: it is for {detail}")
        if self.finding or len(data) != self.size:
            raise Refusal(f"{source} is damaged: its length or checksum is wrong")
        self.rewind()
        for byte in data:
            self.absorb(byte)


def _describe(data: bytes) -> str:
    _, _, task, agent, period_ms, _, count = struct.unpack_from(_HEADER, data)
    task, agent = (repr(name.rstrip(b"\0"))[2:-1] for name in (task, agent))
    return f"{agent} on {task} ({count} weights, {period_ms} ms a step)"
