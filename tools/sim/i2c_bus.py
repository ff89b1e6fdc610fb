"""An I2C bus: the levels of its two lines, and its transfers byte by byte for the emulators."""

from collections import deque
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .circuit import Circuit

CLOCKS_TO_FREE = 9  # a hung chip has a whole byte of zeros still to send
# A bus does not tell how long a read will be, so a chip is asked for this many bytes at a time.
READ_AHEAD = 16


class Bus:
    def __init__(self, circuit: Circuit, sda: int, scl: int) -> None:
        self.circuit = circuit
        self.sda, self.scl = sda, scl
        self.names: set[str] = set()  # of its parts
        self.clock_low = False
        self.clocks = 0  # since a chip hung
        self.address = 0
        self.written: list[int] = []
        self.unread: deque[int] = deque()

    def level(self, pin: int) -> int:
        """With the board letting go of the line."""
        rig = self.circuit.rig
        key = "sda" if pin == self.sda else "scl"
        holds = (
            f"{name}.{key}" in rig.shorted or (key == "sda" and name in rig.hung)
            for name in self.names - rig.unplugged
        )
        return int(not any(holds))

    def drive(self, pin: int, level: int) -> None:
        """The board pulls a line low or lets go of it, outside any transfer."""
        if pin != self.scl:
            return
        hung = self.circuit.rig.hung
        if level and self.clock_low and self.level(pin) and hung & self.names:
            self.clocks = (self.clocks + 1) % CLOCKS_TO_FREE
            if not self.clocks:
                hung -= self.names
        self.clock_low = not level

    def start(self, address: int, reading: bool) -> bool:
        """A start or a repeated one, with an address. Returns whether that is acknowledged."""
        if not self.flush():
            return False
        self.address = address
        self.unread.clear()
        return self.fetch() if reading else bool(self.circuit.addressed(self.sda, address))

    def write(self, byte: int, last: bool) -> bool:
        self.written.append(byte)
        return not last or self.flush()

    def read(self) -> int:
        return self.unread.popleft() if self.unread or self.fetch() else 0xFF

    def flush(self) -> bool:
        written, self.written = self.written, []
        return not written or self.circuit.i2c_write(self.sda, self.address, written)

    def fetch(self) -> bool:
        self.unread.extend(self.circuit.i2c_read(self.sda, self.address, READ_AHEAD) or ())
        return bool(self.unread)


def buses_of(circuit: Circuit) -> dict[int, Bus]:
    buses: dict[int, Bus] = {}
    for chip in circuit.chips:
        if "i2c" in chip.signals.values():
            sda, scl = chip.wiring["sda"], chip.wiring["scl"]
            buses[scl] = buses.setdefault(sda, Bus(circuit, sda, scl))
            buses[sda].names.add(chip.part.name)
    return buses
