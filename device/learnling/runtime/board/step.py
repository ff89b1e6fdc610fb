"""Pulses at a steady rate, made in the background."""

import sys

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING
from learnling.runtime.board import Pins

if TYPE_CHECKING:
    from typing import Any


class Channel(Pins):
    """A call takes longer than a driver chip's set-up and hold times, which are under 1 µs."""

    pulses: "Any" = None

    def open(self) -> None:
        self.close()
        self.rate = 0
        pin = self.low()
        if sys.platform == "rp2":
            from learnling.runtime.board import pio_step

            try:
                self.pulses = pio_step.Pulses(self.machine, self.pins[0])
            except OSError:
                raise Fault(f"no PIO state machine is left for {self.name}") from None
        else:
            from learnling.runtime.board import pwm_step

            self.pulses = pwm_step.Pulses(self.machine, pin, self.board.clock)

    def write(self, rate: int) -> None:
        """In pulses a second, from 0 to 20,000."""
        if rate != self.rate:
            self.pulses.write(rate)
            self.rate = rate

    def read(self) -> int:
        """The number of pulses since the last call."""
        count: int = self.pulses.read()
        return count

    def off(self) -> None:
        if self.pulses:
            self.pulses.write(0)

    def close(self) -> None:
        if self.pulses:
            try:
                self.pulses.close()
            finally:
                self.low()
            self.pulses = None
