"""An agent that is only ever machine code, in a Robot's Python objects.

A Pico has no room for a heavy agent's modules and buffers beside its machine code.
"""

from learnling.agent import Agent
from learnling.native import TYPE_CHECKING
from learnling.parameters import Parameter
from learnling.runtime.linking import SETTINGS, give, stand_in
from learnling.runtime.mirror import MISSING, SPAN, Mirror
from learnling.runtime.twin import LEARNER, NOTHING, WHOLE, Twin

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from learnling.runtime.compiled import Compiled
    from learnling.runtime.mirror import Row
    from learnling.task import Task

_MIRRORED = ("learning", "random", "settings")  # the rest of it stays in the code's state


class Shell(Agent):
    """It has its weights and its calls once it is attached."""

    facts: "dict[str, Any]"

    def attach(self, compiled: "Compiled", layout: "dict[str, Any]") -> None:
        for name, value in stand_in(compiled, layout, self).items():
            setattr(self, name, value)
        give(compiled, SETTINGS, self.settings)

    def layout(self) -> "tuple[int, ...]":
        return tuple(self.facts["layout"])

    def size(self) -> int:
        return int(self.facts["size"])


def shell_for(
    name: str, layout: "dict[str, Any]", task: "type[Task]", given: "dict[str, float]"
) -> "type[Agent] | None":
    """None, if the machine code is of another shape than this task and these settings call for."""
    facts = layout["shell"]
    parameters = tuple(Parameter(*declared) for declared in facts["parameters"])
    observations, kind, actions = layout["spaces"]
    spaces = task.observations.layout(), type(task.actions).__name__, task.actions.layout()
    if spaces != (tuple(observations), kind, tuple(actions)):
        return None
    if any(each.fixed and each.name in given for each in parameters):
        return None
    return type("Shell", (Shell,), {"name": name, "PARAMETERS": parameters, "facts": facts})


class ShellMirror(Mirror):
    def rows(self, count: int) -> "Iterator[tuple[Row, Any, Any]]":
        agent = self.roots["agent"]
        for row, owner, value in super().rows(count):
            if owner is agent and row[1] not in _MIRRORED:
                self.found[-1] = MISSING
            elif value is not agent and not self.leads_within(row):
                yield row, owner, value

    def leads_within(self, row: "Row") -> bool:
        """Such as the session's last action, which no run takes over from the one before."""
        tables = [table for _, table in row[6:]] if row[2] == SPAN else []
        return any(isinstance(table, int) and self.found[table] is MISSING for table in tables)


class ShellTwin(Twin):
    """The agent's calls are machine code at every level."""

    def __init__(self, *arguments: "Any") -> None:
        super().__init__(*arguments)
        self.mirror = ShellMirror(self.mirror.table, self.mirror.roots, self.mirror.state)

    def take_over(self) -> None:
        self.level = LEARNER

    def relax(self) -> None:
        if self.level == LEARNER:
            self.mirror.pull(self.layout["rows"][LEARNER])
            self.level = NOTHING
        elif self.level == WHOLE:
            super().relax()
