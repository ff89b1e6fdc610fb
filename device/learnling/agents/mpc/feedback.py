"""A linear policy about the best place to stay. It holds what a plan of fixed commands cannot."""

from learnling.agents.mpc.memory import Memory
from learnling.agents.mpc.model import UNIT, wrapped
from learnling.agents.mpc.rollout import Rollout
from learnling.buffers import fill, shorts
from learnling.fixed import clamp
from learnling.native import Buffer, const, ptr8, ptr16

LARGEST_GAIN = const(24576)  # Q9
FURTHEST_GOAL = const(24576)
_PAST = const(2)  # commands that are fed back, to make up for a delay


class Feedback:
    """Each output has a row of gains: a bias, one for each input, and one for each past command."""

    def __init__(self, rollout: Rollout, memory: Memory) -> None:
        self.model = rollout.model
        self.inputs = rollout.inputs
        self.outputs = rollout.commands.count
        self.width = 1 + self.inputs.count + _PAST * self.outputs
        self.saved_gains = memory.region(self.outputs * self.width)
        self.saved_goal = memory.region(self.inputs.count)
        self.gains = shorts(self.outputs * self.width)
        self.goal = shorts(self.model.variables)  # a situation
        self.features = shorts(self.width)
        self.features[0] = UNIT
        self.cost = 100 + (25 + 14 * self.outputs) * self.width

    def restore(self) -> None:
        fill(self.goal, 0)
        for at in range(len(self.gains)):
            self.gains[at] = clamp(self.saved_gains[at], -LARGEST_GAIN, LARGEST_GAIN)
        for axis in range(self.inputs.count):
            self.goal[axis] = clamp(self.saved_goal[axis], -FURTHEST_GOAL, FURTHEST_GOAL)

    def save(self) -> None:
        for at in range(len(self.gains)):
            self.saved_gains[at] = self.gains[at]
        for axis in range(self.inputs.count):
            self.saved_goal[axis] = self.goal[axis]

    def rescale(self, axis: int, halvings: int) -> None:
        self.goal[axis] >>= halvings
        for output in range(self.outputs):
            at = output * self.width + 1 + axis
            self.gains[at] = clamp(self.gains[at] << halvings, -LARGEST_GAIN, LARGEST_GAIN)
        self.save()

    def act(self, gains: Buffer, levels: Buffer, at: int) -> None:
        """Put the commands for the model's present bases into `levels`."""
        features = ptr16(self.features)
        goal = ptr16(self.goal)
        angles = ptr8(self.inputs.angles)
        rows = ptr16(gains)
        given = ptr16(levels)
        count = self.inputs.count
        for axis in range(count):
            error = self.model.plain(axis) - (goal[axis] >> 2)
            if angles[axis]:
                error = 2 * wrapped(error)
            features[1 + axis] = error
        for variable in range(count, self.width - 1):
            features[1 + variable] = self.model.plain(variable) >> 2
        for output in range(self.outputs):
            total = 0
            for feature in range(self.width):
                total += rows[output * self.width + feature] * features[feature] >> 4
            given[at + output] = clamp(total >> 5, -UNIT, UNIT)
