"""Attach to a robot on a serial port without resetting it, whatever it is doing."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from learnling.errors import Fault, Refusal

from ..deploy.port import find_port
from .link import Link, printable
from .serial_port import open_port

GREETINGS = 10  # enough to outlast an Arduino's bootloader
GREETING_SECONDS = 1.0
ANSWER_SECONDS = 45.0  # a command may have to wait for the task's reset
START_SECONDS = 180.0  # a board may have to compile the package, and an emulator is slower still
NUDGE_SECONDS = 2.0  # a board whose write has stalled stays silent until it hears something

CTRL_B = b"\x02"  # leaves the raw REPL
CTRL_C = b"\x03"
PROBE = b"?\r"  # spoils any half-typed line, and is an error to Python and to the protocol alike
PROMPT = b">>> "
EXCEPTION = re.compile(r"\w+: ")  # the end of a traceback
SERVE = b"__import__('learnling.robot').robot.serve()\r"


class AtPrompt(Exception):
    """The board is at its REPL."""


class Terminal:
    """A serial port, read as lines."""

    def __init__(self, port: serial.Serial) -> None:
        self.port = port
        self.pending = b""
        self.complaint = ""  # the end of a traceback that came in place of an answer
        self.deadline = 0.0
        self.heard = time.monotonic()

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def write(self, data: bytes) -> None:
        self.port.write(data)
        self.allow(ANSWER_SECONDS)

    def next_line(self) -> bytes:
        """A whole line, or nothing at the deadline."""
        while b"\n" not in self.pending:
            if time.monotonic() > self.deadline:
                return b""
            arrived = self.port.read(1)
            if arrived:
                self.heard = time.monotonic()
            elif time.monotonic() > self.heard + NUDGE_SECONDS:
                self.port.write(b"\r")
                self.heard = time.monotonic()
            with suppress(OSError):  # a lost port fails the next read, as a SerialException
                arrived += self.port.read(self.port.in_waiting)
            self.pending += arrived
            if not arrived and self.pending.endswith(PROMPT):
                self.pending = b""
                raise AtPrompt
        line, _, self.pending = self.pending.partition(b"\n")
        return line + b"\n"

    def readline(self) -> bytes:
        line = self.next_line()
        if line.startswith(b"data "):
            self.allow(ANSWER_SECONDS)
        elif EXCEPTION.match(printable(line)):
            self.complaint = printable(line)
        return line


class Connection(Link):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__(terminal)
        self.terminal = terminal
        self.took_repl = False

    def greet(self, greetings: int = GREETINGS) -> None:
        terminal = self.terminal
        for attempt in range(greetings):
            terminal.write((CTRL_B if attempt else b"") + PROBE)
            terminal.allow(GREETING_SECONDS)
            try:
                while line := terminal.next_line():
                    if line.startswith(b"error "):
                        self.catch_up()
                        return
                    self.route(printable(line))
            except AtPrompt:
                self.start_serving()
                return
            if terminal.pending.startswith(b"... "):  # in the middle of a Python statement
                terminal.write(CTRL_C)
        raise Refusal(
            f"no robot answers on {terminal.port.name}: stop any other program on the board, "
            "or put learnling on it with `learnling deploy` or `learnling avr`"
        )

    def catch_up(self) -> list[str]:
        """Skip the answers to earlier probes. Returns what else was heard."""
        self.terminal.write(b"status\r")
        self.terminal.allow(START_SECONDS)
        heard: list[str] = []
        try:
            while raw := self.terminal.next_line():
                line = printable(raw)
                if line == "ok" and heard and heard[-1].startswith("status "):
                    return heard
                if not self.route(line):
                    heard.append(line)
        except AtPrompt:
            raise AtPrompt(heard) from None
        raise Fault("the robot stopped answering: check its cable and supply")

    def start_serving(self) -> None:
        self.terminal.write(SERVE)
        try:
            heard = self.catch_up()
        except AtPrompt as stopped:
            errors = (line for line in stopped.args[0] if EXCEPTION.match(line))
            reason = next(errors, "it went back to its prompt")
            raise Refusal(f"the board has no robot to run ({reason}): deploy one") from None
        self.took_repl = True
        for line in heard:
            if line.endswith("left in place."):
                self.on_notice("warning " + line)

    def ask(self, command: str) -> list[str]:
        try:
            return super().ask(command)
        except AtPrompt:  # its own learn() came to an end just then
            if complaint := self.terminal.complaint:
                self.terminal.complaint = ""
                self.on_notice(complaint)
            self.greet()
            return super().ask(command)

    def listen(self, seconds: float) -> None:
        self.terminal.allow(seconds)
        try:
            while raw := self.terminal.next_line():
                line = printable(raw)
                if not self.route(line) and EXCEPTION.match(line):
                    self.on_notice(line)
        except AtPrompt:
            self.greet()

    def hand_back(self) -> None:
        if self.took_repl:
            self.terminal.write(CTRL_C)
            with suppress(AtPrompt):
                while self.terminal.next_line():
                    pass


@contextmanager
def attach(given_port: str | None, greetings: int = GREETINGS) -> Iterator[Connection]:
    """A board that was found at its REPL is left there."""
    name = find_port(given_port)
    with open_port(name) as port:
        connection = Connection(Terminal(port))
        connection.on_notice = lambda line: print(line, file=sys.stderr)
        try:
            connection.greet(greetings)
            yield connection
        except serial.SerialException:
            raise Fault(f"{name} stopped answering: check its cable and supply") from None
        finally:
            with suppress(OSError):
                connection.hand_back()
