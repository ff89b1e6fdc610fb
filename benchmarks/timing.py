"""Judge the estimate of a step's time against the emulated ATmega328p and Pico.

python benchmarks/timing.py [--fit] [--forms FORM ...] [--keep DIR]

With --fit, it first fits the costs to one set of robots, and writes them into the package.
With --keep, measurements are kept in that folder and are not made again.
"""

import argparse
import json
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import get_args

import numpy as np
from timing_probe import measure
from timing_robots import fitted_robots, held_out_robots

from learnling_tools.check.counting import Work
from learnling_tools.check.timing import COSTS, Form, agents_part, charges, estimate, microseconds
from learnling_tools.check.workload import Span, workload_of
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import markdown_table
from learnling_tools.targets.avr.fitting import shrunk
from learnling_tools.wiring.board import board_named

# The fit starts from these guesses, in microseconds, and leaves a cost there if no robot shows it.
ENGINES = ("avr", "arm", "python", "viper")
GUESSES = {
    "name": (0, 0, 0.3, 0.02),
    "add": (0.3, 0.015, 1, 0.03),
    "compare": (0.3, 0.025, 1, 0.06),
    "shift": (0.8, 0.015, 1, 0.03),
    "scale": (1, 0.015, 1.5, 0.03),
    "multiply": (3, 0.015, 1.5, 0.03),
    "divide": (22, 0.6, 2, 1),
    "index": (0.7, 0.04, 2.5, 0.06),
    "slot": (0.25, 0.02, 2.5, 0.04),
    "attribute": (0.15, 0.02, 2, 2),
    "store": (0.4, 0.03, 4, 4),
    "builtin": (0.6, 0.04, 10, 10),
    "turn": (0.4, 0.04, 2.5, 0.1),
    "call": (1.5, 0.1, 12, 12),
    "float": (0, 0, 25, 25),
    "check": (0.2, 0.02, 0, 0),
    "guard": (8, 0.4, 5, 0),
    "guarded store": (0, 0, 60, 0),
    "special method": (0, 0, 15, 0),
    "collection": (0, 0, 9000, 0),
    "waking": (100, 80, 150, 0),
    "firmware": (0, 5, 5, 0),
    "channel": (2, 8, 0, 0),
    "agent": (0, 30, 0, 0),
}
PRIOR = {
    f"{engine} {kind}": guess
    for kind, guesses in GUESSES.items()
    for engine, guess in zip(ENGINES, guesses, strict=True)
    if guess
} | {"avr conversion": 110, "pico conversion": 5, "avr bus byte": 27, "pico bus byte": 25}
PRIOR |= {"avr encoder": 2, "pico encoder": 30}
KNOWN = {"pause": 1}
CAUTION = 0.25  # a cost that is e times its guess weighs as much as an error of this share
HEADINGS = ("Form", "Robot", "Worst, µs", "Estimate", "Mean, µs", "Estimate")
SUMMARY = ("Form", "Robots", "Worst step: median error", "Range", "Mean step: median", "Range")


@dataclass
class Trial:
    robot: str
    form: Form
    workload: list[Span]
    measured: list[Span]

    def worst(self, part: str = "all") -> float:
        return float(max(period.work[part] for period in self.measured))

    def mean(self, part: str = "all") -> float:
        return fmean(period.work[part] for period in self.measured if period.step is not None)


def trials(robots: dict[str, Recipe], forms: list[Form], folder: Path) -> Iterator[Trial]:
    for form in forms:
        for name, recipe in robots.items():
            recipe = shrunk(recipe) if form == "avr" and recipe.agent == "auto" else recipe
            if name == "floats" and form in ("avr", "native"):  # it is outside the subset
                continue
            workload = workload_of(recipe)
            kept = folder / f"{form} {name}.pickle"
            if not kept.exists():
                steps = 1 + max(period.step or 0 for period in workload)
                kept.write_bytes(pickle.dumps(measure(recipe, form, steps)))
            if measured := pickle.loads(kept.read_bytes()):
                yield Trial(name, form, workload, measured)


def equations(trial: Trial, costs: dict[str, float]) -> Iterator[tuple[list[Work], float]]:
    """Some work, of which the mean should take this long."""
    stepping = [period.work for period in trial.workload if period.step is not None]
    every = (period.work for period in trial.workload)
    yield [max(every, key=lambda work: microseconds(work, trial.form, costs))], trial.worst()
    yield stepping, trial.mean()
    yield list(map(agents_part, stepping)), trial.mean("agent")
    yield [work - agents_part(work) for work in stepping], trial.mean() - trial.mean("agent")


def fit(fitting: list[Trial]) -> dict[str, float]:
    """Least squares of the errors' logarithms over the costs', by Gauss and Newton's method."""
    guesses = np.array(list(PRIOR.values()))
    logarithms = np.zeros(len(PRIOR))
    costs = PRIOR | KNOWN
    for _ in range(3):  # which period is the worst depends on the costs
        rows, targets = [], []
        for trial in fitting:
            for works, us in equations(trial, costs):
                counts: Counter[str] = Counter()
                for operation, count in sum(works, Counter()).items():
                    counts.update(dict.fromkeys(charges(operation, trial.form), count))
                rows.append([counts[name] / len(works) for name in PRIOR])
                targets.append(us - counts["pause"] / len(works))
        for _ in range(40):
            terms = np.array(rows) * guesses * np.exp(logarithms)
            totals = terms.sum(axis=1)
            slopes = np.vstack([terms / totals[:, None], CAUTION * np.eye(len(PRIOR))])
            errors = np.concatenate([np.log(targets / totals), -CAUTION * logarithms])
            logarithms += np.linalg.lstsq(slopes, errors, rcond=None)[0] / 2
        costs = dict(zip(PRIOR, guesses * np.exp(logarithms), strict=True)) | KNOWN
    return {name: float(f"{cost:.3g}") for name, cost in sorted(costs.items())}


def report(title: str, judged: list[Trial]) -> None:
    rows, errors = [], {trial.form: list[tuple[float, float]]() for trial in judged}
    for trial in judged:
        board = ("uno", "avr") if trial.form == "avr" else ("pico", "micropython")
        timing = estimate(trial.workload, board_named(*board), trial.form)
        figures = trial.worst(), timing.worst_us, trial.mean(), timing.mean_us
        rows.append([trial.form, trial.robot, *(f"{figure:,.0f}" for figure in figures)])
        errors[trial.form].append((figures[1] / figures[0] - 1, figures[3] / figures[2] - 1))
    summary = [[form, f"{len(pairs)}"] for form, pairs in errors.items()]
    for row, pairs in zip(summary, errors.values(), strict=True):
        for column in zip(*pairs, strict=True):
            row += [f"{median(map(abs, column)):.0%}", f"{min(column):+.0%} to {max(column):+.0%}"]
    print(title, "", *markdown_table(HEADINGS, rows), "", sep="\n")
    print(*markdown_table(SUMMARY, summary), "", sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--forms", nargs="+", choices=get_args(Form), default=get_args(Form))
    parser.add_argument("--keep", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        if arguments.fit:
            fitting = list(trials(fitted_robots(folder), arguments.forms, folder))
            COSTS.write_text(json.dumps(fit(fitting), indent=2) + "\n")
            report("The robots of the fit", fitting)
        report("Robots held out", list(trials(held_out_robots(folder), arguments.forms, folder)))


if __name__ == "__main__":
    main()
