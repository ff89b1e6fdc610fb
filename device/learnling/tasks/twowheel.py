"""A robot on two wheels. The agent keeps it upright at `speed`, and the task steers it."""

from learnling import MPU6050, Box, Encoder, Motor, Parameter, Task
from learnling.buffers import table
from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import const

TILT = const(0)
RATE = const(1)
SPEED = const(2)
SET_SPEED = const(3)

_LEFT = const(0)  # the motors' slots. Their encoders' are two on.
_RIGHT = const(1)
_FALLEN = const(3000)
_UPRIGHT = const(600)
_SWAY = const(150)  # of a hand that holds it still
_STILL_STEPS = const(70)
_PATIENCE = const(12000)  # steps
_TWITCH = const(700)
_TWITCH_STEPS = const(12)
_LEAST_TWIST = const(500)  # half a degree, as a sum of rates
_STRAIGHT_STEPS = const(400)  # in which the hand lets go and the agent practises
_ACCELERATION = const(3)  # mm/s in a step
_RISING = const(2000)  # 0.2 m/s, as a sum of accelerations
_FLAT_OUT = const(880)
_RACING_STEPS = const(50)  # on the floor, it would have fallen or recovered by then
_MOST_LOAD = const(740)


class Twowheel(Task):
    name = "twowheel"
    parts = (
        Motor("left"),
        Motor("right"),
        Encoder("left_wheel"),
        Encoder("right_wheel"),
        MPU6050("imu"),
    )
    observations = Box(
        (-_FALLEN, -3000, -1000),
        (_FALLEN, 3000, 1000),
        set_points=(SPEED,),
        names=("tilt", "rate", "speed"),
        units=("0.01 deg", "0.1 deg/s", "mm/s"),
    )
    actions = Box((-1024,), (1024,), names="drive")
    period_ms = 10
    step_limit = 360000  # an hour, since a save between episodes stops the motors
    balancing = True
    PARAMETERS = (
        Parameter("speed", 0, -500, 500, "forward, in mm/s", saved=False),
        Parameter("turn", 0, -120, 120, "to the left, in degrees a second", saved=False),
        Parameter("counts", 1400, 100, 20000, "of an encoder, in one turn of its wheel"),
        Parameter("wheel", 65, 20, 200, "its diameter, in mm"),
        Parameter("on_edge", 0, 0, 1, "1 if the imu's board is vertical when the robot stands"),
    )

    def setup(self) -> None:
        self.signs = table("h", (1, 1, 1, 1))  # that make each motor and encoder go forward
        self.up = self.yaw_rate = 0  # the acceleration along the body, and the rate about it
        self.gravity = 0  # `up` at rest
        self.rising = self.racing = self.load = self.heading_error = self.steps = 0
        self.standing = self.lifted = False

    def retune(self) -> None:
        self.count_speed = 10053 * self.settings.wheel // self.settings.counts  # 64 to 1 mm/s

    def calibrate(self) -> None:
        """In the hand, each wheel twitches. The twist that it gives shows which way is forward."""
        self.standing = self.lifted = False
        self.await_hand()
        if self.twitch(_LEFT) == self.twitch(_RIGHT):
            raise Fault("only one encoder counts: check the wires of the other")

    def twitch(self, motor: int) -> int:
        """Returns the slot of the encoder that follows this motor."""
        left = right = twist = 0
        for step in range(4 * _TWITCH_STEPS):
            way = 1 if step < _TWITCH_STEPS or step >= 3 * _TWITCH_STEPS else -1
            self.drive[motor] = way * _TWITCH if step < 3 * _TWITCH_STEPS else 0
            self.observe()
            left = clamp(left + way * self.sense.left_wheel, -30000, 30000)
            right = clamp(right + way * self.sense.right_wheel, -30000, 30000)
            twist = clamp(twist + way * self.yaw_rate, -30000, 30000)
        counted = left if abs(left) > abs(right) else right
        if abs(counted) < 4:
            raise Fault("a wheel does not turn: check its motor, the supply and its encoder")
        if abs(twist) < _LEAST_TWIST:
            raise Fault("a wheel does not twist the robot: hold it lightly, on the floor")
        self.signs[motor] = 1 if (twist > 0) == (motor == _RIGHT) else -1
        encoder = 2 if counted == left else 3
        self.signs[encoder] = self.signs[motor] if counted > 0 else -self.signs[motor]
        return encoder

    def reset(self) -> None:
        """A robot that still stands goes straight on."""
        if self.standing:
            self.observe()
        if not self.standing or abs(self.observation[TILT]) > _FALLEN // 2:
            self.await_hand()
            self.rising = self.racing = self.heading_error = self.steps = 0
            self.observation[SET_SPEED] = 0
            self.standing = True

    def await_hand(self) -> None:
        """One that was lifted may still be upright in the air, so it must be laid down first."""
        self.drive.left = self.drive.right = 0
        anchor = still = 0
        for _ in range(_PATIENCE):
            self.observe()
            self.gravity += (self.up - self.gravity) >> 3
            tilt = self.observation[TILT]
            self.lifted = self.lifted and abs(tilt) < _FALLEN
            still += 1
            leaning = max(abs(tilt), abs(self.sense.imu_roll) >> 1) > _UPRIGHT
            if self.lifted or leaning or abs(tilt - anchor) > _SWAY:
                anchor = tilt
                still = 0
            if still == _STILL_STEPS:
                return
        raise Fault("nobody has stood it up. If you did, check the imu's axes and `on_edge`")

    def step(self, action: int) -> int:
        steer = self.steer()
        self.govern(abs(action) + abs(steer))
        self.drive.left = self.signs[_LEFT] * clamp(action - steer, -1024, 1024)
        self.drive.right = self.signs[_RIGHT] * clamp(action + steer, -1024, 1024)
        self.observe()
        fallen = abs(self.observation[TILT]) > _FALLEN
        tipped = abs(self.sense.imu_roll) > _FALLEN
        if tipped and self.steps < _STRAIGHT_STEPS // 2:
            raise Fault("it fell sideways: mount the imu with its y axis along the axle")
        self.lifted = not fallen and (tipped or self.picked_up(action))
        self.ended = fallen or self.lifted
        if self.ended:
            self.drive.left = self.drive.right = 0
            self.standing = False
        return -1 if fallen else 0

    def govern(self, duty: int) -> None:
        """The set speed changes gently, and drops while the motors have too little in reserve."""
        self.load = clamp(self.load + ((duty - self.load) >> 4), 0, 2000)
        wanted = self.settings.speed if self.load < _MOST_LOAD else 0
        speed = self.observation[SET_SPEED]
        self.observation[SET_SPEED] = clamp(wanted, speed - _ACCELERATION, speed + _ACCELERATION)

    def picked_up(self, action: int) -> bool:
        """It rises. If it is lifted too slowly to feel that, its wheels soon race."""
        lift = clamp(abs(self.up) - abs(self.gravity), -500, 500)
        self.rising = clamp(self.rising + lift - (self.rising >> 5), -_RISING, _RISING)
        self.racing = min(self.racing + 1, _RACING_STEPS) if abs(action) > _FLAT_OUT else 0
        return self.rising == _RISING or self.racing == _RACING_STEPS

    def steer(self) -> int:
        """A PI loop on the gyro, which also evens out unequal motors."""
        self.steps = min(self.steps + 1, _STRAIGHT_STEPS)
        wanted = 10 * self.settings.turn if self.steps == _STRAIGHT_STEPS else 0
        error = clamp(wanted - self.yaw_rate, -2000, 2000)
        self.heading_error = clamp(self.heading_error + (error >> 1), -30000, 30000)
        return (error >> 4) + (self.heading_error >> 6)

    def observe(self) -> None:
        self.tick()
        sense = self.sense
        # The imu may be either way up, so its pitch counts only within a half turn.
        on_edge = self.settings.on_edge
        self.observation[TILT] = (sense.imu + (0 if on_edge else 9000)) % 18000 - 9000
        self.observation[RATE] = sense.imu_gy
        self.up = sense.imu_ax if on_edge else sense.imu_az
        rate = sense.imu_gx if on_edge else sense.imu_gz
        self.yaw_rate = rate if self.gravity > 0 else -rate
        counts = self.signs[2] * sense.left_wheel + self.signs[3] * sense.right_wheel
        speed = clamp(counts, -4000, 4000) * self.count_speed >> 6
        self.observation[SPEED] = (self.observation[SPEED] + clamp(speed, -4000, 4000)) >> 1
