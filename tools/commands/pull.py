"""learnling pull: copy a robot's weights, or the steps before its last failure, to a file."""

import argparse
from itertools import count
from pathlib import Path

from learnling.errors import Refusal
from learnling.storage.checkpoint import MAGIC
from learnling.storage.inspection import describe

from ..deploy.port import add_port
from ..link.connection import attach
from ..link.tracing import Kept, recall
from ..project.recipe import read_checkpoint
from ..trace.writing import require_free, trace_to
from . import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="the checkpoint to write"
    )
    options.add_trace(parser, "write the steps before the last failure or fault to a CSV")
    add_port(parser)


def run(arguments: argparse.Namespace) -> None:
    path: Path | None = arguments.file
    if not (path or arguments.trace):
        raise Refusal("name a FILE for the weights, or give --trace FILE")
    if path and path.exists() and not MAGIC.startswith(read_checkpoint(path)[: len(MAGIC)]):
        raise Refusal(f"{path} exists and is not a checkpoint: choose another name")
    if arguments.trace:
        require_free(arguments.trace)
        if path and path.resolve() == arguments.trace.resolve():
            raise Refusal("the weights and --trace need a file each")
    with attach(arguments.port) as robot:
        if path:
            write_weights(path, robot.pull())
        if arguments.trace:
            write_trace(arguments.trace, recall(robot))


def write_trace(path: Path, kept: Kept) -> None:
    ending = f"a fault: {kept.cause}" if kept.cause else "the last failure"
    if not kept.rows:
        if kept.cause:
            raise Refusal(f"the robot took no step before {ending}")
        raise Refusal(
            "the robot has kept no failure or fault. An Arduino forgets them when its power goes"
        )
    with trace_to(path, kept.columns) as writer:
        for row in kept.rows:
            writer.write(row)
    seconds = writer.microseconds / 1e6
    print(f"{path} has the {len(kept.rows):,} steps ({seconds:.1f} s) before {ending}")


def write_weights(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".part")  # a full disk must not cost the older file
    draft.write_bytes(data)
    if path.exists() and read_checkpoint(path) != data:
        names = (path.with_stem(f"{path.stem}-earlier-{number}") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        print(f"The weights that were in {path} are now in {kept}")
    draft.replace(path)
    print(f"{path} holds {describe(data)}")
