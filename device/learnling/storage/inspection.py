"""Says, for a person, why a checkpoint cannot be used. A board loads this only when it must."""

import struct

from learnling.errors import Refusal
from learnling.storage.checkpoint import HEADER, HEADER_BYTES, MAGIC, VERSION
from learnling.storage.crc import CRC_BYTES, crc_of


def stated_size(header: bytes) -> int:
    count: int = struct.unpack_from(HEADER, header)[-1]
    return HEADER_BYTES + 2 * count + CRC_BYTES


def names_in(header: bytes) -> "tuple[str, str]":
    """The agent's, and the start of the task's."""
    label = struct.unpack_from(HEADER, header)[2]
    agent, _, task = repr(label.rstrip(b"\0"))[2:-1].partition(" ")
    return agent, task


def describe(header: bytes) -> str:
    _, _, _, period_ms, _, count = struct.unpack_from(HEADER, header)
    agent, task = names_in(header)
    return f"{agent} on {task} ({count} weights, {period_ms} ms a step)"


def require_whole(data: bytes, source: str) -> None:
    intact = (
        len(data) >= HEADER_BYTES
        and len(data) == stated_size(data)
        and crc_of(memoryview(data)[:-CRC_BYTES]) == data[-CRC_BYTES:]
    )
    require_readable(data, intact, source)


def require_readable(data: bytes, intact: bool, source: str) -> None:
    """The data may end after the header. `intact` says that the length and the sum are right."""
    if not data.startswith(MAGIC):
        raise Refusal(f"{source} is not a learnling checkpoint")
    version = data[len(MAGIC)] if len(data) > len(MAGIC) else 0
    if version > VERSION:
        raise Refusal(f"{source} is from a newer learnling: upgrade to open it")
    if version != VERSION or not intact:
        raise Refusal(f"{source} is damaged: its length or checksum is wrong")


def require_match(data: bytes, header: bytes, source: str) -> None:
    """Refuse all but a whole checkpoint that starts with this header."""
    require_whole(data, source)
    require_header(data, header, source)


def require_header(data: bytes, header: bytes, source: str) -> None:
    if not data.startswith(header):
        theirs, ours = describe(data), describe(header)
        detail = "another layout of " + ours if theirs == ours else f"{theirs}, not {ours}"
        (maker, its_task), (agent, task) = names_in(data), names_in(header)
        if maker != agent and (task.startswith(its_task) or its_task.startswith(task)):
            detail += f". To change to {maker}, give it to deploy or sim as --load, with no --agent"
        raise Refusal(f"{source} is foreign: it is for {detail}")
