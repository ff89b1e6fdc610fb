"""Turns motors and switches off when a task stops waiting.

A timer drives it, because MicroPython cannot disarm the chip's own watchdog at the prompt.
"""

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING, const, micropython
from learnling.runtime.board import STUCK_REPORT

if TYPE_CHECKING:
    from learnling.runtime.hardware import Hardware

_PATIENCE = const(11)  # beats, so from 0.5 to 0.55 s
_ASLEEP = const(-1)
_STUCK = STUCK_REPORT.partition(" ")[2]


class Watchdog:
    def __init__(self, hardware: "Hardware") -> None:
        self.hardware = hardware
        self.start()

    def start(self) -> None:
        self.beats = 0  # since the last wait
        self.tripped = False

    def sleep(self) -> None:
        self.beats = _ASLEEP

    def feed(self) -> None:
        self.beats = 0
        if self.tripped:
            self.tripped = False
            self.hardware.stop()
            raise Fault(_STUCK)

    @micropython.viper
    def beat(self, _):
        """In viper, where Ctrl-C is not raised: a callback would swallow it."""
        beats = int(self.beats) + 1
        if beats:
            self.beats = beats
            if beats == _PATIENCE:
                self.trip()

    def trip(self) -> None:
        """A callback cannot raise in the program, so the Fault comes at its next wait, if any."""
        if self.hardware.live:
            self.tripped = True
            self.hardware.release()
            self.hardware.board.report_stuck()
