"""MicroPython's hold on a task's pins and time."""

from learnling import load
from learnling.native import TYPE_CHECKING, const
from learnling.task import Task

if TYPE_CHECKING:
    from learnling.drivers import Clock, Driver, Machine
    from learnling.task import Wiring

_STAGGER_MS = const(200)  # servos that start together can brown the board out


class Hardware:
    """Use it in a `with` block: however that is left, every output is off afterwards."""

    def __init__(self, task: Task, wiring: "Wiring", machine: "Machine", clock: "Clock") -> None:
        self.task = task
        self.clock = clock
        self.drivers: list[Driver] = [
            load("drivers." + part.kind, "DRIVER")(machine, part, wiring[part.name])
            for part in task.parts
        ]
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
                self.clock.sleep_ms(_STAGGER_MS)
            else:
                drive[slot] = 0
        self.woke = self.clock.ticks_us()

    def stop(self) -> None:
        interruption = None
        for driver in self.drivers:
            # A second Ctrl-C, or one driver's error, must not leave any output on.
            for _ in range(3):
                try:
                    driver.close()
                    break
                except BaseException as error:
                    interruption = error
        if interruption:
            raise interruption

    def wait(self, ms: int) -> None:
        self.write()
        self.clock.sleep_ms(ms)
        self.woke = self.clock.ticks_us()
        self.read()

    def tick(self) -> None:
        clock = self.clock
        self.write()
        due = clock.ticks_add(self.woke, 1000 * self.task.period_ms)
        now = clock.ticks_us()
        remaining = clock.ticks_diff(due, now)
        if remaining < 0:
            # Catching up would shorten the next periods too, so the beat restarts from here.
            self.overruns += 1
            due = now
        else:
            clock.sleep_us(remaining)
        self.woke = due
        self.read()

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
