"""From the inputs of a task's parts to the controls of the actuators that have their names."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import mujoco

from learnling.errors import Refusal
from learnling.parts import Part
from learnling.parts.buzzer import Buzzer
from learnling.parts.continuousservo import ContinuousServo
from learnling.parts.motor import Motor
from learnling.parts.servo import Servo
from learnling.parts.stepper import Stepper
from learnling.parts.switch import Switch

from ..chips import Chip, chip_type
from .loading import number_of, user_numbers
from .world import World

MOTOR = '<motor name="{}" joint="..." ctrlrange="-1 1"/>'
SERVO = '<position name="{}" joint="..." kp="..." ctrlrange="LOW HIGH"/>'
STEPPER = '<position name="{}" joint="..." kp="..." user="STEPS"/>'
ANY = '<general name="{}" joint="..."/>'


@dataclass
class Power:
    """What stands between a motor's pins and its windings."""

    gain: float
    dead_band: float

    def control(self, low: float, high: float, duty: float) -> float:
        share = self.gain * duty if abs(duty) >= self.dead_band else 0.0
        return share * (high if share > 0 else -low)


class Actuators:
    def __init__(self, world: World, parts: Iterable[Part], power: Power) -> None:
        self.world, self.model, self.power = world, world.model, power
        self.numbers: dict[str, int] = {}  # of the actuator that each input drives
        self.links: list[tuple[str, int, Callable[[float], float]]] = []
        self.steppers: dict[str, float] = {}  # where each was, in steps, when the hand let go
        self.lamps: list[Part] = []  # outputs that move nothing
        for part in parts:
            if hasattr(part, "write"):
                self.connect(part)
        self.require_no_misnamed_lamp()
        self.settle({})

    def connect(self, part: Part) -> None:
        name = part.name
        if isinstance(part, Motor | ContinuousServo):
            self.connect_motor(part)
        elif isinstance(part, Servo):
            self.connect_servo(part)
        elif isinstance(part, Stepper):
            self.connect_stepper(part)
        elif (number := number_of(self.model, "actuator", name)) is not None:
            low, high = self.range_of(number) or (0.0, 1.0)
            if isinstance(part, Switch | Buzzer):
                off = low if self.takes_position(number) else max(low, 0.0)
                self.link(part, name, lambda on: high if on else off)
            else:
                self.link(part, name, float)
        elif chip_type(part) is not Chip and (names := self.named_after(part)):
            for each in names:  # a chip of the user's may have several inputs
                self.link(part, each, float)
        elif part.moves or part.holds:
            self.find(part, ANY)
        else:
            self.lamps.append(part)

    def connect_motor(self, part: Part) -> None:
        number = self.find(part, MOTOR)
        low, high = self.range_of(number) or (-1.0, 1.0)
        if self.takes_position(number):
            raise self.mismatch(part, "must not take a position", MOTOR)
        if not low <= 0 < high:
            raise self.mismatch(part, "needs a ctrlrange in which 0 is off", MOTOR)
        self.link(part, part.name, partial(self.power.control, low, high))

    def connect_servo(self, part: Servo) -> None:
        number = self.find(part, SERVO)
        if not self.takes_position(number):
            raise self.mismatch(part, "must take a position", SERVO)
        if not (ends := self.range_of(number)):
            raise self.mismatch(
                part, f"needs a range, for {part.low} to {part.high} degrees", SERVO
            )
        gain = (ends[1] - ends[0]) / (part.high - part.low)
        self.link(part, part.name, lambda degrees: ends[0] + gain * (degrees - part.low))

    def connect_stepper(self, part: Part) -> None:
        name, number = part.name, self.find(part, STEPPER)
        if not self.takes_position(number):
            raise self.mismatch(part, "must take a position", STEPPER)
        (per_unit,) = user_numbers(self.model.actuator_user[number], 1)
        if not per_unit:
            raise self.mismatch(part, "needs its steps for each radian or metre", STEPPER)
        at = self.model.actuator_ctrladr[number]
        self.steppers[name] = 0.0
        self.link(
            part, name, lambda steps: self.idle[at] + (steps - self.steppers[name]) / per_unit
        )

    def link(self, part: Part, name: str, control: Callable[[float], float]) -> None:
        number = self.numbers[name] = self.model.actuator(name).id
        if not self.model.actuator_ctrlnum[number]:
            raise self.mismatch(part, "takes no control", ANY)
        self.links.append((name, int(self.model.actuator_ctrladr[number]), control))

    def find(self, part: Part, element: str) -> int:
        number = number_of(self.model, "actuator", part.name)
        if number is None:
            raise Refusal(self.absence(part, element))
        return number

    def absence(self, part: Part, element: str) -> str:
        lack = f"{self.world.path} has no actuator for the {type(part).__name__} '{part.name}'"
        return f"{lack}: add {element.format(part.name)} to <actuator>"

    def mismatch(self, part: Part, problem: str, element: str) -> Refusal:
        subject = f"the actuator for the {type(part).__name__} '{part.name}'"
        return Refusal(f"{self.world.path}: {subject} {problem}: use {element.format(part.name)}")

    def names(self) -> list[str]:
        return [self.model.actuator(number).name for number in range(self.model.nactuator)]

    def named_after(self, part: Part) -> list[str]:
        return [name for name in self.names() if name.startswith(part.name + "_")]

    def require_no_misnamed_lamp(self) -> None:
        """An LED needs no actuator. But while one is left over, a magnet may have been meant."""
        if set(self.names()) <= set(self.numbers):
            return
        for part in self.lamps:
            shown = (number_of(self.model, kind, part.name) for kind in ("geom", "site"))
            if not isinstance(part, Buzzer) and all(number is None for number in shown):
                otherwise = f'or, if it moves nothing, <site name="{part.name}"/> to a body'
                raise Refusal(f"{self.absence(part, ANY)}, {otherwise}")

    def range_of(self, number: int) -> tuple[float, float] | None:
        if not self.model.actuator_ctrlnum[number]:
            return None
        low, high = self.model.actuator_ctrlrange[self.model.actuator_ctrladr[number]].tolist()
        return (low, high) if low < high else None

    def takes_position(self, number: int) -> bool:
        model, gains = self.model, mujoco.mjtGain
        if model.actuator_gaintype[number] in (gains.mjGAIN_PID.value, gains.mjGAIN_DCMOTOR.value):
            return bool(model.actuator_ctrlspec[number] & mujoco.mjtCtrlInput.mjINPUT_POS.value)
        stiffness = -model.actuator_biasprm[number, 1]
        return bool(
            model.actuator_biastype[number] == mujoco.mjtBias.mjBIAS_AFFINE.value
            and model.actuator_dyntype[number] != mujoco.mjtDyn.mjDYN_INTEGRATOR.value
            and stiffness > 0
            and math.isclose(model.actuator_gainprm[number, 0], stiffness)
        )

    def settle(self, inputs: Mapping[str, float]) -> None:
        """Take the present pose as the one in which servos wait, and from which steppers count."""
        model, data = self.model, self.world.data
        self.world.refresh()
        self.idle: list[float] = data.ctrl.tolist()
        for number in filter(self.takes_position, self.numbers.values()):
            length = data.actuator_length[model.actuator_outadr[number]]
            self.idle[model.actuator_ctrladr[number]] = float(length)
        for name in self.steppers:
            self.steppers[name] = inputs.get(name, 0.0)

    def controls(self, inputs: Mapping[str, float]) -> list[float]:
        controls = self.idle.copy()
        for name, at, control in self.links:
            if name in inputs:  # a servo is not, until its first pulse
                controls[at] = control(inputs[name])
        return controls
