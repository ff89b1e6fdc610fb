"""Many seeds at once, with a progress bar."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

lazy from joblib import Parallel, delayed
lazy from rich.console import Console
lazy from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
lazy from rich.progress import Progress as Bar

from .run import Run

Progress = Callable[[str], None]

_shown: list[Any] = []  # a bar that begins under another joins its display


@contextmanager
def progress_bar(title: str, total: int | None) -> Iterator[Progress]:
    """Yields a function that moves the bar by one and says how things stand."""
    if not sys.stderr.isatty() or multiprocessing.parent_process():  # a worker leaves it alone
        yield lambda _: None
        return

    words = [
        TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[now]}")
    ]
    columns = (words[0], BarColumn(), TimeElapsedColumn(), words[1])
    with ExitStack() as stack:
        if not _shown:
            _shown.append(
                stack.enter_context(Bar(*columns, console=Console(stderr=True), transient=True))
            )
            stack.callback(_shown.clear)
        bar = _shown[0]
        job = bar.add_task(title, total=total, now="")
        stack.callback(bar.remove_task, job)
        yield lambda now: bar.update(job, advance=1, now=now)


def sweep(
    title: str, seeds: range, episodes: int | None, run_seed: Callable[[int, Progress | None], Run]
) -> Iterator[Run]:
    """One seed reports each of its episodes; several run in parallel and report as they finish."""
    if len(seeds) == 1:
        with progress_bar(title, episodes) as progress:
            yield run_seed(seeds[0], progress)
        return

    jobs = (delayed(_run_in)(os.getcwd(), run_seed, seed) for seed in seeds)
    with progress_bar(title, len(seeds)) as progress:
        for count, run in enumerate(Parallel(n_jobs=-1, return_as="generator")(jobs), 1):
            yield run
            progress(f"{count} of {len(seeds)} seeds")


def _run_in(folder: str, run_seed: Callable[[int, Progress | None], Run], seed: int) -> Run:
    """A worker outlives its sweep, so it may have been started in another folder."""
    os.chdir(folder)
    return run_seed(seed, None)
