"""Finds the set points in a reward that falls with an input's distance from one.

Each fit of the reward is offered one input's distance from a trial point. If it takes that up, the
set point moves to the mean of the two, weighted by their coefficients, and it is fitted again.
"""

from learnling.agents.mpc.experience import Experience
from learnling.agents.mpc.inputs import FULL
from learnling.agents.mpc.model import COUNT, SHAPES, Model
from learnling.fixed import clamp
from learnling.native import const
from learnling.numeric.rng import Random

_DRAWS = const(4)  # of kept steps, for a point to try


class SetPoints:
    """For each fit of the reward: `propose`, `measure` each step, and perhaps `move`."""

    def __init__(self, model: Model, experience: Experience, random: Random) -> None:
        self.model = model
        self.inputs = model.inputs
        self.experience = experience
        self.random = random
        self.basis = len(model.bases) - 1
        self.axis = self.point = 0

    def propose(self) -> None:
        """Try 0, somewhere near the set point, or where a step was well paid."""
        experience = self.experience
        random = self.random
        self.axis = axis = self.any_axis()
        kind = random.below(4)
        self.point = 0
        if kind > 1:
            offset = random.below(FULL) - FULL // 2 >> random.below(6)
            self.point = clamp(self.inputs.set_points[axis] + offset, -FULL, FULL)
        elif kind:
            best = random.below(experience.kept())
            for _ in range(_DRAWS - 1):
                step = random.below(experience.kept())
                best = step if experience.reward(step) > experience.reward(best) else best
            self.point = experience.after(best, axis)

    def any_axis(self) -> int:
        """Most often one that the reward is known to depend on."""
        model = self.model
        count = model.get(model.reward, COUNT)
        if count and self.random.below(4):
            basis = model.rows[model.term(model.reward, self.random.below(count)) + 1]
            axis = (
                basis - model.distances_at if basis >= model.distances_at else (basis - 1) // SHAPES
            )
            if 0 <= axis < self.inputs.count:
                return axis
        return self.random.below(self.inputs.count)

    def measure(self) -> None:
        """Call this once the model has recalled a step."""
        offset = self.model.plain(self.axis) - (self.point >> 2)
        self.model.bases[self.basis] = self.model.distance(self.axis, offset)

    def move(self, old: int, trial: int) -> None:
        """By the coefficients of the two distances. The old one is 0 if it was not taken up."""
        inputs = self.inputs
        share = clamp(256 * trial // (old + trial), -128, 384) if old + trial else 0
        point = inputs.set_points[self.axis]
        point += inputs.change(self.axis, point, self.point) * share >> 8
        inputs.set_points[self.axis] = inputs.change(self.axis, 0, point)
