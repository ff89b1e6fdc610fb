"""Parts as their pins show them. One that needs more than Chip has a module of its name here."""

import importlib
import importlib.util
import math
import random
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

from learnling.errors import Refusal
from learnling.parts import FULL_SCALE, Part, keys_of

if TYPE_CHECKING:
    from ..circuit import Circuit

QUADRATURE = ((1, 1), (0, 1), (0, 0), (1, 0))  # levels of a and b, from rest with pull-ups
WILDEST_SHARE = 20  # a sensor may saturate, but beyond this the unit is surely wrong

Edge = tuple[int, int]  # a pin and its new level


class Chip:
    """It goes by the part's `effect` and `simulate`. A subclass names its part in `simulates`."""

    simulates: ClassVar[type[Part]] = Part
    known: ClassVar[dict[type, type[Chip]]] = {}

    def __init_subclass__(cls) -> None:
        if "simulates" in vars(cls):
            Chip.known[cls.simulates] = cls

    def __init__(self, part: Part, circuit: Circuit) -> None:
        self.part = part
        self.circuit = circuit
        self.rig = circuit.rig
        self.wiring: dict[str, Any] = part.ranges | circuit.wiring[part.name]
        self.signals = part.channels(self.wiring)
        self.pins = {
            name: [self.wiring[key] for key in keys_of(name, signal)]
            for name, signal in self.signals.items()
        }
        self.levels = dict.fromkeys(self.signals, 0.0)
        self.counts = {name: 0 for name, signal in self.signals.items() if signal == "encoder"}
        self.register = 0  # that the next I2C read starts at
        # The run's seed decides it, yet the rig's own stream is left alone.
        self.random = random.Random(f"{part.name} {self.rig.random.getstate()}")
        self.setup()

    @classmethod
    def made_up(cls, part: Part, walk: float, seconds: float) -> dict[str, Any]:
        """What a rig's `read` might give, by name, for a task that has no rig.

        `walk` takes a random step of about 1 in each wait. `seconds` is 0 until the first episode.
        """
        signals = part.ways()[0].values()
        if "encoder" in signals:
            return {part.name: walk}
        share = (1 + math.sin(walk / 10)) / 2
        return {part.name: part.made_up(round(share) if "input" in signals else share)}

    def setup(self) -> None:
        """Make the chip's own state."""

    @property
    def plugged(self) -> bool:
        return self.part.name not in self.rig.unplugged

    def shown(self) -> Any:
        return self.part.simulate(self.rig.read(self.part.name))

    def output(self, channel: str, high_ns: int, period_ns: int) -> None:
        """The board has changed this channel's waveform."""
        if self.signals[channel] == "servo":
            self.levels[channel] = high_ns / 1000 if high_ns < period_ns else 0
        else:
            self.levels[channel] = high_ns / period_ns
        effect = self.part.effect(self.levels)
        if effect is not None and self.plugged:
            self.rig.inputs[self.part.name] = effect

    def analog(self, channel: str) -> int:
        """One conversion of a 10-bit ADC."""
        share = self.shown() if self.plugged else self.random.random()  # the pin floats
        if not (isinstance(share, float | Real) and abs(float(share)) < WILDEST_SHARE):
            name = self.part.name
            raise Refusal(f"the rig's read gave {share!r} for {name}: give a share, from 0 to 1")
        return min(max(round(float(share) * FULL_SCALE), 0), FULL_SCALE)

    def level(self, channel: str) -> int:
        return 1 if not self.plugged or self.shown() else 0

    def answers(self, sda: int, address: int) -> bool:
        on_bus = "i2c" in self.signals.values() and self.wiring["sda"] == sda
        return on_bus and self.plugged and address == self.wiring["address"]

    def i2c_write(self, data: bytes) -> bool:
        """The first byte chooses a register. Returns whether the chip acknowledges."""
        if data:
            self.register = data[0]
        return True

    def i2c_read(self, count: int) -> bytes | None:
        """Here, `simulate` gives the bytes that a read from each register brings."""
        if not isinstance(registers := self.shown(), dict):
            kind = type(self.part).__name__
            raise Refusal(f"{kind}.simulate must give bytes by register, such as {{0: b'ab'}}")
        return bytes(registers.get(self.register, b"")).ljust(count, b"\0")[:count]

    def advance(self, microseconds: int) -> list[Edge]:
        """That much time has passed on the rig. Returns the edges that it brought, in order."""
        edges: list[Edge] = []
        for channel, counted in self.counts.items():
            target = self.counts[channel] = round(self.shown())
            turn = 1 if target > counted else -1
            for position in range(counted, target, turn):
                before, after = QUADRATURE[position % 4], QUADRATURE[(position + turn) % 4]
                wire = 0 if before[0] != after[0] else 1
                edges.append((self.pins[channel][wire], after[wire]))
        return edges if self.plugged else []


def chip_type(part: Part) -> type[Chip]:
    for kind in type(part).__mro__:
        package, _, name = kind.__module__.rpartition(".")
        if package == "learnling.parts" and importlib.util.find_spec(f".{name}", __package__):
            importlib.import_module(f".{name}", __package__)
        if kind in Chip.known:
            return Chip.known[kind]
    return Chip
