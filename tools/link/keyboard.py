"""Commands from the person at the monitor. A thread gathers them, so the robot is still heard."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread

from serial.tools.miniterm import Console

from .view import View

QUIT = "quit"
ESCAPE = "\x1b"


def piped_commands() -> SimpleQueue[str]:
    commands: SimpleQueue[str] = SimpleQueue()

    def read() -> None:
        # Unbuffered, because a thread that holds the buffer's lock aborts Python's exit.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
            for line in stream:
                commands.put(line.decode("utf-8-sig", "replace"))

    Thread(target=read, daemon=True).start()
    return commands


def next_key(console: Console) -> str:
    """Arrows and the like send a sequence, such as ESC [ A, which is skipped."""
    key: str = console.getkey()
    while key == ESCAPE:
        key = console.getkey()
        if key in ("[", "O"):
            while " " <= console.getkey() < "@":  # up to the letter or ~ that ends it
                pass
            key = console.getkey()
    return key


@contextmanager
def typed_commands(view: View) -> Iterator[SimpleQueue[str]]:
    """The view echoes the keys, so that redrawing it does not wipe a half-typed line."""
    commands: SimpleQueue[str] = SimpleQueue()
    console = Console()

    def read() -> None:
        while (key := next_key(console)) not in ("", "\x03", "\x04"):
            if key in "\r\n":
                commands.put(view.typed)
                view.typed = ""
            elif key == "\b":
                view.typed = view.typed[:-1]
            elif key.isprintable():
                view.typed += key
        commands.put(QUIT)

    console.setup()
    try:
        Thread(target=read, daemon=True).start()
        yield commands
    finally:
        console.cleanup()
