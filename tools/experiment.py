"""Run one or more agents over some seeds, and report: the common part of `sim` and `gym`."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .recipe import Recipe
from .report.files import write_runs
from .report.summary import print_json, print_summary
from .sim.run import Run
from .sim.sweep import Progress, sweep


@dataclass
class Experiment:
    title: str
    curve: str  # the column that the learning curve shows
    episodes: int  # at most, in one run
    run: Callable[[Recipe, Progress | None], Run]
    picture: Callable[[Recipe, Path], None]  # draws a recipe, with its checkpoint, into a folder

    def run_seed(self, recipe: Recipe, seed: int, progress: Progress | None) -> Run:
        return self.run(replace(recipe, seed=seed), progress)

    def conduct(self, recipes: list[Recipe], arguments: argparse.Namespace) -> None:
        if arguments.out:
            arguments.out.mkdir(parents=True, exist_ok=True)  # a bad path fails before the work
        groups = {
            recipe.agent: sweep(
                self.title, arguments.seeds, self.episodes, partial(self.run_seed, recipe)
            )
            for recipe in recipes
        }
        if arguments.json:
            print_json([run for runs in groups.values() for run in runs])
        else:
            for runs in groups.values():
                print_summary(self.title, runs)
        if arguments.out:
            self.write(arguments.out, recipes, groups)

    def write(self, out: Path, recipes: list[Recipe], groups: dict[str, list[Run]]) -> None:
        from .report.curves import plot_curves

        folders = {agent: out / agent if len(groups) > 1 else out for agent in groups}
        for agent, runs in groups.items():
            write_runs(folders[agent], runs)
        plot_curves(out / "curve.png", self.title, groups, self.curve)
        for recipe in recipes:
            folder, seed = folders[recipe.agent], groups[recipe.agent][0].seed
            self.picture(replace(recipe, seed=seed, load=folder / f"seed-{seed}.ckpt"), folder)


def recipes_of(arguments: argparse.Namespace) -> list[Recipe]:
    """One for each agent that --agent lists."""
    recipe = Recipe.from_arguments(arguments)
    agents = dict.fromkeys(name.strip() for name in recipe.agent.split(","))
    return [replace(recipe, agent=agent) for agent in agents]
