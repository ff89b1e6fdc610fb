"""Three reflectance sensors in a row: where they see a line, and what the floor looks like."""

from learnling.buffers import shorts
from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import const
from learnling.parts.analog import Analog
from learnling.task import Task

# The task's parts are its two motors and then these eyes, each from left to right.
_LEFT_MOTOR = const(0)
_RIGHT_MOTOR = const(1)
_EYES_AT = const(2)
_LEFT = const(0)
_MIDDLE = const(1)
_RIGHT = const(2)

_WHOLE = const(256)  # the cover of an eye that sees only the line
_FAINT = const(32)
_MOSTLY = const(160)
_PITCH = const(160)  # the place of a line that is under an outer eye alone

_SAMPLES = const(16)
_SAMPLE_MS = const(6)  # out of step with the flicker of lamps
_LEAST_CONTRAST = const(50)
_GENTLE = const(150)  # the first duty of a swing
_FIRM = const(750)
_SWING_STEPS = const(200)
_CENTRE_STEPS = const(60)
_PEAK_STEPS = const(8)  # without a new peak, after which an outer eye has seen the whole line
_STOP_MS = const(300)


class Eye(Analog):
    title = "reflectance sensor"
    terminals = (("VCC", "logic"), ("analog output", "pin"), ("GND", "ground"))


class LineSensors:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.floor = shorts(3)  # each eye's reading of the floor
        self.line = shorts(3)  # and of the line
        self.polarity = 1  # -1 if the line reads lower
        self.cover = shorts(3)  # how much of the line each sees now
        self.place = 0
        self.turning_duty = 0  # at which either wheel has moved
        self.jitter = 0  # the mean jump from one reading to the next
        self.least = 0  # the contrast that stands out from the noise

    def look(self) -> bool:
        """Whether the line is in sight. Eyes that all see it are at a crossing, or in the air."""
        for eye in range(3):
            seen = (self.reading(eye) - self.floor[eye]) * _WHOLE
            self.cover[eye] = clamp(seen // (self.line[eye] - self.floor[eye]), 0, _WHOLE)
        left = self.cover[_LEFT]
        middle = self.cover[_MIDDLE]
        right = self.cover[_RIGHT]
        total = left + middle + right
        if total < _FAINT or min(left, middle, right) > _MOSTLY:
            return False
        self.place = (left - right) * _PITCH // total
        return True

    def centred(self) -> bool:
        return self.look() and 2 * abs(self.place) < _PITCH

    def centre(self) -> bool:
        """Turn gently until the middle eye is on a line that is in sight."""
        self.stop()
        for _ in range(_CENTRE_STEPS):
            if not self.look() or self.centred():
                break
            self.task.drive[_RIGHT_MOTOR if self.place > 0 else _LEFT_MOTOR] = self.turning_duty
            self.task.tick()
        self.stop()
        return self.centred()

    def reading(self, eye: int) -> int:
        return self.task.sense[_EYES_AT + eye]

    def calibrate(self) -> None:
        """With the middle eye on the line, each wheel in turn swings the eyes off it and back."""
        self.stop()
        beside = (self.mean(_LEFT) + self.mean(_RIGHT)) >> 1
        self.line[_MIDDLE] = self.floor[_MIDDLE] = self.mean(_MIDDLE)
        self.least = max(5 * self.jitter, _LEAST_CONTRAST)
        self.polarity = 1 if self.line[_MIDDLE] > beside else -1
        if 2 * abs(self.line[_MIDDLE] - beside) < self.least:
            raise Fault("no line stands out: put the middle eye on it, and the others beside it")
        self.turning_duty = 0
        if not self.swing(_LEFT_MOTOR, _LEFT):
            raise Fault("the left motor does not swing the middle eye off a line: check both")
        if not self.swing(_RIGHT_MOTOR, _RIGHT):
            raise Fault("the right motor does not turn the robot: check its wires")
        least = max(self.contrast(_MIDDLE) >> 2, self.least)
        left = self.contrast(_LEFT) >= least
        right = self.contrast(_RIGHT) >= least
        if not (left or right):
            raise Fault("it turns the wrong way: check each motor's direction, and left and right")
        if not left:
            raise Fault("the left eye misses the line: check it, and the left motor's direction")
        if not right:
            raise Fault("the right eye misses the line: check it, and the right motor's direction")
        for eye in range(3):  # so that noise or a stain is still floor
            self.floor[eye] += self.polarity * max(self.contrast(eye) >> 3, self.least >> 1)

    def stop(self) -> None:
        self.task.drive[_LEFT_MOTOR] = self.task.drive[_RIGHT_MOTOR] = 0
        self.task.wait(_STOP_MS)

    def mean(self, eye: int) -> int:
        """Also measures `jitter`."""
        total = jumps = 0
        for _ in range(_SAMPLES):
            before = self.reading(eye)
            self.task.wait(_SAMPLE_MS)
            total += self.reading(eye)
            jumps += abs(self.reading(eye) - before)
        self.jitter = jumps // _SAMPLES
        return total // _SAMPLES

    def swing(self, motor: int, near: int) -> bool:
        """Driven forwards, a wheel brings the line under the eye on its own side."""
        duty = _GENTLE
        threshold = max(self.contrast(_MIDDLE) >> 1, self.least)
        since_peak = 0  # in steps, and 0 while the middle eye is on the line
        for _ in range(_SWING_STEPS):
            self.task.drive[motor] = duty
            self.task.tick()
            if self.off_line() < -self.least:  # it stood at the line's edge
                self.line[_MIDDLE] = self.reading(_MIDDLE)
            if self.off_line() < threshold:
                duty = min(duty + 5, _FIRM)
                since_peak = 0
                continue
            self.floor[_MIDDLE] = self.reading(_MIDDLE)
            if not since_peak or self.polarity * (self.reading(near) - self.line[near]) > 0:
                self.line[near] = self.reading(near)
                since_peak = 0
            since_peak += 1
            if since_peak == _PEAK_STEPS:
                self.stop()
                self.floor[_MIDDLE] = self.mean(_MIDDLE)
                self.floor[_RIGHT - near] = self.mean(_RIGHT - near)
                self.turning_duty = max(self.turning_duty, duty)
                return self.swing_back(motor, duty)
        return False

    def swing_back(self, motor: int, duty: int) -> bool:
        for _ in range(_SWING_STEPS):
            self.task.drive[motor] = -duty
            self.task.tick()
            if 4 * self.off_line() < self.contrast(_MIDDLE):
                self.stop()
                return True
            duty = min(duty + 1, _FIRM)
        return False

    def off_line(self) -> int:
        return self.polarity * (self.line[_MIDDLE] - self.reading(_MIDDLE))

    def contrast(self, eye: int) -> int:
        return self.polarity * (self.line[eye] - self.floor[eye])
