"""How soon `general` learns, on three users' robots and on Gymnasium's tasks.

Give the starts of row names to run only those, as in `python benchmarks/general.py line Cart`.
"""

import argparse
import math
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from learnling.fixed import clamp
from learnling_tools.commands.options import seed_range
from learnling_tools.gym.training import train
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import medians_line
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import runtime_type

CASES = Path(__file__).parent.parent / "host_tests" / "cases"
TARGET_CELSIUS = 50

Figures = dict[str, float]
Settings = dict[str, float]
Rule = Callable[[Any], Any]  # from a task to its next action


def steer(task: Any) -> tuple[int, int]:
    turn = 3 * task.observation[0] + 8 * task.observation[1]
    return clamp(1024 - turn, 0, 1024), clamp(1024 + turn, 0, 1024)


def turn_if_near(task: Any) -> int:
    """After a bump it backs away first."""
    turning = 8 if task.sense.bump else getattr(task, "turning", 0)
    if task.observation[0] < 150:
        turning = max(turning, 3)
    task.turning = max(turning - 1, 0)
    return 3 if turning > 5 else 1 if turning else 0


def heat_ahead(task: Any) -> int:
    return int(task.observation[0] + 2 * task.observation[1] < 0)


def play(recipe: Recipe, minutes: float, evaluations: int, rule: Rule | None) -> tuple[Any, Any]:
    """The rig after a run, and a copy of its state after each step of the evaluation."""
    rig: Any = build_rig(recipe, {})
    states = []
    score = rig.score

    def watch(episode: Episode, reward: int) -> None:
        score(episode, reward)
        if not episode.learning:
            states.append(vars(rig) | {"step": episode.steps})

    def schedule() -> Iterator[Episode]:
        limit, steps = rig.task.step_limit, round(minutes * 60000 / rig.task.period_ms)
        while (left := steps - sum(episode.steps for episode in rig.episodes)) > 0:
            yield Episode(True, min(limit, left))
        yield from (Episode(False, limit) for _ in range(evaluations))

    rig.score = watch
    with runtime_type("cpython" if rule else "auto")(recipe, rig) as runtime:
        if rule:
            task = runtime.session.task
            step = task.step
            task.step = lambda _: step(rule(task))
        for episode in schedule():
            rig.episodes.append(episode)
            runtime.episode(episode.learning, episode.step_limit)
    return rig, states


def last_learning(episodes: list[Episode]) -> Figures:
    learned = [episode.total for episode in episodes if episode.learning]
    return {"last 5 learning": statistics.fmean(learned[-5:])} if learned else {}


def line(minutes: float, seed: int, settings: Settings, rule: Rule | None = None) -> Figures:
    rig, states = play(Recipe(str(CASES / "line.py"), "general", settings, seed), minutes, 10, rule)
    pairs = pairwise(states)
    moves = [after["along"] - before["along"] for before, after in pairs if after["step"] > 1]
    rescues = sum(episode.ended for episode in rig.episodes if episode.learning)
    return {"m/s": statistics.fmean(moves) * 1000 / rig.task.period_ms, "rescues": rescues}


def rover(minutes: float, seed: int, settings: Settings, rule: Rule | None = None) -> Figures:
    rig, _ = play(Recipe(str(CASES / "rover.py"), "general", settings, seed), minutes, 10, rule)
    return {"return": rig.results()["score"]} | last_learning(rig.episodes)


def heater(
    minutes: float, seed: int, settings: Settings, rule: Rule | None = None, agent: str = "general"
) -> Figures:
    """The first episode of the evaluation is left out of the RMS, as the bath may be cold."""
    recipe = Recipe(str(CASES / "heater.py"), agent, settings, seed)
    rig, states = play(recipe, minutes, 4, rule)
    celsius = [state["celsius"] for state in states]
    squares = [(each - TARGET_CELSIUS) ** 2 for each in celsius[rig.task.step_limit :]]
    return {"RMS °C": math.sqrt(statistics.fmean(squares)), "peak °C": max(celsius)}


def gym(name: str, episodes: int, seed: int, settings: Settings) -> Figures:
    run = train(Recipe(name, "general", settings, seed), episodes)
    steps = {"learning steps": run.results["learning_steps"]}
    return {"return": run.results["score"]} | last_learning(run.episodes) | steps


ROBOTS = (
    (line, steer, (3, 15)),
    (rover, turn_if_near, (15, 75)),
    (heater, heat_ahead, (240, 1440)),
)
ENVIRONMENTS = {
    "CartPole-v1": (40, 300),
    "MountainCar-v0": (40, 300),
    "Acrobot-v1": (40, 300),
    "MountainCarContinuous-v0": (20, 300),
    "Pendulum-v1": (300,),
    "CliffWalking-v1": (300,),
    "FrozenLake-v1": (300,),
    "Taxi-v4": (300,),
    "Blackjack-v1": (300, 5000),
}


def rows() -> Iterator[tuple[str, Callable[[int, Settings], Figures]]]:
    for robot, rule, times in ROBOTS:
        yield f"{robot.__name__}, its rule", partial(robot, 0, rule=rule)
        for minutes in times:
            yield f"{robot.__name__}, {minutes} minutes", partial(robot, minutes)
    for minutes in (60, 240, 1440):
        yield f"heater with mpc, {minutes} minutes", partial(heater, minutes, agent="mpc")
    for name, lengths in ENVIRONMENTS.items():
        for episodes in lengths:
            yield f"{name}, {episodes} episodes", partial(gym, name, episodes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=[""])
    parser.add_argument("--seeds", type=seed_range, default=range(9))
    parser.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE")
    arguments = parser.parse_args()
    settings = {name: float(value) for name, value in (each.split("=") for each in arguments.set)}
    print("Median (least to most) over the seeds, with learning off")
    for title, run in rows():
        if title.startswith(tuple(arguments.rows)):
            print(
                medians_line(title, [run(seed, settings) for seed in arguments.seeds]), flush=True
            )


if __name__ == "__main__":
    main()
