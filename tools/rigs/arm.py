"""The pointing arm: two links, an LED at the tip, and a photocell on the table."""

import math
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
lazy from matplotlib.patches import Wedge

from learnling.parameters import Parameter

from ..sim.rig import SERVO_DEGREES_PER_SECOND, Episode, Rig, approach

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LINK_MM = 76
RANGE = 155
STRAIGHT = RANGE / 2
MOVE = 20
REACH_MM = 200
SLICE_SECONDS = 0.005
HIT, WASTED_LIGHT, DARK_MOVE = 50, -2, -1


def pose(base: Any, elbow: Any, maths: Any = math) -> tuple[Any, Any, Any, Any, Any]:
    """The elbow's place, the tip's place and the LED's heading; for arrays, with numpy as maths."""
    first = maths.radians(90 + base - STRAIGHT)
    heading = first + maths.radians(elbow - STRAIGHT)
    x, y = LINK_MM * maths.cos(first), LINK_MM * maths.sin(first)
    return x, y, x + LINK_MM * maths.cos(heading), y + LINK_MM * maths.sin(heading), heading


def aims_at(
    cell: tuple[float, float], cone: float, base: Any, elbow: Any, maths: Any = math
) -> Any:
    _, _, x, y, heading = pose(base, elbow, maths)
    east, north = cell[0] - x, cell[1] - y
    distance = maths.hypot(east, north)
    along = east * maths.cos(heading) + north * maths.sin(heading)
    return (distance <= REACH_MM) & (along >= distance * math.cos(math.radians(cone)))


@cache
def survey(cell: tuple[float, float], cone: float, step_limit: int) -> tuple[float, float]:
    """The share of poses that light the cell, and the best possible score, by value iteration."""
    angles = np.arange(RANGE + 1)
    lit = aims_at(cell, cone, angles[:, None], angles[None, :], np)
    moves = [np.clip(angles + turn, 0, RANGE) for turn in (-MOVE, 0, MOVE)]
    values = np.zeros(lit.shape)
    for _ in range(step_limit):
        arriving = np.where(lit, HIT, values + DARK_MOVE)
        by_base = np.max([arriving[move] for move in moves], axis=0)
        values, before = np.max([by_base[:, move] for move in moves], axis=0), values
        if np.array_equal(values, before):
            break
    return float(lit.mean()), float(values.mean())


