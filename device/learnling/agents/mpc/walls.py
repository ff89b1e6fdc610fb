"""Explains endings by limits on single inputs, such as the end of a rail.

No observation comes with an ending, so the model says where the step led. If that is further than
any episode has survived, the input may have a wall there. Each ending is laid to just one input,
because a false wall would never be tested.
"""

from learnling.agents.mpc.experience import AT_WALL, ENDING, ORDINARY, Experience
from learnling.agents.mpc.memory import Memory
from learnling.agents.mpc.model import Model
from learnling.buffers import fill, octets, words
from learnling.native import const

BELOW = const(1)
ABOVE = const(2)

_DOUBT = const(160)  # about where a step led
_VOTE = const(16384)  # one more ending counts for as much as reaching the Box's bound


class Walls:
    """Call `begin`, `examine` for each kept step, and `conclude`."""

    def __init__(self, model: Model, experience: Experience, memory: Memory) -> None:
        self.model = model
        self.experience = experience
        self.inputs = model.inputs
        count = model.inputs.count
        self.sides = memory.region(count)  # BELOW, ABOVE, both or neither
        self.found = octets(count)
        self.votes = words(count)  # the endings that each input could explain
        self.new_votes = words(count)
        self.unexplained = 0

    def restore(self) -> None:
        fill(self.votes, 0)

    def begin(self) -> None:
        fill(self.found, 0)
        fill(self.new_votes, 0)
        self.unexplained = 0

    def examine(self, step: int) -> None:
        experience = self.experience
        model = self.model
        inputs = self.inputs
        if experience.kind(step) == ORDINARY:
            return
        model.recall(experience, step, False)
        blamed = side = 0
        strongest = -1
        for axis in range(inputs.count):
            place = experience.before(step, axis)
            place += model.in_fine_counts(axis, model.predict(axis)) >> 8
            experience.set_after(step, axis, place)
            above = place > inputs.most[axis] - _DOUBT
            if (above or place < inputs.least[axis] + _DOUBT) and not inputs.angles[axis]:
                # A constant input is beyond both ends of its range, and explains nothing.
                if inputs.most[axis] - inputs.least[axis] <= 2 * _DOUBT:
                    continue
                self.new_votes[axis] += 1
                case = _VOTE * self.votes[axis] + inputs.share_of_box(axis, place)
                if case > strongest:
                    strongest = case
                    blamed = axis
                    side = ABOVE if above else BELOW
        self.found[blamed] |= side
        experience.set_kind(step, AT_WALL if side else ENDING)
        self.unexplained = min(self.unexplained + (not side), 32767)

    def conclude(self) -> None:
        for axis in range(self.inputs.count):
            self.sides[axis] = self.found[axis]
            self.votes[axis] = self.new_votes[axis]
