"""A PWM output, which gives the frequency and the duty that it was asked for."""

import sys

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING, const
from learnling.parts import FULL_SPEED
from learnling.runtime.board import Pins

if TYPE_CHECKING:
    from typing import Any

_BRIEF_US = const(1000)


class Channel(Pins):
    """An ESP32 drops a second duty within one period, or stalls on it, so that one is held."""

    hertz = 20000  # above hearing
    output: "Any" = None

    def open(self) -> None:
        self.duty = 0
        # An ESP32 starts at half duty unless it is told otherwise.
        self.output = self.machine.PWM(self.low(), freq=self.hertz, duty_u16=0)
        if sys.platform == "esp32":
            self.wanted = 0
            self.changed = self.board.clock.ticks_us()
            self.hold_us = 1100000 // self.hertz
            if self.hold_us > _BRIEF_US:
                self.board.held.append(self)

    def check(self) -> None:
        """Opening one PWM can change the frequency of another."""
        hertz = self.output.freq()
        if 20 * abs(hertz - self.hertz) > self.hertz:
            raise Fault(
                f"{self.name} needs PWM at {self.hertz} Hz, and the board gives {hertz}: "
                "move it to a pin with a timer of its own, or upgrade MicroPython"
            )

    def write(self, duty: int) -> None:
        if sys.platform == "esp32":
            self.wanted = duty
        if duty != self.duty:
            if sys.platform == "esp32":
                clock = self.board.clock
                since = clock.ticks_diff(clock.ticks_us(), self.changed)
                if 0 <= since < self.hold_us:
                    if self.hold_us > _BRIEF_US:
                        return
                    clock.sleep_us(self.hold_us - since)
                self.changed = clock.ticks_us()
            self.apply(duty)
            self.duty = duty

    def apply(self, duty: int) -> None:
        duty = 0 if duty < 0 else duty if duty < FULL_SPEED else FULL_SPEED  # min and max are slow
        self.output.duty_u16((duty * 65535 + 512) // FULL_SPEED)

    def off(self) -> None:
        """PWM outlives the program, and a Pico's deinit stops both pins of a slice as they are."""
        if self.output:
            self.output.duty_u16(0)

    def close(self) -> None:
        if self.output:
            try:
                self.output.deinit()
            finally:
                self.low()
            self.output = None
