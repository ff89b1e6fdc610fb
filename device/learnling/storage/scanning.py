"""Checks a checkpoint in a file, a piece at a time: the heap may have no room for the whole."""

import struct
from binascii import crc32

from learnling.native import TYPE_CHECKING, const
from learnling.storage.checkpoint import HEADER, HEADER_BYTES
from learnling.storage.crc import CRC_BYTES

if TYPE_CHECKING:
    from io import BufferedIOBase

_PIECE_BYTES = const(512)


def is_intact(header: bytes, file: "BufferedIOBase") -> bool:
    """Whether the weights and the sum that this header calls for come next in the file."""
    if len(header) < HEADER_BYTES:
        return False
    crc = crc32(header)
    for left in range(2 * struct.unpack(HEADER, header)[-1], 0, -_PIECE_BYTES):
        crc = crc32(file.read(min(left, _PIECE_BYTES)), crc)
    return file.read(CRC_BYTES) == struct.pack("<I", crc)
