"""The ball and beam: a motor tilts a track on which a ball rolls between two bumpers."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

lazy from matplotlib.patches import Circle

from learnling.parameters import Parameter
from learnling.parts import FULL_SCALE
from learnling.task import Task

from ..sim.delay_line import DelayLine
from ..sim.rig import Episode, approach
from .balancing import BalancingRig

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRAVITY = 9.81
ROLLING = 5 / 7  # of a solid ball
MOVING_FRICTION = 0.7  # of a sticky ball, as a share of what held it still
STOP = 0.35  # rad
SLICE_SECONDS = 0.005
POSITION_NOISE = 0.001
ANGLE_NOISE = 0.0035
HALF_TRAVEL = 0.4  # of a sensor, as a share of full scale
SHARP_HALF_LENGTH = 0.13
SAG_SECONDS = 600
LEAST_BOUNCE = 0.03  # m/s: a slower ball stays at the bumper
FLICK = 0.1  # m/s
FLICK_STEPS = 100
OVERTIME = Parameter(
    "overtime", 0, 0, 10_000, "minutes of further learning after the first trial that lasts"
)


def sharp_reading(cm: float) -> float:
    """Of a Sharp infrared ranger, as a share of 3.3 V."""
    return (11 + 2076 / cm) * 5 / 1023 / 3.3


class BeamTrials(BalancingRig):
    """On any physics, the ball is flicked in evaluation, and learning may go into OVERTIME."""

    def setup(self) -> None:
        super().setup()
        self.missed_contacts = 0

    def flick(self, speed: float) -> None:
        raise NotImplementedError

    def score(self, episode: Episode, reward: int) -> None:
        if self.fallen and reward >= 0 and not episode.ended:
            self.missed_contacts += 1
        super().score(episode, reward)
        if not episode.learning and episode.steps % FLICK_STEPS == 0 and not self.fallen:
            self.flick(self.random.choice((-FLICK, FLICK)))

    def learning_trials(self) -> Iterator[Episode]:
        yield from super().learning_trials()
        remaining = int(self.get("overtime")) * 60_000 // self.task.period_ms
        while remaining > 0 and self.hold() and len(self.episodes) < self.learning_episodes:
            episode = Episode(True, min(remaining, self.task.step_limit))
            yield episode
            remaining -= episode.steps

    def results(self) -> dict[str, float]:
        results = super().results() | {"missed_contacts": self.missed_contacts}
        if self.get("overtime"):
            results["overtime_failures"] = self.failures() - results["failed_trials"]
        return results


class BeamRig(BeamTrials):
    PARAMETERS = (
        Parameter("half_length", 0.2, 0.05, 1, "from the pivot to each bumper, in m"),
        Parameter("speed", 1.5, 0, 10, "the beam's top speed, in rad/s"),
        Parameter("lag", 0.08, 0.01, 1, "the motor's time constant, in s"),
        Parameter("load", 15.0, 0, 100, "the ball's pull on the beam, in rad/s^2 for each m"),
        Parameter("friction", 0.1, 0, 10, "drag on the ball, per s"),
        Parameter("stick", 0.0, 0, 10, "the tilt that starts a resting ball, in degrees"),
        Parameter("delay", 0, 0, 1000, "of the command, in ms"),
        Parameter("polarity", 1, -1, 1, "-1 swaps the motor's wires, and 0 cuts them"),
        Parameter("dropout", 0.0, 0, 1, "share of position readings that read full scale"),
        Parameter("spikes", 0.0, 0, 1, "share that read a random place on the beam"),
        Parameter("tilt_error", 0.0, -0.35, 0.35, "offset of the angle sensor, in rad"),
        Parameter("wear", 0.0, 0, 1, "share of its speed that the motor loses in mid-run"),
        Parameter("wear_at", 300, 0, 100_000, "when it does, in s of robot time"),
        Parameter("wander", 0, 0, 1023, "each reading is off by up to this, evenly, in counts"),
        Parameter("sharp", 0, 0, 1, "1: a Sharp ranger reads the ball, and half_length is 0.13"),
        Parameter("sharp_gap", 0.04, 0.02, 1, "from that ranger to the nearer bumper, in m"),
        Parameter("dead", 0.05, 0, 1, "the duty at which the motor starts"),
        Parameter("backlash", 0.0, 0, 30, "between the motor and the beam, in degrees"),
        Parameter("bounce", 0.0, 0, 1, "share of its energy with which the ball rebounds"),
        Parameter("sag", 0.0, 0, 1, "share of the motor's supply that goes in ten minutes"),
        OVERTIME,
    )

    def __init__(self, task: Task, seed: int, **settings: float) -> None:
        if settings.get("sharp"):
            settings.setdefault("half_length", SHARP_HALF_LENGTH)
        super().__init__(task, seed, **settings)

    def setup(self) -> None:
        super().setup()
        self.half_length, self.lag = self.get("half_length"), self.get("lag")
        self.load, self.friction = self.get("load"), self.get("friction")
        self.stiction = ROLLING * GRAVITY * math.sin(math.radians(self.get("stick")))
        self.dropout, self.spikes = self.get("dropout"), self.get("spikes")
        self.tilt_error = self.get("tilt_error")
        self.wander, self.dead, self.sag = self.get("wander"), self.get("dead"), self.get("sag")
        self.ranger_at = self.half_length + self.get("sharp_gap") if self.get("sharp") else None
        self.half_backlash = math.radians(self.get("backlash")) / 2
        self.restitution = math.sqrt(self.get("bounce"))
        self.top_speed = self.get("polarity") * self.get("speed")
        self.wear_at = self.get("wear_at") if self.get("wear") else math.inf
        self.failures_before_wear: int | None = None
        self.fence = min(self.task.get("fence"), self.half_length)
        self.x = self.random.uniform(-0.5, 0.5) * self.half_length
        self.velocity = self.angle = self.turning = self.now = 0.0
        self.slack = 0.0  # the beam's angle less the motor's
        self.wires = DelayLine(self.get("delay") / 1000, 0.0)

    def advance(self, seconds: float) -> None:
        if self.now >= self.wear_at:
            self.top_speed *= 1 - self.get("wear")
            self.wear_at = math.inf
            self.failures_before_wear = self.failures()
        for until, command in self.wires.carry(seconds, self.inputs["motor"]):
            self.roll_until(until, command)

    def roll_until(self, time: float, command: float) -> None:
        slices = math.ceil(round((time - self.now) / SLICE_SECONDS, 6))
        span = (time - self.now) / max(slices, 1)
        command *= 1 - self.sag * min(self.now / SAG_SECONDS, 1)
        target = self.top_speed * command if abs(command) >= self.dead else 0.0
        x, velocity, angle, turning = self.x, self.velocity, self.angle, self.turning
        for _ in range(slices):
            pull = ROLLING * (x * turning * turning - GRAVITY * math.sin(angle))
            if velocity or abs(pull) > self.stiction:
                velocity += span * (pull - self.friction * velocity)
            if self.stiction:
                velocity = approach(velocity, 0, span * MOVING_FRICTION * self.stiction)
            turning += span * ((target - turning) / self.lag - self.load * x * math.cos(angle))
            x += span * velocity
            angle += span * turning
            if self.half_backlash:
                angle += self.slip(span * (-self.load * x * self.lag - turning))
            if abs(angle) >= STOP:
                angle, turning = math.copysign(STOP, angle), 0.0
            if not -self.half_length < x < self.fence:
                self.fallen = True
                if abs(x) >= self.half_length:
                    x, velocity = math.copysign(self.half_length, x), self.rebound(velocity)
        self.x, self.velocity, self.angle, self.turning = x, velocity, angle, turning
        self.now = time

    def slip(self, wanted: float) -> float:
        """Between two teeth the beam follows the ball's weight, and not the motor."""
        before = self.slack
        self.slack = min(max(before + wanted, -self.half_backlash), self.half_backlash)
        return self.slack - before

    def rebound(self, velocity: float) -> float:
        return -self.restitution * velocity if abs(velocity) > LEAST_BOUNCE else 0.0

    def read(self, part: str) -> float:
        share = self.read_angle() if part == "angle" else self.read_position()
        if self.wander:
            share += self.random.uniform(-self.wander, self.wander) / FULL_SCALE
        return share

    def read_angle(self) -> float:
        angle = self.angle + self.tilt_error + self.random.gauss(0, ANGLE_NOISE)
        return 0.5 + HALF_TRAVEL * angle / STOP

    def read_position(self) -> float:
        luck = self.random.random()
        if luck < self.dropout:
            return 1.0
        if luck < self.dropout + self.spikes:
            x = self.half_length * self.random.uniform(-1, 1)
        else:
            x = self.x + self.random.gauss(0, POSITION_NOISE)
        if self.ranger_at:
            return sharp_reading(100 * (self.ranger_at - x))
        return 0.5 + HALF_TRAVEL * x / self.half_length

    def position(self) -> float:
        return self.x

    def flick(self, speed: float) -> None:
        self.velocity += speed

    def results(self) -> dict[str, float]:
        results = super().results()
        if self.get("wear"):
            before = self.failures_before_wear
            results["failures_after_wear"] = 0 if before is None else self.failures() - before
        return results

    def draw(self, axes: Axes) -> None:
        half = self.half_length
        radius = half / 12
        cos, sin = math.cos(self.angle), math.sin(self.angle)

        def place(along: float, above: float) -> tuple[float, float]:
            return along * cos - above * sin, along * sin + above * cos

        end, top = half + radius, 2 * radius
        track = [place(-end, top), place(-end, 0), place(end, 0), place(end, top)]
        axes.fill([0, -half / 6, half / 6], [0, -half / 2, -half / 2], color="0.75")
        axes.plot(*zip(*track, strict=True), color="C0", linewidth=4)
        if self.fence < half:
            post = [place(self.fence + radius, height) for height in (0, 1.5 * top)]
            axes.plot(*zip(*post, strict=True), ":", color="C3")
        inside = -half < self.x < self.fence
        axes.add_patch(Circle(place(self.x, 1.2 * radius), radius, color="0.3" if inside else "C3"))
        axes.set(xlim=(-1.25 * half, 1.25 * half), ylim=(-0.6 * half, 0.6 * half))
