"""A trace's columns, from their headings."""

import re
from dataclasses import dataclass

FIRST = ("time", "episode", "step")
LAST = ("reward", "learning", "ended", "doubtful", "late", "dropped")

_HEADING = re.compile(
    r"(reading|input|action) (.*?)(?: \((.*)\))?(?: \[(-?\d+) to (-?\d+)(?:, ([a-z ]+))?\])?", re.S
)


@dataclass(frozen=True)
class Signal:
    kind: str  # reading, input or action
    name: str
    unit: str = ""
    bounds: tuple[int, int] | None = None
    role: str = ""

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name}" + (f" ({self.unit})" if self.unit else "")

    @classmethod
    def headed(cls, heading: str) -> Signal | None:
        if not (found := _HEADING.fullmatch(heading)):
            return None
        kind, name, unit, low, high, role = found.groups("")
        return cls(kind, name, unit, (int(low), int(high)) if low else None, role)
