"""learnling settings: list what --set and --rig can change."""

import argparse

from learnling.parameters import Tunable

from ..choice.fitting import unfitted
from ..project.recipe import Recipe
from ..report.settings import HEADINGS, rows
from ..report.summary import print_table
from ..rigs import has_rig, rig_type
from . import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    options.add_agent_name(parser)
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> None:
    recipe = unfitted(Recipe(arguments.task, arguments.agent, model=arguments.model))
    session = recipe.build()
    owners: dict[str, type[Tunable]] = {
        f"--set, for the agent {session.agent.name}": type(session.agent),
        f"--set, for the task {session.task.name}": type(session.task),
    }
    if has_rig(recipe):
        owners["--rig"] = rig_type(recipe)
    for title, owner in owners.items():
        if owner.PARAMETERS:
            print(f"{title}:")
            print_table([HEADINGS, *rows(owner)], left=len(HEADINGS))
            print()
