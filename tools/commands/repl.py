"""learnling repl: a prompt at which Robot() is simulated."""

import argparse
import io
import sys

import learnling
from learnling.errors import Fault
from learnling.storage.files import FOLDER

from ..choice.fitting import unfitted
from ..project.recipe import Recipe
from ..project.user_files import blaming
from ..prompt.console import Prompt
from ..prompt.robot import SimulatedRobot
from ..rigs import build_rig
from . import options

BANNER = f"""\
Robot() is a simulated {{}}, which saves to {FOLDER} in this folder. Ctrl-D leaves. Try:
    robot = Robot()
    robot.help()"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    options.add_agent_name(parser)
    options.add_assignments(parser, "--set", "a setting of the agent or the task")
    options.add_load(parser)
    options.add_model(parser)
    options.add_assignments(parser, "--rig", "a setting of the simulated robot")


def run(arguments: argparse.Namespace) -> None:
    recipe, settings = Recipe.from_arguments(arguments), dict(arguments.rig)
    with blaming(recipe.own_file):
        rig = build_rig(unfitted(recipe), settings)  # bad input is refused before the prompt
        recipe.require_only_parts()
    robot = type("Robot", (SimulatedRobot,), {"deployed": recipe, "rig_settings": settings})
    prompt = Prompt({"Robot": robot}, recipe.own_file)
    vars(learnling)["Robot"] = robot
    try:
        if sys.stdin.isatty():
            prompt.converse(BANNER.format(rig.task.name))
            return
        prompt.follow(io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace"))
    finally:
        del vars(learnling)["Robot"]
    if prompt.errors:
        raise Fault(f"{prompt.errors} of the statements failed")
