"""Learning curves with their confidence bands."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..sim.run import Run

RESAMPLES = 500
LOGARITHMIC = "steps"  # this column spans decades, and so do the agents' speeds


def columns(runs: list[Run], column: str, learning: bool) -> list[list[float]]:
    """Each seed's values in one phase."""
    rows = (
        [episode.as_json()[column] for episode in run.episodes if episode.learning == learning]
        for run in runs
    )
    return [row for row in rows if row]


def confidence_band(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The 95% bootstrap interval of the mean over seeds. Returns are far from normal."""
    seeds = len(values)
    weights = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES) / seeds
    return np.percentile(weights @ values, [2.5, 97.5], axis=0)


def draw_phase(axes: Axes, groups: dict[str, list[Run]], column: str, learning: bool) -> None:
    found = {label: columns(runs, column, learning) for label, runs in groups.items()}
    length = max((len(row) for rows in found.values() for row in rows), default=0)
    episodes = np.arange(1, length + 1)
    into, back = (np.log, np.exp) if column == LOGARITHMIC else (np.positive, np.positive)
    for colour, (label, rows) in enumerate(found.items()):
        if rows:
            # A run that has finished keeps its last value.
            values = into([row + row[-1:] * (length - len(row)) for row in rows])
            mean, band = back(values.mean(axis=0)), back(confidence_band(values))
            axes.plot(episodes, mean, "." * (length < 20) + "-", color=f"C{colour}", label=label)
            axes.fill_between(episodes, *band, color=f"C{colour}", alpha=0.2, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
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
    if column == LOGARITHMIC:
        learning.set(xscale="log", yscale="log")
    learning.set_ylabel(column)
    mean = "geometric mean" if column == LOGARITHMIC else "mean"
    spread = f"{mean} of {len(runs)} seeds, with 95% confidence band" if runs[1:] else "one seed"
    figure.suptitle(f"{title}: {spread}", parse_math=False)
    figure.legend(
        *evaluation.get_legend_handles_labels(), loc="outside right center", frameon=False
    )
    figure.savefig(path, dpi=110)
