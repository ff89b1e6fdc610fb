"""The servo's ball and beam, on a MuJoCo model."""

import copy

import mujoco

from ...sim.model.loading import number_of
from ...sim.model.rig import ModelRig
from .tracking import TrackingTrials

ROLLING_SECONDS = 5
TOUCHING = 0.001  # m from where the ball rests at an end


class ServobeamModelRig(ModelRig, TrackingTrials):
    """The ends of the track are where the ball rolls to, with the servo half way over."""

    evaluation_episodes = 3
    hold_seconds = 120
    settling_seconds = 10

    def setup(self) -> None:
        super().setup()
        self.ranger = self.sensors.named("ranger")
        self.near, self.far = sorted(map(self.resting_place, (0.25, 0.75)))

    def varied(self, model: mujoco.MjModel) -> mujoco.MjModel:
        """`polarity=-1` puts the servo's horn on its other side."""
        if (servo := number_of(model, "actuator", "tilt")) is not None:
            model.actuator_gear[servo] *= self.get("polarity")
        return super().varied(model)

    def resting_place(self, share: float) -> float:
        model, data = self.world.model, copy.copy(self.world.data)
        at = model.actuator_ctrladr[self.actuators.numbers["tilt"]]
        low, high = model.actuator_ctrlrange[at]
        data.ctrl[at] = low + share * (high - low)
        mujoco.mj_step(model, data, round(ROLLING_SECONDS / model.opt.timestep))
        return float(data.sensordata[self.ranger.at])

    def watch(self) -> None:
        """The ball can bounce off an end between two readings."""
        if not self.near + TOUCHING < self.world.sensordata[self.ranger.at] < self.far - TOUCHING:
            self.fallen = True

    def measure(self) -> dict[str, float]:
        place = 1000 * (self.ranger.truth() - (self.near + self.far) / 2)
        return {"place_mm": place, "error_mm": abs(place - self.task.get("target"))}
