"""How soon `auto` learns where it is `mpc`: on two robots, and on Gymnasium's tasks.

Give the starts of row names to run only those, as in `python benchmarks/mpc.py furuta Pend`.
"""

import argparse
import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from learnling_tools.choice.fitting import Fitter
from learnling_tools.commands.options import seed_range
from learnling_tools.gym.training import train
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import medians_line
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate
from learnling_tools.wiring.board import board_named

SWING = str(Path(__file__).parents[1] / "host_tests" / "cases" / "swing.py")
UPRIGHT = 0.96  # the cosine of the pole's angle

Figures = dict[str, float]


def prepared(task: str, episodes: int, seed: int, **rig: float) -> tuple[Recipe, Any]:
    """With the effort that deploy gives a Pico."""
    recipe = replace(
        Fitter(Recipe(task)).choose(board_named("pico", "micropython")).recipe, seed=seed
    )
    return recipe, build_rig(recipe, rig, episodes)


def timing(results: Figures) -> Figures:
    names = ("learning_steps", "learning_seconds", "max_step_us", "overruns")
    return {name: results[name] for name in names if name in results}


def swing(episodes: int, runtime: str, evaluations: int, seed: int) -> Figures:
    recipe, rig = prepared(SWING, episodes, seed)
    rig.evaluation_episodes = evaluations
    upright, score = [], rig.score

    def watch(episode: Episode, reward: int) -> None:
        score(episode, reward)
        if not episode.learning:
            upright.append(math.cos(rig.angle) > UPRIGHT)

    rig.score = watch
    results = simulate(recipe, rig, runtime).results
    return {"upright": sum(upright) / (evaluations * rig.task.step_limit)} | timing(results)


def furuta(episodes: int, runtime: str, evaluations: int, seed: int, **settings: float) -> Figures:
    recipe, rig = prepared("furuta", episodes, seed, **settings)
    rig.evaluation_episodes = evaluations
    results = simulate(recipe, rig, runtime).results
    return {"balanced": results["balanced_share"], "return": results["score"]} | timing(results)


def gym(name: str, episodes: int, seed: int) -> Figures:
    run = train(Recipe(name, seed=seed), episodes)
    last = statistics.fmean(episode.total for episode in run.episodes[:episodes][-3:])
    return {"return": run.results["score"], "last 3 learning": last} | timing(run.results)


def rows() -> Iterator[tuple[str, Callable[[int], Figures]]]:
    for episodes in (6, 60):
        yield f"swing, {episodes} episodes", partial(swing, episodes, "native", 10)
    for episodes in (3, 5, 100):
        yield f"furuta, {episodes} episodes", partial(furuta, episodes, "native", 20)
    yield "furuta, worn", partial(furuta, 5, "native", 20, delay=35, dead_band=0.15)
    yield "Pico, swing", partial(swing, 6, "pico", 3)
    yield "Pico, furuta", partial(furuta, 5, "pico", 5)
    for name, episodes in (
        ("Pendulum-v1", 5),
        ("Pendulum-v1", 300),
        ("InvertedPendulum-v5", 40),
        ("Reacher-v5", 60),
        ("InvertedDoublePendulum-v5", 300),
    ):
        yield f"{name}, {episodes} episodes", partial(gym, name, episodes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[""])
    parser.add_argument("--seeds", type=seed_range, default=range(9))
    arguments = parser.parse_args()
    print("Median (least to most) over the seeds, with learning off")
    for title, run in rows():
        if title.startswith(tuple(arguments.rows)):
            print(medians_line(title, [run(seed) for seed in arguments.seeds]), flush=True)


if __name__ == "__main__":
    main()
