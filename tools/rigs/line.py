"""The line follower: two gearmotors, three eyes ahead of their axle, and tape on a floor."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
lazy from matplotlib.patches import Polygon

from learnling.parameters import Parameter

from ..sim.rig import Episode, Rig

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each stretch's length in metres, and its turn: 1 is to the left. A track repeats without end.
TRACKS = (
    ((0.5, 0), (0.63, 1), (0.3, 0), (0.31, -1), (0.31, 1), (0.4, 0), (0.63, -1)),
    ((1.0, 0), (0.63, 1)),
    ((0.5, 0), (0.2, 1), (0.4, -1), (0.4, 1), (0.4, -1), (0.4, 1), (0.2, -1)),
)
EYES = {"left-eye": 1, "middle-eye": 0, "right-eye": -1}
BLUR = 0.002  # metres, over which an eye passes from floor to tape
IN_THE_AIR = 0.95  # no light comes back
LIFT_SECONDS = 0.5
SLICE_SECONDS = 0.005
UNTIL_TIME_IS_UP = 100_001  # as a number of episodes


class LineRig(Rig):
    """The state is that of the middle eye, in the track's frame. Left is positive."""

    PARAMETERS = (
        Parameter("minutes", 3.0, 0, 10000, "of driving while it learns, if no --episodes"),
        Parameter("track", 0, 0, len(TRACKS) - 1, "0: bends both ways, 1: an oval, 2: a slalom"),
        Parameter("radius", 0.2, 0.05, 10, "of the track's bends, in m"),
        Parameter("tape", 0.019, 0.001, 0.2, "the line's width, in m"),
        Parameter("speed", 0.8, 0, 10, "of a wheel at full power, in m/s"),
        Parameter("dead_band", 0.2, 0, 0.95, "the share of full power at which a wheel starts"),
        Parameter("lag", 0.08, 0.005, 10, "a wheel's time constant, in s"),
        Parameter("left_share", 0.95, -10, 10, "the left wheel's speed, as a share of the right's"),
        Parameter("wheelbase", 0.12, 0.01, 1, "from wheel to wheel, in m"),
        Parameter("ahead", 0.07, 0.01, 1, "from the axle to the eyes, in m"),
        Parameter("spacing", 0.014, -0.1, 0.1, "from eye to eye, in m; below 0 they are swapped"),
        Parameter("floor", 0.12, 0, 1, "an eye's reading of the floor, as a share of full scale"),
        Parameter("line", 0.82, 0, 1, "and of the line"),
        Parameter(
            "uneven", 0.0, -1, 1, "the share by which the left eye reads high, the right low"
        ),
        Parameter("noise", 0.015, 0, 1, "of each reading: one standard deviation"),
        Parameter("hand", 1.0, 0, 10000, "the seconds until a lost robot is put back"),
    )
    learning_episodes = UNTIL_TIME_IS_UP
    evaluation_episodes = 10

    def setup(self) -> None:
        self.given = {each.name: self.get(each.name) for each in self.PARAMETERS}
        radius = self.given["radius"]
        self.track = [
            (length * radius / 0.2 if turn else length, turn / radius)
            for length, turn in TRACKS[int(self.given["track"])]
        ]
        self.lap = sum(length for length, _ in self.track)
        self.along = self.aside = self.heading = self.left = self.right = 0.0
        self.began = 0.0
        self.until_rescue = math.inf
        self.lost = False

    def curvature(self, along: float) -> float:
        along %= self.lap
        for length, bend in self.track:
            if along < length:
                return bend
            along -= length
        return 0

    def wheel_speed(self, motor: str) -> float:
        command, dead_band = self.inputs[motor], self.given["dead_band"]
        share = max(0, abs(command) - dead_band) / (1 - dead_band)
        return math.copysign(share, command) * self.given["speed"]

    def advance(self, seconds: float) -> None:
        given = self.given
        left, right = given["left_share"] * self.wheel_speed("left"), self.wheel_speed("right")
        slices = math.ceil(seconds / SLICE_SECONDS)
        for _ in range(slices):
            span = seconds / slices
            self.left += span / given["lag"] * (left - self.left)
            self.right += span / given["lag"] * (right - self.right)
            speed = (self.left + self.right) / 2
            turning = (self.right - self.left) / given["wheelbase"]
            swing, bend = given["ahead"] * turning, self.curvature(self.along)
            cos, sin = math.cos(self.heading), math.sin(self.heading)
            progress = (speed * cos - swing * sin) / max(0.2, 1 - bend * self.aside)
            self.aside += span * (speed * sin + swing * cos)
            self.heading += span * (turning - bend * progress)
            self.along += span * progress
        self.until_rescue -= seconds
        if self.until_rescue <= 0:
            self.put_back()

    def read(self, part: str) -> float:
        given = self.given
        if self.until_rescue < LIFT_SECONDS:
            return IN_THE_AIR
        off = abs(self.aside + EYES[part] * given["spacing"] * math.cos(self.heading))
        cover = 1 / (1 + math.exp(min(50, (off - given["tape"] / 2) / BLUR)))
        level = given["floor"] + (given["line"] - given["floor"]) * cover
        return level * (1 + EYES[part] * given["uneven"]) + self.random.gauss(0, given["noise"])

    def put_back(self) -> None:
        self.along = self.random.uniform(0, 0.3)
        self.aside = self.random.uniform(-0.005, 0.005)
        self.heading = self.random.uniform(-0.1, 0.1)
        self.left = self.right = 0.0
        self.until_rescue = math.inf

    def schedule(self) -> Iterator[Episode]:
        if self.learning_episodes != UNTIL_TIME_IS_UP:
            yield from super().schedule()
            return
        steps = round(self.given["minutes"] * 60000 / self.task.period_ms)
        while steps > 0:
            episode = Episode(True, min(self.task.step_limit, steps))
            yield episode
            steps -= episode.steps
        for _ in range(self.evaluation_episodes):
            yield Episode(False, self.task.step_limit)

    def prepare(self, episode: Episode) -> None:
        """A hand starts each run and each trial of the evaluation, and comes to a lost robot."""
        if self.lost and self.given["hand"]:
            self.until_rescue = self.given["hand"]
        elif not (episode.learning and (self.inputs["left"] or self.inputs["right"])):
            self.put_back()

    def begin(self, episode: Episode) -> None:
        self.began = self.along
        self.until_rescue = math.inf

    def finish(self, episode: Episode, ended: bool) -> None:
        super().finish(episode, ended)
        self.lost = ended
        episode.notes["metres"] = round(self.along - self.began, 4)

    def results(self) -> dict[str, float]:
        trials = [episode for episode in self.episodes if not episode.learning]
        seconds = sum(episode.steps for episode in trials) * self.task.period_ms / 1000
        return {
            "speed": sum(episode.notes["metres"] for episode in trials) / max(seconds, 1e-9),
            "rescues": sum(episode.ended for episode in self.episodes if episode.learning),
            "lost_trials": sum(episode.ended for episode in trials),
        } | super().results()

    def draw(self, axes: Axes) -> None:
        """From above, following the robot. Places are complex numbers, about the nearest tape."""
        given, pace, reach = self.given, 0.005, 160
        bends = [self.curvature(self.along + pace * at) for at in range(-reach, reach)]
        bearings = pace * np.cumsum(bends)
        bearings += self.bearing() - bearings[reach]
        tape = pace * np.cumsum(np.exp(1j * bearings))
        tape -= tape[reach]
        axes.plot(tape.real, tape.imag, color="0.15", linewidth=290 * given["tape"])
        eye = 1j * self.aside * np.exp(1j * bearings[reach])
        forward = np.exp(1j * (bearings[reach] + self.heading))
        axle = -given["ahead"] + 0.5j * given["wheelbase"] * np.array([1, -1])
        eyes = 1j * given["spacing"] * np.array(list(EYES.values()))
        body = eye + forward * np.array([*axle, -0.03j, 0.03j])
        axes.add_patch(Polygon(np.column_stack([body.real, body.imag]), color="C0", zorder=3))
        for hub in axle:
            wheel = eye + forward * (hub + np.array([-0.02, 0.02]))
            axes.plot(wheel.real, wheel.imag, color="0.4", linewidth=5, zorder=4)
        dots = eye + forward * eyes
        axes.plot(dots.real, dots.imag, "o", color="C3", markersize=3, zorder=4)
        rescues = sum(episode.ended for episode in self.episodes)
        words = f"{(self.left + self.right) / 2:.2f} m/s    rescues: {rescues}"
        axes.text(0, -0.35, words, ha="center", backgroundcolor="white", zorder=5)
        axes.set(xlim=(-0.45, 0.45), ylim=(-0.38, 0.3))

    def bearing(self) -> float:
        """Of the tape, where the robot is."""
        laps, rest = divmod(self.along, self.lap)
        bearing = 0.0
        for length, bend in self.track:
            bearing += bend * (laps * length + min(max(rest, 0), length))
            rest -= length
        return bearing
