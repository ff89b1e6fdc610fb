"""What the self-test knows of each kind of part. A probe only watches: it drives nothing."""

from learnling.native import TYPE_CHECKING, const
from learnling.parts import FULL_SCALE, STALE, WILD

if TYPE_CHECKING:
    from typing import Any

    from learnling.task import Task

_MEDIAN_OF = const(5)  # readings
_RAIL = const(3)  # a reading this near to either end of the scale
_MOST_NOISE = const(50)
_LEAST_CHANGE = const(10)  # in counts: a smaller one may be drift
_LEAST_PUSH = const(24)  # in counts: a smaller one may be a bump


class Probe:
    def __init__(self, part: "Any") -> None:
        """The part is the hardware's own copy."""
        self.part = part
        self.task: Task = part.io.task
        self.slot: int = part.slot
        self.name: str = part.name
        self.extras: list[Extra] = []
        self.fresh = False  # the last read brought a reading
        self.heard = False  # some read has
        self.wilds = 0  # since the last reading
        self.regular = False  # it gives readings even while the robot stands still
        self.level = 0
        self.restart()

    def read(self) -> int:
        """Stands in for the part's own, to tell a new reading from a kept one."""
        reading: int = type(self.part).read(self.part)
        self.fresh = reading != STALE and reading != WILD
        self.heard = self.heard or self.fresh
        self.wilds = 0 if self.fresh else self.wilds + (reading == WILD)
        return reading

    def overdue(self) -> bool:
        """Otherwise its silence may only mean that nothing has happened."""
        return self.wilds > 0 or (self.regular and not self.fresh)

    def restart(self) -> None:
        self.low: int | None = None
        self.high = 0

    def cover(self, value: int) -> None:
        if self.low is None:
            self.low = self.high = value
        self.low = min(self.low, value)
        self.high = max(self.high, value)

    def span(self) -> int:
        return 0 if self.low is None else self.high - self.low

    def see(self) -> None:
        """Take in what the last wait wrote or read."""
        raise NotImplementedError

    def rest(self) -> None:
        """Likewise, after a reading with the motors and switches off."""
        self.see()


class Output(Probe):
    """A motor, a switch or a buzzer, which is off until the task turns it on."""

    def restart(self) -> None:
        self.low = self.high = 0
        self.total = self.pushes = 0

    def see(self) -> None:
        self.level = self.task.drive[self.slot]
        self.cover(self.level)

    def rest(self) -> None:
        self.level = 0

    def used(self) -> bool:
        return self.span() > 0

    def effort(self, before: int, during: int) -> float:
        """How far a push stands out. This averages zero, so a sensor's drift proves nothing."""
        self.total += during
        self.pushes += 1
        return during - self.total / self.pushes


class Position(Output):
    def restart(self) -> None:
        Probe.restart(self)

    def see(self) -> None:
        if self.task.drive.written[self.slot]:
            super().see()

    def rest(self) -> None:
        """A servo holds its angle."""

    def used(self) -> bool:
        return self.low is not None

    def effort(self, before: int, during: int) -> float:
        return during - before


class Sensor(Probe):
    jitter = 2  # two readings of a sensor that stands still differ by no more

    def moved(self) -> bool:
        return self.span() > self.jitter

    def request(self) -> str:
        """What a person should still do to it, if anything."""
        return ""

    def judge_push(self, change: int) -> str:
        """The fault that shows in what the person did, if any."""
        return ""


class Level(Sensor):
    """A sensor that gives a measure of something, with some noise."""

    noise = 2  # about one standard deviation
    jitter = 16

    def restart(self) -> None:
        super().restart()
        self.recent: list[int] = []
        self.ordered = [0] * _MEDIAN_OF
        self.steady = self.level  # a median, which sees through wild readings

    def see(self) -> None:
        self.level = self.task.sense[self.slot]
        self.recent.append(self.level)
        if len(self.recent) == _MEDIAN_OF:
            for at in range(_MEDIAN_OF):  # `sorted` would allocate
                self.ordered[at] = self.recent[at]
            self.ordered.sort()
            self.steady = self.ordered[_MEDIAN_OF // 2]
            self.cover(self.steady)
            self.recent.pop(0)

    def moved(self) -> bool:
        return self.span() > max(self.jitter, _LEAST_CHANGE)

    def measure_noise(self, readings: "list[int]") -> None:
        """From the usual jump, which a slow move hardly raises. It takes two readings or more."""
        jumps = sorted(abs(readings[at] - readings[at - 1]) for at in range(1, len(readings)))
        self.noise = jumps[len(jumps) // 2]
        self.jitter = 6 * self.noise + 4


class Extra(Level):
    """A further slot of a part. There may be many, so it does without the median."""

    def __init__(self, part: "Any", extra: int) -> None:
        super().__init__(part)
        self.slot = part.extras_at + extra
        self.name += "_" + part.extras[extra]

    def see(self) -> None:
        self.steady = self.level = self.task.sense[self.slot]
        self.cover(self.level)

    def moved(self) -> bool:
        return self.span() > 2 * max(self.jitter, _LEAST_CHANGE)


class Voltage(Level):
    """One that is read through the ADC."""

    def declares_travel(self) -> bool:
        ranges = self.part.ranges
        return (ranges.get("low", 0), ranges.get("high", 1)) != (0, 1)

    def floating(self) -> bool:
        return self.noise > _MOST_NOISE

    def at_rail(self) -> bool:
        return not self.moved() and not _RAIL < self.steady < FULL_SCALE - _RAIL

    def death(self) -> str:
        return f"{self.name} is dead, stuck at {self.steady}: check its supply, ground and pin"


class Count(Sensor):
    def restart(self) -> None:
        super().restart()
        self.counting = self.paid = 0  # steps with a count; those rewarded likewise, less the rest

    def see(self) -> None:
        if self.fresh:
            self.level += self.task.sense[self.slot]
        self.cover(self.level)

    def note_reward(self, reward: int) -> None:
        if count := self.task.sense[self.slot]:
            self.counting += 1
            self.paid += 1 if count * reward > 0 else -1

    def measures_progress(self) -> bool:
        """Whether the task pays for its count, so that its sign decides where the robot goes."""
        return 2 * self.paid > self.counting

    def request(self) -> str:
        if self.measures_progress():
            return "push the robot forward by hand"
        return "" if self.moved() else "turn it by hand"

    def judge_push(self, change: int) -> str:
        backwards = self.measures_progress() and change < -_LEAST_PUSH
        return f"{self.name} counts backwards: its wires a and b are swapped" if backwards else ""


class Contact(Sensor):
    jitter = 0

    def see(self) -> None:
        self.level = self.task.sense[self.slot]
        self.cover(self.level)

    def request(self) -> str:
        return "" if self.moved() else "press it and let go"


def probe_for(part: "Any") -> Probe:
    """The class that the part names, or else the usual one."""
    usual = Position if part.holds else Output if hasattr(part, "write") else Level
    probe: Probe = globals().get(part.probe, usual)(part)
    probe.extras = [Extra(part, extra) for extra in range(len(part.extras))]
    return probe
