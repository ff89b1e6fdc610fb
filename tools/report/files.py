"""What --out leaves in its folder."""

import csv
from pathlib import Path

from ..sim.run import Run


def write_runs(folder: Path, runs: list[Run]) -> None:
    """A checkpoint for each seed, and every episode as a row of CSV."""
    folder.mkdir(parents=True, exist_ok=True)
    for run in runs:
        (folder / f"seed-{run.seed}.ckpt").write_bytes(run.checkpoint)
    rows = [
        {"agent": run.agent, "seed": run.seed, "episode": number} | episode.as_json()
        for run in runs
        for number, episode in enumerate(run.episodes)
    ]
    columns = dict.fromkeys(name for row in rows for name in row)
    with (folder / "episodes.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
