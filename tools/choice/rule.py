"""Which agent `auto` stands for, and why."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from learnling.agents import agent_class, best_for
from learnling.errors import Refusal
from learnling.spaces import Box, Discrete
from learnling.task import Task

from ..check.effort import least_effort
from ..project.recipe import Recipe

SLOW_MS = 1000  # a step. Such plants are smooth, and every step of theirs is dear.
MOST_BYTES = 32768  # every board that runs machine code has room for such an agent


class Declared(NamedTuple):
    """What a task or an environment says of itself."""

    observations: Box
    actions: Box | Discrete
    balancing: bool = False
    continuing: bool = False
    settings: Sequence[str] = ()  # the names of its own
    period_ms: int = 0

    @classmethod
    def by(cls, task: type[Task]) -> Declared:
        names = [parameter.name for parameter in task.PARAMETERS]
        kinds = task.balancing, task.continuing
        return cls(task.observations, task.actions, *kinds, names, task.period_ms)


class Pick(NamedTuple):
    agent: str
    why: str | None = None  # None if the user named it


def suited(task: Declared) -> Pick:
    """The agent for a board that can afford any. One that cannot gets that of `best_for`."""
    usual, inputs = best_for(*task[:4]), task.observations.size
    if usual == "pointer":
        return Pick(usual, "the task steps its servos to a goal")
    if usual == "gait":
        return Pick(usual, "the task steps its servos without end")
    if usual == "balancer":
        if task.observations.set_points:
            return Pick(usual, "the task has set points")
        several = isinstance(task.actions, Box) and task.actions.size > 1
        return Pick(
            usual, f"the task balances with {'several commands' if several else 'one command'}"
        )
    # A relay is one command with two levels. More choices need not have an order.
    commands = task.actions.size if isinstance(task.actions, Box) else task.actions.count == 2
    if task.continuing and task.period_ms >= SLOW_MS and 2 <= inputs <= 12 and 0 < commands <= 4:
        return Pick("mpc", "the task drives a slow plant without end")
    if not isinstance(task.actions, Box):
        return Pick(usual, "the task's actions are Discrete")
    shape = f"the task has {_counted(inputs, 'input')} and a Box of "
    shape += _counted(task.actions.size, "action")
    return Pick("mpc" if 3 <= inputs <= 12 and task.actions.size <= 4 else usual, shape)


def pick(
    recipe: Recipe,
    task: Declared,
    obstacle: Callable[[str], str | None] = lambda _: None,
    saved: Sequence[str] = (),
) -> Pick:
    """`obstacle` says why a board cannot afford an agent. `saved` have weights on that board."""
    if recipe.agent != "auto":
        return Pick(recipe.agent)
    if maker := recipe.maker():
        return Pick(maker, f"it made {recipe.load}")
    best, usual = suited(task), best_for(*task[:4])
    for maker in saved:
        if not _objection(maker, recipe, task):
            other = best.agent != maker and not obstacle(best.agent)
            hint = f" (--agent {best.agent} suits the task better, and keeps those)" * other
            return Pick(maker, f"it made the weights on the board{hint}")
    if best.agent != usual and (
        why := _objection(best.agent, recipe, task, MOST_BYTES) or obstacle(best.agent)
    ):
        best = Pick(usual, why)
    if unused := [maker for maker in saved if maker != best.agent]:
        why = _objection(unused[0], recipe, task)
        return Pick(best.agent, f"{why}. The weights of {unused[0]} stay on the board, unused")
    return best


def _objection(name: str, recipe: Recipe, task: Declared, most_bytes: int = 0) -> str | None:
    """Why this agent will not do for the task with these settings, on any board."""
    given = {key: value for key, value in recipe.settings.items() if key not in task.settings}
    try:
        agent_type = agent_class(name)
        known = {parameter.name for parameter in agent_type.PARAMETERS}
        if foreign := sorted(given.keys() - known):
            return f"{name} has no setting {foreign[0]}"
        if clashing := sorted(known.intersection(task.settings)):
            return f"both the task and {name} have a setting named {clashing[0]}"
        if given.get("effort", least := least_effort(agent_type)) < least:
            return f"{name} needs an effort of {least} or more"
        size = agent_type(task.observations, task.actions, 0, **given).size()
    except Refusal as refusal:
        return f"{name} refuses ({refusal})"
    return f"{name} would take {size:,} bytes" if 0 < most_bytes < size else None


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count > 1)}"
