"""Holds the latest rows in a ring, keeps a copy of it after a failure, and sends what is asked for.

The robot sends nothing unasked, so a terminal that has stopped reading cannot hold a step up.
"""

from learnling.buffers import octets, words
from learnling.native import TYPE_CHECKING, const, micropython, ptr8, ptr16

if TYPE_CHECKING:
    from collections.abc import Callable

    from learnling.native import Buffer

# What can be asked for, in the order of the protocol's commands. The last two are text.
LIVE = const(0)
KEPT = const(1)
COLUMNS = const(2)
CAUSE = const(3)
OLDEST = const(-1)  # in place of a row's number

# What `send` has done.
BLOCKED = const(0)
SENDING = const(1)
ANSWERED = const(2)

# The slots of `places`: these for the live ring, and then the same for the kept one.
_NEXT = const(0)
HELD = const(1)
_NUMBER = const(2)  # of the next row
PLACES = const(3)

_MASK = const(65535)
_PREFIX = b"row "
_DIGITS_AT = const(4)
_DIGIT_0 = const(48)
_LETTER_A = const(97)
# The robot hears no `pause` during an answer, so that ends after so many bytes, or steps.
_PAGE_BYTES = const(1024)  # under 256 rows
_PAGE_STEPS = const(4)


class Tracer:
    """A target supplies the memory and the port, in the methods that are only declared here."""

    store: "Callable[[int], int]"  # the recorder's row, in this slot; returns the next slot
    snapshot: "Callable[[], None]"  # copy the live ring to the kept one
    fetch: "Callable[[int, int], bool]"  # a source's slot, into `taken`; false if there is none
    transmit: "Callable[[int], int]"  # some of `line`, from here; returns how far it has got

    def __init__(self, width: int) -> None:
        self.places = words(2 * PLACES)
        self.taken: Buffer = words(width)
        self.line = octets(_DIGITS_AT + 4 * (1 + width) + 2)
        for at, byte in enumerate(_PREFIX):
            self.line[at] = byte
        self.line[-2], self.line[-1] = b"\r\n"
        self.page_rows = max(1, _PAGE_BYTES // len(self.line))
        self.source = self.wanted = self.sent = self.rows_sent = self.asked_at = 0

    def add(self) -> None:
        places = self.places
        slot = places[_NEXT]
        places[_NEXT] = self.store(slot)
        if slot == places[HELD]:
            places[HELD] = (slot + 1) & _MASK
        places[_NUMBER] = (places[_NUMBER] + 1) & _MASK

    def keep(self) -> None:
        """A robot that is switched on to be examined may stop at once, and must spoil nothing."""
        places = self.places
        if places[HELD] or not places[PLACES + HELD]:
            for at in range(PLACES):
                places[PLACES + at] = places[at]
            self.snapshot()

    def begin(self, source: int, first: int) -> None:
        """Start an answer, from the row of this number."""
        self.source = source
        if first == OLDEST:  # ask for one that is not there yet
            first = self.places[PLACES * source + _NUMBER] + 1 if source <= KEPT else 0
        self.wanted = first & _MASK
        self.sent = len(self.line)
        self.rows_sent = 0
        self.asked_at = self.places[_NUMBER]

    def send(self) -> int:
        before = self.sent
        if before == len(self.line):
            overdue = (self.places[_NUMBER] - self.asked_at) & _MASK > _PAGE_STEPS
            if self.rows_sent >= (1 if overdue else self.page_rows) or not self.take():
                return ANSWERED
            self.spell()
            self.wanted = (self.wanted + 1) & _MASK
            self.rows_sent = (self.rows_sent + 1) & 255
            self.sent = before = 0
        self.sent = self.transmit(before)
        return BLOCKED if self.sent == before else SENDING

    def take(self) -> bool:
        """The row that is wanted or, if a ring does not have it, its oldest."""
        source = self.source
        slot = self.wanted
        if source <= KEPT:
            places = self.places
            at = PLACES * source
            behind = min((places[at + _NUMBER] - slot) & _MASK, places[at + HELD])
            self.wanted = (places[at + _NUMBER] - behind) & _MASK
            if not behind:
                return False
            slot = places[at + _NEXT]
            slot = (slot - behind + (places[at + HELD] if slot < behind else 0)) & _MASK
        return self.fetch(source, slot)

    @micropython.viper
    def spell(self):
        """Its number and then its words, in hexadecimal."""
        line = ptr8(self.line)
        taken = ptr16(self.taken)
        word = int(self.wanted)
        width = int(len(self.taken))  # noqa: RUF046
        at = _DIGITS_AT
        for index in range(width + 1):
            for _ in range(4):
                digit = word >> 12 & 15
                line[at] = digit + (_DIGIT_0 if digit < 10 else _LETTER_A - 10)
                word = word << 4 & _MASK
                at += 1
            if index < width:
                word = taken[index]
