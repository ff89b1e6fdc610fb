"""A wheeled body that drags itself along with a two-servo arm."""

from learnling import Box, Encoder, Servo, ServoSteps, Task

# The joints, as the actions and the observation count them.
SHOULDER = 0
ELBOW = 1


class Crawler(Task):
    name = "crawler"
    parts = (Servo("shoulder", -45, 110), Servo("elbow", 0, 155), Encoder("wheel"))
    observations = Box((-10, 40), (70, 120), names=("shoulder", "elbow"), units=("deg", "deg"))
    actions: ServoSteps = ServoSteps(observations, 20)
    period_ms = 200
    step_limit = 100
    continuing = True

    def reset(self) -> None:
        self.move(70, 40, 400)  # lift the arm clear of the floor

    def step(self, action: int) -> int:
        shoulder = self.actions.moved(action, SHOULDER, self.drive.shoulder)
        elbow = self.actions.moved(action, ELBOW, self.drive.elbow)
        self.move(shoulder, elbow, self.period_ms)
        return self.sense.wheel

    def move(self, shoulder: int, elbow: int, ms: int) -> None:
        self.drive.shoulder = self.observation[SHOULDER] = shoulder
        self.drive.elbow = self.observation[ELBOW] = elbow
        self.wait(ms)
