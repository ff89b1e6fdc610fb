"""A robot in two forms: Python objects, and machine code that was made from such objects."""

from learnling.native import TYPE_CHECKING, const
from learnling.runtime.linking import SETTINGS, give, stand_down, stand_in
from learnling.runtime.mirror import Mirror, roots_of

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from learnling.runtime.compiled import Compiled
    from learnling.runtime.mirror import Row
    from learnling.runtime.session import Session

# How much of the robot is machine code at the moment.
NOTHING = const(0)
LEARNER = const(1)
WHOLE = const(2)


class Twin:
    """One form is current, and `level` changes last, so Ctrl-C cannot leave a mixture."""

    def __init__(
        self,
        compiled: "Compiled",
        layout: "dict[str, Any]",
        table: "Callable[[], Iterable[Row]]",
        session: "Session",
        controller: object = None,
    ) -> None:
        self.compiled = compiled
        self.layout = layout
        self.mirror = Mirror(table, dict(roots_of(session, controller)), compiled.state)
        self.session = session
        self.agent: Any = session.agent
        self.level = NOTHING
        self.most = len(layout["rows"]) - 1
        self.displaced: dict[str, Any] = {}  # of the agent's attributes

    def follow(self) -> None:
        """For objects that were made anew, beside machine code that has been running."""
        self.level = WHOLE
        self.mirror.trusting = True

    def hasten(self, level: int) -> str:
        """Go up to this level, or as near as the objects allow. Returns what kept it lower."""
        obstacle = ""
        level = min(level, self.most)
        if not self.level == level == WHOLE:
            self.relax()
        while self.level < level:
            misfit = self.mirror.push(self.layout["rows"][level])
            obstacle = misfit or obstacle
            if misfit:
                level -= 1
            elif level == LEARNER:
                self.take_over()
            else:
                self.session.task.io.board.scheduler = self.compiled
                self.level = level
        return obstacle

    def take_over(self) -> None:
        agent = self.agent
        attributes = stand_in(self.compiled, self.layout, agent)
        give(self.compiled, SETTINGS, agent.settings)
        self.displaced = {name: getattr(agent, name) for name in attributes}
        self.level = LEARNER
        for name, value in attributes.items():
            setattr(agent, name, value)

    def relax(self) -> None:
        """Make the objects current."""
        if self.level == LEARNER:
            for name, value in self.displaced.items():
                setattr(self.agent, name, value)
            stand_down(self.compiled)
        if self.level:
            self.mirror.pull(self.layout["rows"][self.level])
        if self.level == WHOLE:
            self.session.task.io.board.scheduler = self.session.task.io
        self.level = NOTHING
