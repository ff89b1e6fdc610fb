"""The self-test's measurements. They know the kinds of a task's parts, and nothing else of it."""

from learnling.native import TYPE_CHECKING, const
from learnling.parts import FULL_SPEED, Servo
from learnling.servo_steps import ServoSteps
from learnling.task import Task

if TYPE_CHECKING:
    from collections.abc import Iterator

_SAMPLES = const(33)
_LEAST_CHANGE = const(24)  # in counts: a smaller one may be drift
_SETTLE_MS = const(80)
_MS_PER_DEGREE = const(3)
_MOST_POSES = const(300)

# A motor is watched in beats.
_BEAT_MS = const(40)
_SPIN_UP_BEATS = const(10)
_STILL_BEATS = const(3)
_LONGEST_DRIVE_BEATS = const(50)
_REST_BEATS = const(10)
_LONGEST_REST_BEATS = const(150)


class Probes:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.analogs = self.slots("analog")
        self.encoders = self.slots("encoder")
        self.servos = [
            (slot, part.low, part.high)
            for slot, part in enumerate(task.parts)
            if isinstance(part, Servo)
        ]
        # Beyond the angles that the task uses, a link may meet the floor or the frame.
        if isinstance(task.actions, ServoSteps) and task.actions.joints.size == len(self.servos):
            joints = task.actions.joints
            self.servos = list(zip(self.slots("servo"), joints.low, joints.high))
        self.noise = [0] * len(task.parts)  # about one standard deviation
        self.counted = [0] * len(task.parts)  # encoder edges, in either direction
        self.levels = [0] * len(task.parts)  # an analog part's reading, or an encoder's position

    def slots(self, kind: str) -> "list[int]":
        return [slot for slot, part in enumerate(self.task.parts) if part.kind == kind]

    def look(self, ms: int, samples: int = 5) -> "list[int]":
        """Wait, then read all the levels. Medians see through wild readings."""
        task = self.task
        rows = []
        for sample in range(samples):
            task.wait(2 if sample else ms)
            rows.append(task.sense[:])
            for slot in self.encoders:
                self.levels[slot] += task.sense[slot]
                self.counted[slot] += abs(task.sense[slot])
        for slot in self.analogs:
            column = sorted(row[slot] for row in rows)
            self.levels[slot] = column[samples // 2]
            if samples == _SAMPLES:
                self.noise[slot] = (column[samples * 5 // 6] - column[samples // 6] + 1) // 2
        return self.levels[:]

    def at_rest(self) -> "list[int]":
        self.settle()
        return self.look(0, _SAMPLES)

    def changed(self, before: "list[int]", after: "list[int]") -> "list[int]":
        return [
            slot
            for slot in self.analogs + self.encoders
            if abs(after[slot] - before[slot]) > max(_LEAST_CHANGE, 5 * self.noise[slot])
        ]

    def settle(self) -> "list[int]":
        anchor = self.look(_BEAT_MS)
        still = 0
        for _ in range(_LONGEST_REST_BEATS):
            levels = self.look(_BEAT_MS)
            still += 1
            if self.changed(anchor, levels):
                anchor = levels
                still = 0
            if still == _REST_BEATS:
                break
        return levels

    def move(self, slot: int, angle: int) -> "list[int]":
        distance = abs(angle - self.task.drive[slot])
        self.task.drive[slot] = angle
        return self.look(_MS_PER_DEGREE * distance)

    def tour(self, side: int) -> "Iterator[None]":
        """Take the servos through a grid of poses, yielding at each."""
        while side > 2 and side ** len(self.servos) > _MOST_POSES:
            side -= 1
        for pose in range(side ** len(self.servos)):
            for slot, low, high in self.servos:
                self.move(slot, low + (high - low) * (pose % side) // (side - 1))
                pose //= side
            yield

    def flash(self, slot: int) -> "tuple[list[int], list[int]]":
        """The levels with a switch off, and with it on."""
        off = self.look(_SETTLE_MS)
        self.task.drive[slot] = 1
        on = self.look(_SETTLE_MS)
        self.task.drive[slot] = 0
        return off, on

    def drive(self, slot: int, direction: int) -> "tuple[list[int], bool]":
        """Run a motor until the first sensor that it moved stands still, so never into a stop.

        Returns the levels once all is at rest, and whether the motor came to such an end.
        """
        anchor = self.look(0)
        self.task.drive[slot] = direction * FULL_SPEED
        leader = None
        patience = _SPIN_UP_BEATS
        for _ in range(_LONGEST_DRIVE_BEATS):
            levels = self.look(_BEAT_MS)
            moved = self.changed(anchor, levels)
            if moved and leader is None:
                leader = max(moved, key=lambda at: abs(levels[at] - anchor[at]))
            patience -= 1
            if leader in moved:
                anchor = levels
                patience = _STILL_BEATS
            if patience == 0:
                break
        self.task.drive[slot] = 0
        return self.settle(), patience == 0 and leader is not None
