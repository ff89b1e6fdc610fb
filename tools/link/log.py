"""The monitor's CSV log."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple
from datetime import datetime
from pathlib import Path

from learnling.errors import Refusal

from .link import Report

COLUMNS = ("time", "episode", "phase", "steps", "return", "ended")
LONGEST_HEADER = 100


@contextmanager
def episode_log(path: Path) -> Iterator[Callable[[Report], None]]:
    """Adds to an earlier log, and refuses any other file. Each row is on disk at once."""
    earlier = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    if earlier and next(csv.reader(earlier[:LONGEST_HEADER].splitlines())) != list(COLUMNS):
        raise Refusal(f"{path} exists and is not a monitor's log: choose another name")
    with path.open("a", newline="", encoding="utf-8", buffering=1) as file:
        writer = csv.writer(file)
        if not earlier:
            writer.writerow(COLUMNS)
        elif not earlier.endswith("\n"):
            writer.writerow(())

        def add(report: Report) -> None:
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            writer.writerow((now, *astuple(report)))

        yield add
