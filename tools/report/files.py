"""What --out leaves in its folder: one run, with those before it in numbered folders."""

import csv
import re
import tempfile
from itertools import count
from pathlib import Path

from ..project.agents import is_ours
from ..sim.run import Run

EARLIER = "earlier-runs"
RUN_FILE = re.compile(r"seed-[0-9]+\.ckpt|episodes\.csv|curve\.png|maps\.png|robot\.gif")

# A run waits in these while the files change places, so the next can finish a killed one's move.
WRITTEN = ".learnling-written"
LEAVING = ".learnling-leaving"
ARRIVING = ".learnling-arriving"


def publish(out: Path, runs_by_folder: dict[Path, list[Run]]) -> Path | None:
    """Make these the folder's run, and say where the one before has gone."""
    _change_places(out)
    with tempfile.TemporaryDirectory(prefix=".learnling-", dir=out) as scratch:
        draft = Path(scratch, "run")
        for folder, runs in runs_by_folder.items():
            write_runs(draft / folder, runs)
        draft.rename(out / WRITTEN)
    try:
        return _change_places(out)
    except KeyboardInterrupt:
        _change_places(out)
        raise


def _change_places(out: Path) -> Path | None:
    written, leaving, arriving = out / WRITTEN, out / LEAVING, out / ARRIVING
    kept = None
    if written.exists():
        # A folder with a curve is a run of its own, and stays unless it is in the way.
        in_the_way = [
            name
            for name in _agent_folders(out, written)
            if (written / name).exists() or not (out / name / "curve.png").exists()
        ]
        _move_run(out, leaving, in_the_way)
        if leaving.exists():
            places = (out / EARLIER / str(number) for number in count(1))
            kept = next(place for place in places if not place.exists())
            kept.parent.mkdir(exist_ok=True)
            leaving.rename(kept)
        written.rename(arriving)
    if arriving.exists():
        _move_run(arriving, out, _agent_folders(arriving, arriving))
        arriving.rmdir()
    return kept


def _agent_folders(folder: Path, new_run: Path) -> list[str]:
    """Only the new run knows the names of a user's own agents."""
    names = sorted(path.name for path in folder.iterdir() if path.is_dir())
    return [name for name in names if name == "auto" or is_ours(name) or (new_run / name).is_dir()]


def _move_run(source: Path, target: Path, agents: list[str]) -> None:
    for path in sorted(source.iterdir()):
        if path.name in agents:
            _move_run(path, target / path.name, [])
            if not (any(path.iterdir()) or path.is_symlink()):
                path.rmdir()
        elif RUN_FILE.fullmatch(path.name):
            target.mkdir(parents=True, exist_ok=True)
            path.rename(target / path.name)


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
