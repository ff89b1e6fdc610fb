"""Times the high pulses on a pin, in the background."""

import sys

from learnling.native import TYPE_CHECKING
from learnling.runtime.board import Pins

if TYPE_CHECKING:
    from typing import Any


class Channel(Pins):
    pin: "Any" = None
    timer: "Any" = None

    def open(self) -> None:
        self.close()
        pin = self.machine.Pin
        self.pin = pin(self.pins[0], pin.IN, pin.PULL_DOWN)
        self.rose_at = -1
        self.width_us = 0
        edges = pin.IRQ_RISING | pin.IRQ_FALLING
        if sys.platform == "rp2":
            from learnling.runtime.board import pio_echo

            try:
                self.timer = pio_echo.Timer(self.pins[0])
            except OSError:  # every state machine is in use
                self.pin.irq(self.on_edge, edges, hard=True)
        else:
            self.pin.irq(self.on_edge, edges)  # an ESP32 has only soft interrupts

    def on_edge(self, pin: "Any") -> None:
        clock = self.board.clock
        now = clock.ticks_us()
        if pin.value():
            self.rose_at = now
        elif self.rose_at >= 0:
            self.width_us = clock.ticks_diff(now, self.rose_at)
            self.rose_at = -1

    def read(self) -> int:
        """The microseconds of the last pulse that has ended since the last call, or else 0."""
        width_us: int = self.timer.read() if self.timer else self.width_us
        if width_us:
            self.width_us = 0
        return width_us

    def high(self) -> int:
        level: int = self.pin.value()
        return level

    def close(self) -> None:
        if self.timer:
            self.timer.close()
        elif self.pin:
            self.pin.irq(None)
        self.timer = None
