"""Stand-ins for `machine` and `time`, over a circuit. This file also runs on MicroPython."""

from learnling.native import ON_MICROPYTHON, TYPE_CHECKING
from learnling.parts import keys_of
from learnling.runtime.board import Board
from learnling.runtime.hardware import Hardware

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learnling.parts import Wiring
    from learnling.task import Task

if TYPE_CHECKING or not ON_MICROPYTHON:
    from .own_code import attend
    from .standin_i2c import I2C
else:
    from own_code import attend
    from standin_i2c import I2C

_TICKS = 1 << 30
_UNTIL_WRAP_US = 1_500_000  # every run crosses the wrap of the tick counter
_MOST_GLANCES = 2000  # at the clock with no sleep between, before each takes time
_GLANCE_US = 100


class Pin:
    IN, OUT, OPEN_DRAIN = 0, 1, 2
    PULL_UP, PULL_DOWN, IRQ_FALLING, IRQ_RISING = 1, 2, 4, 8
    chip: "Microcontroller"

    def __init__(
        self, number: int, mode: int = 0, pull: int = 0, value: "int | None" = None
    ) -> None:
        self.number = number
        if mode == Pin.OUT:
            self.value(value or 0)

    def value(self, level: "int | None" = None) -> "int | None":
        if level is not None:
            self.chip.circuit.output(self.number, level, 1)
            self.chip.provoked = True
            return None
        return self.chip.level(self.number)

    def irq(
        self, handler: "Callable[[Pin], None] | None", trigger: int = 0, hard: bool = False
    ) -> None:
        self.chip.handlers[self.number] = (handler, self)
        self.chip.timing = self.chip.timing or self.number not in self.chip.levels


class PWM:
    def __init__(self, pin: Pin, freq: int, duty_u16: int = 32768) -> None:
        self.pin = pin
        self.hertz = freq
        self.period_ns = 1_000_000_000 // freq
        self.retuned = False
        self.duty_u16(duty_u16)

    def freq(self, hertz: int = 0) -> int:
        """A new frequency shows with the next duty."""
        if hertz:
            self.hertz = hertz
            self.period_ns = 1_000_000_000 // hertz
            self.retuned = True
        return self.hertz

    def duty_ns(self, high_ns: int) -> None:
        self._output(high_ns, self.period_ns)

    def duty_u16(self, duty: int) -> None:
        if self.retuned:
            self.duty_ns(duty * self.period_ns // 65535)
        else:  # only the ratio matters, and this keeps it exact
            self._output(duty, 65535)

    def deinit(self) -> None:
        """As on a Pico, this alone does not bring the pin low."""

    def _output(self, high: int, period: int) -> None:
        if not 0 <= high <= period:
            raise ValueError("duty out of range")
        self.pin.chip.circuit.output(self.pin.number, high, period)


class ADC:
    def __init__(self, pin: Pin) -> None:
        self.pin = pin

    def read_u16(self) -> int:
        reading: int = self.pin.chip.circuit.analog(self.pin.number)
        return reading << 6 | reading >> 4


class Timer:
    """It never fires, since no time passes while a task thinks."""

    def __init__(self, number: int) -> None: ...
    def init(self, period: int, callback: "Any", hard: bool = False) -> None: ...
    def deinit(self) -> None: ...


class Microcontroller:
    """Serves as both modules. Time passes only in sleeps, so every run repeats exactly."""

    def __init__(self, circuit: "Any", encoder_pins: "list[int]") -> None:
        self.circuit = circuit
        self.Pin = type("Pin", (Pin,), {"chip": self})
        self.PWM = PWM
        self.ADC = ADC
        self.Timer = Timer
        self.SoftI2C = I2C
        self.levels = dict.fromkeys(encoder_pins, 1)
        self.handlers: dict[int, tuple[Callable[[Pin], None] | None, Pin]] = {}
        self.now = _TICKS - _UNTIL_WRAP_US
        self.glances = 0
        self.timing = False  # an interrupt waits for edges that the circuit announces
        self.provoked = False  # an output has changed since it was last asked for those
        self.coming: list[tuple[int, int, int]] = []  # microseconds from now, pin and level

    def level(self, number: int) -> int:
        return self.levels[number] if number in self.levels else int(self.circuit.level(number))

    def sleep_ms(self, ms: int) -> None:
        self.sleep_us(1000 * ms)

    def sleep_us(self, us: int) -> None:
        if us > 0:
            self.glances = 0
            self.advance(us)

    def advance(self, us: int) -> None:
        began = self.now
        if self.timing and self.provoked:
            self.provoked = False
            self.coming = sorted(self.coming + [tuple(edge) for edge in self.circuit.announced()])
        if self.coming:
            self.pass_edges(began, us)
        self.now = self.ticks_add(began, us)
        for number, level in self.circuit.advance(us):
            self.change(number, level)

    def pass_edges(self, began: int, us: int) -> None:
        """Apart from advance, since MicroPython allocates on entry to a function with a closure."""
        coming = self.coming
        self.coming = [(delay - us, pin, level) for delay, pin, level in coming if delay > us]
        for delay, number, level in coming:
            if delay <= us:
                self.now = self.ticks_add(began, delay)
                self.change(number, level)

    def change(self, number: int, level: int) -> None:
        self.levels[number] = level
        handler, pin = self.handlers.get(number, (None, None))
        if handler and pin:
            handler(pin)

    def ticks_us(self) -> int:
        """A loop of `wait(0)` takes time on a board, and would never end here otherwise."""
        self.glances += 1
        if self.glances > _MOST_GLANCES:
            glances, self.glances = self.glances, 0  # an interrupt may glance too
            self.advance(_GLANCE_US)
            self.glances = glances
        return self.now

    def ticks_add(self, ticks: int, delta: int) -> int:
        if not isinstance(delta, int):
            raise TypeError("a board waits for a whole number of milliseconds")
        return (ticks + delta) % _TICKS

    def ticks_diff(self, later: int, earlier: int) -> int:
        return (later - earlier + _TICKS // 2) % _TICKS - _TICKS // 2


def edge_pins(task: "Task", wiring: "Wiring") -> "list[int]":
    """The inputs whose levels come as edges, when time passes."""
    return [
        wiring[part.name][key]
        for part in task.parts
        for name, signal in part.channels(wiring[part.name]).items()
        for key in keys_of(name, signal)
        if signal == "encoder"
    ]


def simulated_hardware(task: "Task", wiring: "Wiring", circuit: "Any") -> Hardware:
    """The board's own Hardware, with its pins, clock and marks going to the circuit."""
    chip: Any = Microcontroller(circuit, edge_pins(task, wiring))
    hardware = Hardware(task, Board(wiring, chip, chip))
    hardware.mark = circuit.mark  # type: ignore[method-assign]
    attend(hardware)
    return hardware
