"""MicroPython's hold on a task's pins and time."""

from learnling import load
from learnling.native import TYPE_CHECKING, const
from learnling.task import Task

if TYPE_CHECKING:
    from collections.abc import Callable

    from learnling.drivers import Clock, Driver, Machine
    from learnling.task import Wiring

_STAGGER_MS = const(200)  # servos that start together can brown the board out
_GUARD_US = const(3000)  # no poll starts this close to a deadline
_NAP_MS = const(10)  # between polls that find nothing to do
_LONGEST_MS = const(60000)  # well within the span of the tick counter
_TRIES = const(3)


class Hardware:
    """Use it in a `with` block: however that is left, every output is off afterwards."""

    def __init__(self, task: Task, wiring: "Wiring", machine: "Machine", clock: "Clock") -> None:
        self.task = task
        self.wiring = wiring
        self.clock = clock
        self.drivers: list[Driver] = [
            load("drivers." + part.kind, "DRIVER")(machine, part, wiring[part.name])
            for part in task.parts
        ]
        self.poll: Callable[[], bool] | None = None  # fills idle time; true if it has more to do
        self.started = False
        self.woke = 0
        self.overruns = 0
        task.wire(wiring)
        task.io = self

    def __enter__(self) -> "Hardware":
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        drive = self.task.drive
        for slot, part in enumerate(self.task.parts):
            self.drivers[slot].open()
            if part.kind == "servo":
                self.drivers[slot].write(drive[slot])
                self.sleep(_STAGGER_MS)
            else:
                drive[slot] = 0
        self.started = True
        self.woke = self.clock.ticks_us()

    def stop(self) -> None:
        self.started = False
        interruption = None
        for driver in self.drivers:
            # A second Ctrl-C, or one driver's error, must not leave any output on.
            for _ in range(_TRIES):
                try:
                    driver.close()
                    break
                except BaseException as error:
                    interruption = error
        if interruption:
            raise interruption

    def rest(self, ms: int) -> None:
        """Sleep with all but the servos off. The next wait or tick turns them on again."""
        if self.started:
            for slot in range(len(self.drivers)):
                if self.task.parts[slot].kind != "servo":
                    self.drivers[slot].write(0)
        self.sleep(ms)

    def wait(self, ms: int) -> None:
        self.write()
        self.sleep(ms)
        self.read()

    def tick(self) -> None:
        if self.task.period_ms > _LONGEST_MS:
            self.wait(self.task.period_ms)
            return
        clock = self.clock
        self.write()
        due = clock.ticks_add(self.woke, 1000 * self.task.period_ms)
        now = clock.ticks_us()
        if clock.ticks_diff(due, now) < 0:
            # Catching up would shorten the next periods too, so the beat restarts from here.
            self.overruns += 1
            due = now
        self.sleep_until(due)
        self.read()

    def sleep(self, ms: int) -> None:
        clock = self.clock
        while ms > 0:
            self.sleep_until(clock.ticks_add(clock.ticks_us(), 1000 * min(ms, _LONGEST_MS)))
            ms -= _LONGEST_MS
        self.woke = clock.ticks_us()

    def sleep_until(self, due: int) -> None:
        clock = self.clock
        remaining = clock.ticks_diff(due, clock.ticks_us())
        while self.poll and remaining > _GUARD_US:
            if not self.poll():
                # Unlike sleep_us, this idles the processor and lets Ctrl-C in.
                remaining = clock.ticks_diff(due, clock.ticks_us())
                clock.sleep_ms(max(0, min(_NAP_MS, remaining // 1000 - 1)))
            remaining = clock.ticks_diff(due, clock.ticks_us())
        if remaining > 0:
            clock.sleep_us(remaining)
        self.woke = due

    def mark(self, event: int, value: int) -> None:
        """Simulators override this to follow the session."""

    def write(self) -> None:
        drive = self.task.drive
        for slot in range(len(drive)):
            self.drivers[slot].write(drive[slot])

    def read(self) -> None:
        sense = self.task.sense
        for slot in range(len(sense)):
            sense[slot] = self.drivers[slot].read()
