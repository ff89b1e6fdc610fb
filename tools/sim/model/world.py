"""A model's state, stepped to any moment that a runtime asks for."""

from collections.abc import Callable, Sequence
from pathlib import Path

import mujoco
import numpy as np

from learnling.errors import Refusal

FASTEST = 1e4  # rad/s or m/s. MuJoCo itself objects only from 1e10 up.
ROUNDING = 1e-6  # of a timestep
FULL = (mujoco.mjtWarning.mjWARN_CONTACTFULL.value, mujoco.mjtWarning.mjWARN_CNSTRFULL.value)


class World:
    """The physics moves in the model's own timesteps, whatever the lengths of the waits.

    A timestep in which the controls change gets their mean. Between timesteps, sensors see the
    joints carried on at their speeds, so a period need not be a multiple of the timestep.
    """

    def __init__(self, model: mujoco.MjModel, path: Path) -> None:
        self.model, self.path = model, path
        self.data = data = mujoco.MjData(model)
        # Each access to a field of `data` makes a new view, which costs as much as a small step.
        self.ctrl, self.qpos, self.qvel = data.ctrl, data.qpos, data.qvel
        self.sensordata, self.warnings = memoryview(data.sensordata), data.warning.number
        self.timestep: float = model.opt.timestep
        self.watch: Callable[[], None] | None = None  # is called after every timestep
        self.held = False
        self.seconds = 0.0
        self.steps = 0  # whole ones
        self.begun = 0.0  # the share of the next that has passed
        self.impulse = np.zeros(model.nu)  # the controls, summed over that share
        self.stale = True

    def run_until(self, seconds: float, controls: Sequence[float]) -> None:
        self.seconds = seconds
        steps, begun = divmod(seconds / self.timestep + ROUNDING, 1)
        begun = begun - ROUNDING if begun > 2 * ROUNDING else 0.0
        due, self.steps = int(steps) - self.steps, int(steps)
        before, self.begun = self.begun, begun
        if self.held:
            return
        self.stale = True
        if due and before:
            self.ctrl[:] = self.impulse + np.multiply(controls, 1 - before)
            self.step(1)
            due, before = due - 1, 0.0
        self.ctrl[:] = controls
        if due:
            self.step(due)
        if begun:
            self.impulse = (self.impulse if before else 0) + self.ctrl * (begun - before)

    def step(self, count: int) -> None:
        model, data, watch = self.model, self.data, self.watch
        try:
            if watch:
                for _ in range(count):
                    mujoco.mj_step(model, data)
                    watch()
            else:
                mujoco.mj_step(model, data, count)
        except mujoco.FatalError as error:
            raise self.failure(str(error)) from None
        # MuJoCo's answer to an explosion is a warning, and a fresh start from the first pose.
        if any(self.warnings.tolist()) or not self.qvel.dot(self.qvel) < FASTEST**2:
            raise self.failure(self.diagnosis())

    def diagnosis(self) -> str:
        if any(self.warnings[kind] for kind in FULL):
            return 'there are too many contacts: raise <size memory="..."/>'
        advice = 'try a shorter timestep, integrator="implicitfast", lower gains, or more damping'
        if self.warnings.any():
            return f"the physics is unstable: {advice}"
        joint = self.model.joint(self.model.dof_jntid[np.argmax(np.abs(self.qvel))])
        runaway = f"joint {joint.name or joint.id!r} is faster than {FASTEST:,.0f} m/s or rad/s"
        return f"{runaway}. Unless it has fallen off, the physics is unstable: {advice}"

    def failure(self, reason: str) -> Refusal:
        return Refusal(" ".join(f"{self.path}: after {self.seconds:.3f} s, {reason}".split()))

    def refresh(self) -> None:
        """Bring sensors, contacts and places up to date. A step leaves them as they were before."""
        if not self.stale:
            return
        self.stale = False
        if not self.begun:
            self.forward()
            return
        stepped = self.qpos.copy()
        mujoco.mj_integratePos(self.model, self.qpos, self.qvel, self.begun * self.timestep)
        self.forward()
        self.qpos[:] = stepped

    def forward(self) -> None:
        try:
            mujoco.mj_forward(self.model, self.data)
        except mujoco.FatalError as error:
            raise self.failure(str(error)) from None

    def sense(self, address: int) -> float:
        self.refresh()
        return self.sensordata[address]

    def hold(self, key: int) -> None:
        """Keep still in a keyframe. The hand bears the weight, so accelerometers feel gravity."""
        mujoco.mj_resetDataKeyframe(self.model, self.data, key)
        self.qvel[:] = 0
        self.forward()
        self.data.qacc[:] = 0
        mujoco.mj_rnePostConstraint(self.model, self.data)
        mujoco.mj_sensorAcc(self.model, self.data)
        self.held, self.stale = True, False

    def release(self, key: int) -> None:
        self.qvel[:] = self.model.key_qvel[key]
        self.impulse = self.ctrl * self.begun
        self.held = False
