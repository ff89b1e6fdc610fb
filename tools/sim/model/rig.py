"""The rig of any task on a MuJoCo model."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import mujoco

from learnling.errors import Refusal
from learnling.parameters import Parameter
from learnling.task import Task

from ...project.names import overriding_mistakes
from ..delay_line import DelayLine
from ..rig import Episode, Rig
from .actuators import Actuators, Power
from .loading import load, number_of
from .sensors import Sensors
from .view import View
from .world import World

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OWNS = {"actuators", "carries_on", "sensors", "start_key", "stepped_to", "view", "wires", "world"}


class ModelRig(Rig):
    """Parts meet the model's actuators and sensors by name. A subclass may keep its own score."""

    PARAMETERS: tuple[Parameter, ...] = (
        Parameter("noise", 1.0, 0, 100, "multiplies the noise of the model's sensors"),
        Parameter("delay", 0, 0, 1000, "of every command, in ms"),
        Parameter("supply", 1.0, 0, 1, "share of their full voltage that the motors get"),
        Parameter("dead_band", 0.0, 0, 1, "the duty below which a motor gets nothing"),
        Parameter("polarity", 1, -1, 1, "-1 swaps the motors' wires, and 0 cuts them"),
        Parameter("mass", 1.0, 0.01, 100, "multiplies every body's mass and inertia"),
        Parameter("grip", 1.0, 0.01, 100, "multiplies the friction of every contact"),
    )
    file: ClassVar[Path]
    unmodelled: tuple[str, ...] = ()  # the parts that a subclass simulates by itself

    def __init_subclass__(cls) -> None:
        """A subclass's settings join these."""
        both = (*ModelRig.PARAMETERS, *cls.PARAMETERS)
        cls.PARAMETERS = tuple({each.name: each for each in both}.values())

    @classmethod
    def on_model(cls, file: Path) -> type[ModelRig]:
        for mistake in overriding_mistakes(cls, ModelRig, OWNS):
            raise Refusal(mistake)
        return type(cls.__name__, (cls,), {"file": file})

    def __init__(self, task: Task, seed: int, **settings: float) -> None:
        super().__init__(task, seed, **settings)
        if not hasattr(self, "world"):
            raise self.overridden("setup")

    def overridden(self, method: str) -> Refusal:
        return Refusal(f"{type(self).__name__}.{method} must call super().{method}")

    def setup(self) -> None:
        self.world = world = World(self.varied(load(self.file)), self.file)
        if type(self).watch is not ModelRig.watch:
            world.watch = self.watch
        parts = [part for part in self.task.parts if part.name not in self.unmodelled]
        power = Power(self.get("supply") * self.get("polarity"), self.get("dead_band"))
        self.actuators = Actuators(world, parts, power)
        noise, gauss = self.get("noise"), self.random.gauss
        self.sensors = Sensors(world, parts, lambda spread: gauss(0, noise * spread))
        self.start_key = number_of(world.model, "key", "start")
        self.carries_on = False  # the task will go into its next episode with no reset
        if self.start_key is not None:
            self.take_in_hand()
            for counter in self.sensors.counters:
                counter.counting = False  # a board that is still booting would miss the edges
        self.stepped_to = dict.fromkeys(self.actuators.steppers, 0.0)
        self.wires = DelayLine(self.get("delay") / 1000, self.actuators.controls(self.inputs))
        self.view = View(world, self.actuators)
        super().setup()

    def varied(self, model: mujoco.MjModel) -> mujoco.MjModel:
        model.geom_friction[:] *= self.get("grip")
        model.pair_friction[:] *= self.get("grip")
        if self.get("mass") != 1:
            model.body_mass[:] *= self.get("mass")
            model.body_inertia[:] *= self.get("mass")
            mujoco.mj_setConst(model, mujoco.MjData(model))
        return model

    def advance(self, seconds: float) -> None:
        if self.world.held and self.episodes and self.episodes[-1].steps:
            raise self.overridden("begin")
        inputs, before = self.inputs, self.stepped_to
        if before and any(inputs[name] != steps for name, steps in before.items()):
            # A stepper's input is where it will have got to. It goes there at an even speed.
            self.stepped_to = {name: inputs[name] for name in before}
            pieces = max(math.ceil(round(seconds / self.world.timestep, 6)), 1)
            began = self.wires.now
            for piece in range(1, pieces + 1):
                share = piece / pieces
                way = {name: at + share * (inputs[name] - at) for name, at in before.items()}
                self.drive(began + share * seconds - self.wires.now, inputs | way)
        else:
            self.drive(seconds, inputs)

    def drive(self, seconds: float, inputs: dict[str, float]) -> None:
        for until, controls in self.wires.carry(seconds, self.actuators.controls(inputs)):
            self.world.run_until(until, controls)

    def watch(self) -> None:
        """Runs after every timestep, for a subclass that must not miss a brief event."""

    def read(self, part: str) -> Any:
        return self.sensors.read(part)

    def truth(self, sensor: str) -> Any:
        """A sensor of the model, in its own units and with no noise."""
        return self.sensors.named(sensor).truth()

    def take_in_hand(self) -> None:
        assert self.start_key is not None
        counters = self.sensors.counters
        angles = [counter.sensor.truth() for counter in counters]
        self.world.hold(self.start_key)
        self.actuators.settle(self.inputs)
        for counter, angle in zip(counters, angles, strict=True):
            counter.keep_turns(angle)

    def prepare(self, episode: Episode) -> None:
        if self.start_key is not None and not self.carries_on:
            self.take_in_hand()
        super().prepare(episode)

    def begin(self, episode: Episode) -> None:
        if self.start_key is not None and self.world.held:
            if not all(counter.counting for counter in self.sensors.counters):
                raise self.overridden("prepare")
            self.actuators.settle(self.inputs)
            self.wires.flush(self.actuators.controls(self.inputs))
            self.world.release(self.start_key)
        super().begin(episode)

    def finish(self, episode: Episode, ended: bool) -> None:
        self.carries_on = self.task.continuing and not ended
        super().finish(episode, ended)

    def draw(self, axes: Axes) -> None:
        lit = [part.name for part in self.actuators.lamps if self.inputs.get(part.name)]
        axes.imshow(self.view.picture(lit))
        if self.episodes:
            caption = f"episode {len(self.episodes)}, return {self.episodes[-1].total:g}"
            axes.text(0.5, 0.03, caption, ha="center", transform=axes.transAxes)
