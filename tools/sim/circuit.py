"""The wires between a chip's pins and a rig. Every runtime drives a rig through this."""

from collections.abc import Hashable
from itertools import count
from numbers import Real
from typing import TYPE_CHECKING

from learnling.errors import Refusal
from learnling.parts import FULL_SCALE, MAX_US, MIN_US, Part, Servo
from learnling.session import OVER, RESETTING, REWARDED, STARTED
from learnling.task import Task

from .rig import Rig

if TYPE_CHECKING:
    from learnling.task import Wiring

# For each kind of part, the sets of pins that it can be wired with.
PIN_KEYS: dict[str, tuple[tuple[str, ...], ...]] = {
    "servo": (("pin",),),
    "switch": (("pin",),),
    "buzzer": (("pin",),),
    "analog": (("pin",),),
    "button": (("pin",),),
    "motor": (("forward", "reverse"), ("pwm", "direction")),
    "encoder": (("a", "b"),),
}
QUADRATURE = ((1, 1), (0, 1), (0, 0), (1, 0))  # levels of a and b, from rest with pull-ups
WILDEST_SHARE = 20  # a sensor may saturate, but beyond this the unit is surely wrong

Edge = tuple[Hashable, int]  # a pin and its new level


def plain_wiring(task: Task) -> "Wiring":
    """Pins counted from 0, for a simulated chip on which any pin can do anything."""
    numbers = count()
    return {
        part.name: {key: next(numbers) for key in PIN_KEYS[part.kind][0]} for part in task.parts
    }


class Circuit:
    def __init__(self, rig: Rig, wiring: "Wiring") -> None:
        self.rig = rig
        self.wiring = wiring
        self.parts: dict[Hashable, Part] = {
            wiring[part.name][key]: part
            for part in rig.task.parts
            for keys in PIN_KEYS[part.kind]
            for key in keys
            if key in wiring[part.name]
        }
        self.duties: dict[Hashable, float] = dict.fromkeys(self.parts, 0.0)
        self.counts = {part.name: 0 for part in rig.task.parts if part.kind == "encoder"}
        self.microseconds = 0
        self.episode_began = 0

    def output(self, pin: Hashable, high_ns: int, period_ns: int) -> None:
        """A pin's waveform has changed. A steady level is 0 or 1 in a period of 1."""
        part = self.parts[pin]
        duties = self.duties
        duties[pin] = high_ns / period_ns
        if isinstance(part, Servo):
            if 0 < high_ns < period_ns:  # without pulses, a servo stays where it is
                share = min(max((high_ns / 1000 - MIN_US) / (MAX_US - MIN_US), 0), 1)
                self.rig.inputs[part.name] = part.low + share * (part.high - part.low)
        elif part.kind == "motor":
            pins = self.wiring[part.name]
            if "direction" in pins:
                command = duties[pins["pwm"]] * (-1 if duties[pins["direction"]] else 1)
            else:
                command = duties[pins["forward"]] - duties[pins["reverse"]]
            self.rig.inputs[part.name] = command
        else:
            self.rig.inputs[part.name] = float(high_ns > 0)

    def analog(self, pin: Hashable) -> int:
        """One conversion of a 10-bit ADC."""
        name = self.parts[pin].name
        share = self.rig.read(name)
        if not (isinstance(share, float | Real) and abs(share) < WILDEST_SHARE):
            raise Refusal(f"the rig's read gave {share!r} for {name}: give a share, from 0 to 1")
        return min(max(round(float(share) * FULL_SCALE), 0), FULL_SCALE)

    def level(self, pin: Hashable) -> int:
        """A button's pin, which a press pulls to ground."""
        return 0 if self.rig.read(self.parts[pin].name) else 1

    def advance(self, microseconds: int) -> list[Edge]:
        """Let time pass, and return the encoder edges that it brought, in order."""
        self.microseconds += microseconds
        self.rig.advance(microseconds / 1e6)
        edges: list[Edge] = []
        for name, counted in self.counts.items():
            target = self.counts[name] = round(self.rig.read(name))
            turn = 1 if target > counted else -1
            for position in range(counted, target, turn):
                before, after = QUADRATURE[position % 4], QUADRATURE[(position + turn) % 4]
                signal = 0 if before[0] != after[0] else 1
                edges.append((self.wiring[name]["ab"[signal]], after[signal]))
        return edges

    def mark(self, event: int, value: int) -> None:
        """Follow the session's marks, scoring the last of the rig's episodes."""
        rig = self.rig
        episode = rig.episodes[-1]
        if event == REWARDED:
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
