"""Find a board's serial port, and say what to do when it cannot be opened."""

import argparse
import errno

from serial.tools.list_ports import comports

from learnling.errors import Refusal


class Busy(Refusal):
    """Another program has the port open."""


def add_port(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--port", metavar="P", help="default: the one board that is plugged in")


def find_port(given: str | None) -> str:
    """The given port, or the only USB one. With several, a guess could move the wrong robot."""
    if given:
        return given
    ports: list[str] = sorted(port.device for port in comports() if port.vid is not None)
    if not ports:
        raise Refusal(
            "no board found: plug it in with a cable that carries data, and check that it runs "
            "its firmware and is not in boot mode, or give --port"
        )
    if len(ports) > 1:
        raise Refusal(f"several boards found ({', '.join(ports)}): choose one with --port")
    return ports[0]


def cannot_open(port: str, error: BaseException) -> Refusal:
    """Explain the error with which pyserial failed to open the port."""
    number = getattr(error, "errno", None)
    kind = Refusal
    if number == errno.EACCES:
        advice = "permission denied. Join the port's group (on Linux, dialout), then log in again"
    elif number in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):  # or Windows
        kind = Busy
        advice = "it is busy. Close the program that has it open, such as Thonny or mpremote"
    else:
        advice = "no board is there. Check the cable, or leave out --port to search for it"
    return kind(f"cannot open {port}: {advice}")
