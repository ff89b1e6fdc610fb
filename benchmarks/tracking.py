"""The robots that follow set points, on their models and on variants of those, as Markdown tables.

python benchmarks/tracking.py [--seeds N-M] [--runtime NAME] [--seconds HOLD TRIAL] [--trials N]
                              [WORD ...]

With words, only the cases whose names contain one of them are run.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from learnling_tools.commands.options import seed_range
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import figure, markdown_table, results_by_name
from learnling_tools.rigs import build_rig
from learnling_tools.rigs.models import shipped
from learnling_tools.rigs.models.tracking import TrackingTrials
from learnling_tools.sim.run import Run
from learnling_tools.sim.sweep import Progress, sweep
from learnling_tools.targets import simulate


class Case(NamedTuple):
    task: str
    settings: dict[str, float]
    rig: dict[str, float]
    edits: tuple[tuple[str, str], ...] = ()  # of the model's text


DRIVE: dict[str, float] = {"speed": 200, "turn": 45}
IMU = 'euler="0 0.026 0"'
WHEEL_RIGS = {"polarity": -1, "mass": 2, "supply": 0.6, "delay": 25, "dead_band": 0.3}
WHEEL_MODELS = {
    "one motor reversed": (('gainprm="0.08"', 'gainprm="-0.08"'),),
    "imu upside down": ((IMU, 'euler="3.1416 0.026 0"'),),
    "imu backwards": ((IMU, 'euler="0 0.026 3.1416"'),),
    "6 degrees of play": (("0.013", "0.052"),),
    "strong motors": (('"0.08"', '"0.3"'), ('"0.075"', '"0.28"'), ("-0.0026", "-0.01")),
}
BEAM_RIGS = {"polarity": -1, "delay": 100, "noise": 3}
BEAM_MODELS = {
    "no linkage": (("-0.26 0.281", "-1.3 1.4"),),
    "horn 20 degrees off": (("-0.26 0.281", "-0.34 0.2"),),
    "sticky ball": (("0.000002", "0.000008"),),
    "70 cm track": (("0.25 0.02", "0.4 0.02"), ("0.2225", "0.3725"), ("-0.26 0 0", "-0.41 0 0")),
}

CASES = {
    f"twowheel, goal {speed} mm/s, {turn}°/s": Case("twowheel", {"speed": speed, "turn": turn}, {})
    for speed, turn in ((0, 0), (200, 45), (50, -10), (-400, 120))
}
for key, value in WHEEL_RIGS.items():
    CASES[f"twowheel, variant {key}={value}"] = Case("twowheel", DRIVE, {key: value})
for name, edits in WHEEL_MODELS.items():
    CASES[f"twowheel, variant {name}"] = Case("twowheel", DRIVE, {}, edits)
for task in ("servobeam", "laserbeam"):
    for target in (-120, 0, 60, 120):
        CASES[f"{task}, goal {target} mm"] = Case(task, {"target": target}, {})
    for key, value in BEAM_RIGS.items():
        CASES[f"{task}, variant {key}={value}"] = Case(task, {"target": 120}, {key: value})
    for name, edits in BEAM_MODELS.items():
        CASES[f"{task}, variant {name}"] = Case(task, {"target": 120}, {}, edits)

SPREADS = ("seconds_before_hold", "speed_mm_s", "turn_degrees_s", "speed_error_mm_s", "error_mm")
HEADINGS = ("Case", "Failures: median, most", "Full trials", "Means over the seeds (least to most)")


def run_seed(case: Case, arguments: argparse.Namespace, seed: int, _: Progress | None) -> Run:
    text = shipped(case.task).read_text()
    for old, new in case.edits:
        assert old in text
        text = text.replace(old, new)
    with tempfile.TemporaryDirectory() as folder:
        (model := Path(folder, "model.xml")).write_text(text)
        recipe = Recipe(case.task, "balancer", case.settings, seed, model=str(model))
        rig = build_rig(recipe, case.rig)
        assert isinstance(rig, TrackingTrials)
        rig.evaluation_episodes = arguments.trials or rig.evaluation_episodes
        if arguments.seconds:
            rig.hold_seconds, rig.trial_seconds = arguments.seconds
        return simulate(recipe, rig, arguments.runtime)


def cells(runs: list[Run]) -> list[str]:
    column = results_by_name(runs)
    timing = [name for name in column if "late" in name or "overrun" in name or "step" in name]
    spreads = {name: column[name] for name in (*SPREADS, *timing) if name in column}
    return [
        f"{median(column['failed_trials']):g}, {max(column['failed_trials'])}",
        f"{fmean(column['full_length_share']):.1%}",
        "; ".join(
            f"{name} {figure(fmean(values))} ({figure(min(values))} to {figure(max(values))})"
            for name, values in spreads.items()
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--seeds", type=seed_range, default=range(30))
    parser.add_argument("--runtime", default="native")
    parser.add_argument("--seconds", type=float, nargs=2, metavar=("HOLD", "TRIAL"))
    parser.add_argument("--trials", type=int)
    arguments = parser.parse_args()

    def row(name: str) -> list[str]:
        job = partial(run_seed, CASES[name], arguments)
        return [name, *cells(list(sweep(name, arguments.seeds, None, job)))]

    names = (name for name in CASES if any(word in name for word in arguments.words))
    for line in markdown_table(HEADINGS, map(row, names)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
