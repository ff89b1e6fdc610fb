"""Stand-ins for `machine` and the other modules that only a board has.

They take orders, and note the pins that are named. They make up no answer: code that needs one
is stopped by Unanswered.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

MACHINE = (
    *("ADC", "I2C", "PWM", "Pin", "RTC", "SPI", "Signal", "SoftI2C", "SoftSPI", "Timer", "UART"),
    *("WDT", "disable_irq", "enable_irq", "freq", "idle", "time_pulse_us"),
)
BUSES = ("I2C", "SPI", "UART")  # each has pins of its own, for when it is given none
BUS_PINS = ("sda", "scl", "tx", "rx", "sck", "mosi", "miso")
ANSWERS = re.compile(r"read|recv|into")  # which may come in a buffer, and not as the result


class Unanswered(BaseException):
    """Passes any `except Exception` in a driver, which might try again for ever."""


@dataclass(frozen=True)
class Use:
    """What a user's code has made of the hardware: a Pin, an ADC, a PWM or one of BUSES."""

    kind: str
    pin: int | None


def _unanswered(*_: object) -> NoReturn:
    raise Unanswered


class Absent:
    """A module, a class, an object or a result, as the case may be."""

    _note: Callable[[Use], None] = staticmethod(lambda _: None)
    _name = ""
    _made = False  # by calling a class, so that it is surely true
    _pin: int | None = None

    def _derive(self, name: str = "", pin: int | None = None, made: bool = False) -> Absent:
        other = Absent()
        other._note, other._name, other._pin, other._made = self._note, name, pin, made
        return other

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return MACHINE
        if name.startswith("__"):
            raise AttributeError(name)
        if self._name in ("board", "cpu"):  # as in Pin.board.GP5
            return self._derive("Pin")(name)
        return self._derive(name)

    def __call__(self, *given: Any, **named: Any) -> Absent:
        kind, arguments = self._name, (*given, *named.values())
        pin = _number(given[0] if given else named.get("id"))
        if kind in ("Pin", "ADC", "PWM", "Signal") and pin is not None:
            self._note(Use(kind, pin))
        wires = [_number(named[key]) for key in BUS_PINS if key in named]
        for wire in (each for each in wires if each is not None):
            self._note(Use(kind if kind in BUSES else "Pin", wire))
        if kind in BUSES and not wires:
            self._note(Use(kind, None))
        calls_back = any(callable(each) and not isinstance(each, Absent) for each in arguments)
        if calls_back or ANSWERS.search(kind):
            raise Unanswered
        return self._derive("", pin if kind == "Pin" else None, kind[:1].isupper())

    def __mro_entries__(self, _: object) -> tuple[type]:
        def start(instance: Absent, *given: Any, **named: Any) -> None:
            vars(instance).update(vars(self(*given, **named)))

        return (type(self._name, (Absent,), {"__init__": start}),)

    def __instancecheck__(self, other: object) -> bool:
        return isinstance(other, Absent)

    def __bool__(self) -> bool:
        return self._made or _unanswered()

    def _result(self, *_: object) -> Absent:
        return self._derive()

    __or__ = __ror__ = __getitem__ = __setitem__ = __enter__ = _result

    def __exit__(self, *_: object) -> None: ...

    __hash__ = object.__hash__


for _operator in (
    *("add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow", "lshift", "rshift"),
    *("and", "xor"),
):
    setattr(Absent, f"__{_operator}__", _unanswered)
    setattr(Absent, f"__r{_operator}__", _unanswered)
for _operator in (
    *("eq", "lt", "le", "gt", "ge", "neg", "abs", "invert", "round", "index", "float", "format"),
    *("iter", "len", "contains"),
):
    setattr(Absent, f"__{_operator}__", _unanswered)


def absent_module(note: Callable[[Use], None]) -> Absent:
    module = Absent()
    module._note, module._made = note, True
    return module


def _number(pin: object) -> int | None:
    if isinstance(pin, Absent):
        return pin._pin
    named = isinstance(pin, int | str) and re.fullmatch(r"(?:GP|GPIO)?([0-9]+)", str(pin))
    return int(named[1]) if named else None
