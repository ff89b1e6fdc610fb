"""Keep a ball off the bumpers of a tilting beam (Benbrahim and Franklin, "Self-Scaling
Reinforcement").

Observations and actions are as wired, but for a sensor's noise and bend. All else that calibrate
measures serves only to detect a failure, to spare the motor and to restart, so the agent has to
find out the rest for itself.
"""

from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import const
from learnling.parameters import Parameter
from learnling.parts import FULL_SPEED, Analog, Motor
from learnling.spaces import Box
from learnling.tasks.beam_mechanism import MOTOR, BeamMechanism
from learnling.tasks.outlier_filter import END

# Distances and angles are in the filters' units. Those in brackets hold for 0.2 m and 0.35 rad.
_SPEED_GAIN = const(8)  # an observed END is 2.5 half lengths a second
_TURN_GAIN = const(3)  # (2.3 rad/s)
_LEAST_ROOM = const(200)
_CALM_MOVE = const(40)  # in a step, in the unit of the settings: 4 mm, so 0.08 m/s
_CALM_ANGLE = const(146)  # (0.05 rad)
_CALM_STEPS = const(3)
_LENIENCY_BITS = const(7)  # what counts as calm widens every 6.4 s
_RESTART_STEPS = const(400)
_STEEPEST = const(310)  # (0.1 rad)
_LARGEST_TRIM = const(128)
_NUDGE = const(8)
_STUCK_STEPS = const(30)
_MOST_STUCK = const(94)
_MANY_DOUBTS = const(24)


class Beam(BeamMechanism):
    name = "beam"
    parts = (Motor("motor"), Analog("position", 0.1, 0.9), Analog("angle", 0.1, 0.9))
    observations = Box((-END,) * 4, (END,) * 4, names=("position", "speed", "angle", "turning"))
    actions = Box((-FULL_SPEED,), (FULL_SPEED,), names="motor")
    period_ms = 50
    step_limit = 12000
    balancing = True
    PARAMETERS = (
        Parameter("fence", 1.0, -1, 1, "a ball beyond this also fails, in m from the centre"),
        Parameter("half_length", 0.2, 0.05, 1, "from the centre to a bumper, in m"),
    )

    def retune(self) -> None:
        self.fence = clamp(self.settings.fence * END // self.settings.half_length, -END, END)
        self.calm_change = _CALM_MOVE * END // self.settings.half_length

    def reset(self) -> None:
        """Steer the ball to the middle of its room, and wait until it is calm there."""
        ball = self.ball
        beam = self.beam
        room = self.upper_limit() - self.low_bumper
        if room < _LEAST_ROOM:
            raise Fault("the fence leaves the ball no room: raise fence, or check half_length")
        middle = self.low_bumper + room // 2
        level = (self.low_stop + self.high_stop) // 2
        trim = 0  # grows until it makes up for a weak motor or a heavy ball
        stuck = 0  # steps for which the ball has been idle outside the middle, less the others
        reached = False
        doubts = 0
        calm = 0
        for step in range(_RESTART_STEPS):
            # The gains suit top speeds from 0.6 to 2.5 rad/s, with or without a step of delay.
            slope = (5 * (ball.value - middle) + 92 * ball.change) >> 4
            nudge = _NUDGE * max(stuck - _STUCK_STEPS, 0)  # grows until it starts a sticky ball
            slope = clamp(slope, -_STEEPEST, _STEEPEST) + (nudge if slope > 0 else -nudge)
            error = level - self.downhill * slope - beam.value
            trim = clamp(trim + ((error + 32) >> 6), -_LARGEST_TRIM, _LARGEST_TRIM)
            weight = self.downhill * (13 * ball.value >> 5)
            self.turn(self.polarity * ((9 * (error - beam.change) >> 2) + trim - weight))
            if self.doubtful:
                doubts += 1
                if doubts == _MANY_DOUBTS:  # the sensors are no longer as they were measured
                    self.calibrate()
            leniency = 1 + (step >> _LENIENCY_BITS)  # loose gears never stop rattling
            central = abs(ball.value - middle) <= room >> 2
            slow = abs(ball.change) <= self.calm_change * leniency
            stuck = clamp(stuck + (1 if slow and not central else -1), 0, _MOST_STUCK)
            reached = reached or central
            calm += 1
            if (
                self.doubtful
                or not (central and slow)
                or abs(beam.value - level) > _CALM_ANGLE * leniency
            ):
                calm = 0
            if calm == _CALM_STEPS:
                self.observe()
                return
        if reached:
            raise Fault("the beam would not calm down: check the motor's speed, delay and backlash")
        raise Fault("the ball would not come back to the middle: check it and the position sensor")

    def step(self, action: int) -> int:
        ball = self.ball
        # A ball can touch and rebound between two readings.
        overshoots = self.out_of_bounds(ball.value + ball.change, self.margin)
        self.turn(action)
        self.observe()
        if not overshoots:
            if ball.misses or not self.out_of_bounds(ball.value, self.margin):
                return 0
            # A wild reading can look likely, so a second one has to agree.
            self.wait(0)
            self.sensors.read()
            if not self.out_of_bounds(self.sensors.position, 2 * self.margin):
                ball.update(self.sensors.position, 0)
                self.doubtful = True
                return 0
        self.ended = True
        self.drive[MOTOR] = 0
        self.wait(0)
        return -1

    def upper_limit(self) -> int:
        """The fence is a share of the way between the bumpers, wherever those read."""
        return self.low_bumper + ((self.high_bumper - self.low_bumper) * (END + self.fence) >> 11)

    def out_of_bounds(self, position: int, margin: int) -> bool:
        return position <= self.low_bumper + margin or position >= self.upper_limit() - margin

    def observe(self) -> None:
        observation = self.observation
        observation[0] = clamp(self.ball.value, -END, END)
        observation[1] = clamp(self.ball.change * _SPEED_GAIN, -END, END)
        observation[2] = clamp(self.beam.value, -END, END)
        observation[3] = clamp(self.beam.change * _TURN_GAIN, -END, END)
