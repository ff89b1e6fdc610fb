import sys

from learnling.drivers import Driver
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from machine import Pin


class EncoderDriver(Driver):
    """Counts every edge of the signals `a` and `b`: up when `a` leads."""

    inputs: "tuple[Pin, ...]" = ()

    def open(self) -> None:
        pin = self.machine.Pin
        self.inputs = tuple(pin(self.wiring[key], pin.IN, pin.PULL_UP) for key in "ab")
        self.count = 0
        self.reported = 0
        self.phase = self.read_phase()
        edges = pin.IRQ_RISING | pin.IRQ_FALLING
        for signal in self.inputs:
            # A soft interrupt waits for a kernel to end, and can miss edges. An ESP32 has no other.
            if sys.platform == "esp32":
                signal.irq(self.on_edge, edges)
            else:
                signal.irq(self.on_edge, edges, hard=True)

    def read_phase(self) -> int:
        b = self.inputs[1].value()
        return b << 1 | self.inputs[0].value() ^ b

    def on_edge(self, _: object) -> None:
        phase = self.read_phase()
        turn = (phase - self.phase) & 3
        self.phase = phase
        if turn & 1:
            self.count = (self.count + 2 - turn) & 65535

    def read(self) -> int:
        # The interrupt alone writes `count`, so no edge is lost while this runs.
        count = self.count
        moved = ((count - self.reported + 32768) & 65535) - 32768
        self.reported = count
        return moved

    def close(self) -> None:
        for signal in self.inputs:
            signal.irq(None)


DRIVER = EncoderDriver
