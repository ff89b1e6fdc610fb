"""The headings of a row's signals. Each says all that a plot needs, so a trace is a plain CSV."""

from learnling.native import TYPE_CHECKING
from learnling.spaces import Box
from learnling.trace.recorder import sensed_slots

if TYPE_CHECKING:
    from learnling.task import Task

# The roles of some signals.
SET_POINT = "set point"
COMMANDED = "commanded"  # an input that only repeats where a servo or a switch was sent
CHOICE = "choice"  # an action whose values have no order


def columns_of(task: "Task") -> str:
    """A line for each."""
    inputs, actions = task.observations, task.actions
    roles = {inputs.size - 1 - back: SET_POINT for back in range(len(inputs.set_points))}
    for at in range(actions.joints.size if hasattr(actions, "joints") else 0):
        roles[at] = COMMANDED
    headings = ["reading " + task.sense._names[slot] for slot in sensed_slots(task)]
    headings += _headings_in(inputs, "input", roles)
    if isinstance(actions, Box):
        headings += _headings_in(actions, "action", {})
    else:
        choices = ", ".join(f"{number} {name}" for number, name in enumerate(actions.names))
        headings.append(_heading("action number", choices, 0, actions.count - 1, CHOICE))
    return "\n".join(" ".join(heading.replace("\0", " ").split()) for heading in headings)


def _headings_in(box: Box, kind: str, roles: "dict[int, str]") -> "list[str]":
    measured = box.size - len(box.set_points)
    names = [box.names[at] or str(at) for at in range(measured)]
    names += ["set " + names[at] for at in box.set_points]
    return [
        _heading(f"{kind} {name}", box.units[at], box.low[at], box.high[at], roles.get(at, ""))
        for at, name in enumerate(names)
    ]


def _heading(name: str, unit: str, low: int, high: int, role: str) -> str:
    unit, role = unit and f" ({unit})", role and ", " + role
    return f"{name}{unit} [{low} to {high}{role}]"
