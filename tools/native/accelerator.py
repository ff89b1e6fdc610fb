"""Hands a run on CPython over to machine code, between two episodes, once that pays."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from learnling.agent import Agent
from learnling.errors import Fault, Refusal
from learnling.runtime.twin import LEARNER, Twin

from .library import twin_of
from .robots import agent_blueprint, agent_folder, is_heavy

# To wait for as long as a build takes loses at most that long, however short or long the run.
BUILD_SECONDS = 2.0

_seconds_in_python: dict[Path, float] = defaultdict(float)  # in this process, over all seeds


class Accelerator:
    """`hand_over` builds into this folder of the cache. Only with `insist` is its failure heard."""

    def __init__(
        self, agent: Agent, folder: Path, hand_over: Callable[[], Twin], insist: bool = False
    ) -> None:
        self.heavy = is_heavy(type(agent))  # one episode on CPython would outlast the build
        self.folder, self.hand_over, self.insist = folder, hand_over, insist
        self.looked_at = time.perf_counter()
        self.decided = False
        self.twin: Twin | None = None

    @classmethod
    def of_agent(
        cls, agent: Agent, fresh: Callable[[], Agent], insist: bool = False
    ) -> Accelerator:
        def hand_over() -> Twin:
            twin = twin_of(agent_blueprint(fresh()), SimpleNamespace(agent=agent))
            twin.hasten(LEARNER)
            return twin

        return cls(agent, agent_folder(agent), hand_over, insist)

    def before_episode(self) -> None:
        if self.decided:
            return
        before, self.looked_at = self.looked_at, time.perf_counter()
        _seconds_in_python[self.folder] += self.looked_at - before
        try:
            overdue = _seconds_in_python[self.folder] > BUILD_SECONDS
            if self.insist or self.heavy or overdue or self.folder.exists():
                self.decided = True
                self.twin = self.hand_over()
        except Fault, Refusal, OSError:
            self.decided = True  # CPython gives the same bits
            if self.insist:
                raise

    def finish(self) -> None:
        """Go back to Python for good, with all that has been learned."""
        self.decided = True
        if self.twin:
            self.twin.relax()
