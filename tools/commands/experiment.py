"""Run one or more agents over some seeds, and report: the common part of `sim` and `gym`."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from learnling.errors import Refusal

from ..choice.fitting import Choice
from ..project.recipe import Recipe
from ..report.files import publish
from ..report.summary import print_json, print_summary
from ..sim.run import Run
from ..sim.sweep import Progress, sweep


@dataclass
class Experiment:
    title: str
    curve: str  # the column that the learning curve shows
    episodes: int  # at most, in one run
    run: Callable[[Recipe, Progress | None], Run]
    picture: Callable[[Recipe, Path], None]  # draws a recipe, with its checkpoint, into a folder

    def run_seed(self, recipe: Recipe, seed: int, progress: Progress | None) -> Run:
        return self.run(replace(recipe, seed=seed), progress)

    def conduct(self, choices: dict[str, Choice], arguments: argparse.Namespace) -> None:
        """Each choice is under the name that --agent gave for it."""
        if arguments.out:
            arguments.out.mkdir(parents=True, exist_ok=True)  # a bad path fails before the work
        groups: dict[str, list[Run]] = {}
        folders = _folders(choices)
        try:
            for name, choice in choices.items():
                for line in () if arguments.json else choice.lines():
                    print(line)
                run_seed = partial(self.run_seed, choice.recipe)
                for run in sweep(self.title, arguments.seeds, self.episodes, run_seed):
                    groups.setdefault(name, []).append(run)
        finally:  # Ctrl-C, or one seed's fault, does not cost the seeds that have finished
            finished = {folders[agent]: runs for agent, runs in groups.items()}
            earlier = publish(arguments.out, finished) if arguments.out and finished else None
        if arguments.json:
            every = [run for runs in groups.values() for run in runs]
            print_json(every, choices=[choice.as_json() for choice in choices.values()])
        else:
            for runs in groups.values():
                print_summary(self.title, runs)
            if earlier:
                print(f"The run that was in {arguments.out} is now in {earlier}")
        if arguments.out:
            from ..report.curves import plot_curves

            plot_curves(arguments.out / "curve.png", self.title, groups, self.curve)
            seed = arguments.seeds[0]
            for name, choice in choices.items():
                folder = arguments.out / folders[name]
                trained = replace(choice.recipe, seed=seed, load=folder / f"seed-{seed}.ckpt")
                self.picture(trained, folder)


def _folders(choices: dict[str, Choice]) -> dict[str, Path]:
    """Within --out, for each agent."""
    folders: dict[str, Path] = {}
    for name, choice in choices.items():
        folder = Path(choice.recipe.agent_type().name if choice.recipe.agent_file else name)
        if folder in folders.values():
            raise Refusal(f"two of the agents are named {folder}: give each its own `name`")
        folders[name] = folder if len(choices) > 1 else Path()
    return folders


def recipes_of(arguments: argparse.Namespace) -> list[Recipe]:
    """One for each agent that --agent lists."""
    recipe = Recipe.from_arguments(arguments)
    agents = dict.fromkeys(name.strip() for name in recipe.agent.split(","))
    return [replace(recipe, agent=agent) for agent in agents]
