"""Take a user's own agent through a made-up run, and note what it does wrong."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnling.agent import Agent
from learnling.errors import Refusal
from learnling.runtime.replay import problem_of, replay
from learnling.spaces import Box

from ..project.board_sources import AGENT
from ..project.recipe import Recipe
from ..project.user_files import blaming
from ..sim.intermediary import Intermediary
from ..toolchains import start_micropython
from .allocation import guests_mistake

GUEST = Path(__file__).with_name("agent_guest.py")


class _Watched(Intermediary):
    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self.mistakes: dict[str, str] = {}

    def call(self, name: str, *given: Any) -> Any:
        agent, before = self.agent, bytes(self.weights)
        action = super().call(name, *given)
        if agent.weights is not self.weights:
            self.mistakes["weights"] = f"{name} replaces self.weights: fill it in place."
        if not self.learning and bytes(self.weights) != before:
            self.mistakes["frozen"] = f"{name} changes the weights while self.learning is false."
        if name != "end" and (wanted := _wanted(agent, action)):
            self.mistakes.setdefault("action", f"{name} must return {wanted}, not {action!r}.")
            return 0
        return action


def _wanted(agent: Agent, action: Any) -> str | None:
    """What an action should be, if this is not one."""
    space = agent.actions
    low, high = (space.low, space.high) if isinstance(space, Box) else ((0,), (space.count - 1,))
    if len(low) == 1:
        sound = isinstance(action, int) and low[0] <= action <= high[0]
        return None if sound else f"a whole number from {low[0]} to {high[0]}"
    sound = getattr(action, "typecode", "") == "h" and len(action) == len(low)
    sound = sound and all(
        least <= each <= most for least, each, most in zip(low, action, high, strict=True)
    )
    return None if sound else f"an array from shorts({len(low)}), within the Box of actions"


def _watched_run(recipe: Recipe) -> tuple[_Watched, str]:
    watched: Any = _Watched(replace(recipe, seed=1, load=None).build().agent)
    with blaming(recipe.agent_file):
        return watched, replay(watched)


def require_sound_actions(recipe: Recipe) -> None:
    """No task checks its action, so one that is out of range would pass for another."""
    if recipe.agent_file and (mistake := _watched_run(recipe)[0].mistakes.get("action")):
        raise Refusal(f"{recipe.agent_file}: {mistake}")


def agent_mistakes(recipe: Recipe) -> Iterator[str]:
    path = recipe.agent_file
    assert path
    watched, expected = _watched_run(recipe)
    yield from (f"{path}: {mistake}" for mistake in watched.mistakes.values())
    if shutil.which("micropython") and not watched.mistakes:
        yield from _on_micropython(recipe, watched.agent, path, expected)


def _on_micropython(recipe: Recipe, agent: Agent, path: Path, expected: str) -> Iterator[str]:
    settings = {each.name: agent.get(each.name) for each in agent.PARAMETERS}
    problem = problem_of(agent.observations, agent.actions, **settings)
    order = [recipe.agent_sources(), problem, agent.continuing]
    with start_micropython(GUEST) as guest:
        output, _ = guest.communicate(json.dumps(order, ensure_ascii=False) + "\n")
    if guest.returncode:
        yield guests_mistake(output, path, AGENT, "__init__")
    elif output.strip().rpartition("\n")[2] != expected:
        yield f"{path} acts otherwise on MicroPython. Use whole numbers, and only self.random."
