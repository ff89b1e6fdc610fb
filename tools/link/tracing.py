"""Ask a robot for the rows of its trace: as they come, or those that it kept."""

import re
import struct
import time
from typing import NamedTuple

from learnling.errors import Fault, Refusal
from learnling.trace.recorder import MASK

from ..trace.writing import TraceWriter
from .link import Link, Stopped

ROW = re.compile(r"row ((?:[0-9a-f]{4}){2,})")
_TRIES = 3

type Row = tuple[int, ...]


class Kept(NamedTuple):
    columns: str
    cause: str  # a fault's message
    rows: list[Row]


def page(robot: Link, command: str, first: int | None) -> list[tuple[int, Row]]:
    """Some rows with their numbers, from `first` or else from the oldest."""
    lines = robot.ask(command if first is None else f"{command} {first & MASK}")
    data = (bytes.fromhex(found[1]) for found in map(ROW.fullmatch, lines) if found)
    rows = (struct.unpack(f">{len(each) // 2}H", each) for each in data)
    return [(row[0], row[1:]) for row in rows]


def whole(robot: Link, command: str) -> list[Row]:
    """It starts again if a line is spoilt, or if a new failure takes the place of the rows."""
    for _ in range(_TRIES):
        rows = page(robot, command, None)
        while rows and _are_unbroken(rows) and (more := page(robot, command, rows[-1][0] + 1)):
            rows += more
        if _are_unbroken(rows):
            return [row for _, row in rows]
    raise Fault("the trace kept changing, or came damaged: pause the robot, and check its cable")


def _are_unbroken(rows: list[tuple[int, Row]]) -> bool:
    return len(rows) <= MASK and all(
        number == (rows[0][0] + at) & MASK and len(row) == len(rows[0][1])
        for at, (number, row) in enumerate(rows)
    )


def text_of(robot: Link, command: str) -> str:
    data = b"".join(struct.pack(f"<{len(row)}H", *row) for row in whole(robot, command))
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "", data.decode(errors="replace"))


def columns_of(robot: Link) -> str:
    try:
        return text_of(robot, "columns")
    except Refusal:
        raise Refusal(
            "this robot has no trace: its software is older, or left no room for one. "
            "Run `learnling deploy` or `learnling avr` again, which will say"
        ) from None


def recall(robot: Link) -> Kept:
    columns = columns_of(robot)
    rows = whole(robot, "recall")
    return Kept(columns, text_of(robot, "cause"), rows)


class Follower:
    """Writes a running robot's steps. Those that its ring has lost by then count as dropped."""

    def __init__(self, robot: Link, writer: TraceWriter) -> None:
        self.robot = robot
        self.writer = writer
        self.next: int | None = None
        self.rows = self.dropped = 0

    def fetch(self) -> int:
        """One page. Returns the number of its rows."""
        try:
            rows = page(self.robot, "trace", self.next)
        except Stopped as fault:  # the rows before it are still there
            self.robot.on_notice(f"fault {fault.reason}")
            return self.fetch()
        for number, row in rows:
            if len(row) == self.writer.width:
                dropped = 0 if self.next is None else (number - self.next) & MASK
                if dropped > MASK // 2:  # the robot has started anew, so the count is unknown
                    dropped = 1
                self.writer.write(row, dropped)
                self.next = number + 1
                self.rows += 1
                self.dropped += dropped
        self.writer.file.flush()
        return len(rows)

    def catch_up(self, seconds: float) -> bool:
        """Says whether it has. A running robot always has more, so one row is few enough."""
        deadline = time.monotonic() + seconds
        while self.fetch() > 1:
            if time.monotonic() > deadline:
                return False
        return True
