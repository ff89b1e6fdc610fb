"""The protocol's text in two thirds of its size, since machine code keeps it on the heap."""

from learnling.buffers import longs
from learnling.native import const, ptr8

# A byte below _COPY is itself. Any other starts a copy of plain bytes that lie earlier in the
# stream: it has 4 bits of their count and the top 3 of their place, and the next byte has the rest.
_COPY = const(128)
_SHORTEST = const(3)
_LONGEST = _SHORTEST + 15
_REACH = 2048

# The slots of `cursor`, which is an array because no Python object on the board has them.
_IN_STREAM = const(0)
_IN_TEXT = const(1)


def pack(text: bytes) -> bytes:
    """The text must be ASCII."""
    stream, plain, at = bytearray(), bytearray(), 0  # `plain` is the stream with its copies masked
    while at < len(text):
        pieces = (text[at : at + count] for count in range(_LONGEST, _SHORTEST - 1, -1))
        piece = next((each for each in pieces if each in plain[:_REACH]), b"")
        if len(piece) >= _SHORTEST:
            place = plain.index(piece)
            stream += bytes([_COPY | len(piece) - _SHORTEST << 3 | place >> 8, place & 255])
            plain += bytes([_COPY, _COPY])
            at += len(piece)
        else:
            stream.append(text[at])
            plain.append(text[at])
            at += 1
    return bytes(stream)


class PackedText:
    """Is indexed like the bytes that it stands for. Going forward is quick."""

    def __init__(self, text: bytes) -> None:
        self.stream = pack(text)
        self.cursor = longs(2)

    def __getitem__(self, index: int) -> int:
        stream = ptr8(self.stream)
        at = self.cursor[_IN_STREAM]
        into = index - self.cursor[_IN_TEXT]
        if into < 0:
            at = 0
            into = index
        while True:
            source = at
            count = size = 1
            if stream[at] >= _COPY:
                source = (stream[at] & 7) << 8 | stream[at + 1]
                count = (stream[at] >> 3 & 15) + _SHORTEST
                size = 2
            if into < count:
                self.cursor[_IN_STREAM] = at
                self.cursor[_IN_TEXT] = index - into
                return stream[source + into]
            into -= count
            at += size
