"""Improves a plan by hill climbing. A plan is some fixed commands, and then the feedback.

Each step starts from the last one's plan, so the search goes on for as long as the robot runs.
"""

from learnling.agents.mpc.experience import COMMANDS, smoothed
from learnling.agents.mpc.feedback import Feedback
from learnling.agents.mpc.model import UNIT
from learnling.agents.mpc.rollout import STATE_BITS, Rollout, discounted
from learnling.buffers import longs, shorts
from learnling.fixed import clamp
from learnling.native import Buffer, const, ptr16, ptr32
from learnling.numeric.rng import Random

# The horizon grows while plans end short of the best reward, and shrinks while they reach it.
_SHORTEST = const(28)  # steps
_LONGEST = const(48)
_STUCK = const(32)
_PARTS = const(20)  # of a step
_GROWTH = const(4)  # parts
_DISCOUNT = const(2007)  # Q11
_MARK_BITS = const(2)  # every fourth state is kept, so that a trial need not start from the first
_SET_UP = const(2)  # steps that cost as much as making a trial
_WORST = const(-1073741823)

# A mark is the state, and then these.
_TOTAL = const(0)
_WEIGHT = const(1)
_MEANS = const(2)  # of the older commands


class Planner:
    """`plan` and `trial` have a row of levels for each step, after those of the past commands."""

    def __init__(self, rollout: Rollout, feedback: Feedback, random: Random) -> None:
        self.rollout = rollout
        self.feedback = feedback
        self.model = rollout.model
        self.commands = rollout.commands
        self.random = random
        self.outputs = self.commands.count
        self.mark_width = rollout.inputs.count + _MEANS + self.outputs
        self.plan = shorts((COMMANDS + _LONGEST + 1) * self.outputs)
        self.means = shorts(self.outputs)  # of the commands before those
        self.trial = shorts(len(self.plan))
        self.marks = longs(((_LONGEST >> _MARK_BITS) + 1) * self.mark_width)
        self.trial_marks = longs(len(self.marks))
        self.parts = _SHORTEST * _PARTS
        self.horizon = _SHORTEST
        self.handover = 0  # the step from which the plan is the feedback's
        self.length = 0  # the steps before the plan's ending
        self.best = self.last_pay = self.left = 0

    def restore(self) -> None:
        self.parts = _SHORTEST * _PARTS
        self.horizon = _SHORTEST
        self.clear()

    def clear(self) -> None:
        for at in range(len(self.plan)):
            self.plan[at] = self.commands.rest[at % self.outputs]
        for output in range(self.outputs):
            self.means[output] = self.commands.rest[output]
        self.handover = 0

    def row(self, step: int) -> int:
        return (COMMANDS + step) * self.outputs

    def level(self, step: int, output: int) -> int:
        return self.plan[self.row(step) + output]

    def mean(self, output: int) -> int:
        """Of the older commands, once the first step is under way."""
        return smoothed(self.means[output], self.level(-COMMANDS, output))

    def carry_out(self, output: int, level: int) -> None:
        self.plan[self.row(0) + output] = level

    def shift(self) -> None:
        """A step has passed."""
        plan = ptr16(self.plan)
        for output in range(self.outputs):
            self.means[output] = self.mean(output)
        for at in range(self.row(self.horizon - 1)):
            plan[at] = plan[at + self.outputs]
        if 0 < self.handover < self.horizon:
            self.handover -= 1

    def search(self, inputs: Buffer, allowance: int) -> None:
        """Leave the best plan that this much work can find. With too little, it is the feedback."""
        count = self.rollout.inputs.count
        for axis in range(count):
            self.marks[axis] = inputs[axis] << STATE_BITS
        self.marks[count + _TOTAL] = 0
        self.marks[count + _WEIGHT] = 2048
        for output in range(self.outputs):
            self.marks[count + _MEANS + output] = self.means[output]
        self.left = allowance
        self.best = _WORST
        self.rollout.shake = 0
        self.copy_plan()
        if not self.affords(0):
            self.resume(0)
            self.feedback.act(self.feedback.gains, self.plan, self.row(0))
            return
        self.attempt(0, self.handover)
        if self.handover and self.affords(0) and self.random.below(2):
            self.attempt(0, 0)
        while self.affords(self.horizon >> 1):
            self.mutate()
        self.adapt_horizon()

    def affords(self, first: int) -> bool:
        each = self.rollout.step_cost + self.feedback.cost
        return (self.horizon - (first >> _MARK_BITS << _MARK_BITS) + _SET_UP) * each <= self.left

    def is_stuck(self) -> bool:
        return self.horizon > _STUCK

    def adapt_horizon(self) -> None:
        rollout = self.rollout
        short = rollout.curious or self.last_pay < rollout.most - rollout.spread // 10
        parts = self.parts + (_GROWTH if short else -1)
        self.parts = clamp(parts, _SHORTEST * _PARTS, _LONGEST * _PARTS)
        was = self.horizon
        self.horizon = self.parts // _PARTS
        for at in range(self.row(was), self.row(self.horizon)):
            self.plan[at] = self.plan[at - self.outputs]
        if self.handover >= min(was, self.horizon):
            self.handover = self.horizon

    def copy_plan(self) -> None:
        plan = ptr16(self.plan)
        trial = ptr16(self.trial)
        for at in range(self.row(self.horizon)):
            trial[at] = plan[at]

    def mutate(self) -> None:
        """Coast, move the handover, replace a stretch, retime the rest, or add a pulse."""
        random = self.random
        horizon = self.horizon
        self.copy_plan()
        first = random.below(horizon) * random.below(horizon) // horizon if random.below(3) else 0
        while not self.affords(first):
            first += 1 << _MARK_BITS
        first = min(first, self.length)
        if not self.affords(first):
            self.left = 0
            return
        width = 1 + (random.below(horizon >> 1) * (1 + random.below(4)) >> 2)
        stop = min(first + width, horizon)
        handover = self.handover
        kind = random.below(11)
        if kind == 10:
            stop = horizon
            for at in range(self.row(first), self.row(horizon)):
                self.trial[at] = self.commands.rest[at % self.outputs]
        elif kind == 0:
            handover = stop = first + random.below(2) * random.below(horizon - first + 1)
        elif kind < 3:
            stop = horizon if kind == 1 else stop
            self.replace(first, stop)
        elif kind == 3:
            lead = 2 * random.below(2) - 1
            self.retime(first, lead)
            handover = stop = clamp(handover - lead, first, horizon)
        else:
            turn = stop
            stop = stop if random.below(3) else min(stop + width, horizon)
            self.pulse(first, turn, stop)
        self.attempt(first, stop if handover < stop or not random.below(4) else handover)

    def replace(self, first: int, stop: int) -> None:
        random = self.random
        while first < stop:
            until = min(first + 1 + random.below(self.horizon // 3), stop)
            for output in range(self.outputs):
                level = random.below(2 * UNIT + 1) - UNIT
                if random.below(2):
                    level *= 2
                else:
                    level = self.commands.rest[output] + (level >> random.below(4))
                for step in range(first, until):
                    self.trial[self.row(step) + output] = clamp(level, -UNIT, UNIT)
            first = until

    def retime(self, first: int, lead: int) -> None:
        for step in range(first, self.horizon):
            for output in range(self.outputs):
                level = self.level(clamp(step + lead, 0, self.horizon - 1), output)
                self.trial[self.row(step) + output] = level

    def pulse(self, first: int, turn: int, stop: int) -> None:
        """Add a level until `turn`, and take it away from there on."""
        halvings = self.random.below(7)
        for output in range(self.outputs):
            size = self.random.below(4 * UNIT + 1) - 2 * UNIT >> halvings
            for step in range(first, stop):
                level = self.level(step, output) + (size if step < turn else -size)
                self.trial[self.row(step) + output] = clamp(level, -UNIT, UNIT)

    def resume(self, step: int) -> None:
        """Put the rollout where the plan is before this step, which has a mark."""
        rollout = self.rollout
        count = rollout.inputs.count
        mark = (step >> _MARK_BITS) * self.mark_width
        for axis in range(count):
            rollout.state[axis] = self.marks[mark + axis]
            self.model.set_scaled(axis, self.marks[mark + axis] >> STATE_BITS)
        for age in range(COMMANDS):
            for output in range(self.outputs):
                level = self.commands.possible(output, self.level(step - 1 - age, output))
                self.model.set(count + age * self.outputs + output, level)
        for output in range(self.outputs):
            self.model.set(self.model.means_at + output, self.marks[mark + count + _MEANS + output])
        rollout.ended = False

    def attempt(self, first: int, handover: int) -> None:
        """Run the trial, which is the plan up to `first`, and keep it if it is better."""
        rollout = self.rollout
        state = ptr32(rollout.state)
        marks = ptr32(self.trial_marks)
        count = rollout.inputs.count
        first = min(first, handover) >> _MARK_BITS << _MARK_BITS
        self.resume(first)
        mark = (first >> _MARK_BITS) * self.mark_width
        total = self.marks[mark + count + _TOTAL]
        weight = self.marks[mark + count + _WEIGHT]
        pay = 0
        step = first
        while step < self.horizon and not rollout.ended:
            if not step & ((1 << _MARK_BITS) - 1):
                at = (step >> _MARK_BITS) * self.mark_width
                for axis in range(count):
                    marks[at + axis] = state[axis]
                marks[at + count + _TOTAL] = total
                marks[at + count + _WEIGHT] = weight
                for output in range(self.outputs):
                    marks[at + count + _MEANS + output] = self.model.plain(
                        self.model.means_at + output
                    )
            if step >= handover:
                self.feedback.act(self.feedback.gains, self.trial, self.row(step))
                self.left -= self.feedback.cost
            pay = rollout.advance(self.trial, self.row(step))
            total += discounted(pay >> 1, weight)
            weight = weight * _DISCOUNT >> 11
            step += 1
        self.left -= (step - first + _SET_UP) * rollout.step_cost
        if total > self.best:
            self.best = total
            self.last_pay = pay
            self.handover = handover
            self.length = step - 1
            self.keep_trial(mark)

    def keep_trial(self, mark: int) -> None:
        plan = ptr16(self.plan)
        trial = ptr16(self.trial)
        marks = ptr32(self.marks)
        trial_marks = ptr32(self.trial_marks)
        for at in range(self.row(self.horizon)):
            plan[at] = trial[at]
        for at in range(mark, len(self.marks)):
            marks[at] = trial_marks[at]
