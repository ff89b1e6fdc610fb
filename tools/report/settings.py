"""The settings tables, for `learnling settings` and for the manual."""

from learnling.agents import agent_class
from learnling.parameters import Tunable
from learnling.tasks import NAMES as TASKS

from ..project.agents import agent_names
from ..project.recipe import Recipe
from ..rigs import rig_type
from .summary import markdown_table

HEADINGS = ["Name", "Default", "Range", "Meaning"]
PREFACE = """\
# Settings

`--set NAME=VALUE` changes a setting of the agent or the task, and `--rig NAME=VALUE` one of the
simulated robot. `learnling settings TASK --agent NAME` lists those that apply to a run.

A default without a decimal point is a whole number. Other values are kept to four decimal places.
A *fixed* setting sizes the agent's memory, so it cannot be changed on a running robot.
"""


def rows(owner: type[Tunable]) -> list[list[str]]:
    return [
        [
            each.name,
            f"{each.ordinary(each.default)}",
            f"{each.ordinary(each.low):.10g} to {each.ordinary(each.high):.10g}",
            each.meaning + " (fixed)" * each.fixed,
        ]
        for each in owner.PARAMETERS
    ]


def manual_page() -> str:
    owners: dict[str, type[Tunable]] = {
        f"Agent `{name}`": agent_class(name) for name in agent_names()
    }
    for name in TASKS:
        owners[f"Task `{name}`"] = Recipe(name).task_type()
        owners[f"Rig `{name}`"] = rig_type(Recipe(name))
    lines = [PREFACE]
    for title, owner in owners.items():
        if owner.PARAMETERS:
            lines += [f"## {title}\n", *markdown_table(HEADINGS, rows(owner)), ""]
    return "\n".join(lines)
