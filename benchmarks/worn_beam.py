"""The beam with worn and cheap parts, under its default agent, as a Markdown table.

python benchmarks/worn_beam.py [--seeds N-M] [WORD ...]

With words, only the cases whose names contain one of them are run.
"""

import argparse
from collections import Counter
from statistics import fmean, median

from joblib import Parallel, delayed

from learnling.errors import Fault
from learnling_tools.commands.options import seed_range
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import markdown_table, results_by_name
from learnling_tools.rigs import build_rig
from learnling_tools.sim.run import Run
from learnling_tools.targets import simulate

Settings = dict[str, float]

ALONE = (
    *(("wander", 20), ("wander", 40), ("stick", 2), ("stick", 3), ("sharp", 1)),
    *(("dead", 0.55), ("backlash", 4.6), ("bounce", 0.53), ("sag", 0.25)),
)
CASES: dict[str, Settings] = {
    "sound": {},
    **{f"{name}={value}": {name: value} for name, value in ALONE},
    "all, milder": dict(reversed(ALONE)),
    "all, harsher": dict(ALONE),
}
HEADINGS = (
    "Case",
    "Failed trials: median, most",
    "Contacts missed",
    "Flicked trials at full length",
    "Seconds before the hold: median",
    "RMS position, mm",
    "Seeds that stopped",
)


def run_seed(settings: Settings, seed: int) -> Run | str:
    """The run, or the message with which the robot stopped."""
    recipe = Recipe("beam", seed=seed)
    try:
        return simulate(recipe, build_rig(recipe, settings), "native")
    except Fault as fault:
        return str(fault)


def cells(outcomes: list[Run | str]) -> list[str]:
    faults = Counter(each for each in outcomes if isinstance(each, str))
    stops = "; ".join(f"{count}: {message}" for message, count in faults.items()) or "0"
    if not (runs := [each for each in outcomes if isinstance(each, Run)]):
        return [*[""] * (len(HEADINGS) - 2), stops]
    column = results_by_name(runs)
    return [
        f"{median(column['failed_trials']):g}, {max(column['failed_trials'])}",
        f"{sum(column['missed_contacts'])}",
        f"{fmean(column['full_length_share']):.1%}",
        f"{median(column['seconds_before_hold']):.1f}",
        f"{1000 * median(column['rms_position']):.0f}",
        stops,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--seeds", type=seed_range, default=range(30))
    arguments = parser.parse_args()
    cases = (case for case in CASES if any(word in case for word in arguments.words))

    def row(case: str) -> list[str]:
        jobs = (delayed(run_seed)(CASES[case], seed) for seed in arguments.seeds)
        return [case, *cells(Parallel(n_jobs=-1)(jobs))]

    for line in markdown_table(HEADINGS, map(row, cases)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
