"""learnling sim: learn on a simulated rig."""

import argparse
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from learnling.errors import Refusal
from learnling.trace.columns import columns_of

from ..choice.fitting import Choice, Fitter
from ..project.recipe import Recipe
from ..project.user_files import blaming
from ..rigs import build_rig
from ..sim.rig import Rig
from ..sim.run import Run
from ..sim.sweep import Progress
from ..targets import MODULES, runtime_type, simulate
from ..trace.writing import require_free, trace_to
from ..wiring.board import board_named
from . import options
from .experiment import Experiment, recipes_of


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    options.add_agent(parser)
    options.add_runs(parser)
    options.add_model(parser)
    options.add_assignments(parser, "--rig", "a setting of the simulated robot")
    options.add_runtime(parser, MODULES)
    options.add_trace(parser, "write every step to a CSV")


def _choose(recipe: Recipe, runtime_name: str) -> Choice:
    runtime, fitter = runtime_type(runtime_name), Fitter(recipe)
    board = board_named(*runtime.board)
    native = board.family != "avr"
    picked = fitter.pick(board, native and runtime.takes_heavy_agents)
    choice = fitter.fit(picked, board, native)
    runtime.prepare(choice.recipe)
    return choice


def run(arguments: argparse.Namespace) -> None:
    recipes, settings = recipes_of(arguments), dict(arguments.rig)
    if arguments.trace:
        if len(recipes) > 1 or len(arguments.seeds) > 1:
            raise Refusal("--trace follows one run: give one agent and one seed")
        require_free(arguments.trace)
        recipes = [replace(recipes[0], traced=True)]
    with blaming(recipes[0].own_file):
        choices = {recipe.agent: _choose(recipe, arguments.runtime) for recipe in recipes}
        recipes = [choice.recipe for choice in choices.values()]
        rig, *_ = [build_rig(recipe, settings, arguments.episodes) for recipe in recipes]
    # Only the emulated Pico has `machine`. CPython will do for as long as no answer is needed.
    direct = recipes[0].direct_use()
    if direct and direct.cut_short and arguments.runtime != "pico":
        raise Refusal(direct.limitation())

    def run_once(recipe: Recipe, progress: Progress | None) -> Run:
        with blaming(recipe.own_file), ExitStack() as stack:
            rig = build_rig(recipe, settings, arguments.episodes)
            if arguments.trace:
                writer = stack.enter_context(trace_to(arguments.trace, columns_of(rig.task)))
                rig.on_trace_word = writer.add_mark
            return simulate(recipe, rig, arguments.runtime, progress)

    def picture(recipe: Recipe, folder: Path) -> None:
        from ..report.animation import animate
        from ..report.maps import plot_maps

        agent = recipe.build().agent
        plot_maps(folder / "maps.png", f"{agent.name} on {name}, seed {recipe.seed}", agent)
        if drawable:
            with blaming(recipe.own_file):
                animate(folder / "robot.gif", recipe, settings)

    name, drawable = rig.task.name, type(rig).draw is not Rig.draw
    episodes = rig.learning_episodes + rig.evaluation_episodes
    title = f"{name} on {'cpython' if arguments.runtime == 'auto' else arguments.runtime}"
    Experiment(title, rig.curve, episodes, run_once, picture).conduct(choices, arguments)
    if direct:
        print(direct.limitation(), file=sys.stderr)
