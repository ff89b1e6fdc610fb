"""learnling plot: draw a trace, and say why learning may be slow."""

import argparse
from pathlib import Path

from ..trace.findings import findings
from ..trace.pictures import draw_all
from ..trace.reading import read_trace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what --trace has written")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for the pictures; default: FILE-plots, beside it"
    )


def run(arguments: argparse.Namespace) -> None:
    path: Path = arguments.file
    trace = read_trace(path)
    seconds = trace["time"][-1] - trace["time"][0]
    steps, failures = int((trace["step"] > 0).sum()), int(trace.failures().sum())
    print(f"{path}: steps {steps:,}, seconds {seconds:,.1f}, failures {failures:,}")
    if dropped := int(trace["dropped"].sum()):
        print(f"The robot dropped {dropped:,} more steps, which it had no time to send.")
    print(*list(findings(trace)) or ["Nothing stands out."], sep="\n")
    folder = arguments.out or path.with_name(f"{path.stem}-plots")
    print("wrote", *draw_all(trace, folder, path.name))
