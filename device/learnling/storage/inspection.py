"""Says, for a person, why a checkpoint cannot be used. A board loads this only when it must."""

import struct

from learnling.errors import Refusal
from learnling.storage.checkpoint import HEADER, HEADER_BYTES, MAGIC, VERSION
from learnling.storage.crc import CRC_BYTES, crc_of


def stated_size(header: bytes) -> int:
    count: int = struct.unpack_from(HEADER, header)[-1]
    return HEADER_BYTES + 2 * count + CRC_BYTES


def describe(header: bytes) -> str:
    _, _, label, period_ms, _, count = struct.unpack_from(HEADER, header)
    names = repr(label.rstrip(b"\0"))[2:-1].replace(" ", " on ", 1)
    return f"{names} ({count} weights, {period_ms} ms a step)"


def require_whole(data: bytes, source: str) -> None:
    if not data.startswith(MAGIC):
        raise Refusal(f"{source} is not a learnling checkpoint")
    version = data[len(MAGIC)] if len(data) > len(MAGIC) else 0
    if version > VERSION:
        raise Refusal(f"{source} is from a newer learnling: upgrade to open it")
    if (
        version != VERSION
        or len(data) < HEADER_BYTES
        or len(data) != stated_size(data)
        or crc_of(memoryview(data)[:-CRC_BYTES]) != data[-CRC_BYTES:]
    ):
        raise Refusal(f"{source} is damaged: its length or checksum is wrong")


def require_match(data: bytes, header: bytes, source: str) -> None:
    """Refuse all but a whole checkpoint that starts with this header."""
    require_whole(data, source)
    if not data.startswith(header):
        theirs, ours = describe(data), describe(header)
        detail = "another layout of " + ours if theirs == ours else f"{theirs}, not {ours}"
        raise Refusal(f"{source} is foreign: it is for {detail}")
