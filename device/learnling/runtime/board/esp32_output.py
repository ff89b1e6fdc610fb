"""Tells when an ESP32's terminal has room. Its firmware always says that it has, and then waits.

The firmware sends each byte to the UART and, on a C3 or some S3s, to the USB Serial/JTAG port.
A full UART costs it up to 10 ms. The USB port holds one packet: when the host stops taking them,
the firmware waits 200 ms, once, and then skips USB until the host is back.
"""

import select
import sys

from learnling.native import TYPE_CHECKING, const

if TYPE_CHECKING:
    from typing import Any

    from learnling.runtime.board import Clock

_USB_STATUS = {"ESP32C3": 0x60043004, "ESP32S3": 0x60038004}  # USB_SERIAL_JTAG_EP1_CONF_REG
_USB_FREE = const(2)  # SERIAL_IN_EP_DATA_FREE
_BYTE_US = const(90)  # at 115200 baud
_FRAME_LOOKS = const(12)  # a host that listens takes a packet within a frame, which is 1 ms
_HOST_MS = const(20)  # even a busy one
_ROOM = ((None, select.POLLOUT),)


class Esp32Output:
    """Takes the place of a `select.poll`. Making one may wait, so every output must be off."""

    def __init__(self, stream: "Any", clock: "Clock") -> None:
        from machine import mem32

        self.memory = mem32
        self.clock = clock
        chip = sys.implementation._machine.split()[-1].replace("-", "")  # such as ESP32-C3FH4
        self.address = _USB_STATUS.get(chip[:7])
        self.looks = _FRAME_LOOKS
        if self.address:
            # If no host listens, the first fills the port and the second has the firmware give up.
            for _ in range(2):
                stream.write(b"\r")
            clock.sleep_ms(_HOST_MS)
        self.has_host = self.usb_is_free()

    def usb_is_free(self) -> bool:
        return bool(self.address and self.memory[self.address] & _USB_FREE)

    def ipoll(self, _: int) -> "tuple[tuple[None, int], ...]":
        # Looking again for a moment spares the loop a whole nap after every byte.
        while True:
            self.clock.sleep_us(_BYTE_US)  # so the UART never fills
            if self.usb_is_free():
                self.has_host = True
                self.looks = _FRAME_LOOKS
                return _ROOM
            if not self.has_host:
                return _ROOM
            if not self.looks:
                return ()
            self.looks -= 1
