"""Follow a line on the floor, as fast as may be. A hand puts the robot back when it is lost."""

from learnling import Box, Motor, Task
from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import Buffer, const
from learnling.parts import FULL_SPEED
from learnling.tasks.line_sensors import Eye, LineSensors

_BEYOND = const(240)  # the place of a line that has gone out of sight
_LOST_STEPS = const(11)
_STEADY_STEPS = const(50)  # on the line after a rescue, for the hand to let go
_RESCUE_STEPS = const(3000)


class Line(Task):
    name = "line"
    parts = (Motor("left"), Motor("right"), Eye("left-eye"), Eye("middle-eye"), Eye("right-eye"))
    # Left and right are mirror images, so what is learned on one side serves on the other.
    observations = Box((0, -60), (_BEYOND, 60), names=("distance", "speed outwards"))
    actions = Box((0, -512), (FULL_SPEED, FULL_SPEED), names=("ahead", "towards the line"))
    period_ms = 20
    step_limit = 500

    def setup(self) -> None:
        self.eyes = LineSensors(self)
        self.knows_floor = False
        self.place = 0  # of the line, rising to the left
        self.unseen = 0  # steps since the line was in sight

    def calibrate(self) -> None:
        if self.knows_floor and not self.eyes.centre():  # the last run has left it anywhere
            self.await_rescue()
        self.knows_floor = False
        self.eyes.calibrate()
        self.knows_floor = True
        self.unseen = 0
        self.move(0, 0)

    def reset(self) -> None:
        """A robot that still has its line drives on."""
        if self.unseen < _LOST_STEPS:
            self.move(self.drive.left, self.drive.right)
        else:
            self.await_rescue()

    def await_rescue(self) -> None:
        steady = 0
        for _ in range(_RESCUE_STEPS):
            self.move(0, 0)
            steady = steady + 1 if self.eyes.centred() else max(steady - 10, 0)
            if steady == _STEADY_STEPS:
                return
        self.knows_floor = False
        raise Fault("the line is lost: stand the robot with its middle eye on the line")

    def step(self, action: Buffer) -> int:
        turn = action[1] if self.place > 0 else -action[1]
        left = clamp(action[0] - turn, 0, FULL_SPEED)
        right = clamp(action[0] + turn, 0, FULL_SPEED)
        self.move(left, right)
        self.ended = self.unseen == _LOST_STEPS
        if self.ended:
            self.drive.left = self.drive.right = 0
            self.wait(0)
            return -20
        return 0 if self.unseen else (left + right) * (320 - self.observation[0]) // 32000

    def move(self, left: int, right: int) -> None:
        self.drive.left = left
        self.drive.right = right
        self.tick()
        before = self.place
        if self.eyes.look():
            self.unseen = 0
            self.place = self.eyes.place
        else:
            self.unseen = min(self.unseen + 1, _LOST_STEPS)
            self.place = _BEYOND if before > 0 else -_BEYOND
        change = clamp(self.place - before, -60, 60)
        self.observation[0] = abs(self.place)
        self.observation[1] = change if self.place > 0 else -change
