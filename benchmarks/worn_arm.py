"""The arm with worn and cheap parts, as a Markdown table.

python benchmarks/worn_arm.py [--agent NAME] [--seeds N-M] [--layout NAME] [--worse]

--worse tries harsher faults, up to those under which the arm cannot work.
"""

import argparse
from functools import partial
from statistics import fmean

from arm import LAYOUTS, Settings

from learnling.errors import Fault
from learnling_tools.commands.options import seed_range
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import markdown_table
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate

FLICKER: Settings = {"ambient": 0.14, "flicker": 0.032}
SLOW_CELL: Settings = {"cell_rise": 3, "cell_fall": 330}
WORN: list[Settings] = [
    {},
    FLICKER,
    FLICKER | {"flicker_hz": 120.118},
    SLOW_CELL,
    SLOW_CELL | {"cell_fall": 100},
    {"servo_speed": 240},
    {"servo_speed": 150},
    FLICKER | SLOW_CELL | {"servo_speed": 150},
    FLICKER | {"flicker_hz": 120.118, "cell_rise": 3, "cell_fall": 100, "servo_speed": 240},
]
WORSE: list[Settings] = [
    FLICKER | {"flicker": 0.14},
    FLICKER | {"flicker": 0.14, "flicker_hz": 120.118},
    FLICKER | {"flicker_hz": 50},
    {"noise": 0.04},
    {"light": 0.08},
    SLOW_CELL | {"cell_fall": 2000},
    {"cell_rise": 200, "cell_fall": 500},
    {"servo_speed": 60},
    {"elbow_share": 0.2},
    {"servo_speed": 15},
    {"servo_speed": 0},
    {"light": 0},
    {"noise": 0.15},
]
HEADINGS = (
    "`--rig`",
    "Score: mean",
    "Score: least",
    "False hits: most",
    "Learning seconds",
    "Runs that stopped",
)


def row(agent: str, layout: Settings, seeds: range, fault: Settings) -> list[str]:
    results, stops = [], []
    for seed in seeds:
        recipe = Recipe("arm", agent, seed=seed)
        try:
            results.append(simulate(recipe, build_rig(recipe, layout | fault)).results)
        except Fault as error:
            stops.append(str(error).partition(":")[0])
    figures = ["", "", "", ""]
    if results:
        figures = [
            f"{fmean(each['score'] for each in results):.2f}",
            f"{min(each['score'] for each in results):.2f}",
            f"{max(each['false_hits'] for each in results)}",
            f"{fmean(each['learning_seconds'] for each in results):.1f}",
        ]
    words = " ".join(f"{name}={value}" for name, value in fault.items())
    causes = "; ".join(f"{stops.count(cause)}: {cause}" for cause in sorted(set(stops)))
    return [f"`{words}`" if words else "sound parts", *figures, causes or "0"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="auto")
    parser.add_argument("--seeds", type=seed_range, default=range(30))
    parser.add_argument("--layout", choices=LAYOUTS, default="corner")
    parser.add_argument("--worse", action="store_true")
    arguments = parser.parse_args()
    measure = partial(row, arguments.agent, LAYOUTS[arguments.layout], arguments.seeds)
    for line in markdown_table(HEADINGS, map(measure, WORSE if arguments.worse else WORN)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
