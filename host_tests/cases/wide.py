"""The most that mpc takes: 12 inputs and 4 outputs. Each motor pushes one of four sliders."""

from learnling import Box, Motor, Task


class Wide(Task):
    name = "wide"
    parts = (Motor("a"), Motor("b"), Motor("c"), Motor("d"))
    observations = Box((-1000,) * 12, (1000,) * 12)
    actions = Box((-1024,) * 4, (1024,) * 4)
    period_ms = 50
    step_limit = 20

    def reset(self):
        self.tick()

    def step(self, action):
        cost = 0
        for at in range(4):
            self.drive[at] = action[at]
            push = action[at] // 16
            speed = (3 * self.observation[4 + at] + push) // 4
            place = max(-1000, min(self.observation[at] + speed, 1000))
            self.observation[at] = place
            self.observation[4 + at] = speed
            self.observation[8 + at] = push
            cost += abs(place - 200)
        self.tick()
        return 100 - cost // 40
