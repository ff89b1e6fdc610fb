"""learnling sim: learn on a simulated rig."""

import argparse
from dataclasses import replace
from functools import partial

from .. import options
from ..recipe import Recipe
from ..report.files import write_runs
from ..report.summary import print_json, print_summary
from ..runtimes import NAMES, runtime_type
from ..sim.run import Run, build_rig, simulate
from ..sim.sweep import Progress, sweep


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    options.add_agent(parser)
    options.add_runs(parser)
    options.add_assignments(parser, "--rig", "a setting of the simulated robot")
    parser.add_argument("--runtime", default="cpython", metavar="NAME", help=", ".join(NAMES))


def run_seed(
    recipe: Recipe, arguments: argparse.Namespace, seed: int, progress: Progress | None
) -> Run:
    recipe = replace(recipe, seed=seed)
    rig = build_rig(recipe, dict(arguments.rig), arguments.episodes)
    return simulate(recipe, rig, arguments.runtime, progress)


def run(arguments: argparse.Namespace) -> None:
    recipe = Recipe.from_arguments(arguments)
    runtime_type(arguments.runtime)
    rig = build_rig(recipe, dict(arguments.rig), arguments.episodes)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
    title = f"{rig.task.name} on {arguments.runtime}"
    episodes = rig.learning_episodes + rig.evaluation_episodes
    runs = sweep(title, arguments.seeds, episodes, partial(run_seed, recipe, arguments))
    if arguments.out:
        from ..report.curves import plot_curves

        write_runs(arguments.out, runs)
        plot_curves(arguments.out / "curve.png", title, {runs[0].agent: runs}, rig.curve)
    if arguments.json:
        print_json(runs)
    else:
        print_summary(title, runs)
