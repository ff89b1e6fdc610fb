"""learnling bench: measure time, memory and learning speed."""

import argparse
import json

from learnling.choices import unknown

from ..bench.parts import PARTS, Row
from ..bench.targets import TARGETS, installed
from ..report.summary import figure, print_table
from ..sim.sweep import progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}"
    )
    parser.add_argument(
        "--runtime",
        action="extend",
        nargs="+",
        metavar="NAME",
        help="default: all that are installed",
    )
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def measured(part: str, targets: list[str]) -> list[Row]:
    rows = []
    with progress_bar(part, None) as progress:
        for row in PARTS[part](targets):
            rows.append(row)
            progress(row[0])
    return rows


def print_part(part: str, rows: list[Row]) -> None:
    """A column's name is split over two lines, to keep the table narrow."""
    columns = list(dict.fromkeys(name for _, figures in rows for name in figures))
    heads = [["", *(name.rpartition(" ")[line] for name in columns)] for line in (0, 2)]
    body = [
        [label, *(figure(figures[name]) if name in figures else "" for name in columns)]
        for label, figures in rows
    ]
    print(f"\n{part}: {PARTS[part].__doc__}")
    print_table(heads + body)


def run(arguments: argparse.Namespace) -> None:
    parts, targets = arguments.parts or list(PARTS), arguments.runtime or installed()
    for kind, names, known in (("part", parts, PARTS), ("runtime", targets, TARGETS)):
        for name in set(names) - set(known):
            raise unknown(kind, name, known)
    if arguments.json:
        found = {part: measured(part, targets) for part in parts}
        listed = {part: [{"name": name} | row for name, row in found[part]] for part in found}
        print(json.dumps({"runtimes": targets} | listed))
        return
    left_out = [name for name in TARGETS if name not in targets]
    print(f"On {', '.join(targets)}" + (f"; not on {', '.join(left_out)}." if left_out else "."))
    print("The Pico and the AVR are emulated. Compare times only within one run.")
    for part in parts:
        print_part(part, measured(part, targets))
