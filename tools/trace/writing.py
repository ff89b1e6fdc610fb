"""From a Recorder's rows to those of a CSV."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from learnling.errors import Refusal
from learnling.trace import recorder
from learnling.trace.recorder import DOUBTFUL, ENDED, FLAG_BITS, LATE, LEARNING, MASK, SIGNALS

from .columns import FIRST, LAST

_SIGN = 32768


class TraceWriter:
    def __init__(self, file: TextIO, columns: str) -> None:
        headings = columns.split("\n")
        self.width = SIGNALS + len(headings)
        self.outputs = sum(heading.startswith("action ") for heading in headings)
        self.file = file
        self.rows = csv.writer(file)
        self.rows.writerow((*FIRST, *headings, *LAST))
        self.words: list[int] = []
        self.clock = self.microseconds = self.episode = self.step = 0

    def add_mark(self, value: int) -> None:
        self.words.append(value + _SIGN)
        if len(self.words) == self.width:
            self.write(self.words)
            self.words.clear()

    def write(self, row: Sequence[int], dropped: int = 0) -> None:
        low, flags, step, *words = row
        clock = (flags >> FLAG_BITS << 16 | low) << recorder.TIME_SHIFT
        self.microseconds += (clock - self.clock) & recorder.LAST_US if self.episode else 0
        self.clock = clock
        self.step += dropped + 1
        if flags & recorder.FIRST or self.step & MASK != step or not self.episode:
            self.episode += 1
            self.step = step
        cells: list[object] = [(word ^ _SIGN) - _SIGN for word in words]
        reward = cells.pop(0)
        if flags & ENDED:
            cells[-self.outputs :] = [""] * self.outputs
        cells.append("" if flags & recorder.FIRST else reward)
        cells += (int(bool(flags & flag)) for flag in (LEARNING, ENDED, DOUBTFUL, LATE))
        time = f"{self.microseconds / 1e6:.4f}"
        self.rows.writerow((time, self.episode, self.step, *cells, dropped))


def require_free(path: Path) -> None:
    """An earlier trace may be replaced, but no other file."""
    start = ",".join(FIRST).encode()
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if start not in file.read(len(start) + 3):
                raise Refusal(f"{path} exists and is not a trace: choose another name")


@contextmanager
def trace_to(path: Path, columns: str) -> Iterator[TraceWriter]:
    """The rows before a fault or Ctrl-C are kept."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        yield TraceWriter(file, columns)
