"""Learning curves with their confidence bands."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..sim.run import Run

RESAMPLES = 500


def series(runs: list[Run], column: str, learning: bool) -> NDArray[np.float64]:
    """One row for each seed. A run that finished early keeps its last value."""
    rows = [
        [episode.as_json()[column] for episode in run.episodes if episode.learning == learning]
        for run in runs
    ]
    length = max(map(len, rows))
    return np.array([row + row[-1:] * (length - len(row)) for row in rows if row], dtype=float)


def confidence_band(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The 95% bootstrap interval of the mean over seeds. Returns are far from normal."""
    seeds = len(values)
    weights = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES) / seeds
    return np.percentile(weights @ values, [2.5, 97.5], axis=0)


def draw_phase(axes: Axes, groups: dict[str, list[Run]], column: str, learning: bool) -> None:
    for colour, (label, runs) in enumerate(groups.items()):
        values = series(runs, column, learning)
        if values.size:
            episodes = np.arange(1, values.shape[1] + 1)
            marker = "." if len(episodes) < 20 else ""
            axes.plot(episodes, values.mean(axis=0), color=f"C{colour}", label=label, marker=marker)
            axes.fill_between(
                episodes, *confidence_band(values), color=f"C{colour}", alpha=0.2, lw=0
            )
    axes.set_xlabel("learning episode" if learning else "evaluation episode")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)


def plot_curves(path: Path, title: str, groups: dict[str, list[Run]], column: str) -> None:
    """Each group of runs is one line: their mean, with its band."""
    figure = Figure(figsize=(9, 4), layout="constrained")
    learning, evaluation = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    draw_phase(learning, groups, column, True)
    draw_phase(evaluation, groups, column, False)
    runs = next(iter(groups.values()))
    if best := runs[0].results.get("best_possible"):
        evaluation.axhline(best, color="0.3", linestyle=":", label="best possible")
    if column == "steps":  # these span decades, and the agents' speeds do too
        learning.set(xscale="log", yscale="log")
    learning.set_ylabel(column)
    spread = f"mean of {len(runs)} seeds, with 95% confidence band" if runs[1:] else "one seed"
    figure.suptitle(f"{title}: {spread}", parse_math=False)
    figure.legend(
        *evaluation.get_legend_handles_labels(), loc="outside right center", frameon=False
    )
    figure.savefig(path, dpi=110)
