"""The `learnling` command. Each subcommand is a module of `commands`, imported only when used."""

import argparse
import difflib
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn
lazy from pathlib import Path

from learnling.choices import Unknown, unknown
from learnling.errors import Fault, Refusal

COMMANDS = {
    "sim": "learn on a simulated rig",
    "repl": "try a board's REPL calls on a simulated robot",
    "plot": "draw a trace, and say why learning may be slow",
    "examples": "copy the manual's examples into a folder",
    "settings": "list what --set and --rig can change",
    "check": "look for the usual mistakes in a task file",
    "gym": "learn on a Gymnasium environment",
    "deploy": "copy a task and an agent to a MicroPython board",
    "avr": "build firmware or an Arduino library for the ATmega328p",
    "monitor": "watch and tune a running robot",
    "pull": "copy a robot's weights, or its last failure's trace, to a file",
    "push": "copy a file's weights to a robot",
    "bench": "measure time, memory and learning speed",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message} (see {self.prog} --help)")


def build_parser(chosen: str | None) -> Parser:
    parser = Parser(prog="learnling", description="Reinforcement learning on a microcontroller.")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary.capitalize() + "."
        )
        if name == chosen:
            module = importlib.import_module(f".commands.{name}", __package__)
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def explain(error: Exception) -> str:
    if isinstance(error, Unknown):
        message, name, choices = error.args
        nearest = difflib.get_close_matches(name.lower(), choices, n=1, cutoff=0.5)
        return f"{message}. Did you mean '{nearest[0]}'?" if nearest else str(message)
    if isinstance(error, OSError) and error.filename:
        ours = (
            Path(str(error.filename)).parts[:1] == ("examples",) and not Path("examples").exists()
        )
        advice = ". `learnling examples` makes that folder" if ours else ""
        return f"{error.filename}: {error.strerror}{advice}"
    return str(error)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    chosen = words[0] if words and not words[0].startswith("-") else None
    try:
        if chosen and chosen not in COMMANDS:
            raise unknown("command", chosen, COMMANDS)
        arguments = build_parser(chosen).parse_args(words or ["--help"])
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. Python would flush, and complain, once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (Refusal, Fault, OSError) as error:
        print(f"learnling: {explain(error)}", file=sys.stderr)
        return 2 if isinstance(error, Refusal) else 1
    except KeyboardInterrupt:
        return 130
    return 0
