"""Point an LED at a photocell with two servos (Walker, "Embedded Agent for Arm Control")."""

from learnling.errors import Fault
from learnling.native import const
from learnling.parts import Buzzer, Servo, Switch
from learnling.parts.analog import Analog
from learnling.servo_steps import ServoSteps
from learnling.spaces import Box
from learnling.task import Task
from learnling.tasks.light_meter import READING_MS, LightMeter

BASE = const(0)
ELBOW = const(1)
LED = const(2)
BUZZER = const(3)
CELL = const(4)

_RANGE = const(155)
_HIT = const(50)
_WASTED_LIGHT = const(-2)
_MOVE = const(-1)

_BEEP_MS = const(40)
_SETTLE_MS = const(35)  # after a servo's travel, for it to stop and the photocell to answer

# A swing is the time allowed for a servo to cross its whole range.
_FIRST_SWING_MS = const(480)
_LEAST_SWING_MS = const(300)
_MOST_SWING_MS = const(8000)
_SLOW_SWING_MS = const(1200)  # of a servo under load
_LONG_SWING_MS = const(1800)  # the least that is allowed while the servos' speed is in doubt
_MOST_FAILED_TIMINGS = const(4)  # in a row
_TRUSTED_HITS = const(250)  # after which the servos are timed again
_DOUBT = const(25)  # each light that is gone at a second look takes so many of those away

_MANY_MISSES = const(120)  # in a row: servos that are not yet timed may be falling short
_MOST_MISSES = const(600)  # before the task looks for the photocell itself
_SEARCH_DEGREES = const(5)


class Photocell(Analog):
    title = "photocell and 10 kΩ in series"
    terminals = (
        ("photocell's free leg", "logic", "top"),
        ("where the two join", "pin"),
        ("resistor's free leg", "ground"),
    )


class Arm(Task):
    name = "arm"
    parts = (Servo("base"), Servo("elbow"), Switch("led"), Buzzer("buzzer"), Photocell("cell"))
    observations = Box(
        (0, 0, 0), (_RANGE, _RANGE, 1), names=("base", "elbow", "led"), units=("deg", "deg", "")
    )
    actions: ServoSteps = ServoSteps(Box((0, 0), (_RANGE, _RANGE)), 20, switch=True)

    def setup(self) -> None:
        self.meter = LightMeter(self, LED, CELL)
        self.swing_ms = _FIRST_SWING_MS
        self.trust = 0  # the hits for which that still holds
        self.failed_timings = 0
        self.aimed = False  # the arm stands where it has hit
        self.misses = 0
        self.lit_elbow = 0  # where the photocell last saw the LED
        self.drive[BASE] = _RANGE // 2
        self.drive[ELBOW] = _RANGE // 2

    def calibrate(self) -> None:
        self.aimed = False
        self.misses = self.failed_timings = 0
        self.meter.calibrate()

    def reset(self) -> None:
        self.drive[BUZZER] = 0
        if self.aimed and not self.trust:
            self.time_servos()
        self.aimed = False
        if self.misses == _MOST_MISSES:
            self.search()
        self.drive[LED] = 0
        self.move(self.random.below(_RANGE + 1), self.random.below(_RANGE + 1), 0)
        self.meter.fade()
        self.observe()

    def step(self, action: int) -> int:
        base = self.actions.moved(action, BASE, self.drive[BASE])
        elbow = self.actions.moved(action, ELBOW, self.drive[ELBOW])
        self.drive[LED] = self.actions.switched(action)
        self.move(base, elbow, self.period_ms)
        self.observe()
        if not self.drive[LED]:
            return _MOVE
        if not self.lit():
            self.misses = min(self.misses + 1, _MOST_MISSES)
            if self.misses > _MANY_MISSES and not self.trust:
                self.swing_ms = max(self.swing_ms, _SLOW_SWING_MS)
            return _WASTED_LIGHT
        self.ended = self.aimed = True
        self.misses = 0
        self.lit_elbow = elbow
        self.trust = max(self.trust - 1, 0)
        self.drive[LED] = 0
        self.drive[BUZZER] = 1
        self.wait(_BEEP_MS)
        self.drive[BUZZER] = 0
        self.wait(0)
        return _HIT

    def move(self, base: int, elbow: int, least_ms: int) -> None:
        degrees = max(abs(base - self.drive[BASE]), abs(elbow - self.drive[ELBOW]))
        self.drive[BASE] = base
        self.drive[ELBOW] = elbow
        self.meter.read(max(degrees * self.swing_ms // _RANGE + _SETTLE_MS, least_ms))

    def lit(self) -> bool:
        if not self.meter.bright():
            return False
        if not self.trust:
            self.drive[LED] = 0
            self.wait(self.long_swing_ms())  # the arm may only be passing
        if self.meter.follows_led():
            return True
        self.trust = max(self.trust - _DOUBT, 0)
        if not self.trust and self.swing_ms < _LONG_SWING_MS:
            self.swing_ms += self.swing_ms >> 1
        return False

    def long_swing_ms(self) -> int:
        return max(3 * self.swing_ms, _LONG_SWING_MS)

    def time_servos(self) -> None:
        """Only the photocell shows where a servo is, so each is timed from its stops to a hit."""
        slowest = 0
        for joint in range(ELBOW + 1):
            rising = self.time_return(joint, 0)
            falling = self.time_return(joint, _RANGE)
            if not (rising and falling):
                self.failed_timings += 1
                if self.failed_timings == _MOST_FAILED_TIMINGS:
                    raise Fault("the arm does not return to a pose: check its servos and horns")
                self.swing_ms = min(2 * self.swing_ms, _MOST_SWING_MS)
                return
            slowest = max(slowest, rising + falling)
            self.wait(slowest >> 1)  # from the edge of the beam to the hit
        self.failed_timings = 0
        # The two returns leave out the width of the beam: up to 3/7 of the range.
        swing_ms = max(7 * (slowest - 2 * READING_MS) >> 2, _LEAST_SWING_MS)
        if swing_ms > _MOST_SWING_MS:
            raise Fault("a servo is too slow: check its supply and its load")
        # Servos that are far slower than was thought may not have reached their stops.
        self.trust = _TRUSTED_HITS if 2 * swing_ms <= self.long_swing_ms() else 0
        self.swing_ms = swing_ms

    def time_return(self, joint: int, stop: int) -> int:
        home = self.drive[joint]
        self.drive[joint] = stop
        self.drive[LED] = 0
        self.wait(abs(stop - home) * self.long_swing_ms() // _RANGE)
        self.meter.fade()
        self.drive[joint] = home
        return self.meter.time_rise(self.long_swing_ms())

    def search(self) -> None:
        """Sweep every pose, to tell an agent that misses from a robot that cannot hit."""
        self.misses = 0
        self.meter.fade()
        self.meter.peak = 0
        elbow = self.lit_elbow
        for row in range(_RANGE // _SEARCH_DEGREES + 4):
            self.drive[BASE] = _RANGE if row & 1 else 0
            self.drive[ELBOW] = elbow
            if self.meter.time_rise(max(self.swing_ms, _SLOW_SWING_MS)):
                self.lit_elbow = elbow
                self.wait(self.swing_ms)
                return
            if row:  # the first sweep starts from anywhere
                elbow = min(elbow + _SEARCH_DEGREES, _RANGE) if elbow < _RANGE else 0
        if not self.meter.peak:
            raise Fault("the photocell always reads 0: check its wires")
        raise Fault("the photocell never sees the LED: check its light, its reach and the servos")

    def observe(self) -> None:
        for slot in range(LED + 1):
            self.observation[slot] = self.drive[slot]
