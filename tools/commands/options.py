"""Command-line options that several subcommands share."""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

from learnling.tasks import NAMES

MOST_SEEDS = 10_000
LARGEST_SEED = 2**30 - 1
MOST_EPISODES = 1_000_000


def assignment(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        number = float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=NUMBER") from None
    return name.strip(), int(number) if number.is_integer() else number


def seed_range(text: str) -> range:
    match = re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10}))?", text)
    seeds = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not 0 < len(seeds) <= MOST_SEEDS or seeds[-1] > LARGEST_SEED:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not N or N-M, rising, up to {LARGEST_SEED} and {MOST_SEEDS} seeds at most"
        )
    return seeds


def episode_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) > MOST_EPISODES:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a whole number from 0 to {MOST_EPISODES}"
        )
    return int(text)


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help=f"{', '.join(NAMES)}, or your own file")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="FILE",
        help="the robot to simulate: a MuJoCo model (.xml), a Rig (.py), or a built-in model's "
        "name; default: robot_rig.py or robot.xml beside robot.py",
    )


def add_runtime(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    parser.add_argument(
        "--runtime",
        default="auto",
        metavar="NAME",
        help=f"{', '.join(names)}; default: auto, which goes from cpython to native",
    )


def add_assignments(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(
        flag,
        type=assignment,
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=VALUE",
        help=meaning,
    )


def add_agent_name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        default="auto",
        metavar="NAME|FILE",
        help="one of ours, or your own .py file; default: auto, the maker of any weights, or the "
        "best fit for the task and the board",
    )


def add_load(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--load", type=Path, metavar="FILE", help="start from this checkpoint")


def add_agent(parser: argparse.ArgumentParser) -> None:
    add_agent_name(parser)
    add_assignments(parser, "--set", "a setting of the agent or the task")
    add_load(parser)
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_runs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seeds", type=seed_range, default=range(1), metavar="N|N-M", help="default: 0"
    )
    parser.add_argument(
        "--episodes", type=episode_count, metavar="N", help="learning episodes; 0 only evaluates"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="write CSV, pictures and checkpoints; with --agent A,B it compares agents",
    )


def add_trace(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--trace", type=Path, metavar="FILE", help=f"{what}, for `learnling plot`")
