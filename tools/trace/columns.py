"""A trace's columns. Each heading says all that a plot needs, so the file is a plain CSV."""

import re
from dataclasses import dataclass

from learnling.servo_steps import ServoSteps
from learnling.spaces import Box
from learnling.task import Task

FIRST = ("time", "episode", "step")
LAST = ("reward", "learning", "ended", "doubtful", "late")

# The roles of some signals.
SET_POINT = "set point"
COMMANDED = "commanded"  # an input that only repeats where a servo or a switch was sent
CHOICE = "choice"  # an action whose values have no order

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

    @property
    def heading(self) -> str:
        if not self.bounds:
            return self.label
        role = f", {self.role}" if self.role else ""
        return f"{self.label} [{self.bounds[0]} to {self.bounds[1]}{role}]"

    @classmethod
    def headed(cls, heading: str) -> Signal | None:
        if not (found := _HEADING.fullmatch(heading)):
            return None
        kind, name, unit, low, high, role = found.groups("")
        return cls(kind, name, unit, (int(low), int(high)) if low else None, role)


def signals_of(task: Task) -> list[Signal]:
    """In the order of a Recorder's row."""
    inputs, actions = task.observations, task.actions
    roles = dict.fromkeys(range(inputs.size - len(inputs.set_points), inputs.size), SET_POINT)
    if isinstance(actions, ServoSteps):
        roles |= dict.fromkeys(range(actions.joints.size), COMMANDED)
    readings = [Signal("reading", name) for name in task.sense._names]
    signals = readings + _signals_in(inputs, "input", roles)
    if isinstance(actions, Box):
        return signals + _signals_in(actions, "action", {})
    choices = ", ".join(f"{number} {name}" for number, name in enumerate(actions.names))
    return [*signals, Signal("action", "number", choices, (0, actions.count - 1), CHOICE)]


def is_sensed(task: Task) -> list[bool]:
    """For each slot of `sense`: an output's own stays 0."""
    own = [hasattr(part, "read") for part in task.parts]
    return own + [True] * (len(task.sense) - len(own))


def _signals_in(box: Box, kind: str, roles: dict[int, str]) -> list[Signal]:
    names = [name or str(at) for at, name in enumerate(box.names)]
    names[box.size - len(box.set_points) :] = [f"set {names[at]}" for at in box.set_points]
    return [
        Signal(kind, names[at], box.units[at], bounds, roles.get(at, ""))
        for at, bounds in enumerate(zip(box.low, box.high, strict=True))
    ]
