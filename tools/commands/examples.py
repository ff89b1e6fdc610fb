"""learnling examples: copy the manual's examples into a folder."""

import argparse
from importlib.resources import files
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("examples"),
        metavar="DIR",
        help="default: examples",
    )


def run(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    examples = (each for each in files("learnling_examples").iterdir() if each.name.endswith(".py"))
    for example in sorted(examples, key=lambda each: each.name):
        path = folder / example.name
        if path.exists():
            print(f"{path} is there already, and stays as it is")
        else:
            path.write_bytes(example.read_bytes())
            print(path)
