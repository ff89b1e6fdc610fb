"""An I2C bus of chips that have registers. The AVR's drivers/i2c.h behaves alike."""

import sys

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING, const, micropython
from learnling.runtime.board import Pins

if TYPE_CHECKING:
    from typing import Any

heap_lock = getattr(micropython, "heap_lock", int)  # CPython has none
heap_unlock = getattr(micropython, "heap_unlock", int)

_MOST_BYTES = const(16)
_HERTZ = const(400_000)
_TIMEOUT_US = const(1500)  # the longest read takes 400
_CLEARING_CLOCKS = const(9)  # the rest of any byte, and its acknowledgement
_HALF_CLOCK_US = const(5)
_STUCK = const(3)  # transfers in a row that find a line low
_RANGE = "an I2C read takes 1 to 16 bytes, which are numbered from 0"


class Channel(Pins):
    """A transfer says whether it worked. `byte` and `word` give what the last `read` brought."""

    def open(self) -> None:
        machine = self.machine
        pin = machine.Pin
        sda, scl = (pin(number, pin.OPEN_DRAIN, pin.PULL_UP, value=1) for number in self.pins)
        self.sda, self.scl = sda, scl
        self.clear()
        # An ESP32's own controller can wait for a second, whatever time-out it is given.
        self.soft = sys.platform != "rp2"
        kind, unit = (machine.SoftI2C, ()) if self.soft else (machine.I2C, (self.pins[0] >> 1 & 1,))
        bus = kind(*unit, scl=scl, sda=sda, freq=_HERTZ, timeout=_TIMEOUT_US)
        self.send, self.receive = bus.writeto, bus.readfrom_into
        self.bytes = bytearray(_MOST_BYTES)
        self.views = [memoryview(self.bytes)[: last + 1] for last in range(_MOST_BYTES)]
        self.choice = bytearray(1)  # a register
        self.setting = bytearray(2)  # and one with its value
        self.lows = 0

    def clear(self) -> None:
        """A chip that was cut off in mid-byte holds SDA until it is clocked to the end of it."""
        for _ in range(_CLEARING_CLOCKS):
            if not self.sda.value():
                for level in (0, 1):
                    self.scl.value(level)
                    self.board.clock.sleep_us(_HALF_CLOCK_US)

    def read(self, address: int, register: int, count: int) -> bool:
        if not 0 < count <= _MOST_BYTES:
            raise Fault(_RANGE)
        self.choice[0] = register & 255
        if self.transfer(address, self.choice, self.views[count - 1]):
            return True
        for at in range(_MOST_BYTES):
            self.bytes[at] = 0
        return False

    def write(self, address: int, register: int, value: int) -> bool:
        self.setting[0] = register & 255
        self.setting[1] = value & 255
        return self.transfer(address, self.setting, None)

    def byte(self, at: int) -> int:
        if not 0 <= at < _MOST_BYTES:
            raise Fault(_RANGE)
        return self.bytes[at]

    def word(self, at: int) -> int:
        """Signed, with the high byte first."""
        if not 0 <= at < _MOST_BYTES - 1:
            raise Fault(_RANGE)
        return ((self.bytes[at] ^ 128) - 128) * 256 + self.bytes[at + 1]

    def transfer(self, address: int, sent: bytearray, received: "memoryview | None") -> bool:
        if not (self.sda.value() and self.scl.value()):
            self.lows += 1
            if self.lows >= _STUCK:
                self.board.scheduler.stop()
                raise Fault(f"the I2C bus of {self.name} is stuck: SDA or SCL is held low")
            return False
        self.lows = 0
        if _attempt(self.send, address & 127, sent, received is None) != len(sent):
            return False
        if received is not None and _attempt(self.receive, address & 127, received, True):
            return False
        # Software takes an SDA that has just stuck for acknowledgements and zeros.
        return not self.soft or bool(self.sda.value())


def _attempt(method: "Any", address: int, data: "Any", stop: bool) -> "Any":
    """-1 if it fails. With the heap locked, MicroPython raises an error that it keeps ready."""
    try:
        try:
            heap_lock()
            return method(address, data, stop)
        finally:
            heap_unlock()
    except OSError:
        return -1
