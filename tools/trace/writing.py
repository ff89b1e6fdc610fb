"""From a Recorder's words to the rows of a CSV."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import TextIO

from learnling.errors import Refusal
from learnling.runtime.recorder import DOUBTFUL, ENDED, LATE, LEARNING, STARTED, TIME_BITS
from learnling.task import Task

from .columns import FIRST, LAST, is_sensed, signals_of

_LEADING_WORDS = 4  # before the signals


class TraceWriter:
    def __init__(self, file: TextIO, task: Task) -> None:
        self.signals = signals_of(task)
        self.outputs = sum(signal.kind == "action" for signal in self.signals)
        self.shown = is_sensed(task) + [True] * (len(self.signals) - len(task.sense))
        self.rows = csv.writer(file)
        headings = (signal.heading for signal in compress(self.signals, self.shown))
        self.rows.writerow((*FIRST, *headings, *LAST))
        self.words: list[int] = []
        self.microseconds = self.episode = self.step = 0

    def add(self, word: int) -> None:
        self.words.append(word)
        if len(self.words) == _LEADING_WORDS + len(self.signals):
            self.write(*self.words)
            self.words.clear()

    def write(self, high: int, low: int, flags: int, reward: int, *values: int) -> None:
        self.microseconds += high << TIME_BITS | low if self.episode else 0
        self.episode += bool(flags & STARTED)
        self.step = 0 if flags & STARTED else self.step + 1
        cells: list[object] = list(compress(values, self.shown))
        if flags & ENDED:
            cells[-self.outputs :] = [""] * self.outputs
        cells.append("" if flags & STARTED else reward)
        cells += (int(bool(flags & flag)) for flag in (LEARNING, ENDED, DOUBTFUL, LATE))
        self.rows.writerow((f"{self.microseconds / 1e6:.4f}", self.episode, self.step, *cells))


def require_free(path: Path) -> None:
    """An earlier trace may be replaced, but no other file."""
    start = ",".join(FIRST).encode()
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if start not in file.read(len(start) + 3):
                raise Refusal(f"{path} exists and is not a trace: choose another name")


@contextmanager
def trace_to(path: Path, task: Task) -> Iterator[Callable[[int], None]]:
    """Gives what takes each word. The rows before a fault or Ctrl-C are kept."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        yield TraceWriter(file, task).add
