"""MicroPython's thin layer: the only code that touches `machine`.

Each signal is the module of that name, with a class `Channel`.
"""

import sys

from learnling import load
from learnling.errors import Paused
from learnling.native import TYPE_CHECKING, const, micropython
from learnling.runtime.scheduler import GUARD_US

if TYPE_CHECKING:
    from typing import Any, Protocol

    from machine import ADC, PWM, Pin

    from learnling.parts import Wiring

    class Machine(Protocol):
        """The `machine` module, or a simulator's stand-in."""

        Pin: "type[Pin]"
        PWM: "type[PWM]"
        ADC: "type[ADC]"

    class Clock(Protocol):
        """The `time` module, or a simulator's stand-in."""

        def sleep_ms(self, ms: int) -> None: ...
        def sleep_us(self, us: int) -> None: ...
        def ticks_us(self) -> int: ...
        def ticks_add(self, ticks: int, delta: int) -> int: ...
        def ticks_diff(self, later: int, earlier: int) -> int: ...


_NAP_MS = const(10)  # between polls that find nothing to do
_TRIES = const(3)
_BEAT_MS = const(50)  # of the watchdog
STUCK_REPORT = "\r\nfault the watchdog found the program stuck: every loop must call wait or tick"


class Board:
    """The hold on a robot's pins and time. Its scheduler may be Python or machine code."""

    scheduler: "Any" = None  # the one that is current

    def __init__(self, wiring: "Wiring", machine: "Machine", clock: "Clock") -> None:
        self.wiring = wiring
        self.machine = machine
        self.clock = clock
        self.channels: dict[int, Pins] = {}  # by their first pins
        self.held: list[Any] = []  # the channels that can have a duty waiting
        self.timer: Any = None
        self.attentive = False  # there are polls to make

    def channel(self, signal: str, name: str, pins: "list[int]") -> "Any":
        if pins[0] not in self.channels:
            self.channels[pins[0]] = load("runtime.board." + signal, "Channel")(self, name, pins)
        return self.channels[pins[0]]

    def open(self) -> None:
        self.held.clear()
        machine: Any = self.machine
        timer = self.timer = machine.Timer(0 if sys.platform == "esp32" else -1)
        try:
            # A soft interrupt waits for viper to return. Not all firmware has another.
            timer.init(period=_BEAT_MS, callback=self.scheduler.beat, hard=True)
        except (TypeError, ValueError):
            timer.init(period=_BEAT_MS, callback=self.scheduler.beat)
        for channel in self.channels.values():
            channel.open()
        for channel in self.channels.values():
            channel.check()

    def wind_down(self) -> None:
        try:
            self.scheduler.stop_parts()
        except BaseException:
            self.scheduler.give_up()
            raise

    def close(self) -> None:
        interruption = self.insist("off")
        interruption = self.insist("close") or interruption
        self.held.clear()
        if self.timer:
            self.timer.deinit()
            self.timer = None
        if interruption:
            raise interruption

    def insist(self, action: str) -> "BaseException | None":
        """A second Ctrl-C, or one channel's error, must not leave any output on."""
        interruption = None
        for channel in self.channels.values():
            for _ in range(_TRIES):
                try:
                    getattr(channel, action)()
                    break
                except BaseException as error:
                    interruption = error
        return interruption

    def report_stuck(self) -> None:
        micropython.schedule(print, STUCK_REPORT)  # an interrupt may not allocate

    def unwind(self) -> None:
        raise Paused

    def doze(self, due: int) -> None:
        clock = self.clock
        if sys.platform == "esp32":
            for pwm in self.held:
                pwm.write(pwm.wanted)
        remaining = clock.ticks_diff(due, clock.ticks_us())
        try:
            if remaining <= GUARD_US:
                clock.sleep_us(remaining)
            elif self.attentive or self.held:
                # Unlike sleep_us, this idles the processor and lets Ctrl-C in.
                clock.sleep_ms(min(_NAP_MS, remaining // 1000 - 1))
            else:
                clock.sleep_ms(remaining // 1000)
        except KeyboardInterrupt:
            self.scheduler.stop()  # here, in case the task catches it
            raise


class Pins:
    """What every channel has. It touches no pin until `open`."""

    def __init__(self, board: Board, name: str, pins: "list[int]") -> None:
        self.board = board
        self.machine: Any = board.machine
        self.name = name  # of its part
        self.pins = pins

    def open(self) -> None:
        raise NotImplementedError

    def check(self) -> None:
        """Runs once all channels are open."""

    def off(self) -> None:
        """Runs for all channels before any is closed."""

    def close(self) -> None:
        pass

    def low(self) -> "Pin":
        pin: Pin = self.machine.Pin(self.pins[0], self.machine.Pin.OUT, value=0)
        return pin
