"""Commands and answers, over any stream of lines."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from learnling.errors import Fault, Refusal
from learnling.storage.checkpoint import HEADER_BYTES
from learnling.storage.inspection import require_match, require_whole

PUSH_ROW = 12  # bytes, so that a line fits the shortest line buffer
MOST_LINES = 20_000  # of one answer; the largest checkpoint needs 8,200
_MOST_STRAY_ANSWERS = 3

EPISODE = re.compile(r"episode (\d+) (learn|eval) steps (\d+) return (-?\d+) (ended|limit)")
ROW = re.compile(r"data ((?:[0-9a-f]{2})+)")


class Stream(Protocol):
    def write(self, data: bytes, /) -> object: ...
    def readline(self) -> bytes:
        """A whole line, or nothing if none comes in time."""


@dataclass(frozen=True)
class Report:
    episode: int
    phase: str
    steps: int
    total: int
    ended: bool


class Stopped(Fault):
    """The robot has reported a fault, in place of an answer."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the robot stopped: {reason}")
        self.reason = reason


class Link:
    """Lines that nobody asked for go to `on_report` and `on_notice`."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.on_report: Callable[[Report], None] = lambda _: None
        self.on_notice: Callable[[str], None] = lambda _: None
        self.cut_short = ""  # a command that met a fault, and may yet be answered, whole or in part

    def route(self, line: str) -> bool:
        """Pass on a line if it is no part of an answer."""
        if match := EPISODE.fullmatch(line):
            number, phase, steps, total, ending = match.groups()
            self.on_report(Report(int(number), phase, int(steps), int(total), ending == "ended"))
        elif line.startswith(("warning ", "fault ")):
            self.on_notice(line)
        else:
            return False
        return True

    def ask(self, command: str) -> list[str]:
        """The lines before `ok`. An `error` is raised as a Refusal."""
        if self.cut_short:
            self.skip_to("help" if self.cut_short == "status" else "status")
        self.stream.write(command.encode() + b"\r")
        return self.answer_to(command)

    def skip_to(self, command: str) -> None:
        """Ask something whose answer can be told from any that come before it."""
        self.cut_short = ""
        self.stream.write(command.encode() + b"\r")
        for _ in range(_MOST_STRAY_ANSWERS):
            with suppress(Refusal):
                if any(line.startswith(command) for line in self.answer_to(command)):
                    return

    def answer_to(self, command: str) -> list[str]:
        lines: list[str] = []
        for _ in range(MOST_LINES):
            raw = self.stream.readline()
            if not raw:
                break
            line = printable(raw)
            if line == "ok":
                return lines
            if line.startswith("error "):
                raise Refusal(f"the robot says: {line.removeprefix('error ')}")
            if line.startswith("fault "):  # a fault drops the command under way
                self.cut_short = command
                raise Stopped(line.removeprefix("fault "))
            if line and not self.route(line):
                lines.append(line)
        raise Fault(f"the robot did not answer '{command}': check its cable and supply")

    def pull(self) -> bytes:
        rows = filter(None, map(ROW.fullmatch, self.ask("pull")))
        data = b"".join(bytes.fromhex(row[1]) for row in rows)
        require_whole(data, "what the robot sent")
        return data

    def push(self, data: bytes, source: str) -> None:
        """Replace the robot's weights and save them there, or refuse and change nothing."""
        require_whole(data, source)
        # Checked here first: a refusal in mid-stream would cost the robot its older save.
        require_match(data, self.pull()[:HEADER_BYTES], source)
        self.ask("push")
        for start in range(0, len(data), PUSH_ROW):
            self.ask(f"data {data[start : start + PUSH_ROW].hex()}")
        self.ask("end")


def printable(raw: bytes) -> str:
    """A line without anything that a terminal would act on."""
    return re.sub(r"[^ -~]", "", raw.decode("ascii", "ignore")).strip()