class ArmRig(Rig):
    PARAMETERS = (
        Parameter("cell_x", -70.0, -1000, 1000, "the photocell's place, in mm"),
        Parameter("cell_y", 170.0, -1000, 1000, "the photocell's place, in mm"),
        Parameter("cone", 20.0, 0, 180, "half the width of the LED's beam, in degrees"),
        Parameter("ambient", 0.2, 0, 1, "room light, as a share of full scale"),
        Parameter("drift", 0.0, -1, 1, "rise of the room light over a run"),
        Parameter(
            "move_at", -1, -1, 1_000_000, "move the cell before this episode, counted from 0"
        ),
        Parameter("move_x", -70.0, -1000, 1000, "where the cell moves to, in mm"),
        Parameter("move_y", 170.0, -1000, 1000, "where the cell moves to, in mm"),
        Parameter("light", 0.35, 0, 1, "what the LED adds to a lit cell, as a share of full scale"),
        Parameter("noise", 0.01, 0, 1, "of each reading: one standard deviation, as such a share"),
        Parameter("flicker", 0.0, 0, 1, "how far the room light swings either way in a reading"),
        Parameter("flicker_hz", 100.118, 0, 10000, "its frequency: about twice that of the mains"),
        Parameter("cell_rise", 20.0, 0.1, 10000, "the cell's time constant in more light, in ms"),
        Parameter("cell_fall", 20.0, 0.1, 10000, "the cell's time constant in less light, in ms"),
        Parameter("servo_speed", float(SERVO_DEGREES_PER_SECOND), 0, 10000, "in degrees a second"),
        Parameter("elbow_share", 1.0, 0, 100, "the elbow's speed, as a share of `servo_speed`"),
    )

    def setup(self) -> None:
        self.cell = (self.get("cell_x"), self.get("cell_y"))
        self.cone = self.get("cone")
        self.ambient = self.level = self.get("ambient")
        self.base = self.elbow = STRAIGHT
        self.light, self.noise = self.get("light"), self.get("noise")
        self.rise, self.fall = self.get("cell_rise") / 1000, self.get("cell_fall") / 1000
        self.base_speed = self.get("servo_speed")
        self.elbow_speed = self.base_speed * self.get("elbow_share")
        self.flicker, self.flicker_hz = self.get("flicker"), self.get("flicker_hz")
        self.phase = self.random.uniform(0, math.tau) if self.flicker else 0.0
        self.shone = False  # at any reading in this step
        self.seen = False  # at the last of those
        self.hit = False

    def lit(self) -> bool:
        return bool(self.inputs["led"]) and aims_at(self.cell, self.cone, self.base, self.elbow)

    def advance(self, seconds: float) -> None:
        base, elbow = self.inputs.get("base", self.base), self.inputs.get("elbow", self.elbow)
        self.phase += math.tau * self.flicker_hz * seconds
        while seconds > 0:
            sweeping = self.inputs["led"] and (self.base, self.elbow) != (base, elbow)
            span = min(seconds, SLICE_SECONDS) if sweeping else seconds
            self.base = approach(self.base, base, self.base_speed * span)
            self.elbow = approach(self.elbow, elbow, self.elbow_speed * span)
            light = self.ambient + self.light * self.lit()
            lag = self.rise if light > self.level else self.fall
            self.level = light + (self.level - light) * math.exp(-span / lag)
            seconds -= span

    def read(self, part: str) -> float:
        if self.inputs["led"]:
            self.shone, self.seen = True, self.lit()
        return self.level + self.flicker * math.sin(self.phase) + self.random.gauss(0, self.noise)

    def prepare(self, episode: Episode) -> None:
        number = len(self.episodes) - 1
        last = self.learning_episodes + self.evaluation_episodes - 1
        self.ambient = self.get("ambient") + self.get("drift") * number / max(last, 1)
        if number == self.get("move_at"):
            self.cell = (self.get("move_x"), self.get("move_y"))

    def begin(self, episode: Episode) -> None:
        episode.notes = {"led_steps": 0, "false_hits": 0}
        self.shone = self.seen = False

    def score(self, episode: Episode, reward: int) -> None:
        self.hit = self.seen and reward == HIT
        super().score(episode, HIT if self.hit else WASTED_LIGHT if self.shone else DARK_MOVE)
        episode.notes["led_steps"] += self.shone
        self.shone = self.seen = False

    def finish(self, episode: Episode, ended: bool) -> None:
        super().finish(episode, ended)
        episode.notes["false_hits"] = int(ended and not self.hit)

    def best_possible(self) -> float:
        return survey(self.cell, self.cone, self.task.step_limit)[1]

    def results(self) -> dict[str, float]:
        lit_share, _ = survey(self.cell, self.cone, self.task.step_limit)
        evaluated = [episode for episode in self.episodes if not episode.learning]
        led_steps = sum(episode.notes["led_steps"] for episode in evaluated)
        return super().results() | {
            "lit_share": lit_share,
            "led_steps": led_steps / max(len(evaluated), 1),
            "step_limits": sum(not episode.ended for episode in evaluated),
            "false_hits": sum(episode.notes["false_hits"] for episode in self.episodes),
        }

    def draw(self, axes: Axes) -> None:
        elbow_x, elbow_y, x, y, heading = pose(self.base, self.elbow)
        if self.inputs["led"]:
            edges = (math.degrees(heading) - self.cone, math.degrees(heading) + self.cone)
            axes.add_patch(Wedge((x, y), REACH_MM, *edges, color="gold", alpha=0.4, linewidth=0))
        axes.plot([0, elbow_x, x], [0, elbow_y, y], "o-", color="C0", linewidth=5, markersize=8)
        axes.plot(*self.cell, "s", color="C3" if self.lit() else "0.3", markersize=10)
        hits = sum(episode.ended for episode in self.episodes)
        steps = sum(episode.steps for episode in self.episodes)
        axes.text(0, -90, f"hits: {hits}    moves: {steps}", ha="center")
        axes.set(xlim=(-260, 260), ylim=(-130, 290))
