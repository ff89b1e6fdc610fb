"""The wires between a chip's pins and a rig. Every runtime drives a rig through this."""

from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING

from learnling.errors import Refusal
from learnling.parts import keys_of
from learnling.runtime.session import CHOSEN, OVER, RESETTING, REWARDED, STARTED
from learnling.task import Task
from learnling.trace.recorder import WORD

from .chips import Chip, Edge, chip_type
from .i2c_bus import buses_of
from .rig import Rig
from .vigil import Vigil

if TYPE_CHECKING:
    from learnling.parts import Wiring

TimedEdge = tuple[int, int, int]  # microseconds, a pin and its new level


def plain_wiring(task: Task) -> Wiring:
    """Pins counted from 0, for a simulated chip on which any pin can do anything."""
    numbers = count()
    buses: dict[tuple[int, str], int] = {}
    addresses: list[float | None] = []
    wiring: Wiring = {}
    for part in task.parts:
        pins = wiring[part.name] = {}
        for name, signal in part.ways()[0].items():
            for key in keys_of(name, signal):
                pins[key] = next(numbers)
                if signal == "i2c":  # parts share a bus, unless their address is taken there
                    bus = addresses.count(part.ranges.get("address"))
                    pins[key] = buses.setdefault((bus, key), pins[key])
        addresses.append(part.ranges.get("address"))
    return wiring


class Circuit:
    def __init__(self, rig: Rig, wiring: Wiring) -> None:
        self.rig = rig
        self.wiring = wiring
        self.microseconds = 0
        self.episode_began = 0
        self.vigil = Vigil(rig.task)
        self.ahead: list[Callable[[int], None]] = []  # each hears of time before the rig does
        self.chips = [chip_type(part)(part, self) for part in rig.task.parts]
        self.leads: dict[int, tuple[Chip, str]] = {
            pin: (chip, channel)
            for chip in self.chips
            for channel, pins in chip.pins.items()
            for pin in pins
        }
        self.duties: dict[int, float] = dict.fromkeys(self.leads, 0.0)
        self.planned: list[TimedEdge] = []
        self.buses = buses_of(self)  # by each of their pins

    def pins_for(self, *signals: str) -> list[int]:
        return [
            pin for pin, (chip, channel) in self.leads.items() if chip.signals[channel] in signals
        ]

    def output(self, pin: int, high_ns: int, period_ns: int) -> None:
        """A pin's waveform has changed. A steady level is 0 or 1 in a period of 1."""
        if pin in self.buses:
            self.buses[pin].drive(pin, high_ns)
            return
        self.duties[pin] = high_ns / period_ns
        chip, channel = self.leads[pin]
        chip.output(channel, high_ns, period_ns)

    def announce(self, microseconds: int, pin: int, level: int) -> None:
        """A chip will change a pin at that time. It may say so whenever an output changes."""
        self.planned.append((microseconds, pin, level))

    def announced(self) -> list[TimedEdge]:
        """The edges announced since the last call, each with the microseconds until it is due."""
        planned, self.planned = self.planned, []
        return [(at - self.microseconds, pin, level) for at, pin, level in planned]

    def analog(self, pin: int) -> int:
        chip, channel = self.leads[pin]
        return chip.analog(channel)

    def level(self, pin: int) -> int:
        if pin in self.buses:
            return self.buses[pin].level(pin)
        chip, channel = self.leads[pin]
        return chip.level(channel)

    def addressed(self, sda: int, address: int) -> Chip | None:
        return next((chip for chip in self.chips if chip.answers(sda, address)), None)

    def i2c_write(self, sda: int, address: int, data: list[int]) -> bool:
        """One transfer to a chip, and whether it was acknowledged."""
        chip = self.addressed(sda, address)
        return chip is not None and chip.i2c_write(bytes(data))

    def i2c_read(self, sda: int, address: int, count: int) -> list[int] | None:
        chip = self.addressed(sda, address)
        data = chip.i2c_read(count) if chip else None
        return None if data is None else list(data)

    def advance(self, microseconds: int) -> list[Edge]:
        """Let time pass, and return the edges that it brought, in order."""
        self.microseconds += microseconds
        self.vigil.note_wait(microseconds)
        for advance in self.ahead:
            advance(microseconds)
        self.rig.advance(microseconds / 1e6)
        return [edge for chip in self.chips for edge in chip.advance(microseconds)]

    def mark(self, event: int, value: int) -> None:
        """Follow the session's marks, scoring the last of the rig's episodes."""
        rig = self.rig
        episode = rig.episodes[-1]
        if event != WORD:
            self.vigil.watch("reset" if event == RESETTING else "step" if event == CHOSEN else "")
        if event == WORD:
            rig.on_trace_word(value)
        elif event == REWARDED:
            if not isinstance(value, int):
                raise Refusal(f"step must return a whole number, not {value!r}")
            rig.score(episode, value)
        elif event == RESETTING:
            self.episode_began = self.microseconds
            rig.prepare(episode)
        elif event == STARTED:
            rig.begin(episode)
        elif event == OVER:
            episode.seconds = (self.microseconds - self.episode_began) / 1e6
            rig.finish(episode, bool(value))
