"""The agent and the effort of a Robot() for which `learnling deploy` has not chosen them."""

import os

from learnling.agents import agent_class, best_for
from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING
from learnling.storage.files import FOLDER

if TYPE_CHECKING:
    from typing import Any

    from learnling.task import Task


def choose(task: "type[Task]", setup: "dict[str, Any]", settings: "dict[str, float]") -> str:
    """The maker of the saved weights, if it takes these settings. Else one that suits viper."""
    usual = best_for(task.observations, task.actions, task.balancing, task.continuing)
    saved = makers(task.name)
    unused = ""
    for agent in (setup.get("agent"), usual) + tuple(sorted(saved)):
        if agent in saved:
            try:
                known = [each.name for each in task.PARAMETERS + agent_class(agent).PARAMETERS]
            except ImportError:
                known = None
            if known is not None and all(name in known for name in settings):
                print(f"auto chose {agent}, since it made the saved weights")
                return agent
            unused = unused or f". The saved weights of {agent} are kept, unused"
    why = (
        "it has those settings"
        if settings and "foreign_settings" in setup
        else "it suits the task in viper"
    )
    print(f"auto chose {usual}, since {why}{unused}")
    return usual


def require_present(agent: str) -> None:
    try:
        agent_class(agent)
    except (ImportError, AttributeError):
        from learnling.runtime.known_runs import RUNS

        there = ", ".join(sorted(RUNS))
        raise Refusal(  # noqa: B904
            f"unknown agent '{agent}': this board has {there}, and learnling deploy copies others"
        )


def makers(task: str) -> "list[str]":
    found = []
    for name in os.listdir(FOLDER) if FOLDER in os.listdir() else ():
        stem, _, slot = name.rpartition(".")
        agent, _, its_task = stem.partition("-")
        if slot.isdigit() and its_task == task.replace("/", "_") and agent not in found:
            found.append(agent)
    return found


def spare_effort(
    agent: str, chosen: "dict[str, float]", given: "dict[str, float]", timed: bool
) -> None:
    """In viper, an effort that nothing has timed there is the lowest.

    `timed` says that deploy has timed the agent's machine code, which a fixed setting rules out.
    """
    parameters = agent_class(agent).PARAMETERS
    if not timed or any(each.fixed and each.name in given for each in parameters):
        for each in parameters:
            if each.name == "effort" and each.unit == 1:
                chosen["effort"] = each.low
