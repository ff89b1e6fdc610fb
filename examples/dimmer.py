"""Hold a room's light steady by turning a blind, while clouds come and go."""

from learnling import Analog, Box, Discrete, Servo, Task
from learnling.fixed import clamp


class Dimmer(Task):
    name = "dimmer"
    parts = (Servo("blind", 0, 90), Analog("light"))
    observations = Box((-400,), (400,), names="excess light")
    actions = Discrete(3, names=("close", "stay", "open"))
    period_ms = 50
    step_limit = 100
    continuing = True

    def reset(self) -> None:
        self.drive.blind = 45
        self.measure()

    def step(self, action: int) -> int:
        self.drive.blind = clamp(self.drive.blind + 3 * (action - 1), 0, 90)
        return -(abs(self.measure()) // 16)

    def measure(self) -> int:
        self.tick()
        error = self.sense.light - 400
        self.observation[0] = error
        return error
