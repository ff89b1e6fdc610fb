"""The REPL's terminal, as a port that never makes a step wait."""

import select
import sys

from learnling.native import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import Any

    from learnling.drivers import Clock

_STALL_US = const(20000)


def _watch(stream: "Any", event: int) -> "Any":
    watcher = select.poll()
    watcher.register(stream, event)
    return watcher


class Console:
    def __init__(self, clock: "Clock") -> None:
        self.clock = clock
        self.byte = bytearray(1)
        self.input: Any = sys.stdin.buffer
        self.output = sys.stdout.buffer
        self.readable = _watch(sys.stdin, select.POLLIN)
        self.writable = _watch(sys.stdout, select.POLLOUT)
        self.muted = False

    def read(self) -> int:
        for _, events in self.readable.ipoll(0):  # unlike poll, this allocates nothing
            if events == select.POLLIN and self.input.readinto(self.byte):
                self.muted = False
                return self.byte[0]
        return -1

    def room(self) -> int:
        for _, events in self.writable.ipoll(0):
            return int(events == select.POLLOUT)
        return 0

    def write(self, byte: int) -> None:
        """Some ports claim room and then block. After that, all is dropped until a key comes."""
        if not self.muted:
            self.byte[0] = byte
            began = self.clock.ticks_us()
            self.output.write(self.byte)
            self.muted = self.clock.ticks_diff(self.clock.ticks_us(), began) > _STALL_US
