"""The emulated chip's pins, on a simulated rig."""

from learnling.runtime.session import CHOSEN, REWARDED

from ...sim.circuit import Circuit, TimedEdge
from .emulator import Edge, Pins


class WiredPins(Pins):
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.buttons = dict.fromkeys(circuit.pins_for("input"), -1)
        # The emulator has no pull-ups, so each encoder is first brought to its levels at rest.
        self.changes: list[Edge] = [(pin, 1) for pin in circuit.pins_for("encoder")]
        self.trigger_pins = circuit.pins_for("trigger")
        self.now = 0
        self.rewarded: int | None = None
        self.steps_us: list[int] = []  # how long the agent took over each step
        self.chosen_at: list[int] = []  # and when it had finished

    def reach(self, microseconds: int) -> None:
        if microseconds > self.now:
            self.changes += self.circuit.advance(microseconds - self.now)
            self.now = microseconds

    def output(self, pin: int, high_ns: int, period_ns: int) -> None:
        if pin in self.circuit.leads and pin not in self.circuit.buses:
            self.circuit.output(pin, high_ns, period_ns)

    def mark(self, event: int, value: int) -> None:
        if event == CHOSEN and self.rewarded is not None:
            self.steps_us.append(self.now - self.rewarded)
            self.chosen_at.append(self.now)
        self.rewarded = self.now if event == REWARDED else None
        self.circuit.mark(event, value)

    def analog(self, pin: int) -> int:
        reading = self.circuit.analog(pin) if pin in self.circuit.leads else 0
        return reading << 2 | reading >> 8

    def triggers(self) -> list[int]:
        return self.trigger_pins

    def timed_edges(self) -> list[TimedEdge]:
        return self.circuit.announced()

    def i2c(self, pin: int, method: str, *given: int) -> int | None:
        bus = self.circuit.buses.get(pin)
        return getattr(bus, method)(*given) if bus else None

    def lines(self) -> list[Edge]:
        return [(pin, bus.level(pin)) for pin, bus in self.circuit.buses.items()]

    def edges(self) -> list[Edge]:
        for pin, known in self.buttons.items():
            if (level := self.circuit.level(pin)) != known:
                self.buttons[pin] = level
                self.changes.append((pin, level))
        changes, self.changes = self.changes, []
        return changes
