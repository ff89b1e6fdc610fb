"""Finds the feedback's goal and gains by hill climbing, on the model alone.

A challenger and the gains in use start from the same situations, in the same noise, and the better
one stays.
"""

from learnling.agents.mpc.experience import ORDINARY
from learnling.agents.mpc.feedback import GAIN, LARGEST_GAIN, Feedback
from learnling.agents.mpc.inputs import FULL
from learnling.agents.mpc.rollout import Rollout, discounted
from learnling.buffers import fill, longs, shorts, words
from learnling.fixed import clamp
from learnling.native import Buffer, const
from learnling.numeric.rng import Random

_STARTS = const(6)
_STEPS = const(60)  # of a trial
_DISCOUNT = const(2028)  # Q11
_AFTERWARDS = const(10)  # steps for which the last pay is counted again
_TRIALS_A_START = const(4)  # before one start is replaced
_DRAWS = const(4)  # of kept steps, for each start
_REACH = const(90)  # Q8 of the way from the goal to such a step, at most
_GOAL_MOVES = const(6)


class PolicySearch:
    def __init__(self, feedback: Feedback, rollout: Rollout, random: Random) -> None:
        self.feedback = feedback
        self.rollout = rollout
        self.model = rollout.model
        self.inputs = rollout.inputs
        self.experience = rollout.experience
        self.random = random
        self.starts = shorts(_STARTS * self.model.variables)
        self.shakes = words(_STARTS)
        self.scores = longs(_STARTS)
        self.challenger = shorts(len(feedback.gains))
        self.challenger_scores = longs(_STARTS)
        self.momentum = shorts(len(feedback.gains))  # of the changes that have won
        self.levels = shorts(feedback.outputs)
        self.place = shorts(self.model.variables)
        self.filled = self.trials = self.tried = self.first = self.lead = self.losses = 0
        self.challenging = False
        self.credit = self.spent = 0

    def restore(self) -> None:
        fill(self.momentum, 0)
        self.filled = self.trials = self.tried = self.credit = 0
        self.challenging = False

    def work(self, allowance: int) -> int:
        """Spend about this much, in the mean, and return what was spent."""
        self.spent = 0
        self.credit = min(self.credit, 0) + allowance
        while self.spent < self.credit:
            self.spent += 1000
            if self.filled < _STARTS:
                self.renew(self.filled)
                self.filled += 1
            elif self.challenging:
                self.challenge()
            else:
                self.scores[self.tried] = self.score(self.feedback.gains, self.tried)
                self.tried += 1
                if self.tried >= _STARTS:
                    self.mutate()
        self.credit -= self.spent
        return self.spent

    def score(self, gains: Buffer, start: int) -> int:
        """A trial that strays is stopped, so that chance swings after a fall do not count."""
        rollout = self.rollout
        rollout.begin(self.starts, start * self.model.variables)
        rollout.shake = self.shakes[start]
        margin = rollout.spread >> 2
        total = floor = pay = 0
        weight = 2048
        strayed = False
        for step in range(_STEPS):
            if not strayed:
                self.feedback.act(gains, self.levels, 0)
                pay = rollout.advance(self.levels, 0)
                self.spent += rollout.step_cost + self.feedback.cost + 30 * self.inputs.count
                floor = floor if step else pay - margin
                if rollout.ended:
                    return total + discounted(pay >> 2, weight)
                if pay < floor:
                    strayed = True
                    pay = floor - margin
            total += discounted(pay >> 2, weight)
            weight = weight * _DISCOUNT >> 11
        return total + _AFTERWARDS * discounted(pay >> 2, weight)

    def challenge(self) -> None:
        start = (self.first + self.tried) % _STARTS
        self.challenger_scores[start] = score = self.score(self.challenger, start)
        self.lead += (score >> 2) - (self.scores[start] >> 2)
        self.losses = min(self.losses + (score < self.scores[start]), _STARTS)
        self.tried += 1
        if self.tried < _STARTS and (self.lead >= 0 or self.losses < 2):
            return
        if self.lead > 0:
            self.adopt()
        self.trials = (self.trials + 1) % (_TRIALS_A_START * _STARTS)
        if self.trials % _TRIALS_A_START:
            self.mutate()
        else:
            self.renew(self.trials // _TRIALS_A_START)
            self.challenging = False
            self.tried = 0

    def adopt(self) -> None:
        gains = self.feedback.gains
        for at in range(len(gains)):
            change = (self.momentum[at] >> 1) + self.challenger[at] - gains[at]
            self.momentum[at] = clamp(change, -LARGEST_GAIN, LARGEST_GAIN)
            gains[at] = self.challenger[at]
        for start in range(_STARTS):
            self.scores[start] = self.challenger_scores[start]
        self.feedback.save()

    def mutate(self) -> None:
        """Scale the gains, repeat what has won, weaken one, start afresh, or shift some."""
        random = self.random
        gains = self.feedback.gains
        challenger = self.challenger
        kind = random.below(10)
        factor = 128 + random.below(128) if random.below(2) else 256 + random.below(256)
        largest = 0
        for at in range(len(gains)):
            gain = gains[at]
            largest = max(largest, abs(gain))
            if kind == 0:
                gain = gain * factor >> 8
            elif kind == 1:
                gain += self.momentum[at]
            challenger[at] = 0 if kind == 3 else clamp(gain, -LARGEST_GAIN, LARGEST_GAIN)
        if kind == 2:
            at = random.below(len(gains))
            challenger[at] = challenger[at] * random.below(2) // 2
            challenger[at - at % self.feedback.width] *= random.below(2)
        elif kind == 3:
            self.shift(GAIN << random.below(4), True)
        elif kind > 3:
            self.shift(largest + GAIN >> random.below(5), random.below(2) > 0)
        self.challenging = True
        self.first = random.below(_STARTS)
        self.tried = self.lead = self.losses = 0

    def shift(self, size: int, all_inputs: bool) -> None:
        random = self.random
        count = self.inputs.count
        width = self.feedback.width
        certain = 1 + random.below(count)
        for at in range(len(self.challenger)):
            feature = at % width
            if 0 < feature <= count:
                moves = all_inputs or feature == certain or not random.below(2 * count)
            else:
                moves = not random.below(2 * count)
            if moves:
                change = (
                    random.below(2 * size + 1) - size if size < FULL else random.below(32767) - FULL
                )
                gain = self.challenger[at] + (change if feature else change // 20)
                self.challenger[at] = clamp(gain, -LARGEST_GAIN, LARGEST_GAIN)

    def renew(self, start: int) -> None:
        """Start part of the way from the goal to a kept step that was calm and well paid."""
        self.seek_goal()
        experience = self.experience
        model = self.model
        random = self.random
        goal = self.feedback.goal
        found = 0
        best = -(1 << 29)
        for _ in range(_DRAWS):
            step = random.below(experience.kept())
            pay = 4 * clamp(model.in_scale(model.reward, experience.reward(step)), -32767, 32767)
            merit = pay - (
                self.rollout.identification.pace(step) * (self.rollout.spread >> 4) >> 10
            )
            if experience.kind(step) == ORDINARY and merit > best:
                best = merit
                found = step
        reach = _REACH >> start % 3
        for variable in range(model.variables):
            value = experience.before(found, variable) * reach >> 8
            if variable < self.inputs.count:
                away = self.inputs.change(
                    variable, goal[variable], experience.after(found, variable)
                )
                value = goal[variable] + (away * (reach if random.below(2) else -reach) >> 8)
            self.starts[start * model.variables + variable] = clamp(value, -32767, 32767)
        self.shakes[start] = 2 * random.below(32768) + 1
        self.spent += 3000 * self.inputs.count

    def seek_goal(self) -> None:
        goal = self.feedback.goal
        best = self.comfort(goal)
        for _ in range(_GOAL_MOVES):
            self.move_place()
            comfort = self.comfort(self.place)
            if comfort > best:
                best = comfort
                for variable in range(len(goal)):
                    goal[variable] = self.place[variable]
        self.feedback.save()

    def move_place(self) -> None:
        """Leap towards a kept step, or else nudge one input or command."""
        random = self.random
        inputs = self.inputs
        place = self.place
        count = inputs.count
        outputs = self.feedback.outputs
        leap = 0 if random.below(6) else 1 + random.below(2)
        step = random.below(self.experience.kept())
        nudged = random.below(count + outputs)
        for variable in range(count + outputs):
            value = self.feedback.goal[variable]
            if leap == 1 or (leap and random.below(2)):
                value = self.experience.before(step, variable)
            elif not leap and variable == nudged:
                value += random.below(2 * FULL) - FULL >> random.below(8)
            if variable >= count:
                value = clamp(value, -FULL, FULL)
            elif inputs.angles[variable]:
                value = inputs.change(variable, 0, value)
            else:
                value = clamp(value, inputs.least[variable], inputs.most[variable])
            place[variable] = clamp(value, -24576, 24576)
        for variable in range(count + outputs, len(place)):
            place[variable] = place[variable - outputs]

    def comfort(self, situation: Buffer) -> int:
        """The pay for a step from here with the commands held, less a charge for moving."""
        rollout = self.rollout
        model = self.model
        count = self.inputs.count
        rollout.begin(situation, 0)
        rollout.shake = 0
        for output in range(self.feedback.outputs):
            self.levels[output] = situation[count + output] >> 2
        pay = rollout.advance(self.levels, 0)
        if rollout.ended:
            pay = rollout.least - rollout.spread
        pace = 0
        for axis in range(count):
            pace += abs(model.bases[model.changes_at + axis])
        self.spent += 2 * rollout.step_cost
        return pay - (pace // count * (rollout.spread >> 2) >> 10)
