"""For the model `twowheel`: it balances on an MPU6050, and an encoder on each wheel."""

from learnling import MPU6050, Box, Encoder, Fault, Motor, Task
from learnling.fixed import clamp


class TwoWheel(Task):
    name = "twowheel"
    parts = (
        Motor("left"),
        Motor("right"),
        Encoder("left_wheel"),
        Encoder("right_wheel"),
        MPU6050("imu"),
    )
    observations = Box((-3000, -2000, -800, -600), (3000, 2000, 800, 600))
    actions = Box((-1024,), (1024,))
    period_ms = 10
    step_limit = 1000
    balancing = True

    def setup(self):
        self.place = 0
        self.speed = 0

    def look(self):
        self.tick()
        moved = self.sense.left_wheel + self.sense.right_wheel
        self.place = clamp(self.place + moved, -100000, 100000)
        self.speed = clamp((self.speed + 4 * moved) >> 1, -30000, 30000)
        self.observation[0] = self.sense.imu
        self.observation[1] = self.sense.imu_gy
        self.observation[2] = self.place >> 4
        self.observation[3] = self.speed

    def reset(self):
        self.drive.left = 0
        self.drive.right = 0
        calm = 0
        for _ in range(3000):
            self.place = 0
            self.look()
            calm = calm + 1 if abs(self.sense.imu) < 500 else 0
            if calm == 100:
                return
        raise Fault("stand the robot up")

    def step(self, action):
        self.drive.left = action
        self.drive.right = action
        self.look()
        self.ended = abs(self.observation[2]) > 800 or abs(self.sense.imu) > 3000
        return -1 if self.ended else 0
