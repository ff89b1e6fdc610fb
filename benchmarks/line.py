"""The line follower on several tracks, motors and sensors, beside a hand-written rule.

python benchmarks/line.py [--seeds N-M] [--agent NAME] [--variants]
"""

import argparse
from statistics import median

from learnling.buffers import table
from learnling.fixed import clamp
from learnling.parts import FULL_SPEED
from learnling_tools.commands.options import seed_range
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import markdown_table, results_by_name
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate
from learnling_tools.targets.host.runtime import CPython

Settings = dict[str, float]

VARIANTS: list[Settings] = [
    {"track": 1},
    {"track": 2},
    {"radius": 0.12},
    {"speed": 0.4},
    {"speed": 1.2},
    {"dead_band": 0.45},
    {"lag": 0.15},
    {"left_share": 0.8},
    {"spacing": 0.012},
    {"spacing": 0.022},
    {"tape": 0.012},
    {"tape": 0.025},
    {"floor": 0.82, "line": 0.12},
    {"floor": 0.4, "line": 0.65, "uneven": 0.3},
    {"noise": 0.04},
]
HEADINGS = (
    "`--rig`",
    "Rule: m/s",
    "Learned: median",
    "Learned: least",
    "Rescues: median",
    "Rescues: most",
    "Lost trials",
)


def rule_speed(settings: Settings) -> str:
    """A PD controller at full power, in the agent's place."""
    recipe = Recipe("line")
    rig = build_rig(recipe, settings, 0)
    with CPython(recipe, rig) as runtime:
        task = runtime.session.task
        step = task.step

        def steer(_: object) -> object:
            turn = 3 * task.observation[0] + 8 * task.observation[1]
            return step(table("h", [FULL_SPEED, clamp(turn, -512, FULL_SPEED)]))

        task.step = steer
        for episode in rig.schedule():
            rig.episodes.append(episode)
            runtime.episode(episode.learning, episode.step_limit)
    results = rig.results()
    return f"{results['speed']:.3f}" + ", but gets lost" * bool(results["lost_trials"])


def row(agent: str, seeds: range, settings: Settings) -> list[str]:
    recipes = [Recipe("line", agent, seed=seed) for seed in seeds]
    runs = [simulate(each, build_rig(each, settings), "native") for each in recipes]
    column = results_by_name(runs)
    words = " ".join(f"{name}={value}" for name, value in settings.items())
    return [
        f"`{words}`" if words else "defaults",
        rule_speed(settings),
        f"{median(column['speed']):.3f}",
        f"{min(column['speed']):.3f}",
        f"{median(column['rescues']):g}",
        f"{max(column['rescues'])}",
        f"{sum(column['lost_trials'])} of {10 * len(seeds)}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="auto")
    parser.add_argument("--seeds", type=seed_range, default=range(30))
    parser.add_argument("--variants", action="store_true")
    arguments = parser.parse_args()
    rigs = VARIANTS if arguments.variants else [{}]
    rows = (row(arguments.agent, arguments.seeds, settings) for settings in rigs)
    for line in markdown_table(HEADINGS, rows):
        print(line, flush=True)


if __name__ == "__main__":
    main()
