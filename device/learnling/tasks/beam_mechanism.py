"""Measures a beam's polarity, travel, noise and bend, and drives it within its stops."""

from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import const
from learnling.parts import FULL_SPEED
from learnling.task import Task
from learnling.tasks.beam_sensors import MOST_SAMPLES, BeamSensors
from learnling.tasks.bend import ONE
from learnling.tasks.outlier_filter import END, OutlierFilter

MOTOR = const(0)

# Distances and angles are in the filters' units. Those in brackets hold for 0.2 m and 0.35 rad.
_BALL_SURPRISE = const(56)
_LEEWAY_BITS = const(4)
_BEAM_SURPRISE = const(800)
_BUMPER_MARGIN = const(16)  # (3 mm)
_STOP_MARGIN = const(40)
_STILL = const(32)
_STILL_STEPS = const(3)
_CAREFUL_STEPS = const(12)  # at a sensor's flat end, a moving ball can seem to rest
_RESTLESS_STEPS = const(40)
_SPIN_UP_STEPS = const(6)  # with the time to take up backlash
_JAM_STEPS = const(30)
_TIME_OUT_STEPS = const(400)
_SLIGHT_BEND = const(448)  # one roll can show this much on a straight sensor
_LEAST_BEND = const(256)


class BeamMechanism(Task):
    def setup(self) -> None:
        self.sensors = BeamSensors(self)
        self.ball = OutlierFilter("position", _BALL_SURPRISE)
        self.beam = OutlierFilter("angle", _BEAM_SURPRISE)
        self.margin = _BUMPER_MARGIN  # a ball that reads this near a bumper may be touching it
        self.still = _STILL  # a smaller move of the beam may be noise
        self.polarity = 1  # the sign of the command that raises the angle
        self.downhill = -1  # the way that the ball rolls at a raised angle
        self.stop = 0  # where the last roll left the beam and the ball
        self.bumper = 0
        self.low_bumper = -END
        self.high_bumper = END
        self.low_stop = -END
        self.high_stop = END
        self.anchor = 0  # where the beam was when it last moved
        self.stalled = 0  # steps of hard driving since then, up less down

    def calibrate(self) -> None:
        """Tilt to each stop in turn, and let the ball roll to each bumper."""
        self.sensors.curve.bend = 0
        self.allow_for_noise(1)
        self.roll(1, _STILL_STEPS)
        bend = self.roll(-1, _STILL_STEPS)
        if self.high_stop - self.low_stop < END:
            raise Fault("the beam does not swing: check the motor, supply, gears and angle sensor")
        if abs(bend) > _SLIGHT_BEND or self.high_bumper - self.low_bumper < END:
            self.measure_bend()
        self.allow_for_noise(1)

    def measure_bend(self) -> None:
        """Roll again, with more care. This leaves the ball where the sensor's noise counts most."""
        self.allow_for_noise(MOST_SAMPLES)
        self.roll(1, _CAREFUL_STEPS)
        # Friction and the swing itself distort a roll, but by as much each way.
        bend = (self.roll(-1, _CAREFUL_STEPS) + self.roll(1, _CAREFUL_STEPS)) >> 1
        span = self.high_bumper - self.low_bumper
        if span < END // 8:
            raise Fault("the ball does not roll from end to end: check it and the position sensor")
        if span < END:
            raise Fault("the position covers under half of its sensor's travel: run selftest()")
        if abs(bend) > _LEAST_BEND:
            if bend * self.polarity * self.downhill > 0:
                self.roll(-1, _CAREFUL_STEPS)
            self.sensors.curve.bend = bend

    def allow_for_noise(self, least_samples: int) -> None:
        sensors = self.sensors
        self.drive[MOTOR] = 0
        sensors.measure_noise(least_samples)
        bend = abs(sensors.curve.bend)
        noise = sensors.position_noise + 2 * bend // (ONE - bend)  # the ADC's steps are stretched
        self.margin = max(5 * noise - 12, _BUMPER_MARGIN)  # from 3 deviations up to 5
        self.ball.surprise = max(8 * noise, _BALL_SURPRISE)
        self.still = max(4 * sensors.angle_noise, _STILL)
        self.stalled = 0
        self.ball.restart()
        self.beam.restart()
        self.take_in()

    def roll(self, direction: int, patience: int) -> int:
        """After a roll the other way, this finds polarity and travel, and returns the bend."""
        curve = self.sensors.curve
        curve.begin(self.bumper)
        self.ball.surprise = 2 * END  # until the sensor is straight, no jump is too large
        stop = self.find_stop(direction)
        bumper = self.find_bumper(patience)
        rose = 1 if stop > self.stop else -1
        self.polarity = rose * direction
        self.downhill = rose if bumper > self.bumper else -rose
        self.low_stop = min(self.stop, stop)
        self.high_stop = max(self.stop, stop)
        self.low_bumper = curve.low = min(self.bumper, bumper)
        self.high_bumper = curve.high = max(self.bumper, bumper)
        self.stop = stop
        self.bumper = bumper
        return curve.fit(rose * (self.low_stop + self.high_stop) >> 1)

    def find_stop(self, direction: int) -> int:
        beam = self.beam
        anchor = beam.value
        still = -_SPIN_UP_STEPS
        for _ in range(_TIME_OUT_STEPS):
            # Lifting the ball takes full power, but meeting the stop should not.
            nearing = abs(beam.value + 2 * beam.change) > max(END, abs(beam.value) + 2 * _STILL)
            self.trace(direction * (FULL_SPEED // 2 if nearing else FULL_SPEED))
            still += 1
            if abs(beam.value - anchor) > self.still:
                anchor = beam.value
                still = min(still, 0)
            if still == _STILL_STEPS:
                return beam.value
        raise Fault("the angle never comes to rest: check the beam's stops and the angle sensor")

    def find_bumper(self, patience: int) -> int:
        ball = self.ball
        total = 0
        still = 0
        for step in range(_TIME_OUT_STEPS):
            if step == _RESTLESS_STEPS:  # the sensor may be noisier here than where it was measured
                self.sensors.samples = MOST_SAMPLES
            self.trace(0)
            if ball.misses or abs(ball.value * still - total) > self.margin * still:
                total = 0
                still = 0
            else:
                total += ball.value
                still += 1
            # The top of a bounce can look like rest, so a late or a noisy rest has to last longer.
            if still > patience + ((step + self.margin - _BUMPER_MARGIN) >> 3):
                return total // still
        raise Fault("the ball never comes to rest: pad the bumpers, or check the position sensor")

    def trace(self, command: int) -> None:
        self.run_motor(command)
        tilt = self.beam.value
        self.sensors.curve.follow(self.ball.value, -tilt if self.stop > 0 else tilt)

    def turn(self, command: int) -> None:
        """Like run_motor, but never into a stop or a jam."""
        beam = self.beam
        rising = command * self.polarity > 0
        gap = self.high_stop - beam.value if rising else beam.value - self.low_stop
        self.run_motor(clamp(command, -FULL_SPEED, FULL_SPEED) if gap > _STOP_MARGIN else 0)
        # Noise must not hide a jam, but a beam that only chatters about level has none.
        if abs(beam.value - self.anchor) > 2 * self.still or abs(beam.change) > self.still:
            self.anchor = beam.value
            self.stalled = 0
        elif abs(self.drive[MOTOR]) > FULL_SPEED * 3 // 4:
            self.stalled += 1 if rising else -1
            if abs(self.stalled) > _JAM_STEPS:
                raise Fault("the angle stays put: the beam is jammed, unplugged or short of power")

    def run_motor(self, command: int) -> None:
        """Drive for one period, then take in both sensors."""
        self.drive[MOTOR] = command
        self.tick()
        self.sensors.read()
        self.take_in()

    def take_in(self) -> None:
        # The steeper the beam, the more speed the ball gains in a step.
        self.ball.update(self.sensors.position, abs(self.beam.value) >> _LEEWAY_BITS)
        self.beam.update(self.sensors.angle, 0)
        self.doubtful = self.ball.misses + self.beam.misses > 0
