"""Runs on MicroPython: a user's agent through its known run, with the heap locked in each call."""

import json
import sys

import micropython

from learnling.native import TYPE_CHECKING
from learnling.runtime.replay import build, replay

if TYPE_CHECKING:
    from typing import Any

    from ..sim.guest_tasks import agent_from
else:
    from guest_tasks import agent_from


class Locked:
    """Stands in for the agent."""

    is_own = True

    def __init__(self, agent: "Any") -> None:
        self.agent = agent
        self.observations, self.weights = agent.observations, agent.weights
        self.learning = True
        for name in ("start", "step", "skip", "end"):
            setattr(self, name, lambda *given, name=name: self.call(name, given))

    def call(self, name: str, given: "tuple[Any, ...]") -> "Any":
        self.agent.learning = self.learning
        method = getattr(self.agent, name)
        micropython.heap_lock()
        try:
            return method(given[0], given[1]) if len(given) > 1 else method(given[0])
        finally:
            micropython.heap_unlock()


def main() -> None:
    sources, problem, continuing = json.loads(sys.stdin.readline())
    agent = build(agent_from(sources), problem)
    agent.continuing = continuing
    locked: Any = Locked(agent)
    print(replay(locked))


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        sys.print_exception(error, sys.stdout)  # type: ignore[attr-defined]
        sys.exit(1)
