"""A rotary pendulum, to be swung up. Simulate it with `--model furuta`."""

from learnling import Box, Encoder, Motor, Task

TURN = 2048  # counts of either encoder
HALF_TURN = 1024


class Pendulum(Task):
    name = "pendulum"
    parts = (Motor("motor"), Encoder("arm"), Encoder("pole"))
    # The arm's angle and its speed, then the pole's angle from upright and its speed.
    observations = Box((-800, -150, -HALF_TURN, -300), (800, 150, HALF_TURN, 300))
    actions = Box((-1024,), (1024,))
    period_ms = 20
    step_limit = 300

    def setup(self) -> None:
        self.arm = 0
        self.pole = 0  # it hangs down at power-up

    def reset(self) -> None:
        self.drive.motor = 0
        self.wait(2000)
        self.count()
        self.look()

    def step(self, action: int) -> int:
        self.drive.motor = action
        self.look()
        return (HALF_TURN - abs(self.observation[2])) // 10

    def count(self) -> None:
        self.arm = max(-TURN, min(self.arm + self.sense.arm, TURN))
        self.pole = (self.pole + self.sense.pole) & (TURN - 1)

    def look(self) -> None:
        self.tick()
        self.count()
        self.observation[0] = self.arm
        self.observation[1] = self.sense.arm
        self.observation[2] = self.pole - HALF_TURN
        self.observation[3] = self.sense.pole
