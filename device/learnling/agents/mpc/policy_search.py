"""Keeps improving the feedback, on the model alone.

It moves the goal, solves for gains about it, and tries those against the gains in use: from the
same places and in the same noise. The better ones stay.
"""

from learnling.agents.mpc.feedback import Feedback
from learnling.agents.mpc.goal import GoalSearch
from learnling.agents.mpc.riccati import Riccati
from learnling.agents.mpc.rollout import Rollout, discounted
from learnling.buffers import shorts
from learnling.native import Buffer, const
from learnling.numeric.rng import Random

# The phases.
_SEEKING = const(0)
_LINEARISING = const(1)
_SOLVING = const(2)
_DEFENDING = const(3)
_CHALLENGING = const(4)

_TRIALS = const(6)  # that a challenger must lead after
_STEPS = const(60)  # of a trial
_DISCOUNT = const(2028)  # Q11
_AFTERWARDS = const(10)  # steps for which the last pay is counted again
_REACH = const(64)  # Q8 of the way from the goal to a kept step, at most


class PolicySearch:
    def __init__(self, feedback: Feedback, rollout: Rollout, random: Random) -> None:
        self.feedback = feedback
        self.rollout = rollout
        self.random = random
        self.goal_search = GoalSearch(feedback, rollout, random)
        self.riccati = Riccati(feedback, random)
        self.challenger = shorts(len(feedback.gains))
        self.levels = shorts(feedback.outputs)
        self.phase = _SEEKING
        self.shake = self.defence = self.tried = self.lead = self.losses = 0
        self.credit = self.spent = 0

    def restore(self) -> None:
        self.phase = _SEEKING
        self.credit = 0

    def work(self, allowance: int) -> int:
        """Spend about this much, in the mean, and return what was spent."""
        self.spent = 0
        self.credit = min(self.credit, 0) + allowance
        while self.spent < self.credit:
            self.advance()
        self.credit -= self.spent
        return self.spent

    def advance(self) -> None:
        if self.phase == _SEEKING:
            self.spent += self.goal_search.seek()
            self.phase = _LINEARISING
        elif self.phase == _LINEARISING:
            self.riccati.begin()
            self.spent += 2 * self.rollout.model.variables * self.rollout.step_cost
            self.phase = _SOLVING
        elif self.phase == _SOLVING:
            self.spent += self.riccati.advance()
            if self.riccati.done():
                self.riccati.export(self.challenger)
                self.tried = self.lead = self.losses = 0
                self.phase = _DEFENDING
        elif self.phase == _DEFENDING:
            self.goal_search.place_nearby(_REACH >> self.tried % 3)
            self.spent += 3000 + 900 * self.rollout.inputs.count
            self.shake = 2 * self.random.below(32768) + 1
            self.defence = self.score(self.feedback.gains)
            self.phase = _CHALLENGING
        else:
            self.challenge()

    def challenge(self) -> None:
        lead = (self.score(self.challenger) >> 3) - (self.defence >> 3)
        self.lead += lead
        self.losses = min(self.losses + (lead < 0), _TRIALS)
        self.tried = min(self.tried + 1, _TRIALS)
        hopeless = self.lead < 0 and self.losses > 1
        self.phase = _SEEKING if hopeless or self.tried == _TRIALS else _DEFENDING
        if self.phase == _SEEKING and self.lead > 0:
            for at in range(len(self.challenger)):
                self.feedback.gains[at] = self.challenger[at]
            self.feedback.save()

    def score(self, gains: Buffer) -> int:
        """A trial that strays is stopped, so that chance swings after a fall do not count."""
        rollout = self.rollout
        rollout.begin(self.goal_search.place, self.shake)
        margin = rollout.spread >> 2
        total = floor = pay = 0
        weight = 2048
        strayed = False
        self.spent += 2 * rollout.step_cost
        for step in range(_STEPS):
            if not strayed:
                self.feedback.act(gains, self.levels, 0)
                pay = rollout.advance(self.levels, 0)
                self.spent += rollout.step_cost + self.feedback.cost + 30 * rollout.inputs.count
                floor = floor if step else pay - margin
                if rollout.ended:
                    return total + discounted(pay >> 2, weight)
                if pay < floor:
                    strayed = True
                    pay = floor - margin
            total += discounted(pay >> 2, weight)
            weight = weight * _DISCOUNT >> 11
        return total + _AFTERWARDS * discounted(pay >> 2, weight)
