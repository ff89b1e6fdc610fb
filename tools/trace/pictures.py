"""A trace's signals over time, with its failures marked."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .reading import Floats, Trace

CLOSE_UP_STEPS = 200
_MOST_POINTS = 20_000  # beyond this, each column of pixels shows only its least and its most
_COLUMNS = 2000


def draw_all(trace: Trace, folder: Path, title: str) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    time = trace["time"]
    failures = np.flatnonzero(trace.failures())
    last = failures[-1] if failures.size else len(time) - 1
    close_up = trace.between(time[max(last - CLOSE_UP_STEPS, 0)], time[last])
    ending = "before the last failure" if failures.size else "at the end"
    for name, part, kinds, heading in (
        ("signals", trace, ("input", "action"), title),
        ("close-up", close_up, ("input", "action"), f"{title}, {ending}"),
        ("readings", trace, ("reading",), title),
    ):
        panels = {
            at.label: (part.signals[at], at.bounds) for at in part.signals if at.kind in kinds
        }
        path = folder / f"{name}.png"
        _figure(part, panels | {"reward": (part["reward"], None)}, heading).savefig(path, dpi=100)
        yield path


def _figure(
    trace: Trace, panels: dict[str, tuple[Floats, tuple[int, int] | None]], title: str
) -> Figure:
    figure = Figure(figsize=(12, 1 + 1.2 * len(panels)), layout="constrained")
    figure.suptitle(title, parse_math=False)
    stack = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (label, (values, bounds)) in zip(stack, panels.items(), strict=True):
        _draw_signal(axes, trace, values)
        for bound in bounds or ():
            axes.axhline(bound, color="0.6", linewidth=0.8, linestyle=":")
        if bounds:  # one wild value must not flatten the rest
            spare, (low, high) = (bounds[1] - bounds[0]) / 2, axes.get_ylim()
            if ((values >= bounds[0] - spare) & (values <= bounds[1] + spare)).mean() > 0.9:
                axes.set_ylim(max(low, bounds[0] - spare), min(high, bounds[1] + spare))
        axes.set_ylabel(fill(label, 22), rotation=0, ha="right", va="center", parse_math=False)
        _mark_events(axes, trace)
    stack[-1].set_xlabel("seconds")
    if stack[0].get_legend_handles_labels()[0]:
        figure.legend(*stack[0].get_legend_handles_labels(), loc="outside lower right", ncols=4)
    return figure


def _draw_signal(axes: Axes, trace: Trace, values: Floats) -> None:
    time = trace["time"]
    if len(time) > _MOST_POINTS:
        columns = (time - time[0]) * _COLUMNS // (time[-1] - time[0] + 1e-9)
        firsts = np.flatnonzero(np.diff(columns, prepend=-1))
        least, most = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
        axes.vlines(time[firsts], least, most, "C0", linewidth=1, capstyle="projecting")
        axes.plot(time[firsts], least, ".", markersize=1.5)  # where those have no length
        return
    starts = np.flatnonzero(trace.breaks())  # no line is drawn across one
    time, values = np.insert(time, starts, np.nan), np.insert(values, starts, np.nan)
    axes.plot(time, values, ".-", linewidth=0.8, markersize=1.5)


def _mark_events(axes: Axes, trace: Trace) -> None:
    time, across = trace["time"], axes.get_xaxis_transform()
    for label, rows, colour, top in (
        ("failure", trace.failures(), "C3", 1),
        ("late", trace["late"] == 1, "C1", 0.15),
        ("dropped", trace["dropped"] > 0, "C7", 0.15),
        ("doubtful", trace["doubtful"] == 1, "C4", 0.15),
    ):
        if rows.any():
            axes.vlines(time[rows], 0, top, colour, transform=across, linewidth=0.8, label=label)
    frozen = trace["learning"] == 0
    if frozen.any():
        edges = np.flatnonzero(np.diff(frozen, prepend=False, append=False)).reshape(-1, 2)
        spans = [(time[first], time[stop - 1] - time[first]) for first, stop in edges]
        axes.broken_barh(
            spans, (0, 1), transform=across, color="0.92", zorder=0, label="not learning"
        )
