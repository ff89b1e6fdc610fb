"""A trace's file, as arrays."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from learnling.errors import Refusal

from .columns import FIRST, LAST, Signal

type Floats = NDArray[np.float64]


@dataclass
class Trace:
    """An empty cell is NaN."""

    plain: dict[str, Floats]  # the columns that every trace has
    signals: dict[Signal, Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.plain[name]

    def of_kind(self, kind: str) -> dict[Signal, Floats]:
        return {signal: values for signal, values in self.signals.items() if signal.kind == kind}

    def between(self, first: float, last: float) -> Trace:
        """The rows of these seconds."""
        rows = (self["time"] >= first) & (self["time"] <= last)
        plain = {name: values[rows] for name, values in self.plain.items()}
        return Trace(plain, {signal: values[rows] for signal, values in self.signals.items()})

    def breaks(self) -> NDArray[np.bool_]:
        """The rows that do not follow from the one before: after a reset, or some that are lost."""
        return (np.diff(self["step"], prepend=np.nan) != 1) | (self["dropped"] > 0)

    def failures(self) -> NDArray[np.bool_]:
        """The rows that end an episode at a cost."""
        return (self["ended"] == 1) & (self["reward"] < 0)


def read_trace(path: Path) -> Trace:
    """Columns that someone has added are left out."""
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
        first_line = file.readline(1 << 16)
        # Where decimals have commas, a spreadsheet saves its cells apart by semicolons.
        delimiter = ";" if first_line.startswith("time;") else ","
        headings = [
            each.strip() for each in next(csv.reader([first_line.rstrip()], delimiter=delimiter))
        ]
        signals = {at: found for at, each in enumerate(headings) if (found := Signal.headed(each))}
        if not (signals and {*FIRST, *LAST} <= {*headings}):
            raise Refusal(f"{path} is not a trace: make one with --trace, as in `learnling sim`")
        wanted = [*map(headings.index, FIRST + LAST), *signals]
        rows = csv.reader(file, delimiter=delimiter)
        try:
            table = [
                [float(row[at].replace(",", ".") or "nan") for at in wanted]
                for row in rows
                if any(row)
            ]
        except ValueError, IndexError, csv.Error:
            raise Refusal(f"{path}:{rows.line_num + 1}: a number is missing or damaged") from None
    if not table:
        raise Refusal(f"{path} has no steps")
    columns = list(np.array(table).T)
    plain = dict(zip(FIRST + LAST, columns, strict=False))
    return Trace(plain, dict(zip(signals.values(), columns[len(plain) :], strict=True)))
