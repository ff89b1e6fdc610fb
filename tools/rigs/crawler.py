"""The crawler: while the tip of its arm touches the floor, the body goes where the arm pulls it."""

import math
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
lazy from matplotlib.patches import Circle, Rectangle

from learnling.parameters import Parameter

from ..sim.rig import SERVO_DEGREES_PER_SECOND, Episode, Rig, approach

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UPPER_MM, LOWER_MM = 50, 60
SHOULDERS, ELBOWS = range(-10, 71, 20), range(40, 121, 20)
SLICE_DEGREES = 0.5
WHEEL_MM = 14

Pose = tuple[float, float]  # the shoulder's elevation and the elbow's downward bend


def tip(pose: Pose, height: float) -> tuple[float, float]:
    upper, lower = math.radians(pose[0]), math.radians(pose[0] - pose[1])
    x = UPPER_MM * math.cos(upper) + LOWER_MM * math.cos(lower)
    return x, height + UPPER_MM * math.sin(upper) + LOWER_MM * math.sin(lower)


def swing(pose: Pose, target: Pose, degrees: float, height: float) -> tuple[Pose, float]:
    """Turn each joint up to this far towards the target: the new pose, and the body's travel."""
    travel = 0.0
    x, y = tip(pose, height)
    while degrees > 0 and pose != target:
        turn = min(degrees, SLICE_DEGREES)
        degrees -= turn
        pose = approach(pose[0], target[0], turn), approach(pose[1], target[1], turn)
        (x, y), last_x, last_y = tip(pose, height), x, y
        if min(y, last_y) <= 0:
            touching = 1 if max(y, last_y) <= 0 else min(y, last_y) / -abs(y - last_y)
            travel += (last_x - x) * touching
    return pose, travel


@cache
def best_speed(height: float) -> float:
    """The best mean travel a step of any cycle of poses, by Karp's algorithm."""
    poses = list(product(SHOULDERS, ELBOWS))
    gains = np.full((len(poses), len(poses)), -np.inf)
    for (row, pose), (column, target) in product(enumerate(poses), repeat=2):
        if max(abs(pose[0] - target[0]), abs(pose[1] - target[1])) <= SHOULDERS.step:
            gains[row, column] = swing(pose, target, SHOULDERS.step, height)[1]
    walks = [np.zeros(len(poses))]
    for _ in poses:
        walks.append((walks[-1][:, None] + gains).max(axis=0))
    means = [(walks[-1] - walks[length]) / (len(poses) - length) for length in range(len(poses))]
    return float(np.min(means, axis=0).max())


class CrawlerRig(Rig):
    PARAMETERS = (Parameter("height", 40.0, 0, 110, "of the shoulder above the floor, in mm"),)
    learning_episodes = 6  # two minutes
    evaluation_episodes = 3

    def setup(self) -> None:
        self.height = self.get("height")
        self.pose: Pose = (SHOULDERS[-1], ELBOWS[0])
        self.travel = self.scored = 0.0

    def advance(self, seconds: float) -> None:
        target = self.inputs.get("shoulder", self.pose[0]), self.inputs.get("elbow", self.pose[1])
        if target != self.pose:
            degrees = SERVO_DEGREES_PER_SECOND * seconds
            self.pose, travel = swing(self.pose, target, degrees, self.height)
            self.travel += travel

    def read(self, part: str) -> float:
        return self.travel

    def begin(self, episode: Episode) -> None:
        self.scored = self.travel

    def score(self, episode: Episode, reward: int) -> None:
        episode.steps += 1
        episode.total = round(self.travel) - round(self.scored)

    def best_possible(self) -> float:
        return best_speed(self.height) * self.task.step_limit

    def results(self) -> dict[str, float]:
        results, best = super().results(), self.best_possible()
        return results | {"share_of_best": results["score"] / best if best > 0 else 0}

    def draw(self, axes: Axes) -> None:
        height, angle = self.height, math.radians(self.pose[0])
        elbow = UPPER_MM * math.cos(angle), height + UPPER_MM * math.sin(angle)
        x, y = tip(self.pose, height)
        marks = np.arange(-200, 250, 50) - self.travel % 50
        axes.axhline(0, color="0.3")
        axes.plot(marks, np.full(len(marks), -6), "|", color="0.3", markersize=10)
        axes.add_patch(Rectangle((-90, WHEEL_MM), 95, max(height - WHEEL_MM, 5), color="0.75"))
        for axle in (-72, -15):
            axes.add_patch(Circle((axle, WHEEL_MM), WHEEL_MM, color="0.35"))
        axes.plot([0, elbow[0], x], [height, elbow[1], max(y, 0)], "o-", linewidth=5, markersize=8)
        axes.text(0, -32, f"{self.travel - self.scored:.0f} mm", ha="center")
        axes.set(xlim=(-120, 130), ylim=(-45, 155))
