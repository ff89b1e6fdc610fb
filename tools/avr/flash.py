"""Write firmware to a board through its bootloader."""

import subprocess
import sys
from pathlib import Path

from learnling.errors import Fault

from ..toolchains import program
from ..wiring.board import Board
from .compiler import CHIP


def flash(hex_file: Path, board: Board, port: str) -> None:
    """Boards of one name come with different bootloaders, so each one's baud rate is tried."""
    command = [program("avrdude"), "-p", CHIP, "-c", "arduino", "-P", port, "-D", "-qq"]
    for baud in board.avr["bauds"]:
        if sys.stderr.isatty():
            print(f"flashing {port} at {baud} baud", file=sys.stderr)
        # From the file's own folder, because avrdude splits its argument at colons.
        done = subprocess.run(
            [*command, "-b", str(baud), "-U", f"flash:w:{hex_file.name}:i"],
            cwd=hex_file.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if not done.returncode:
            return
    cause = done.stderr.strip().partition("\n")[0]
    raise Fault(
        f"the {board.title} on {port} was not flashed ({cause}): "
        "check --board, the port and the cable, and close any serial monitor"
    )
