"""learnling avr: build firmware or an Arduino library for the ATmega328p."""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from learnling.errors import Refusal

from ..check.lateness import forecast
from ..choice.fitting import Choice, Fitter
from ..project.recipe import Recipe
from ..report.summary import print_table
from ..targets.avr.compiler import RAM_BYTES
from ..targets.avr.firmware import build_firmware
from ..targets.avr.fitting import weight_bytes
from ..targets.avr.flash import flash, rescue_weights
from ..targets.avr.library import write_library
from ..wiring.board import Board, board_named
from ..wiring.diagram import write_diagram
from ..wiring.plan import add_wiring, leads, plan_wiring
from . import options

SOURCES = "firmware-source"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    parser.add_argument("--board", default="uno", metavar="NAME", help="uno, nano or pro-mini")
    options.add_agent(parser)
    add_wiring(parser)
    parser.add_argument(
        "--out", type=Path, default=Path("build"), metavar="DIR", help="default: build"
    )
    parser.add_argument("--flash", metavar="PORT", help="write the firmware to the board there")
    parser.add_argument(
        "--no-save", action="store_true", help="keep no weights in the EEPROM, so that more fit"
    )
    parser.add_argument(
        "--library", action="store_true", help="write the agent alone, as an Arduino library"
    )


def run(arguments: argparse.Namespace) -> None:
    board = board_named(arguments.board, "avr")
    choice = Fitter(Recipe.from_arguments(arguments)).choose(board)
    if arguments.library:
        _library(choice, arguments)
    else:
        _firmware(choice, board, arguments)


def _library(choice: Choice, arguments: argparse.Namespace) -> None:
    if arguments.flash or arguments.wiring or arguments.diagram:
        raise Refusal(
            "a library has no pins and is not flashed: leave out --wiring, --diagram and --flash"
        )
    folder = write_library(choice.recipe.build().agent, arguments.out)
    if arguments.json:
        print(json.dumps({"library": str(folder), "choice": choice.as_json()}))
    else:
        print(*choice.lines(), f"wrote {folder}", sep="\n")


def _firmware(choice: Choice, board: Board, arguments: argparse.Namespace) -> None:
    recipe = choice.recipe
    session = recipe.build()
    wiring = plan_wiring(board, session.task, arguments.wiring)
    out: Path = arguments.out
    # Only a build that fits reaches the user's folder.
    with tempfile.TemporaryDirectory() as scratch:
        image = build_firmware(recipe, board, wiring, Path(scratch), not arguments.no_save)
        (out / SOURCES).mkdir(parents=True, exist_ok=True)
        for file in Path(scratch).iterdir():
            folder = out if file in (image.elf, image.hex) else out / SOURCES
            shutil.copyfile(file, folder / file.name)
    if arguments.diagram:
        write_diagram(arguments.diagram, board, session.task, wiring)
    hex_file = out / image.hex.name
    pins = {str(lead): board.label(pin) for lead, pin in leads(session.task, wiring).items()}
    saved_bytes = 0 if arguments.no_save else weight_bytes(session)
    expected = forecast(recipe, board, "avr")
    if arguments.flash:
        if rescued := rescue_weights(arguments.flash, out):
            print(f"the robot's weights from before are in {rescued}", file=sys.stderr)
        flash(hex_file, board, arguments.flash)
    if arguments.json:
        names = ("flash_bytes", "ram_bytes", "data_bytes", "stack_bytes", "trace_rows")
        sizes = {name: getattr(image, name) for name in names} | {"saved_bytes": saved_bytes}
        build = {"task": session.task.name, "agent": session.agent.name, "board": board.name}
        more = {"settings": recipe.settings, "pins": pins, "timing": expected.as_json()}
        print(
            json.dumps(
                build | sizes | more | {"choice": choice.as_json(), "failure": expected.failure}
            )
        )
        return
    print(f"{session.agent.name} on {session.task.name}, for the {board.title}: {hex_file}")
    print_table(
        [
            ["  flash", f"{image.flash_bytes:,}", f"of {board.avr['flash_bytes']:,}"],
            ["  RAM", f"{image.ram_bytes:,}", f"of {RAM_BYTES:,}"],
            ["    data", f"{image.data_bytes:,}", ""],
            ["    worst stack", f"{image.stack_bytes:,}", ""],
            ["  weights kept in EEPROM", f"{saved_bytes:,}", ""],
        ]
    )
    if image.trace_rows:
        seconds = image.trace_rows * session.task.period_ms / 1000
        print(
            f"the rest of the RAM keeps {image.trace_rows} steps ({seconds:g} s) before a failure"
        )
    else:
        print("there is no room for a trace, so `monitor --trace` and `pull --trace` will not work")
    if recipe.settings:
        print("settings: " + " ".join(f"{name}={to}" for name, to in recipe.settings.items()))
    print("pins: " + ", ".join(f"{lead} {label}" for lead, label in pins.items()))
    print(*choice.lines(), *expected.lines, sep="\n")
    if arguments.flash:
        print("Flashed. The robot starts learning in 2 s; watch it with: learnling monitor")
    if expected.failure:
        print(expected.failure)
