"""Measures a sensor's travel, if the task's own calibrate runs a motor to a stop each way."""

from learnling.native import TYPE_CHECKING, const
from learnling.parts import FULL_SPEED

if TYPE_CHECKING:
    from learnling.repl.probes import Output, Voltage

_PRESSING = const(3)  # readings in a row with the motor at half power or more
_RESTING = const(4)  # readings in a row at one level
_KEPT = const(25)
_NEVER = const(65536)  # more than any change


def _keep(last: "list[int]", value: int, most: int) -> None:
    """In place, since a wait must leave no garbage."""
    if len(last) == most:
        last.pop(0)
    last.append(value)


class Travel:
    """Follows one sensor through one start of the task."""

    def __init__(self, sensor: "Voltage", motors: "list[Output]") -> None:
        self.sensor = sensor
        self.motors = motors
        self.runs = [0] * len(motors)  # of hard driving, in readings, with its sign
        self.readings: list[int] = []
        self.medians: list[int] = []
        self.fastest = 0  # change over two readings
        self.slowest = [[_NEVER, _NEVER] for _ in motors]  # likewise, at the end of a run each way
        self.resting: list[int] = []  # the last readings at the present level
        self.ends: list[int] = []  # the lowest and highest levels at which it has rested

    def see(self) -> None:
        sensor = self.sensor
        self.end_runs(False)
        _keep(self.readings, sensor.level, 3)
        if sensor.low is None:
            return
        _keep(self.medians, sensor.steady, 3)
        self.fastest = max(self.fastest, abs(self.medians[-1] - self.medians[0]))
        if self.resting and 2 * abs(sensor.steady - self.resting[0]) > sensor.jitter:
            self.end_rest()
        _keep(self.resting, sensor.steady, _KEPT)

    def end_runs(self, calibrated: bool) -> None:
        for index in range(len(self.motors)):
            motor, run = self.motors[index], self.runs[index]
            way = 0 if 2 * abs(motor.level) < FULL_SPEED else 1 if motor.level > 0 else -1
            if calibrated or way * run <= 0:
                if abs(run) >= _PRESSING:
                    change = abs(self.readings[-1] - self.readings[0])
                    slowest = self.slowest[index]
                    slowest[run > 0] = min(change, slowest[run > 0])
                run = 0
            self.runs[index] = run + way
        if calibrated:
            self.motors = []

    def end_rest(self) -> None:
        if len(self.resting) >= _RESTING:
            self.resting.sort()
            level = self.resting[len(self.resting) // 2]
            ends = self.ends = self.ends or [level, level]
            ends[0], ends[1] = min(ends[0], level), max(ends[1], level)
        self.resting.clear()

    def met_both_stops(self) -> bool:
        """Whether a motor that can move this sensor went on pushing it, each way, in vain."""
        quick = self.fastest > 2 * self.sensor.jitter
        return quick and any(4 * max(changes) < self.fastest for changes in self.slowest)

    def rested_at_both_ends(self) -> bool:
        sensor = self.sensor
        reached = (
            bool(self.ends) and self.ends[1] - self.ends[0] + 2 * sensor.jitter >= sensor.span()
        )
        return reached and sensor.moved()

    def widen(self) -> bool:
        """Make room for where the sensor has rested, if that is outside its travel."""
        at = 2 * self.sensor.slot
        travel = sorted(self.sensor.task.travel[at : at + 2])
        wider = [min(travel + self.ends), max(travel + self.ends)]
        self.set(wider)
        return wider[1] - wider[0] > travel[1] - travel[0] + self.sensor.jitter

    def set(self, ends: "list[int]") -> None:
        travel, at = self.sensor.task.travel, 2 * self.sensor.slot
        travel[at], travel[at + 1] = sorted(ends, reverse=travel[at] > travel[at + 1])
