"""MicroPython's side of a tracer: rings on the heap during a run, and the kept one in a file."""

import gc
import json
import os

from learnling.buffers import table, words
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING, const, micropython, ptr16
from learnling.storage.files import make_folder
from learnling.trace.tracer import CAUSE, HELD, KEPT, LIVE, PLACES, Tracer

if TYPE_CHECKING:
    from typing import Any

    from learnling.native import Buffer

_VERSION = const(1)  # of the file
_MOST_WORDS = const(4000)  # of each ring
_HEAP_SHARE = const(24)  # so that the two take at most a sixth of what is free
_ENOUGH_ROWS = const(200)
_ENOUGH_MS = const(10000)
_LONGEST_CAUSE = const(200)
_ROOM_BYTES = const(131072)  # of storage, which is left for the weights
# To spare the flash, failures that come thick and fast are not all written.
_BURST = const(8)
_WRITE_EVERY_US = const(10000000)


@micropython.viper
def _copy(target: ptr16, to: int, source: ptr16, start: int, count: int):
    for index in range(count):
        target[to + index] = source[start + index]


class BoardTracer(Tracer):
    def __init__(self, row: "Buffer", columns: str, port: "Any", clock: "Any") -> None:
        super().__init__(len(row))
        self.row = row
        self.width = len(row)
        self.columns = columns
        self.port = port
        self.clock = clock
        self.sources = [row, row, self.as_rows(columns), row]
        self.path = ""  # while it is open
        self.next_cause = ""
        self.followed = self.unwritten = self.has_room = False
        self.writes = _BURST
        self.wrote_at = 0
        self.resize(1)

    def as_rows(self, text: str) -> "Buffer":
        data = text.encode()
        return table("H", data + bytes(-len(data) % (2 * self.width)))

    def resize(self, rows: int) -> None:
        self.sources[: KEPT + 1] = [words(rows * self.width), words(rows * self.width)]
        self.rows = rows
        self.blame("")
        for at in range(2 * PLACES):
            self.places[at] = 0

    def blame(self, cause: str) -> None:
        self.sources[CAUSE] = self.as_rows(cause)
        self.cause = cause

    def open(self, path: str, period_ms: int) -> None:
        """Before a run: take some heap, and what was kept in that file."""
        self.followed = False
        if self.path:
            return
        free = gc.mem_free() if ON_MICROPYTHON else 1 << 20  # type: ignore[attr-defined]
        rows = max(_ENOUGH_ROWS, _ENOUGH_MS // max(period_ms, 1))
        rows = min(rows, min(_MOST_WORDS, free // _HEAP_SHARE) // self.width)
        while rows > self.rows:
            try:
                self.resize(rows)
            except MemoryError:
                rows //= 2
        self.path = path
        try:
            self.read()
        except (OSError, ValueError, TypeError, IndexError, MemoryError):
            pass  # then nothing is kept

    def close(self) -> None:
        """After a run. A monitor may still want its last rows."""
        if self.unwritten:
            self.write()
        self.has_room = False
        if not self.followed:
            self.path = ""
            self.resize(1)

    def keep_for(self, cause: str) -> None:
        """After a fault."""
        self.next_cause = cause[:_LONGEST_CAUSE]
        super().keep()

    def keep(self) -> None:
        self.keep_for("")
        now = self.clock.ticks_us()
        earned = abs(self.clock.ticks_diff(now, self.wrote_at)) // _WRITE_EVERY_US
        if self.path and self.writes + earned:
            self.writes = min(self.writes + earned, _BURST) - 1
            self.wrote_at = now
            self.write()

    def begin(self, source: int, first: int) -> None:
        self.followed = True
        super().begin(source, first)

    def store(self, slot: int) -> int:
        width = self.width
        _copy(self.sources[LIVE], slot * width, self.row, 0, width)
        return (slot + 1) % self.rows

    def snapshot(self) -> None:
        _copy(self.sources[KEPT], 0, self.sources[LIVE], 0, self.places[HELD] * self.width)
        self.blame(self.next_cause)
        self.unwritten = True

    def fetch(self, source: int, slot: int) -> bool:
        rows = self.sources[source]
        start = slot * self.width
        if start < len(rows):
            _copy(self.taken, 0, rows, start, self.width)
        return start < len(rows)

    def transmit(self, sent: int) -> int:
        return sent + (self.port.write_some(self.line, sent) if self.port.room() > 0 else 0)

    def write(self) -> None:
        try:
            if not self.has_room and hasattr(os, "statvfs"):  # slow, so once a run
                facts = os.statvfs(".")
                self.has_room = facts[1] * facts[4] >= _ROOM_BYTES
            if self.has_room:
                places = list(self.places)[PLACES:]
                head = json.dumps([_VERSION, self.columns, self.cause, places])
                make_folder()
                with open(self.path, "wb") as file:
                    file.write(head.encode() + b"\n")
                    file.write(memoryview(self.sources[KEPT])[: places[HELD] * self.width])
        except (OSError, MemoryError):
            pass  # the robot matters more than its trace
        self.unwritten = False

    def read(self) -> None:
        with open(self.path, "rb") as file:
            version, columns, cause, places = json.loads(file.readline())
            if version != _VERSION or columns != self.columns:
                return
            count = places[HELD] * self.width
            if count > len(self.sources[KEPT]):  # that run had more heap
                self.sources[KEPT] = words(count)
            if file.readinto(self.sources[KEPT]) == 2 * count:
                self.blame(cause)
                for at in range(PLACES):
                    self.places[PLACES + at] = places[at]
