"""The actions of a robot that moves its servos in steps."""

from learnling.buffers import table
from learnling.errors import Refusal
from learnling.fixed import clamp
from learnling.spaces import Box, Discrete


class ServoSteps(Discrete):
    """Each joint steps down, stays or steps up; with a switch, one output is also set on or off.

    The observation starts with the joints' angles. In base 3, an action's lowest digit is the
    first joint's move (0 down, 1 stay, 2 up). The actions from `moves` up turn the switch on.
    """

    def __init__(self, joints: Box, step: int, switch: bool = False) -> None:
        if joints.size > 4 or not (isinstance(step, int) and step > 0):
            raise Refusal("ServoSteps takes 1 to 4 joints and a whole step above 0")
        self.joints = joints
        self.step = step
        self.switch = switch
        self.moves: int = 3**joints.size
        super().__init__(self.moves * (2 if switch else 1))
        # A table, because small chips divide slowly.
        self.digits = table(
            "B",
            [
                action // 3**joint % 3
                for action in range(self.count)
                for joint in range(joints.size)
            ],
        )

    def layout(self) -> "tuple[int, ...]":
        return (self.count, self.step) + self.joints.layout()

    def direction(self, action: int, joint: int) -> int:
        return self.digits[action * self.joints.size + joint] - 1

    def moved(self, action: int, joint: int, angle: int) -> int:
        """Where the action takes a joint that stands at this angle."""
        angle += self.direction(action, joint) * self.step
        return clamp(angle, self.joints.low[joint], self.joints.high[joint])

    def switched(self, action: int) -> int:
        return 1 if action >= self.moves else 0


def require_steps(agent: str, observations: Box, actions: object) -> None:
    if not (isinstance(actions, ServoSteps) and observations.size >= actions.joints.size):
        raise Refusal(f"{agent} needs ServoSteps, and observations that start with their angles")
