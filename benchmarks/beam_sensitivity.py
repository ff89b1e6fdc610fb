"""How srv and ssr fare on the beam when their learning rates or the reward are scaled."""

import argparse
import math
import statistics
from functools import partial

from learnling.agents import agent_class
from learnling_tools.commands.options import seed_range
from learnling_tools.project.recipe import Recipe
from learnling_tools.report.summary import print_table
from learnling_tools.rigs import build_rig
from learnling_tools.sim.run import Run
from learnling_tools.sim.sweep import Progress, sweep
from learnling_tools.targets import simulate

FACTORS = {"1/16": 1 / 16, "1/4": 1 / 4, "4": 4, "16": 16}
ROWS = (
    ("ssr", ("alpha",)),
    ("ssr", ("reward_scale",)),
    ("srv", ("alpha",)),
    ("srv", ("alpha_mu",)),
    ("srv", ("alpha", "alpha_mu")),
    ("srv", ("reward_scale",)),
)


def learn(agent: str, settings: dict[str, float], seed: int, progress: Progress | None) -> Run:
    recipe = Recipe("beam", agent, settings, seed)
    rig = build_rig(recipe, {})
    rig.evaluation_episodes = 0
    return simulate(recipe, rig, "native", progress)


def cell(agent: str, names: tuple[str, ...], factor: float, seeds: range) -> str:
    """The median of failed trials, and how many seeds reached the hold."""
    settings = {
        parameter.name: factor * parameter.ordinary(parameter.default)
        for parameter in agent_class(agent).PARAMETERS
        if parameter.name in names
    }
    runs = list(sweep(f"{agent} {settings}", seeds, None, partial(learn, agent, settings)))
    failures = [run.results["failed_trials"] if run.results["held"] else math.inf for run in runs]
    median = statistics.median(failures)
    held = sum(map(math.isfinite, failures))
    return f"{median:g} ({held})" if math.isfinite(median) else f"gave up ({held})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=seed_range, default=range(30), metavar="N|N-M")
    seeds = parser.parse_args().seeds
    rows = [["median failed trials (seeds that held), times", *FACTORS]]
    for agent, names in ROWS:
        cells = [cell(agent, names, factor, seeds) for factor in FACTORS.values()]
        rows.append([f"{agent}: {' and '.join(names)}", *cells])
    print_table(rows)


if __name__ == "__main__":
    main()
