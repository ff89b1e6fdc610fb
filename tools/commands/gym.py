"""learnling gym: learn on a Gymnasium environment."""

import argparse
import importlib.util
from dataclasses import replace
from functools import partial

from learnling.errors import Refusal

from .. import options
from ..recipe import Recipe
from ..report.files import write_runs
from ..report.summary import print_json, print_summary
from ..sim.run import Run
from ..sim.sweep import Progress, sweep


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", metavar="ENV_ID", help="such as CartPole-v1, learnling/Arm-v0 or module:Name-v0"
    )
    options.add_agent(parser)
    options.add_runs(parser)


def run_seed(recipe: Recipe, episodes: int, seed: int, progress: Progress | None) -> Run:
    from ..gym.training import train

    return train(replace(recipe, seed=seed), episodes, progress)


def run(arguments: argparse.Namespace) -> None:
    if not importlib.util.find_spec("gymnasium"):
        raise Refusal("this command needs Gymnasium: pip install gymnasium")
    from ..gym.training import EVALUATION_EPISODES, LEARNING_EPISODES, prepared

    recipe = Recipe.from_arguments(arguments)
    episodes = LEARNING_EPISODES if arguments.episodes is None else arguments.episodes
    with prepared(recipe):
        pass
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
    title = recipe.task
    runs = sweep(
        title, arguments.seeds, episodes + EVALUATION_EPISODES, partial(run_seed, recipe, episodes)
    )
    if arguments.out:
        from ..report.curves import plot_curves

        write_runs(arguments.out, runs)
        plot_curves(arguments.out / "curve.png", title, {runs[0].agent: runs}, "return")
    if arguments.json:
        print_json(runs)
    else:
        print_summary(title, runs)
