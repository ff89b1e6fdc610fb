"""From a model's sensors to what a rig's `read` gives for the parts that have their names."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import mujoco

from learnling.errors import Refusal
from learnling.parts import Part
from learnling.parts.as5600 import AS5600
from learnling.parts.button import Button
from learnling.parts.hcsr04 import HCSR04
from learnling.parts.mpu6050 import MPU6050
from learnling.parts.vl53l0x import VL53L0X

from ..chips import Chip, chip_type
from .loading import number_of, user_numbers
from .world import World

ANALOG = '<jointpos name="{}" joint="..." user="AT_0 AT_FULL_SCALE"/>'
ENCODER = '<jointpos name="{}" joint="..." user="COUNTS"/>'
ANGLE = '<jointpos name="{}" joint="..."/>'
BUTTON = '<touch name="{}" site="..."/>'
RANGEFINDER = '<rangefinder name="{}" site="..."/>'
ACCELEROMETER = '<accelerometer name="{}" site="..."/>'
GYRO = '<gyro name="{}" site="..."/>'
ANY = 'a sensor with name="{}"'

Kind = mujoco.mjtSensor
JOINT_LIKE = {Kind.mjSENS_JOINTPOS, Kind.mjSENS_TENDONPOS, Kind.mjSENS_ACTUATORPOS}
SENSING_SIGNALS = {"analog", "input", "encoder", "i2c", "echo"}


class Sensor:
    """One of the model's. `gauss` draws the noise for a standard deviation."""

    def __init__(self, world: World, number: int, gauss: Callable[[float], float]) -> None:
        model = world.model
        self.world, self.gauss = world, gauss
        self.kind = Kind(model.sensor_type[number])
        self.at, self.size = int(model.sensor_adr[number]), int(model.sensor_dim[number])
        self.noise = float(model.sensor_noise[number])
        self.user = user_numbers(model.sensor_user[number], 2)
        self.positional = model.sensor_needstage[number] == mujoco.mjtStage.mjSTAGE_POS.value
        self.ranging = self.kind == Kind.mjSENS_RANGEFINDER and self.size == 1
        self.joint = int(model.sensor_objid[number]) if self.kind == Kind.mjSENS_JOINTPOS else None

    def slides(self) -> bool:
        slide = mujoco.mjtJoint.mjJNT_SLIDE.value
        return self.joint is not None and self.world.model.jnt_type[self.joint] == slide

    def spins(self) -> bool:
        """Whether it follows a hinge with no stops."""
        return not (self.joint is None or self.slides() or self.world.model.jnt_limited[self.joint])

    def truth(self) -> Any:
        """A number, or a tuple of several."""
        first = self.world.sense(self.at)
        return first if self.size == 1 else tuple(self.world.sensordata[self.at :][: self.size])

    def measure(self) -> Any:
        truth = self.truth()
        if not self.noise:
            return truth
        if self.size > 1:
            return tuple([each + self.gauss(self.noise) for each in truth])
        if self.ranging:  # less than 0 means that nothing is in sight
            return truth if truth < 0 else max(truth + self.gauss(self.noise), 0.0)
        return truth + self.gauss(self.noise)

    def share(self) -> float:
        """Of an ADC's full scale."""
        value, (empty, full) = self.measure(), self.user
        if self.ranging and value < 0:
            value = max(empty, full)
        return float(min(max((value - empty) / (full - empty), 0), 1))

    def pressed(self) -> bool:
        return bool(self.truth() > self.user[0])


@dataclass
class Counter:
    """An incremental encoder, which counts from the pose in which the model was written."""

    sensor: Sensor
    zero: float
    counting: bool = True

    def count(self) -> float:
        sensor = self.sensor
        return float((sensor.measure() - self.zero) * sensor.user[0]) if self.counting else 0.0

    def keep_turns(self, before: float) -> None:
        """A hand takes the short way to a pose: it does not wind a wheel back."""
        if self.counting and self.sensor.spins():
            self.zero -= math.tau * round((before - self.sensor.truth()) / math.tau)
        self.counting = True


class Sensors:
    def __init__(
        self, world: World, parts: Iterable[Part], gauss: Callable[[float], float]
    ) -> None:
        self.world, self.gauss = world, gauss
        self.found: dict[str, Sensor] = {}
        self.readers: dict[str, Callable[[], Any]] = {}
        self.counters: list[Counter] = []
        for part in parts:
            signals = set(part.ways()[0].values()) & SENSING_SIGNALS
            if hasattr(part, "read") and signals:
                self.connect(part, signals)

    def connect(self, part: Part, signals: set[str]) -> None:
        name, find = part.name, partial(self.find, part)
        if isinstance(part, MPU6050):
            find(f"{name}_acceleration", ACCELEROMETER, {Kind.mjSENS_ACCELEROMETER}, 3)
            find(f"{name}_rotation", GYRO, {Kind.mjSENS_GYRO}, 3)
        elif isinstance(part, HCSR04 | VL53L0X):
            find(name, RANGEFINDER, {Kind.mjSENS_RANGEFINDER})
        elif isinstance(part, AS5600):
            if find(name, ANGLE, JOINT_LIKE).slides():
                raise self.mismatch(part, name, "must follow a hinge", ANGLE)
        elif type(part).simulate not in (Part.simulate, Button.simulate):
            find(name, ANY, size=None)  # the part knows what to make of the sensor's own units
        elif signals == {"analog"}:
            sensor = find(name, ANALOG)
            if sensor.user[0] == sensor.user[1]:
                raise self.mismatch(part, name, "needs its values at 0 and at full scale", ANALOG)
            self.readers[name] = sensor.share
        elif signals == {"encoder"}:
            self.connect_encoder(part)
        elif signals == {"input"}:
            self.readers[name] = find(name, BUTTON).pressed
        elif chip_type(part) is Chip:  # else only that chip knows which names it will read
            find(name, ANY, size=None)

    def connect_encoder(self, part: Part) -> None:
        sensor = self.find(part, part.name, ENCODER)
        if not sensor.positional:
            raise self.mismatch(part, part.name, "must measure a position", ENCODER)
        if not sensor.user[0]:
            problem = "needs its counts for each radian or metre"
            raise self.mismatch(part, part.name, problem, ENCODER)
        self.counters.append(Counter(sensor, sensor.truth()))
        self.readers[part.name] = self.counters[-1].count

    def find(
        self, part: Part, name: str, element: str, kinds: Iterable[Any] = (), size: int | None = 1
    ) -> Sensor:
        sensor = self.named(name, element, f" for the {type(part).__name__} '{part.name}'")
        if kinds and sensor.kind not in kinds:
            raise self.mismatch(part, name, "is of the wrong kind", element)
        if size and sensor.size != size:
            raise self.mismatch(part, name, f"gives {sensor.size} numbers, not {size}", element)
        return sensor

    def named(self, name: str, element: str = ANY, purpose: str = "") -> Sensor:
        if name not in self.found:
            number = number_of(self.world.model, "sensor", name)
            if number is None:
                lack = f"{self.world.path} has no sensor '{name}'{purpose}"
                raise Refusal(f"{lack}: add {element.format(name)} to <sensor>")
            self.found[name] = Sensor(self.world, number, self.gauss)
        return self.found[name]

    def mismatch(self, part: Part, name: str, problem: str, element: str) -> Refusal:
        subject = f"the sensor for the {type(part).__name__} '{part.name}'"
        return Refusal(f"{self.world.path}: {subject} {problem}: use {element.format(name)}")

    def read(self, name: str) -> Any:
        return self.readers[name]() if name in self.readers else self.named(name).measure()
