"""Learns a linear model of a robot, and plans on it (an LQR)."""

from learnling.buffers import ZERO, fill, shorts, table, words
from learnling.fixed import clamp, shift_round
from learnling.native import Buffer, const
from learnling.numeric.least_squares import MATRIX_BITS, Householder, QrFactor, factor_words
from learnling.numeric.rng import Random

UNIT = const(1024)  # inputs and commands run from -UNIT to UNIT

# The terms are: a constant, the inputs, the commands of the two steps before, and those of now.
# The earlier commands let the model describe a lag or a delay.
_AGES = const(3)
_BATCH = const(8)  # the most rows that a reflection takes
_CONSTANT_BITS = const(8)  # a larger constant would make the means forget too soon
_PRIOR = const(96)  # the weight of a made-up sample for each term, in which nothing changes
_MEMORY = const(10000)  # a row of the model forgets once its evidence passes this
_FADE_BITS = const(3)
_STIFFENING = const(4)
_LEAST_WEIGHT = const(16)  # a reflection onto a diagonal of a few units is far from exact


def regulator_words(inputs: int, commands: int = 1) -> int:
    size = 1 + inputs + _AGES * commands
    return factor_words(size, size + inputs) + factor_words(size - 1, size)


def _schedule(inputs: int, commands: int) -> Buffer:
    """Cut a round into slices of about equal work, and give the stage that ends each.

    The stages are a reflection for each row of the model, a solve for each input, and then for
    each batch of the plan's rows that have no command: a product for each, and a reflection for
    each row of the plan. Their work is counted in multiplications, as the AVR feels them.
    """
    size = 1 + inputs + _AGES * commands
    slices = min((inputs + 1) // 2, 3)
    stages = [25 + (4 + 5 * slices) * (size + inputs - row) // 2 for row in range(size)]
    stages += [size * (size + 6) // 2] * inputs
    for lowest in range(commands, size - 1, _BATCH):
        batch = range(lowest, min(lowest + _BATCH, size - 1))
        stages += [size * (size + 2 - row) for row in batch]
        stages += [25 + 3 * len(batch) * (size - row) for row in range(size - 1)]
    done = 20 * size  # in opening the round
    total = done + sum(stages)
    stops = [0] * slices
    for stage, work in enumerate(stages):
        stops[(done + work // 2) * slices // total] = stage + 1
        done += work
    return table("B", stops)


class Regulator:
    """Both triangles lie at the start of `weights`.

    `model` has a column for each term, then one for each input's change over a step.
    `plan` is the root of the cost to go, over the terms in reverse. Only its first rows have
    commands in them, one more in each, so the best commands are those that make these rows zero.

    A round fits the model to the latest steps, and backs the plan up once. That is too much for
    one step of a small chip, so it is done in up to three slices. The latest step waits in
    `smoothed`, and those before it in the block, which is free between rounds.
    """

    def __init__(self, weights: Buffer, inputs: int, random: Random, commands: int = 1) -> None:
        size = self.size = 1 + inputs + _AGES * commands
        self.inputs = inputs
        self.commands = commands
        self.random = random
        self.model = QrFactor(weights, 0, size, size + inputs)
        self.plan_at = factor_words(size, size + inputs)
        self.plan = QrFactor(weights, self.plan_at, size - 1, size)
        self.draft = QrFactor(words(factor_words(size - 1, size)), 0, size - 1, size)
        self.householder = Householder(min(size - 1 - commands, _BATCH), size, random)
        self.stops = _schedule(inputs, commands)
        self.fitted = 0  # the steps that this round adds to the model
        self.drop_round()
        self.terms = shorts(size)
        self.terms[0] = 1 << _CONSTANT_BITS
        self.smoothed = shorts(size + inputs)
        # Gives the plan's terms one step on, less the commands. The model fills the inputs' rows.
        self.transition = words((size - commands) * size)
        fill(self.transition, ZERO)
        for row in range(2 * commands):
            self.transition[row * size + row] += 1 << MATRIX_BITS
        self.transition[-1] += 1 << MATRIX_BITS

    def drop_round(self) -> None:
        self.slice = 0  # the next one to do
        self.queued = 0  # steps in the block
        self.noted = False  # `smoothed` holds one more

    def rest(self) -> None:
        """Take it that no command has been given lately."""
        for term in range(1 + self.inputs, self.size):
            self.terms[term] = 0

    def advance(self, state: Buffer) -> None:
        terms = self.terms
        for index in range(self.inputs):
            terms[1 + index] = state[index]
        for term in range(1 + self.inputs, self.size - self.commands):
            terms[term] = terms[term + self.commands]

    def best_command(self, index: int = 0) -> int:
        """Given those before it, as they were issued."""
        store = self.plan.store
        row = self.commands - 1 - index
        first = self.plan.origins[row] + row if self.commands > 1 else self.plan_at
        last = self.size - 1 - row
        total = 0
        for term in range(last):
            total -= (store[first + last - term] - ZERO) * self.terms[term]
        weight = max(store[first] - ZERO, 1)
        return clamp((total + (weight >> 1)) // weight, -UNIT, UNIT)

    def issue(self, command: int, index: int = 0) -> None:
        self.terms[self.size - self.commands + index] = command

    def put(self, index: int, value: int) -> None:
        """Let the plan see another value of an input."""
        self.terms[1 + index] = value

    def saturated(self) -> bool:
        """Whether one of the last commands was at a bound."""
        most = 0
        for term in range(self.size - self.commands, self.size):
            most = max(most, abs(self.terms[term]))
        return most == UNIT

    def response_steps(self, index: int, weight: int) -> int:
        """How long the plan takes over an error in this input: its cost to go, in steps' costs."""
        column = self.column_of(index)
        cost = 0
        for row in range(self.commands, column + 1):
            entry = (self.plan.store[self.plan.origins[row] + column] - ZERO) >> 2
            cost += entry * entry
        return cost // (weight * weight >> 4)

    def column_of(self, index: int) -> int:
        """An input's, in the plan."""
        return self.size - 2 - index

    def stray(self, state: Buffer, index: int) -> int:
        """An input less its recent mean, times the model's first entry. That row has the means."""
        store = self.model.store
        mean = store[1 + index] - ZERO
        return state[index] * max(store[0] - ZERO, 1) - (mean << _CONSTANT_BITS)

    def furthest_stray(self, state: Buffer) -> int:
        """In the inputs' own unit."""
        furthest = 0
        for index in range(self.inputs):
            furthest = max(furthest, abs(self.stray(state, index)))
        return min(furthest // max(self.model.store[0] - ZERO, 1), 2 * UNIT)

    def learn(self, state: Buffer) -> None:
        """Note the step that led from the terms to this state, and do one slice of the round."""
        if self.slice == 0:
            self.note(state)
            self.open_round()
            self.work()
        else:
            self.work()  # first, since the last slice frees the block for what is noted
            self.note(state)

    def note(self, state: Buffer) -> None:
        self.queue()
        size = self.size
        for column in range(size + self.inputs):
            if column < size:
                value = self.terms[column]
            else:
                value = state[column - size] - self.terms[1 + column - size]
            # Noise in the terms would bias the fit. Smoothing every column alike removes most of
            # it, and keeps a linear law intact.
            self.smoothed[column] = shift_round(7 * self.smoothed[column] + 4 * value, 3)
        self.noted = True

    def queue(self) -> None:
        if self.noted:
            self.noted = False
            block = self.householder.block
            smoothed = self.smoothed
            first = self.queued * len(smoothed)
            for column in range(len(smoothed)):
                block[first + column] = smoothed[column] + ZERO
            self.queued = min(self.queued + 1, len(self.stops))

    def open_round(self) -> None:
        """The model takes the noted steps together, which is far cheaper than one by one."""
        self.slice = 0
        self.queue()
        self.fitted = self.queued
        self.queued = 0
        # Scaling a row changes no solution, so only what is measured anew gets replaced.
        self.model.fade(_PRIOR, _MEMORY, _FADE_BITS, self.random.below(1 << _FADE_BITS))

    def catch_up(self) -> None:
        """Drop the round under way, and fit the model to the steps that are waiting."""
        self.open_round()
        self.householder.absorb(self.model, self.fitted)

    def doubt(self) -> None:
        """Halve the weight of all evidence so far, so that new steps can overrule it."""
        self.model.fade(_PRIOR, 0, 1, self.random.below(2))

    def charge_command(self, effort: int, change: int) -> None:
        """Start a new cost for one step, before each round. Each weight is the root of a cost."""
        draft = self.draft
        fill(draft.store, ZERO)
        for now in range(self.commands):
            last = now + self.commands
            earliest = last + self.commands
            draft.store[draft.origins[now] + now] = ZERO + change
            draft.store[draft.origins[now] + last] = ZERO - change
            draft.store[draft.origins[last] + last] = ZERO + effort
            draft.store[draft.origins[earliest] + earliest] = ZERO + _LEAST_WEIGHT

    def charge_input(self, index: int, weight: int, goal: int) -> None:
        row = self.column_of(index)
        origin = self.draft.origins[row]
        store = self.draft.store
        store[origin + row] = ZERO + weight
        store[origin + self.size - 1] = ZERO - shift_round(weight * goal, _CONSTANT_BITS)

    def stiffen(self) -> None:
        """Overstate the cost to go: backups close in on it far sooner from above."""
        self.plan.magnify(_STIFFENING)

    def move_goal(self, index: int, distance: int) -> None:
        """Take the plan half of the way to an input's new goal. The whole way would overshoot."""
        self.plan.move_origin(self.column_of(index), distance >> 1, _CONSTANT_BITS)

    def work(self) -> None:
        """Do the next slice. After the last, the plan looks one step further ahead (Riccati)."""
        householder = self.householder
        solves = self.size
        products = solves + self.inputs
        for stage in range(self.stops[self.slice - 1] if self.slice else 0, self.stops[self.slice]):
            if stage < solves:
                householder.eliminate(self.model, stage, self.fitted)
            elif stage < products:
                self.solve_input(stage - solves)
            else:
                self.back_up(stage - products)
        if self.slice < len(self.stops) - 1:
            self.slice += 1
            return
        self.slice = 0
        # Only now is the plan touched: any mixture of it and the draft is nearly as good.
        weights = self.plan.store
        draft = self.draft.store
        for entry in range(len(draft)):
            weights[self.plan_at + entry] = draft[entry]

    def back_up(self, stage: int) -> None:
        """Carry a batch of the plan's rows a step back, and add them to the draft."""
        rows = self.size - 1
        lowest = self.commands
        if rows - self.commands > _BATCH:
            lowest += stage // (_BATCH + rows) * _BATCH
            stage %= _BATCH + rows
        count = min(rows - lowest, _BATCH)
        if stage < count:
            block = self.householder.block
            self.plan.multiply(lowest + stage, self.transition, block, self.commands, lowest)
        else:
            self.householder.eliminate(self.draft, stage - count, count)

    def solve_input(self, index: int) -> None:
        """Fill this input's row of the transition from the model."""
        size = self.size
        column = self.column_of(index)
        first = (column - self.commands) * size
        self.model.solve(size + index, self.transition, first + size - 1)
        self.transition[first + column] += 1 << MATRIX_BITS
