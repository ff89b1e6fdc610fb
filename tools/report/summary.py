"""The figures of some runs, as a table or as JSON."""

import json
import statistics
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ..sim.run import Run


def print_json(runs: list[Run], **more: object) -> None:
    print(json.dumps({"runs": [run.as_json() for run in runs]} | more))


def print_table(rows: list[list[str]], left: int = 1) -> None:
    """The first `left` columns are aligned to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'<' if at < left else '>'}{widths[at]}}" for at, cell in enumerate(row))
        print("  ".join(cells).rstrip())


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Line by line, so that a slow table can be printed as it comes."""
    for row in chain([headings, ["---"] * len(headings)], rows):
        yield f"| {' | '.join(row)} |"


def results_by_name(runs: list[Run]) -> dict[str, list[float]]:
    return {name: [run.results[name] for run in runs] for name in runs[0].results}


def figure(number: float) -> str:
    if number == int(number) or abs(number) >= 1000:
        return f"{number:,.0f}"
    return f"{number:.2f}" if abs(number) >= 1 else f"{number:.3f}"


def print_summary(title: str, runs: list[Run]) -> None:
    first = runs[0]
    seeds = f"seed {first.seed}" if len(runs) == 1 else f"seeds {first.seed}-{runs[-1].seed}"
    print(f"{title}, {seeds}: {first.agent}, in {first.agent_bytes:,} bytes")
    measures = {"mean": statistics.fmean, "median": statistics.median, "least": min, "most": max}
    rows = [["", *measures]] if len(runs) > 1 else []
    results = results_by_name(runs)
    if "steps_a_trial" in results and not any(results.get("score", ())):
        results.pop("score", None)  # a perfect balancer's
    for name, values in results.items():
        cells = [measure(values) for measure in measures.values()] if len(runs) > 1 else values  # type: ignore[operator]
        rows.append(["  " + name.replace("_", " "), *map(figure, cells)])
    print_table(rows)
    firsts = [run.episodes[0].total for run in runs if run.episodes and run.episodes[0].learning]
    if firsts and "score" in results:
        meaning = "The score is an episode's mean return, with learning off."
        print(f"{meaning} The first episode made {figure(statistics.median(firsts))}.")


def medians_line(title: str, runs: list[dict[str, float]]) -> str:
    """Each figure's median over the runs, with its least and its most."""
    columns = {name: [figures[name] for figures in runs] for name in runs[0]}
    cells = (
        f"{name} {statistics.median(column):.5g} ({min(column):.5g} to {max(column):.5g})"
        for name, column in columns.items()
    )
    return f"{title}: {'; '.join(cells)}"
