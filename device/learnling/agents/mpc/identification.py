"""Fits the model to the kept steps, one target after another, in pieces small enough for a step."""

from learnling.agents.mpc.candidates import Candidates
from learnling.agents.mpc.commands import Commands
from learnling.agents.mpc.experience import AT_WALL, ENDING, ORDINARY
from learnling.agents.mpc.inputs import FULL
from learnling.agents.mpc.memory import Memory
from learnling.agents.mpc.model import (
    BITS,
    CONSTANT,
    COUNT,
    FACTORS,
    MOST_TERMS,
    NOISE,
    ROW,
    UNIT,
)
from learnling.agents.mpc.selection import RIDGE, Selection
from learnling.agents.mpc.set_points import SetPoints
from learnling.agents.mpc.walls import Walls
from learnling.fixed import clamp
from learnling.native import const
from learnling.numeric.rng import Random

# The phases of a target's fit.
_PROPOSING = const(0)
_EXAMINING = const(1)  # the endings, for walls
_GATHERING = const(2)
_CHOOSING = const(3)
_FINISHING = const(4)

_ROUNDS = const(0)  # over all the targets
_LEAST_REWARD = const(1)  # Q14, in the reward's scale
_MOST_REWARD = const(2)
_FINDINGS = const(3)

_LARGEST = const(20480)  # of a target, Q14
_OUTLIER = const(3)  # times the noise. A residual counts for no more, as in Huber's loss.
_CALM = const(10)  # how much more a calm step counts than the most violent one
_LINEAR_STEPS = const(60)  # with fewer, it screens only for terms of one factor
_BLOCK = const(64)  # steps
_CLOSE_FIT = const(100)  # Q14. A target with less noise is fitted in one round of three.
_EAGER_ROUNDS = const(8)
_FEWEST_ENDINGS = const(3)
_LARGEST_MISFIT = const(268435455)


