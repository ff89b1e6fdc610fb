"""learnling gym: learn on a Gymnasium environment."""

import argparse
import importlib.util
from dataclasses import replace
from pathlib import Path

from learnling.choices import unknown
from learnling.errors import Refusal

from ..choice.fitting import Choice
from ..project.recipe import Recipe
from ..project.user_files import blaming
from ..sim.run import Run
from ..sim.sweep import Progress
from . import options
from .experiment import Experiment, recipes_of

RUNTIMES = ("auto", "cpython", "native")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", metavar="ENV_ID", help="such as CartPole-v1, learnling/Arm-v0 or module:Name-v0"
    )
    options.add_agent(parser)
    options.add_runs(parser)
    options.add_model(parser)
    options.add_runtime(parser, RUNTIMES)


def run(arguments: argparse.Namespace) -> None:
    if not importlib.util.find_spec("gymnasium"):
        raise Refusal("this command needs Gymnasium: pip install gymnasium")
    from ..gym.training import EVALUATION_EPISODES, LEARNING_EPISODES, learner_of, train

    if arguments.runtime not in RUNTIMES:
        raise unknown("runtime", arguments.runtime, RUNTIMES)
    choices = {}
    for recipe in recipes_of(arguments):
        with blaming(recipe.agent_file):
            agent, why = learner_of(recipe).picked  # bad input is refused before any work
        choices[recipe.agent] = Choice(replace(recipe, agent=agent), why)
    episodes = LEARNING_EPISODES if arguments.episodes is None else arguments.episodes

    def run_once(recipe: Recipe, progress: Progress | None) -> Run:
        with blaming(recipe.agent_file):
            return train(recipe, episodes, progress, arguments.runtime)

    def picture(recipe: Recipe, folder: Path) -> None:
        from ..report.maps import plot_maps

        agent = learner_of(recipe).agent
        title = f"{agent.name} on {recipe.task}, seed {recipe.seed}, in the agent's units"
        plot_maps(folder / "maps.png", title, agent)

    total = episodes + EVALUATION_EPISODES
    Experiment(arguments.task, "return", total, run_once, picture).conduct(choices, arguments)
