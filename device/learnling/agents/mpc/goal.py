"""Finds the best place to stay, by hill climbing on the model: well paid, and still."""

from learnling.agents.mpc.experience import ORDINARY
from learnling.agents.mpc.feedback import FURTHEST_GOAL, Feedback
from learnling.agents.mpc.inputs import FULL
from learnling.agents.mpc.rollout import Rollout
from learnling.buffers import shorts
from learnling.fixed import clamp
from learnling.native import Buffer, const
from learnling.numeric.rng import Random

_MOVES = const(16)  # of one search
_DRAWS = const(4)  # of kept steps, for a place near the goal


class GoalSearch:
    def __init__(self, feedback: Feedback, rollout: Rollout, random: Random) -> None:
        self.feedback = feedback
        self.rollout = rollout
        self.model = rollout.model
        self.inputs = rollout.inputs
        self.experience = rollout.experience
        self.random = random
        self.place = shorts(self.model.variables)  # a situation
        self.levels = shorts(feedback.outputs)

    def seek(self) -> int:
        """Move the feedback's goal if a better one is found, and return the work."""
        goal = self.feedback.goal
        best = self.comfort(goal)
        for _ in range(_MOVES):
            self.move()
            comfort = self.comfort(self.place)
            if comfort > best:
                best = comfort
                for variable in range(len(goal)):
                    goal[variable] = self.place[variable]
        self.feedback.save()
        return (_MOVES + 1) * (self.rollout.step_cost + 350 * self.model.variables)

    def move(self) -> None:
        """Leap towards a kept step, or else nudge one input or command."""
        random = self.random
        inputs = self.inputs
        place = self.place
        outputs = self.feedback.outputs
        present = inputs.count + outputs
        leap = 0 if random.below(6) else 1 + random.below(2)
        step = random.below(self.experience.kept())
        nudged = random.below(present)
        for variable in range(present):
            value = self.feedback.goal[variable]
            if leap == 1 or (leap and random.below(2)):
                value = self.experience.before(step, variable)
            elif not leap and variable == nudged:
                value += random.below(2 * FULL) - FULL >> random.below(8)
            if variable >= inputs.count:
                value = clamp(value, -FULL, FULL)
            elif inputs.angles[variable]:
                value = inputs.change(variable, 0, value)
            else:
                value = clamp(value, inputs.least[variable], inputs.most[variable])
            place[variable] = clamp(value, -FURTHEST_GOAL, FURTHEST_GOAL)
        for variable in range(present, len(place)):
            place[variable] = place[variable - outputs]

    def comfort(self, situation: Buffer) -> int:
        """The pay for a step from here with the commands held, less a charge for moving."""
        rollout = self.rollout
        count = self.inputs.count
        rollout.begin(situation, 0)
        for output in range(self.feedback.outputs):
            self.levels[output] = situation[count + output] >> 2
        pay = rollout.advance(self.levels, 0)
        if rollout.ended:
            pay = rollout.least - rollout.spread
        pace = 0
        for axis in range(count):
            pace += abs(self.model.bases[self.model.changes_at + axis])
        return pay - (pace // count * (rollout.spread >> 2) >> 10)

    def place_nearby(self, reach: int) -> None:
        """Go this far, in Q8, from the goal towards or away from a calm and well paid step."""
        experience = self.experience
        model = self.model
        goal = self.feedback.goal
        found = 0
        best = -(1 << 29)
        for _ in range(_DRAWS):
            step = self.random.below(experience.kept())
            pay = 4 * clamp(model.in_scale(model.reward, experience.reward(step)), -32767, 32767)
            merit = pay - (model.pace(experience, step) * (self.rollout.spread >> 4) >> 10)
            if experience.kind(step) == ORDINARY and merit > best:
                best = merit
                found = step
        for variable in range(model.variables):
            away = experience.before(found, variable) - goal[variable]
            if variable < self.inputs.count:
                away = self.inputs.change(
                    variable, goal[variable], experience.after(found, variable)
                )
                away = away if self.random.below(2) else -away
            self.place[variable] = clamp(goal[variable] + (away * reach >> 8), -32767, 32767)
