"""The REPL's terminal, as a port that never makes a step wait."""

import select
import sys

from learnling.native import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import Any

    from learnling.runtime.board import Clock

_STALL_US = const(20000)
# A burst that finds too little room would wait, for up to half a second, so bursts are paced.
_UART_BYTE_US = const(90)
_USB_BYTE_US = const(20)  # its 256 bytes outlast the 3 ms in which a pulled cable is noticed


def _watch(stream: "Any", event: int) -> "Any":
    watcher = select.poll()
    watcher.register(stream, event)
    return watcher


def _shows(watcher: "Any", event: int) -> bool:
    for _, events in watcher.ipoll(0):  # unlike poll, this allocates nothing
        return bool(events == event)
    return False


class Console:
    def __init__(self, clock: "Clock") -> None:
        self.clock = clock
        self.byte = bytearray(1)
        self.input: Any = sys.stdin.buffer
        self.output: Any = sys.stdout.buffer
        self.readable = _watch(sys.stdin, select.POLLIN)
        self.writable = _watch(sys.stdout, select.POLLOUT)
        self.prepare()

    def prepare(self) -> None:
        """Before each run, with every output off: this alone may wait for the terminal."""
        self.stalled = False
        if sys.platform == "esp32":
            from learnling.runtime.board.esp32_output import Esp32Output

            self.writable = Esp32Output(self.output, self.clock)

    def read(self) -> int:
        if _shows(self.readable, select.POLLIN) and self.input.readinto(self.byte):
            self.stalled = False
            return self.byte[0]
        return -1

    def room(self) -> int:
        """Some ports claim room and then block. Those count as full until a key comes."""
        if self.stalled and not _shows(self.readable, select.POLLIN):
            return 0
        return int(_shows(self.writable, select.POLLOUT))

    def write(self, byte: int) -> None:
        self.byte[0] = byte
        self.write_some(self.byte, 0)

    def write_some(self, data: "Any", start: int) -> int:
        """As many bytes as are sure to go within a poll's time. Returns their count."""
        count = min(len(data) - start, 16 if sys.platform == "esp32" else 64)
        began = self.clock.ticks_us()
        self.output.write(data, start, count)
        self.stalled = self.clock.ticks_diff(self.clock.ticks_us(), began) > _STALL_US
        if count > 1:
            self.clock.sleep_us(
                count * (_UART_BYTE_US if sys.platform == "esp32" else _USB_BYTE_US)
            )
        return count
