"""The ball and beam's trials, on a MuJoCo model."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from learnling.errors import Refusal
from learnling.tasks.beam_sensors import POSITION

from ...sim.model.loading import number_of
from ...sim.model.rig import ModelRig
from ..beam import OVERTIME, BeamTrials

NUDGE = 1e-4  # m or rad


class BeamModelRig(ModelRig, BeamTrials):
    """The bumpers are at the ends of the travel that the task declares for its position sensor."""

    PARAMETERS = (OVERTIME,)

    def setup(self) -> None:
        super().setup()
        model = self.world.model
        self.ball = number_of(model, "body", "ball")
        self.freedoms = np.flatnonzero(model.dof_bodyid == self.ball)
        if not self.freedoms.size:
            lack = f"{self.file} has no ball for the rig to flick"
            raise Refusal(f'{lack}: give name="ball" to the <body> that has its joints')
        self.sensor = self.sensors.named("position")
        (empty, full), travel = self.sensor.user, self.task.parts[POSITION].ranges
        self.sign = 1 if full > empty else -1
        self.centre = empty + (full - empty) * (travel["low"] + travel["high"]) / 2
        self.half_length = abs(full - empty) * (travel["high"] - travel["low"]) / 2
        self.fence = min(self.task.get("fence"), self.half_length)

    def position(self) -> float:
        return float(self.sign * (self.sensor.truth() - self.centre))

    def watch(self) -> None:
        """The ball can bounce off a bumper between two readings."""
        x = self.sign * (self.world.sensordata[self.sensor.at] - self.centre)
        if not -self.half_length < x < self.fence:
            self.fallen = True

    def flick(self, speed: float) -> None:
        """With the spin to match, since a ball that skids would lose some of the speed."""
        gradient = self.gradient()
        rows = np.vstack([gradient, *self.slips()])
        change = np.linalg.lstsq(rows, np.eye(len(rows))[0], rcond=None)[0]
        if gain := gradient @ change:  # 0 if the ball is out of the sensor's sight
            self.world.qvel[self.freedoms] += change * speed / gain
            self.world.stale = True

    def gradient(self) -> NDArray[np.float64]:
        """Of the position, for each of the ball's degrees of freedom."""
        world, before = self.world, self.position()
        stepped, slopes = world.qpos.copy(), []
        for direction in np.eye(world.model.nv)[self.freedoms]:
            mujoco.mj_integratePos(world.model, world.qpos, direction, NUDGE)
            world.stale = True
            slopes.append((self.position() - before) / NUDGE)
            world.qpos[:], world.stale = stepped, True
        return np.array(slopes)

    def slips(self) -> list[NDArray[np.float64]]:
        """For each rough contact, the Jacobian of the ball's surface there."""
        self.world.refresh()
        model, data, found = self.world.model, self.world.data, []
        for contact in data.contact:
            if contact.dim > 1 and self.ball in model.geom_bodyid[contact.geom]:
                jacobian = np.zeros((3, model.nv))
                mujoco.mj_jac(model, data, jacobian, None, contact.pos, self.ball)
                found.append(jacobian[:, self.freedoms])
        return found
