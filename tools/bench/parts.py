"""The parts of the benchmark. Each yields rows: a label, then figures by name."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from statistics import median

from ..project.recipe import Recipe
from ..report.summary import results_by_name
from ..rigs import build_rig
from ..targets import MODULES, simulate
from ..targets.avr.fitting import fitted_alone
from .robot import heap_use, repl_seconds
from .subjects import (
    PAIRINGS,
    STEPS,
    Subject,
    every_pairing,
    every_size,
    on_mountain_car,
    on_task,
)
from .targets import INTERPRETERS, TARGETS
lazy from .loop import ROBOTS, whole_step_us

Row = tuple[str, dict[str, float]]
LEARNING_SEEDS = range(3)
LONGER = 10
# Each on a small input and then on a large one. They run in turn in one folder.
COMMANDS = (
    "--help",
    "settings arm",
    "sim arm",
    "sim beam",
    "sim furuta",
    "sim arm --out out",
    "sim furuta --out out",
    "sim arm --trace small.csv",
    "sim twowheel --trace large.csv",
    "plot small.csv",
    "plot large.csv",
    "repl arm",
    "repl furuta",
    "gym CartPole-v1 --episodes 5",
    "gym Acrobot-v1 --episodes 300",
    "check arm",
    "check furuta",
    "deploy arm --board pico --to small",
    "deploy furuta --board pico --to large",
)
AVR_COMMANDS = ("avr arm --board uno --out small", "avr twowheel --board uno --out large")
_REFUSED = 2
TYPED = b"from learnling import Robot\nRobot().learn(5)\n"


def costs(subject: Subject, targets: Iterable[str]) -> dict[str, float]:
    found = {target: TARGETS[target](subject) for target in targets}
    figures = {f"{target} {name}": cost[name] for target, cost in found.items() for name in cost}
    return {"agent_bytes": subject.agent.size()} | figures


def steps(targets: list[str]) -> Iterator[Row]:
    """A step of each agent on its task. On the AVR, a large agent gets a budget that fits."""
    for recipe in every_pairing():
        subject = on_task(recipe)
        figures = costs(subject, (name for name in targets if name != "avr"))
        if "avr" in targets:
            smaller = on_task(fitted_alone(recipe))
            figures |= costs(smaller, ["avr"]) | {"agent_bytes": subject.agent.size()}
        yield subject.label, figures


def yardstick(targets: list[str]) -> Iterator[Row]:
    """A step of sarsa beside the same algorithm in plain floats, on Mountain Car."""
    for target in targets:
        if target not in ("avr", "pico-bare"):
            sarsa, plain = on_mountain_car(1000 if target.startswith("pico") else 5000)
            ours = TARGETS[target](sarsa)["mean_us"]
            floats = TARGETS[INTERPRETERS.get(target, target)](plain)["mean_us"]
            yield target, {"sarsa mean_us": ours, "floats mean_us": floats, "ratio": floats / ours}


def native(targets: list[str]) -> Iterator[Row]:
    """Each auto agent as machine code, call included, beside its plain Python and its bare C."""
    recipes = [*map(Recipe, PAIRINGS), Recipe("beam", "general")]
    for target in filter(INTERPRETERS.__contains__, targets):
        for subject in map(on_task, recipes):
            ours, plain = (TARGETS[each](subject) for each in (target, INTERPRETERS[target]))
            bare = TARGETS["pico-bare"](subject) if target == "pico" else None
            figures: dict[str, float] = {}
            for name in ("mean", "worst") if bare else ("mean",):  # a desktop's worst is its noise
                key = name + "_us"
                figures |= {f"python {key}": plain[key], f"native {key}": ours[key]}
                figures[f"python/native {name}"] = plain[key] / ours[key]
                if bare:
                    figures[f"bare {key}"] = bare[key]
                    figures[f"native/bare {name}"] = ours[key] / bare[key]
            yield f"{subject.label}, {target}", figures


def sizes(targets: list[str]) -> Iterator[Row]:
    """A step at sizes that nothing was tuned on. A blank is too large for the AVR."""
    for subject in every_size():
        yield subject.label, costs(subject, targets)


def loop(targets: list[str]) -> Iterator[Row]:
    """A whole step with `general`, drivers included, for robots that nothing was tuned on."""
    forms = [target for target in ("pico", "pico-viper") if target in targets]
    if forms:
        for label, parts in ROBOTS.items():
            found = {form: whole_step_us(*parts, native=form == "pico") for form in forms}
            yield (
                label,
                {f"{form} {name}": us for form in forms for name, us in found[form].items()},
            )


def length(targets: list[str]) -> Iterator[Row]:
    """A step of each auto agent, over a usual run and over one ten times as long."""
    for task in PAIRINGS:
        for count in (STEPS, LONGER * STEPS):
            subject = on_task(Recipe(task), count)
            # A long tape does not fit the Pico's heap.
            roomy = (name for name in targets if not name.startswith("pico"))
            yield f"{subject.label}, {count} steps", costs(subject, roomy)


def heap(targets: list[str]) -> Iterator[Row]:
    """Bytes of the Pico's heap for a whole Robot, code included."""
    for target in ("pico", "pico-viper"):
        for task in PAIRINGS if target in targets else ():
            use = heap_use(Recipe(task), target == "pico")
            figures = {"first Robot()": use.first, "later Robot()": use.robot}
            yield f"{task}, {target}", {**figures, "after learn()": use.running}


def repl(targets: list[str]) -> Iterator[Row]:
    """Each call at the REPL, for the arm on the Pico."""
    if "pico" in targets:
        yield from ((call, {"seconds": seconds}) for call, seconds in repl_seconds())


def learning(_: list[str]) -> Iterator[Row]:
    """Robot time to learn, and the outcome: medians of seeds 0-2. All targets act alike."""
    for recipe in every_pairing():
        seeded = (replace(recipe, seed=seed) for seed in LEARNING_SEEDS)
        runs = [simulate(each, build_rig(each, {}), "auto") for each in seeded]
        figures = {name: median(values) for name, values in results_by_name(runs).items()}
        seconds = figures.get("seconds_before_hold", figures.get("learning_seconds", 0))
        outcome = {name: figures[name] for name in ("score", "failed_trials") if name in figures}
        yield f"{recipe.agent} on {recipe.task}", {"robot seconds": seconds} | outcome


def commands(targets: list[str]) -> Iterator[Row]:
    """Each command in a new process, twice, from an empty cache. A blank lacks an extra."""
    lines = [*COMMANDS, *(f"sim arm --runtime {name}" for name in targets if name in MODULES)]
    lines += AVR_COMMANDS if "avr" in targets else ()
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"XDG_CACHE_HOME": os.path.join(folder, "cache")}
        for line in lines:
            command = [sys.executable, "-m", "learnling_tools", *line.split()]
            seconds = {}
            for turn in ("first", "again"):
                began = time.perf_counter()
                done = subprocess.run(
                    command, cwd=folder, env=environment, input=TYPED, capture_output=True
                )
                if done.returncode != _REFUSED:
                    done.check_returncode()
                    seconds[f"{turn} seconds"] = time.perf_counter() - began
            yield f"learnling {line}", seconds


PARTS: dict[str, Callable[[list[str]], Iterator[Row]]] = {
    part.__name__: part
    for part in (yardstick, native, steps, sizes, loop, length, heap, repl, learning, commands)
}