class Identification:
    def __init__(self, walls: Walls, commands: Commands, random: Random, memory: Memory) -> None:
        model, experience = walls.model, walls.experience
        self.model = model
        self.experience = experience
        self.walls = walls
        self.random = random
        self.candidates = Candidates(model, commands, random)
        self.set_points = SetPoints(model, experience, random)
        self.selection = Selection()
        self.findings = memory.region(_FINDINGS)
        self.target = self.step = self.steps = self.block = self.blocks = self.credit = 0
        self.phase = _PROPOSING
        self.misses = self.misfit = self.least = self.most = 0
        self.refitting = False  # the reward, since a set point has moved

    def restore(self) -> None:
        self.candidates.restore()
        self.walls.restore()
        self.target = self.credit = 0
        self.restart()

    def restart(self) -> None:
        """Drop the fit under way."""
        self.refitting = False
        self.phase = _PROPOSING

    def rounds(self) -> int:
        return self.findings[_ROUNDS]

    def least_reward(self) -> int:
        return self.findings[_LEAST_REWARD]

    def most_reward(self) -> int:
        return self.findings[_MOST_REWARD]

    def work(self, allowance: int) -> int:
        """Spend about this much, in the mean, and return what was spent."""
        spent = 0
        self.credit = min(self.credit, 0) + allowance
        while spent < self.credit:
            spent += self.advance()
        self.credit -= spent
        return spent

    def advance(self) -> int:
        """Do the next piece, and return its cost."""
        model = self.model
        columns = self.candidates.count
        if self.phase == _PROPOSING:
            self.step = 0
            if self.target == model.ending:
                self.walls.begin()
                self.phase = _EXAMINING
            elif self.can_wait():
                self.move_on()
            else:
                self.propose()
            return 9000
        if self.phase == _EXAMINING:
            return self.examine()
        if self.phase == _GATHERING:
            if self.step >= self.steps:
                self.candidates.note_leads(self.target)
                self.begin_block(self.block + 1)
                return 2000 + 500 * self.candidates.screened
            self.gather(self.step)
            self.step += self.blocks
            cost = 1800 + 70 * model.variables + 24 * self.candidates.screened
            return cost + (70 + 8 * columns) * columns
        if self.phase == _CHOOSING:
            if self.selection.chosen > MOST_TERMS or not self.selection.choose():
                self.phase = _FINISHING
            return (400 + 30 * columns) * columns
        self.conclude()
        return 12000

    def can_wait(self) -> bool:
        close = 0 < self.model.get(self.target, NOISE) < _CLOSE_FIT
        return close and self.rounds() >= _EAGER_ROUNDS and self.random.below(3) > 0

    def examine(self) -> int:
        model = self.model
        step = self.step
        if self.experience.endings() and step < self.experience.kept():
            self.step += 1
            self.walls.examine(step)
            if self.experience.kind(step) == ORDINARY:
                return 100
            return 200 * model.variables + 20 * model.factors
        self.walls.conclude()
        self.step = 0
        if self.walls.unexplained >= _FEWEST_ENDINGS:
            self.propose()
        else:
            model.rows[model.ending * ROW + COUNT] = model.rows[model.ending * ROW + CONSTANT] = 0
            self.move_on()
        return 9000

    def propose(self) -> None:
        candidates = self.candidates
        if not self.model.get(self.target, NOISE):
            self.choose_scale()
        candidates.propose(self.target)
        if self.refitting:
            candidates.add(self.model.distances_at + self.set_points.axis, 0, 0)
        elif self.target == self.model.reward:
            self.set_points.propose()
            candidates.add(self.set_points.basis, 0, 0)
        self.selection.begin(candidates.count)
        for column in range(candidates.count):
            self.selection.complexity[column] = candidates.complexity(column)
        self.misses = self.misfit = 0
        self.least = 32767
        self.most = -32767
        self.steps = self.experience.kept()
        self.blocks = max(self.steps // _BLOCK, 1)
        self.begin_block(0)

    def begin_block(self, block: int) -> None:
        """Blocks interleave, so that each is a fair sample."""
        self.step = self.block = block
        self.phase = _GATHERING if block < self.blocks else _CHOOSING
        self.candidates.choose_parent(self.target, self.steps < _LINEAR_STEPS)

    def choose_scale(self) -> None:
        """For a target's first fit. Later ones move it by a bit at a time."""
        largest = bits = 0
        for step in range(self.experience.kept()):
            if self.experience.kind(step) == ORDINARY:
                largest = max(largest, abs(self.counts(step)))
        while 1 << bits < largest:
            bits += 1
        self.model.rows[self.target * ROW + BITS] = bits

    def counts(self, step: int) -> int:
        """What the target came to at a kept step."""
        if self.target == self.model.ending:
            return self.experience.kind(step) != ORDINARY
        if self.target == self.model.reward:
            return self.experience.reward(step)
        return self.experience.change(step, self.target)

    def gather(self, step: int) -> None:
        model = self.model
        experience = self.experience
        target = self.target
        kind = experience.kind(step)
        if kind == AT_WALL or (kind == ENDING and target != model.ending):
            return
        model.recall(experience, step, target >= model.reward)
        expected = clamp(model.predict(target) >> 5, -_LARGEST, _LARGEST)
        noise = model.get(target, NOISE)
        limit = _OUTLIER * noise if noise else 2 * _LARGEST
        weight = UNIT
        if target == model.ending:
            weight = UNIT // 2 if kind == ORDINARY else UNIT  # endings are few
            limit = 2 * _LARGEST
        elif target != model.reward:
            # Errors grow with the changes, and precision matters most where the robot is calm.
            weight = UNIT * FULL // (FULL + _CALM * model.pace(experience, step))
        residual = clamp(model.in_scale(target, self.counts(step)), -_LARGEST, _LARGEST) - expected
        self.misses += abs(residual)
        residual = clamp(residual, -limit, limit)
        if target == model.reward:
            self.set_points.measure()
        value = expected + residual
        self.least = min(self.least, value)
        self.most = max(self.most, value)
        row = self.selection.row
        columns = self.candidates.count
        for column in range(columns):
            row[column] = clamp(self.candidates.value(column) * weight + 2048 >> 12, -5120, 5120)
        row[columns] = value * weight + 8192 >> 14
        self.selection.add_row()
        miss = min(abs(residual) * weight >> 14, 5120)
        self.misfit = min(self.misfit + (miss * miss >> 4), _LARGEST_MISFIT)
        self.candidates.screen(residual * UNIT // limit, weight)

    def conclude(self) -> None:
        self.selection.solve()
        trial = self.coefficient_of(self.set_points.basis)
        if trial:
            old = self.coefficient_of(self.model.distances_at + self.set_points.axis)
            self.set_points.move(old, trial)
            self.refitting = True
            self.propose()
            return
        if self.selection.rows:
            self.adopt()
        self.move_on()

    def coefficient_of(self, basis: int) -> int:
        """In the new fit, of the term that is this basis alone."""
        factors = self.candidates.factors
        for rank in range(1, self.selection.chosen):
            at = FACTORS * self.selection.order[rank]
            if factors[at] == basis and not factors[at + 1]:
                return self.selection.coefficients[rank] or 1
        return 0

    def is_setback(self) -> bool:
        """Whether the new terms fit far worse than the old, as when some only work together."""
        model = self.model
        misfit = self.misfit
        for rank in range(-1, model.get(self.target, COUNT)):
            at = model.term(self.target, rank) if rank >= 0 else self.target * ROW + CONSTANT
            misfit += (model.rows[at] * model.rows[at] >> 14) * RIDGE >> 8
        return self.selection.unexplained() > 2 * misfit + (self.selection.total >> 10)

    def take_terms(self) -> None:
        selection = self.selection
        rows = self.model.rows
        rows[self.target * ROW + COUNT] = selection.chosen - 1
        rows[self.target * ROW + CONSTANT] = selection.coefficients[0]
        for rank in range(1, selection.chosen):
            term = self.model.term(self.target, rank - 1)
            rows[term] = selection.coefficients[rank]
            for factor in range(FACTORS):
                rows[term + 1 + factor] = self.candidates.factors[
                    FACTORS * selection.order[rank] + factor
                ]

    def adopt(self) -> None:
        model = self.model
        target = self.target
        if not self.is_setback():
            self.take_terms()
        noise = 5 * self.misses // (4 * self.selection.rows) + 1
        model.rows[target * ROW + NOISE] = min(noise, 32767)
        if target == model.ending:
            return
        was = bits = model.get(target, BITS)
        largest = max(self.most, -self.least)
        if largest > FULL + FULL // 8:
            bits = min(bits + 1, 15)
        elif 5 * largest < 2 * FULL:
            bits = max(bits - 1, 0)
        model.rescale_target(target, bits)
        if target == model.reward:
            self.findings[_LEAST_REWARD] = (self.least << was) >> bits
            self.findings[_MOST_REWARD] = (self.most << was) >> bits

    def move_on(self) -> None:
        self.model.save(self.target)
        self.restart()
        self.target = (self.target + 1) % self.model.targets
        if not self.target:
            self.findings[_ROUNDS] += 1
