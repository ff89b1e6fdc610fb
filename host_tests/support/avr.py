"""An emulated AVR with a logic analyser on its pins."""

from collections import defaultdict

from learnling_tools.avr.wired import WiredEmulator
from learnling_tools.sim.circuit import Circuit
from learnling_tools.sim.rig import Episode, Rig


class Bench(Rig):
    """No physics: each sensor reads what the test puts in `readings`."""

    def setup(self):
        self.readings = defaultdict(float)

    def advance(self, seconds):
        pass

    def read(self, part):
        return self.readings[part]


class Probe(WiredEmulator):
    def __init__(self, elf, rig, wiring, eeprom=b""):
        super().__init__(elf, Circuit(rig, wiring), eeprom)
        self.rig = rig
        rig.episodes.append(Episode(True, rig.task.step_limit))
        self.marks = []  # cycle, event and value
        self.changes = defaultdict(list)  # for each pin, the cycle of each change
        self.states = []  # every output's duty after each change
        self.listeners.append(lambda *mark: self.marks.append((self.cycle, *mark)))

    def pin_changed(self, pin, duty):
        self.changes[pin].append(self.cycle)
        self.states.append(dict(self.duties))
        super().pin_changed(pin, duty)

    def pulses(self, pin):
        """The rise and the width of each, in cycles."""
        edges = self.changes[pin]
        return [(rise, fall - rise) for rise, fall in zip(edges[::2], edges[1::2], strict=False)]
