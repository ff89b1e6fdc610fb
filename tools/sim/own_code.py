"""What a simulation does for a user's own code. This file also runs on MicroPython."""

from learnling.errors import Fault
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

    from learnling.runtime.hardware import Hardware

if TYPE_CHECKING or not ON_MICROPYTHON:
    from ..project.standin_time import TIME
else:
    from standin_time import TIME


def is_own(part: object) -> bool:
    return not type(part).__module__.startswith("learnling.")


def attend(hardware: "Hardware") -> None:
    """Put `time` on the simulated clock, and name a part whose reading is not a whole number."""
    TIME.attach(hardware.clock)
    for part in filter(is_own, hardware.sensors):
        part.read = _Checked(part).read


class _Checked:
    def __init__(self, part: "Any") -> None:
        self.part = part
        self.unchecked = part.read

    def read(self) -> int:
        reading = self.unchecked()
        if reading is None or isinstance(reading, (float, str, bytes, tuple, list)):
            rule = f"{type(self.part).__name__}.read must return a whole number, WILD or STALE"
            raise Fault(f"{self.part.name}: {rule}, not {reading!r}")
        whole: int = reading
        return whole
