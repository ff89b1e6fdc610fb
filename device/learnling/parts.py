"""The parts that a task can declare. Each has one slot in the task's `drive` and `sense`."""

from learnling.native import const

FULL_SCALE = const(1023)  # an analog reading has 10 bits on every board
FULL_SPEED = const(1024)

# Servos follow these pulse widths, in microseconds, unless the wiring gives others.
MIN_US = const(600)
MAX_US = const(2150)


class Part:
    kind = ""  # also the name of its driver

    def __init__(self, name: str) -> None:
        self.name = name


class Servo(Part):
    """drive: the angle in whole degrees. The pulse range spans `low` to `high`."""

    kind = "servo"

    def __init__(self, name: str, low: int = 0, high: int = 155) -> None:
        super().__init__(name)
        self.low = low
        self.high = high


class Motor(Part):
    """drive: -FULL_SPEED to FULL_SPEED, through an H-bridge."""

    kind = "motor"


class Switch(Part):
    """drive: 0 for off, else on. An LED, a relay or a magnet."""

    kind = "switch"


class Buzzer(Part):
    """drive: 0 for silence, else a tone."""

    kind = "buzzer"


class Analog(Part):
    """sense: 0 to FULL_SCALE. Its travel spans `low` to `high`, as shares of full scale."""

    kind = "analog"

    def __init__(self, name: str, low: float = 0.0, high: float = 1.0) -> None:
        super().__init__(name)
        self.low = low
        self.high = high


class Button(Part):
    """sense: 1 while the pin is pulled to ground."""

    kind = "button"


class Encoder(Part):
    """sense: the signed count of quadrature edges since the last reading."""

    kind = "encoder"
