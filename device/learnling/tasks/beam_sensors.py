"""The beam's two readings: scaled to their travel, averaged against noise, and straightened."""

from learnling.errors import Fault
from learnling.native import const
from learnling.task import Task
from learnling.tasks.bend import Bend
from learnling.tasks.outlier_filter import BEYOND, END

POSITION = const(1)
ANGLE = const(2)
MOST_SAMPLES = const(64)
_OUTSIDE = const(2048)  # stands for a reading when no sample was within the travel

# Each is one standard deviation, in the filters' units.
_QUIET_BALL = const(13)
_QUIET_BEAM = const(22)
_LOUDEST_BALL = const(104)
_LOUDEST_BEAM = const(40)  # with more, samples that fall outside the travel bias the mean
_NOISE_READINGS = const(27)
_NOISE_PAUSE_MS = const(2)


class BeamSensors:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.curve = Bend()
        self.samples = 1  # in each reading
        self.position = 0
        self.angle = 0
        self.position_noise = 0
        self.angle_noise = 0

    def scaled(self, slot: int) -> int:
        task = self.task
        low = task.travel[2 * slot]
        high = task.travel[2 * slot + 1]
        return (2 * task.sense[slot] - low - high) * END // (high - low)

    def read(self) -> None:
        """Call this after a wait, which gives the first sample. The rest leave the beat alone."""
        positions = position_count = angles = angle_count = 0
        for sample in range(self.samples):
            if sample:
                self.task.io.read()
            value = self.scaled(POSITION)
            if abs(value) <= BEYOND:
                positions += value
                position_count += 1
            value = self.scaled(ANGLE)
            if abs(value) <= BEYOND:
                angles += value
                angle_count += 1
        self.angle = angles // angle_count if angle_count else _OUTSIDE
        self.position = _OUTSIDE
        if position_count:
            self.position = self.curve.straighten(positions // position_count)

    def measure_noise(self, least_samples: int) -> None:
        """Take more samples until both readings are quiet, and note the noise that is left."""
        self.samples = least_samples
        while True:
            self.position_noise = self.noise(POSITION)
            self.angle_noise = self.noise(ANGLE)
            quiet = self.position_noise <= _QUIET_BALL and self.angle_noise <= _QUIET_BEAM
            if quiet or self.samples == MOST_SAMPLES:
                break
            self.samples *= 2
        if self.angle_noise > _LOUDEST_BEAM:
            raise Fault("the angle reading is too noisy: check the sensor's wires and supply")
        if self.position_noise > _LOUDEST_BALL:
            raise Fault("the position reading is too noisy: check the sensor's wires and supply")

    def noise(self, slot: int) -> int:
        """A wild reading spoils two changes in a row, so the lesser of two others is summed."""
        total = last = change = earlier = 0
        for _ in range(_NOISE_READINGS):
            self.task.wait(_NOISE_PAUSE_MS)
            self.read()
            reading = self.position if slot == POSITION else self.angle
            total += min(abs(reading - last), earlier)
            earlier = change
            change = abs(reading - last)
            last = reading
        return total >> 4  # the 25 terms average two thirds of a standard deviation
