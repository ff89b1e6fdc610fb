"""For the model `servobeam`: a servo tilts the track, and a ranger looks at the ball."""

from learnling import HCSR04, Box, Fault, Servo, Task
from learnling.fixed import clamp

MIDDLE = 240  # mm from the ranger
FAILING = 180  # mm from the middle


class ServoBeam(Task):
    name = "servobeam"
    parts = (Servo("tilt", -77, 78), HCSR04("ranger", reach=600))
    observations = Box((-200, -60, -40), (200, 60, 40))
    actions = Box((-40,), (40,))
    period_ms = 60
    step_limit = 300
    balancing = True

    def tilt(self, degrees):
        before = self.sense.ranger
        self.drive.tilt = degrees
        self.tick()
        self.observation[0] = self.sense.ranger - MIDDLE
        self.observation[1] = self.sense.ranger - before
        self.observation[2] = degrees

    def reset(self):
        calm = 0
        for _ in range(400):
            place = self.observation[0]
            speed = self.observation[1]
            self.tilt(clamp((place + 12 * speed) >> 3, -40, 40))
            calm = calm + 1 if abs(place) < 80 and abs(speed) < 8 else 0
            if calm == 5:
                return
        raise Fault("the ball would not come back to the middle")

    def step(self, action):
        self.tilt(action)
        self.ended = abs(self.observation[0]) > FAILING
        return -1 if self.ended else 0
