"""The two-wheeled robot's trials on a MuJoCo model, and the hand that stands it up."""

import math

import mujoco
import numpy as np
from numpy.typing import NDArray

from learnling.errors import Refusal
from learnling.parameters import Parameter

from ...sim.model.rig import ModelRig
from ...sim.model.world import World
from ...sim.rig import Episode
from .tracking import TrackingTrials

FALLEN = math.radians(45)
PUSH_SECONDS = 5
REACHING_SECONDS = 0.5  # before the hand comes
CROOKED = math.radians(1)  # the hand's aim, one standard deviation


class Hand:
    """Holds a body by springs, so that it yields a little, and its wheels stay on the floor."""

    STIFFNESS = 40  # rad/s, of the body on those springs
    QUICKEST = 2  # rad/s, at which it turns the body
    DRAG = 20  # 1/s

    def __init__(self, world: World, body: int) -> None:
        self.world, self.body = world, body
        self.mass = world.model.body_subtreemass[body]
        self.inertia = max(world.model.body_inertia[body])
        self.pose: NDArray[np.float64] | None = None  # a quaternion, while it holds
        self.tilt = self.goal = self.heading = 0.0

    def grasp(self, tilt: float) -> None:
        """Turn the body to this tilt about its axle."""
        axes = self.world.data.xmat[self.body].reshape(3, 3)
        self.heading = math.atan2(-axes[0, 1], axes[1, 1])
        self.tilt, self.goal = math.atan2(-axes[2, 0], axes[2, 2]), tilt
        self.pose = np.zeros(4)

    def let_go(self) -> None:
        self.pose = None
        self.world.data.xfrc_applied[self.body] = 0

    def push(self) -> None:
        """For the next timestep."""
        if self.pose is None:
            return
        data, reach = self.world.data, self.QUICKEST * self.world.timestep
        self.tilt += min(max((self.goal - self.tilt) * 4 * reach, -reach), reach)
        mujoco.mju_euler2Quat(self.pose, [self.heading, self.tilt, 0], "zyx")
        twist, speeds = np.zeros(3), self.world.qvel
        mujoco.mju_subQuat(twist, self.pose, data.xquat[self.body])
        torque = self.inertia * self.STIFFNESS * (2 * self.STIFFNESS * twist - 2 * speeds[3:6])
        wrench = data.xfrc_applied[self.body]
        wrench[:2] = -self.mass * self.DRAG * speeds[:2]
        wrench[3:] = data.xmat[self.body].reshape(3, 3) @ torque


class TwowheelModelRig(ModelRig, TrackingTrials):
    """The model's first joint is the body's free one. It stands with z up and x forward."""

    PARAMETERS = (Parameter("push", 0.1, 0, 2, "m/s, every 5 s of an evaluation, either way"),)

    def setup(self) -> None:
        super().setup()
        model = self.world.model
        if not model.njnt or model.jnt_type[0] != mujoco.mjtJoint.mjJNT_FREE.value:
            raise Refusal(
                f"{self.file}: give the robot's <body> a <freejoint/>, as the first joint"
            )
        if self.start_key is not None:  # that hand is rigid, and no wheel could turn in it
            self.world.release(self.start_key)
            self.start_key = None
        for counter in self.sensors.counters:
            counter.counting = True
        self.body = int(model.jnt_bodyid[0])
        self.hand = Hand(self.world, self.body)
        self.hand_due = 0.0

    def advance(self, seconds: float) -> None:
        if self.world.seconds >= self.hand_due:
            self.hand_due = math.inf
            self.hand.grasp(self.random.gauss(0, CROOKED))
        self.world.watch = None if self.hand.pose is None else self.hand.push
        super().advance(seconds)

    def prepare(self, episode: Episode) -> None:
        if self.hand.pose is None:
            self.hand_due = min(self.hand_due, self.world.seconds + REACHING_SECONDS)
        super().prepare(episode)

    def begin(self, episode: Episode) -> None:
        self.hand_due = math.inf
        self.hand.let_go()
        super().begin(episode)

    def forward(self) -> NDArray[np.float64]:
        """Along the floor, square to the axle."""
        axes = self.world.data.xmat[self.body]
        return np.array([axes[4], -axes[1]])

    def score(self, episode: Episode, reward: int) -> None:
        self.fallen = self.world.data.xmat[self.body, 8] < math.cos(FALLEN)
        super().score(episode, reward)
        interval = self.steps_in(PUSH_SECONDS)
        if not episode.learning and episode.steps % interval == interval // 2:
            self.world.qvel[:2] += self.random.choice((-1, 1)) * self.get("push") * self.forward()
            self.world.stale = True

    def measure(self) -> dict[str, float]:
        speeds, upward = self.world.qvel, self.world.data.xmat[self.body, 6:]
        speed = 1000 * float(speeds[:2] @ self.forward())
        return {
            "speed_mm_s": speed,
            "speed_error_mm_s": abs(speed - self.task.get("speed")),
            "turn_degrees_s": math.degrees(speeds[3:6] @ upward),
        }
