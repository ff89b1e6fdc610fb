"""The scheduler of a MicroPython board."""

from learnling.native import TYPE_CHECKING
from learnling.runtime.scheduler import Scheduler
from learnling.runtime.watchdog import Watchdog
from learnling.task import Task

if TYPE_CHECKING:
    from typing import Any

    from learnling.runtime.board import Board


class Hardware(Scheduler):
    """Use it in a `with` block: however that is left, every output is off afterwards."""

    def __init__(self, task: Task, board: "Board") -> None:
        self.board = board
        board.scheduler = board.scheduler or self
        super().__init__(task, board.wiring, board.clock)
        self.close = board.close
        self.watchdog = Watchdog(self)
        self.feed = self.watchdog.feed
        self.beat = self.watchdog.beat
        self.unwind = board.unwind

    def __enter__(self) -> "Hardware":
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def channel(self, signal: str, part: "Any", pins: "list[int]") -> "Any":
        return self.board.channel(signal, part.name, pins)

    def open(self) -> None:
        self.watchdog.start()
        self.board.open()

    def doze(self, due: int) -> None:
        self.watchdog.sleep()
        self.board.doze(due)
        self.feed()

    def wind_down(self) -> None:
        if self.stoppable and self.started:
            self.board.wind_down()  # which can catch an exception, as the subset cannot

    # The rest is for the board.

    def stop_parts(self) -> None:
        super().wind_down()

    def give_up(self) -> None:
        self.started = False
        self.stop()
