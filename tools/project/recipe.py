"""What the user asked to run, in a form that any process or target can rebuild."""

import argparse
import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from learnling.agent import Agent
from learnling.errors import Refusal
from learnling.runtime.assembly import assemble
from learnling.runtime.session import Session
from learnling.storage.checkpoint import Checkpoint
from learnling.storage.inspection import names_in, require_whole
from learnling.task import Task
from learnling.tasks import task_class

from ..translate import guard
from .agents import agent_file, agent_type, is_ours, require_weights
from .beside import Modules
from .board_sources import board_sources
from .direct import DirectUse
from .standin_time import TIME
from .user_files import blaming, require_board_imports, task_in

LARGEST_CHECKPOINT = 1 << 18


def checkpoint_of(session: Session) -> Checkpoint:
    return Checkpoint(session.agent, session.task.name, session.task.period_ms)


def read_checkpoint(path: Path) -> bytes:
    """Read no more than any checkpoint can hold, so that a huge file is refused quickly."""
    with path.open("rb") as file:
        return file.read(LARGEST_CHECKPOINT)


@contextmanager
def _outside_simulated_time() -> Iterator[None]:
    """A `setup` that sleeps must not move the rig of a run that is under way."""
    running = vars(TIME).copy()
    TIME.attach(None)
    try:
        yield
    finally:
        vars(TIME).update(running)


@dataclass(frozen=True)
class Recipe:
    task: str  # a built-in name, or the path of the user's file
    agent: str = "auto"  # likewise
    settings: dict[str, float] = field(default_factory=dict)
    seed: int = 0
    load: Path | None = None
    model: str | None = None  # what to simulate: a file, or the name of a model of ours
    traced: bool = False

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> Recipe:
        settings, model = dict(arguments.set), getattr(arguments, "model", None)
        return cls(arguments.task, arguments.agent, settings, load=arguments.load, model=model)

    @property
    def task_file(self) -> Path | None:
        path = Path(self.task)
        return path if path.suffix == ".py" or len(path.parts) > 1 else None

    @property
    def agent_file(self) -> Path | None:
        return agent_file(self.agent)

    @property
    def own_file(self) -> Path | None:
        """Where the user's code begins in a simulation, if there is any."""
        rig = Path(self.model) if self.model and self.model.endswith(".py") else None
        return self.task_file or rig or self.agent_file

    @property
    def board_files(self) -> list[Path]:
        """The user's task and the user's agent, as far as there are any."""
        return [file for file in (self.task_file, self.agent_file) if file]

    def own_modules(self) -> list[Modules]:
        return list(map(Modules, self.board_files))

    def own_trees(self) -> dict[Path, ast.Module]:
        return {path: tree for each in self.own_modules() for path, tree in each.trees.items()}

    def having(self, **settings: float) -> Recipe:
        return replace(self, settings=self.settings | settings)

    def task_settings(self) -> dict[str, float]:
        """Its settings, less the agent's."""
        names = {parameter.name for parameter in self.task_type().PARAMETERS}
        return {name: to for name, to in self.settings.items() if name in names}

    def maker(self) -> str | None:
        """The agent that made its checkpoint, if it has one from an agent of ours."""
        if not self.load:
            return None
        data = read_checkpoint(self.load)
        require_whole(data, str(self.load))
        agent, _ = names_in(data)
        return agent if is_ours(agent) else None

    def task_type(self) -> type[Task]:
        return task_in(self.task_file) if self.task_file else task_class(self.task)

    def agent_type(self) -> type[Agent]:
        return agent_type(self.agent)

    def direct_use(self) -> DirectUse | None:
        """How the task reaches the hardware itself, if it does. Ask after building it."""
        use = DirectUse(self.task_file) if self.task_file else None
        return use if use and use.limitation() else None

    def require_only_parts(self) -> None:
        """Refuse a task that reaches the hardware itself."""
        if use := self.direct_use():
            raise Refusal(use.limitation())

    def portable_task(self) -> list[object]:
        """The task as text, for `task_from` on MicroPython."""
        if self.task_file is None:
            return [self.task]
        sources = self.board_sources()
        self.require_only_parts()
        return [self.task_type().__name__, sources]

    def board_sources(self) -> dict[str, str]:
        """Of the user's task and agent. A board has one folder for all that they import."""
        sources = self.agent_sources()
        if self.task_file:
            require_board_imports(self.task_file)
            for path, text in board_sources(self.task_file, self.build().task).items():
                homes = {each.folder for each in self.own_modules()}
                if sources.get(path, text) != text and len(homes) > 1:
                    raise Refusal(f"the task and the agent each import a {path}: rename one")
                sources[path] = text
        return sources

    def agent_sources(self) -> dict[str, str]:
        if not self.agent_file:
            return {}
        require_board_imports(self.agent_file)
        return board_sources(self.agent_file, self.build().agent)

    def build(self) -> Session:
        """A fresh task and agent on CPython, with the checkpoint loaded."""
        with blaming(self.task_file or self.agent_file), _outside_simulated_time():
            task, kind = self.task_type(), None if self.agent == "auto" else self.agent_type()
            name = kind.name if kind else self.agent
            session = assemble(task, name, self.seed, self.settings, kind, self.traced)
            if not self.direct_use():
                guard(session.task)
            if self.agent_file:
                require_weights(session.agent, self.agent_file)
                guard(session.agent)
        if self.load:
            checkpoint_of(session).load(read_checkpoint(self.load), str(self.load))
        return session
