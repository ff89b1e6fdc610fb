"""A board at the end of a serial port, reached through mpremote."""

import ast
import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import serial
from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from learnling.errors import Fault, Refusal

from . import file_system
from .firmware import QUESTION, Firmware
from .port import cannot_open

PATIENCE_SECONDS = 10
FLASH_SECONDS = 120  # one call can read or remove a hundred files
NO_ANSWER = (
    "no MicroPython answers there. Close any other program that has the port open, press the "
    "board's reset, or install the firmware from micropython.org/download"
)


class Remote:
    def __init__(self, transport: SerialTransport) -> None:
        self.transport = transport
        self.has_file_system = False

    def firmware(self) -> Firmware:
        return Firmware(*self.transport.eval(QUESTION))

    def on_files(self, method: str, *arguments: object) -> Any:
        if not self.has_file_system:
            source = Path(file_system.__file__).read_text(encoding="utf-8")
            self.transport.exec(f"{source}\n_file_system = FileSystem('/')")
            self.has_file_system = True
        call = f"print([_file_system.{method}(*{arguments!r})])"  # a repr might find no room
        output, error = self.transport.exec_raw(call, timeout=FLASH_SECONDS)
        if error:
            raise TransportExecError(output, error.decode())
        return ast.literal_eval(output.decode())[0]

    def restart(self) -> None:
        """Drop the old modules from memory. A soft reset at the raw REPL does not run main.py."""
        self.transport.enter_raw_repl(soft_reset=True)


@contextmanager
def connect(port: str) -> Iterator[Remote]:
    """Stops the board's program with Ctrl-C, but with no reset, so a refusal loses nothing."""
    try:
        with _raw_repl(port) as transport:
            yield Remote(transport)
    except TransportExecError as error:
        reason = error.error_output.splitlines()[-1]
        if reason in (f"OSError: {errno.ENOSPC}", f"OSError: [Errno {errno.ENOSPC}] ENOSPC"):
            raise Refusal(
                "the board's file system is full, so nothing was changed: "
                "make room with `mpremote ls` and `mpremote rm`, then deploy again"
            ) from None
        raise Fault(f"the board reported {reason}: reset it and deploy again") from None
    except TransportError, serial.SerialException:
        raise Fault(f"{port} stopped answering: check the cable, then deploy again") from None


@contextmanager
def _raw_repl(port: str) -> Iterator[SerialTransport]:
    transport = _open(port)
    try:
        try:
            with redirect_stdout(io.StringIO()):  # mpremote prints what it heard
                transport.enter_raw_repl(soft_reset=False, timeout_overall=PATIENCE_SECONDS)
        except TransportError:
            raise Refusal(f"cannot use {port}: {NO_ANSWER}") from None
        yield transport
    finally:
        with suppress(OSError):
            transport.exit_raw_repl()
            transport.close()
        transport.serial.close()


def _open(port: str) -> SerialTransport:
    try:
        with suppress(TransportError):
            return SerialTransport(port, timeout=PATIENCE_SECONDS)
        serial.serial_for_url(port, exclusive=True).close()  # for the reason, which mpremote hides
    except (OSError, ValueError) as error:
        raise cannot_open(port, error) from None
    raise Refusal(f"cannot use {port}: {NO_ANSWER}")
