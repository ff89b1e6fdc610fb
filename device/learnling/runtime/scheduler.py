"""A task's waits on every target: the beat, the idle work, and the limits on its outputs."""

from learnling.errors import Fault
from learnling.native import TYPE_CHECKING, const
from learnling.parts import STALE, WILD, keys_of

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from learnling.parts import Wiring
    from learnling.runtime.board import Clock
    from learnling.task import Task

GUARD_US = const(3000)  # the longest that a poll takes, so none starts closer to a deadline
_STARVED_US = const(20000)  # after so long without a poll, one is made even if it comes late
_STAGGER_US = const(200000)  # servos that start together can brown the board out
_LONGEST_MS = const(65535)  # well within the span of the tick counter
_MISSES = const(3)
_WILD_PERIODS = const(40)
_DRIVING_MS = const(1000)  # while a motor runs, its limit is checked this often


class Scheduler:
    """A target supplies a clock and the methods that are only declared here."""

    open: "Callable[[], None]"  # take hold of the pins, with every output off
    close: "Callable[[], None]"  # turn every output off
    doze: "Callable[[int], None]"  # sleep until this tick, or until a poll may find work
    feed: "Callable[[], None]"  # the watchdog
    unwind: "Callable[[], None]"  # leave the task's code at once, and halt the runner

    def __init__(self, task: "Task", wiring: "Wiring", clock: "Clock") -> None:
        self.task = task
        self.wiring = wiring
        self.clock = clock
        self.channels: dict[tuple[Any, ...], Any] = {}
        self.parts = tuple(self.connect(slot) for slot in range(len(task.parts)))
        self.outputs = tuple(part for part in self.parts if hasattr(part, "write"))
        self.sensors = tuple(part for part in self.parts if hasattr(part, "read"))
        self.serviced = tuple(part for part in self.parts if part.service_ms)
        self.stoppable = tuple(part for part in self.parts if hasattr(part, "stop"))
        # Closing a bus does not turn off the outputs that are on it.
        self.remote = tuple(
            part
            for part in self.outputs
            if not part.holds and "i2c" in part.channels(part.wiring).values()
        )
        self.poll: Callable[[], bool] | None = None  # fills idle time; true if it has more to do
        self.started = False
        self.serving = False
        self.live = False  # an output is on, other than one that holds a position
        self.driving = False  # a motor is
        self.resting = False  # since a release, so the next tick has no beat to miss
        self.woke = self.overruns = 0
        self.starved_us = self.inrush_us = self.driven_us = self.driven_ms = 0
        task.wire(wiring)
        task.io = self

    def channel(self, signal: str, part: "Any", pins: "list[int]") -> "Any":
        raise NotImplementedError

    def connect(self, slot: int) -> "Any":
        """A copy of a part, with its channels. Parts on the same pins share one, as on a bus."""
        declared = self.task.parts[slot]
        part: Any = object.__new__(type(declared))
        for name, value in declared.__dict__.items():
            setattr(part, name, value)
        part.io = self
        part.slot = slot
        part.extras_at = len(self.task.parts) + sum(len(at.extras) for at in self.task.parts[:slot])
        part.wiring = dict(part.ranges)
        part.wiring.update(self.wiring[part.name])
        part.powered = False
        part.misses = part.left_at = 0
        if part.service_ms:
            part.service_at = 0
        part.absence = part.name + " keeps giving no reading: check its supply and its wires"
        for name, signal in part.channels(part.wiring).items():
            pins = [part.wiring[key] for key in keys_of(name, signal)]
            place = (signal,) + tuple(pins)
            if place not in self.channels:
                self.channels[place] = self.channel(signal, part, pins)
            setattr(part, name, self.channels[place])
        part.setup()
        return part

    def start(self) -> None:
        self.open()
        self.started = True
        self.woke = self.clock.ticks_us()
        for part in self.outputs:
            if part.holds:
                part.powered = False
            else:
                self.task.drive[part.slot] = 0
        for sensor in self.sensors:
            sensor.misses = 0
        for each in self.parts:
            each.start()
        for served in self.serviced:
            served.service_at = self.woke
            self.serving = True
        self.actuate()
        self.let_inrush_pass()

    def stop(self) -> None:
        self.wind_down()
        started = self.started
        self.started = self.serving = self.live = self.driving = False
        self.close()
        if started:
            for part in self.remote:
                part.write(0)

    def wind_down(self) -> None:
        """Some parts need more than to have their pins closed."""
        for part in self.stoppable:
            self.release()  # first, since a part may take some time
            self.feed()
            part.stop()

    def abort(self) -> None:
        self.stop()
        self.unwind()

    def release(self) -> None:
        """Turn all but the servos off. The next wait or tick turns them on again."""
        self.resting = True
        live = self.live
        self.live = self.driving = False  # first, since a part's fault leads back here
        if live:
            for part in self.outputs:
                if not part.holds:
                    part.write(0)

    def renew(self) -> None:
        """Call this before each calibrate, reset or step: each has the whole motor limit."""
        self.driven_ms = 0

    def mark(self, event: int, value: int) -> None:
        """Simulators override this to follow the session."""

    def rest(self, ms: int) -> None:
        self.release()
        self.sleep(ms)

    def wait(self, ms: int) -> None:
        self.actuate()
        self.sleep(ms)
        self.read()

    def tick(self) -> None:
        period_ms = self.task.period_ms
        if not 0 < period_ms <= _LONGEST_MS:
            self.wait(period_ms)
            return
        clock = self.clock
        self.actuate()
        due = clock.ticks_add(self.woke, 1000 * period_ms)
        now = clock.ticks_us()
        if clock.ticks_diff(due, now) < 0:
            # Catching up would shorten the next periods too, so the beat restarts from here.
            if not self.resting:
                self.overruns = min(self.overruns + 1, 65535)
            due = now
        self.sleep_until(due)
        self.read()

    def actuate(self) -> None:
        if not self.started:  # the task has caught what was to stop it
            self.unwind()
        self.feed()
        drive: Any = self.task.drive
        # Servos start first, so that no motor runs for longer than the task has asked.
        for servo in self.outputs:
            if servo.holds and not servo.powered:  # noqa: SIM102
                if drive.written[servo.slot] or drive[servo.slot]:  # a viper pointer writes unseen
                    self.let_inrush_pass()
                    servo.write(drive[servo.slot])
                    servo.powered = True
                    self.inrush_us = _STAGGER_US
        live = driving = False
        for part in self.outputs:
            value = drive[part.slot]
            if value and not part.holds:
                self.live = live = True
                driving = driving or part.moves
            if part.powered or not part.holds:
                part.write(value)
        self.live = live
        self.driving = driving

    def read(self) -> None:
        sense = self.task.sense
        for part in self.sensors:
            reading = part.read()
            if reading == WILD:
                self.task.doubtful = True
            if reading == WILD or reading == STALE:  # noqa: SIM109
                self.miss(part, reading == WILD)
            else:
                part.misses = 0
                sense[part.slot] = max(-32768, min(reading, 32767))

    def miss(self, part: "Any", wild: bool) -> None:
        if not part.misses:
            part.left_at = self.woke
        part.misses = min(part.misses + 1, _MISSES)
        away_us = self.clock.ticks_diff(self.woke, part.left_at)
        patience_ms = part.patience_ms
        if wild:  # sooner than the session would give up, since it cannot name the part
            patience_ms = min(patience_ms, _WILD_PERIODS * max(1, min(self.task.period_ms, 1000)))
        if part.misses == _MISSES and not 0 <= away_us < 1000 * patience_ms:
            self.stop()
            raise Fault(part.absence)

    def let_inrush_pass(self) -> None:
        if self.inrush_us:
            self.sleep_until(self.clock.ticks_add(self.clock.ticks_us(), self.inrush_us))

    def sleep(self, ms: int) -> None:
        clock = self.clock
        while True:
            part = max(0, min(ms, _DRIVING_MS if self.driving else _LONGEST_MS))
            self.sleep_until(clock.ticks_add(clock.ticks_us(), 1000 * part))
            if ms <= part:
                return
            ms -= part

    def sleep_until(self, due: int) -> None:
        clock = self.clock
        elapsed = max(0, min(clock.ticks_diff(due, self.woke), 2000 * _LONGEST_MS))
        self.woke = due
        self.resting = False
        # A task that never waits long enough for a poll must still hear `pause`, and still save.
        self.starved_us = min(self.starved_us + elapsed, _STARVED_US)
        while True:
            self.feed()
            until = self.service(due) if self.serving else due
            if clock.ticks_diff(due, clock.ticks_us()) <= GUARD_US:
                break
            self.starved_us = 0
            if not (self.poll and self.poll()):
                self.doze(until)
        if self.starved_us == _STARVED_US and self.poll:
            self.poll()
        self.doze_until(due)
        self.inrush_us = max(self.inrush_us - elapsed, 0)
        if self.driving:
            self.limit_motors(elapsed)

    def doze_until(self, due: int) -> None:
        clock = self.clock
        while clock.ticks_diff(due, clock.ticks_us()) > 0:
            self.doze(due)

    def service(self, due: int) -> int:
        """Serve each part whose time has come, and say until when they can all be left.

        A part may move its own `service_at` forward.
        """
        clock = self.clock
        for part in self.serviced:
            now = clock.ticks_us()
            if not 0 < clock.ticks_diff(part.service_at, now) <= 1000 * part.service_ms:
                part.service_at = clock.ticks_add(now, 1000 * part.service_ms)
                part.service()
            if clock.ticks_diff(due, part.service_at) > 0:
                due = part.service_at
        return due

    def limit_motors(self, elapsed_us: int) -> None:
        driven_us = self.driven_us + elapsed_us
        while driven_us >= 100000:  # small chips divide slowly
            driven_us -= 100000
            self.driven_ms = min(self.driven_ms + 100, 1000000000)
        self.driven_us = driven_us
        if self.driven_ms - self.task.period_ms > self.task.motor_limit_ms:
            self.stop()
            raise Fault("a motor ran on and on: check what should stop it, or raise motor_limit_ms")
