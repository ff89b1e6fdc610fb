"""The outside programs that some commands need, and how to get each."""

import os
import shutil
import subprocess
from pathlib import Path

import learnling
from learnling.errors import Refusal

DEVICE_PACKAGE = Path(learnling.__file__).parent
HEAP_BYTES = 2 << 20  # as the unix port has by default

INSTALL_LINES = {
    "micropython": "conda install -c conda-forge micropython (or: brew install micropython)",
    "cc": "sudo apt install gcc",
    "avr-gcc": "sudo apt install gcc-avr avr-libc",
    "avrdude": "sudo apt install avrdude",
    "simavr": "sudo apt install simavr libsimavr-dev libelf-dev",
    "node": "conda install -c conda-forge nodejs=26 (or: brew install node)",
    "npm": "conda install -c conda-forge nodejs=26 (or: brew install node)",
}


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise Refusal(f"{name} is not on PATH. Install it with: {INSTALL_LINES[name]}")
    return path


def start_micropython(
    script: Path, *arguments: str, heap_bytes: int = HEAP_BYTES
) -> subprocess.Popen[str]:
    """Start a script on the unix port, with the device package and the simulated chip in reach."""
    tools = Path(__file__).parent
    folders = (DEVICE_PACKAGE.parent, tools / "sim", tools / "project")
    return subprocess.Popen(
        [program("micropython"), "-X", f"heapsize={heap_bytes}", str(script), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"MICROPYPATH": ":".join([".frozen", *map(str, folders)])},
    )
