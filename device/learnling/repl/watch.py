"""Stands between a task and its hardware, and notes which sensors follow which outputs.

A wait allocates nothing, here or in a probe or a listener: a task may make any number in a row.
"""

import gc

from learnling.errors import Fault
from learnling.native import ON_MICROPYTHON, TYPE_CHECKING, const
from learnling.repl.probes import Count, Level, Output, Position, Sensor, probe_for

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learnling.runtime.hardware import Hardware

_BEAT_MS = const(50)
_STILL_BEATS = const(30)
_LONGEST_SETTLE_BEATS = const(160)
_CERTAIN = const(9)  # standard errors, squared: it takes ten pushes, if all agree


class Watch:
    def __init__(self, hardware: "Hardware") -> None:
        self.hardware = hardware
        self.task = hardware.task
        self.mark, self.renew = hardware.mark, hardware.renew  # __getattr__ would bind them anew
        self.probes = [probe_for(part) for part in hardware.parts]
        self.readers = [probe for probe in self.probes if probe.part in hardware.sensors]
        self.extras = [extra for probe in self.probes for extra in probe.extras]
        self.slots = self.probes + self.extras  # in the order of `sense`
        self.outputs: list[Output] = self.of_kind(Output)
        self.sensors: list[Sensor] = self.of_kind(Sensor)
        self.motors = [output for output in self.outputs if output.part.moves]
        self.servos = self.of_kind(Position)
        self.switches = [each for each in self.outputs if each not in self.motors + self.servos]
        self.encoders = self.of_kind(Count)
        self.moving = self.of_kind(Level) + self.encoders  # those that an output may move
        self.fault: Fault | None = None  # the hardware's, which the task's code may have hidden
        self.listeners: list[Callable[[], None]] = []
        self.elapsed_ms = self.rested_ms = 0
        self.outcome: list[int] | None = None  # the levels after the first wait since it was None
        self.evidence: dict[tuple[Output, Sensor], tuple[float, float]] = {}

    def __enter__(self) -> None:
        self.task.io = self
        for probe in self.readers:
            probe.part.read = probe.read

    def __exit__(self, *_: object) -> None:
        self.task.io = self.hardware
        for probe in self.readers:
            del probe.part.read

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.hardware, name)

    def of_kind(self, kind: type) -> "list[Any]":
        return [probe for probe in self.probes if isinstance(probe, kind)]

    def restart(self) -> None:
        for probe in self.slots:
            probe.restart()

    def levels(self) -> "list[int]":
        return [probe.level for probe in self.slots]

    def wait(self, ms: int) -> None:
        try:
            self.hardware.wait(ms)
        except Fault as fault:
            self.fault = fault
            raise
        self.see(ms)

    def tick(self) -> None:
        try:
            self.hardware.tick()
        except Fault as fault:
            self.fault = fault
            raise
        self.see(self.task.period_ms)

    def collect(self) -> None:
        """A collection outlasts a period, so it is made with the motors off, before a new beat."""
        if ON_MICROPYTHON:
            self.hardware.release()
            gc.collect()
            self.hardware.rest(0)

    def see(self, ms: int) -> None:
        for probe in self.slots:
            probe.see()
        self.elapsed_ms += ms
        if ms and self.outcome is None:
            self.outcome = self.levels()
        for listener in self.listeners:
            listener()

    def idle(self, ms: int) -> None:
        """Read the sensors with the motors and switches off."""
        self.hardware.rest(ms)
        self.rested_ms += ms
        self.hardware.read()
        for probe in self.readers:
            if not probe.overdue():
                probe.part.misses = 0  # it may have nothing to tell until the robot moves
        for probe in self.slots:
            probe.rest()
        for listener in self.listeners:
            listener()

    def settle(self) -> None:
        """Wait, but not for long, until the analog sensors stand still."""
        analogs = self.of_kind(Level)
        anchors = self.levels()
        still = 0
        for _ in range(_LONGEST_SETTLE_BEATS):
            self.idle(_BEAT_MS)
            still += 1
            for sensor in analogs:
                if abs(sensor.steady - anchors[sensor.slot]) > sensor.jitter:
                    anchors[sensor.slot] = sensor.steady
                    still = 0
            if still == _STILL_BEATS:
                return

    def weigh(self, before: "list[int]", after: "list[int]") -> bool:
        """Take in the levels around one push, and say whether an unconfirmed sensor responded."""
        efforts = [each.effort(before[each.slot], after[each.slot]) for each in self.outputs]
        news = False
        for sensor in self.sensors + self.extras:
            change = after[sensor.slot] - before[sensor.slot]
            if abs(change) > sensor.jitter:
                news = news or not self.confirmed(self.probes[sensor.part.slot])
                for output, effort in zip(self.outputs, efforts):
                    total, squares = self.evidence.get((output, sensor), (0, 0))
                    total += effort if change > 0 else -effort
                    self.evidence[output, sensor] = total, squares + effort * effort
        return news

    def effect(self, output: Output, sensor: Sensor) -> int:
        """1 if the output raises the sensor, -1 if it lowers it, and 0 if that may be chance."""
        total, squares = self.evidence.get((output, sensor), (0, 0))
        return 0 if total * total <= _CERTAIN * squares else 1 if total > 0 else -1

    def follows(self, sensor: Sensor) -> bool:
        return any(self.effect(output, sensor) for output in self.outputs)

    def confirmed(self, sensor: "Any") -> bool:
        """One slot that answers is enough for its part."""
        slots = [sensor] + sensor.extras
        return any(
            isinstance(each, Sensor) and (each.moved() or self.follows(each)) for each in slots
        )
