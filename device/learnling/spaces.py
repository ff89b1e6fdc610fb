"""What an agent can observe and do."""

from learnling.buffers import table
from learnling.errors import Refusal
from learnling.fixed import clamp
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence


class Box:
    """Some 16-bit integers, each between inclusive bounds."""

    def __init__(self, low: "Sequence[int]", high: "Sequence[int]") -> None:
        if not low or len(low) != len(high):
            raise Refusal("a Box needs one low and one high bound for each of its values")
        for least, most in zip(low, high):
            if not (isinstance(least, int) and isinstance(most, int)):
                raise Refusal(f"Box bounds are integers, not {least} and {most}: scale them up")
            if not -32768 <= least < most <= 32767:
                raise Refusal(f"Box bounds must rise within -32768..32767, not {least} to {most}")
        self.low = tuple(low)
        self.high = tuple(high)
        self.size = len(low)

    def layout(self) -> "tuple[int, ...]":
        return self.low + self.high


class Discrete:
    """The actions 0 to count - 1."""

    def __init__(self, count: int) -> None:
        if not (isinstance(count, int) and 1 <= count <= 256):
            raise Refusal(f"Discrete takes 1 to 256 actions, not {count}")
        self.count = count

    def layout(self) -> "tuple[int, ...]":
        return (self.count,)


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
