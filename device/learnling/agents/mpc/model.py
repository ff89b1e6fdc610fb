"""What a step brings: each input's change, the reward, and whether the episode ends.

Each of these targets is a constant plus a few terms. A term is a product of up to three bases, and
a basis is one of four shapes of an input or a command. Physics has few terms, so such a model is
quick to run, and holds beyond the steps that it was fitted to.
"""

from learnling.agents.mpc.experience import COMMANDS, Experience, smoothed
from learnling.agents.mpc.inputs import FULL, Inputs
from learnling.agents.mpc.memory import Memory
from learnling.buffers import shorts
from learnling.fixed import clamp
from learnling.native import const, ptr8, ptr16
from learnling.numeric.sine import cosine, sine

UNIT = const(4096)  # 1.0 in a basis
LARGEST_BASIS = const(6144)
MOST_TERMS = const(10)
FACTORS = const(3)

# A variable's bases. Basis 0 is 1. After the variables' come three more for each input, which only
# the reward may use: its change, its value before that, and its distance from a set point.
PLAIN = const(0)
SIZE = const(1)
ODD = const(2)  # an angle's sine. Otherwise a steep ramp, for friction and dead bands.
EVEN = const(3)  # an angle's cosine. Otherwise the square.
SHAPES = const(4)

# A target's row. Its values are in its own scale, which is 2 ** BITS counts.
COUNT = const(0)
BITS = const(1)
NOISE = const(2)  # of the fit, Q14
CONSTANT = const(3)  # Q11, as is each term's coefficient
TERMS = const(4)  # each is its coefficient and its factors, with those that are 1 last
TERM = const(4)
ROW = const(44)

_LEAST_EFFECT = const(24)  # a smaller coefficient may be only rounding
_LARGEST = const(2097151)  # of a prediction, which is Q19


def wrapped(angle: int) -> int:
    """The same angle within half a turn of 0, in a basis's unit."""
    return ((angle + UNIT) & (2 * UNIT - 1)) - UNIT


class Model:
    def __init__(self, inputs: Inputs, outputs: int, memory: Memory) -> None:
        self.inputs = inputs
        self.outputs = outputs
        self.means_at = inputs.count + COMMANDS * outputs
        self.variables = self.means_at + outputs
        self.changes_at = 1 + SHAPES * self.variables
        self.origins_at = self.changes_at + inputs.count
        self.distances_at = self.origins_at + inputs.count
        self.reward = inputs.count  # the targets after the inputs' changes
        self.ending = inputs.count + 1
        self.targets = inputs.count + 2
        self.bases = shorts(self.distances_at + inputs.count + 1)  # the last is for a trial point
        self.bases[0] = UNIT
        self.saved = memory.region(ROW * self.targets)
        self.rows = shorts(ROW * self.targets)  # the same, in a form that is quicker to read
        self.factors = 0  # in all the terms
        self.steers = False  # some command has an effect

    def restore(self) -> None:
        """No count or index may lead out of its array, whatever was loaded."""
        for target in range(self.targets):
            row = target * ROW
            for at in range(row, row + ROW):
                self.rows[at] = self.saved[at]
            self.rows[row + COUNT] = clamp(self.rows[row + COUNT], 0, MOST_TERMS)
            self.rows[row + BITS] = clamp(self.rows[row + BITS], 0, 15)
            self.rows[row + NOISE] = max(self.rows[row + NOISE], 0)
            for term in range(row + TERMS, row + ROW, TERM):
                for at in range(term + 1, term + TERM):
                    self.rows[at] = clamp(self.rows[at], 0, len(self.bases) - 1)
        self.count_factors()

    def save(self, target: int) -> None:
        self.keep_row(target)
        self.count_factors()

    def keep_row(self, target: int) -> None:
        for at in range(target * ROW, (target + 1) * ROW):
            self.saved[at] = self.rows[at]

    def count_factors(self) -> None:
        rows = ptr16(self.rows)
        factors = 0
        self.steers = False
        for target in range(self.targets):
            for term in range(target * ROW + TERMS, self.stop(target), TERM):
                factors += 3 if rows[term + 3] else 2 if rows[term + 2] else 1
                for at in range(term + 1, term + TERM):
                    commanded = SHAPES * self.inputs.count < rows[at] < self.changes_at
                    self.steers = self.steers or (commanded and abs(rows[term]) >= _LEAST_EFFECT)
        self.factors = factors

    def get(self, target: int, slot: int) -> int:
        rows = ptr16(self.rows)
        return rows[target * ROW + slot]

    def term(self, target: int, rank: int) -> int:
        """Where it starts in `rows`."""
        return target * ROW + TERMS + TERM * rank

    def stop(self, target: int) -> int:
        """Where the target's terms end in `rows`."""
        return self.term(target, self.get(target, COUNT))

    def in_scale(self, target: int, counts: int) -> int:
        """Q14."""
        return counts * 16384 >> self.get(target, BITS)

    def in_fine_counts(self, target: int, prediction: int) -> int:
        """Q8."""
        return prediction * 16 >> 15 - self.get(target, BITS)

    def is_angle(self, variable: int) -> bool:
        angles = ptr8(self.inputs.angles)
        return variable < self.inputs.count and angles[variable] != 0

    def set(self, variable: int, value: int) -> None:
        """Make a variable's bases. The value is within LARGEST_BASIS, and an angle within UNIT."""
        bases = ptr16(self.bases)
        at = 1 + SHAPES * variable
        size = abs(value)
        bases[at + PLAIN] = value
        bases[at + SIZE] = size
        if self.is_angle(variable):
            bases[at + ODD] = sine(value)
            bases[at + EVEN] = cosine(value)
        else:
            bases[at + ODD] = clamp(8 * value, -UNIT, UNIT)
            bases[at + EVEN] = min(size * size >> 12, LARGEST_BASIS)

    def set_scaled(self, variable: int, scaled: int) -> None:
        if self.is_angle(variable):
            scaled = self.inputs.change(variable, 0, scaled)
        self.set(variable, clamp(scaled >> 2, -LARGEST_BASIS, LARGEST_BASIS))

    def distance(self, axis: int, offset: int) -> int:
        return min(abs(wrapped(offset) if self.is_angle(axis) else offset) >> 1, UNIT)

    def plain(self, variable: int) -> int:
        bases = ptr16(self.bases)
        return bases[1 + SHAPES * variable + PLAIN]

    def recall(self, experience: Experience, step: int, after: bool) -> None:
        """Make the bases of a kept step: as it began, or as it left the robot."""
        bases = ptr16(self.bases)
        for variable in range(self.variables):
            if after and variable < self.inputs.count:
                self.set_scaled(variable, experience.after(step, variable))
                change = self.in_scale(variable, experience.change(step, variable)) >> 2
                bases[self.changes_at + variable] = clamp(change, -UNIT, UNIT)
                origin = experience.before(step, variable) >> 2
                bases[self.origins_at + variable] = clamp(origin, -LARGEST_BASIS, LARGEST_BASIS)
                offset = self.plain(variable) - (self.inputs.set_points[variable] >> 2)
                bases[self.distances_at + variable] = self.distance(variable, offset)
            else:
                self.set_scaled(variable, experience.before(step, variable))

    def pace(self, experience: Experience, step: int) -> int:
        """The mean size of a kept step's changes, each in its own scale. Q14."""
        total = 0
        for axis in range(self.inputs.count):
            total += min(abs(self.in_scale(axis, experience.change(step, axis))), FULL)
        return total // self.inputs.count

    def age_commands(self) -> None:
        """Make room for a new command."""
        bases = ptr16(self.bases)
        for mean in range(self.means_at, self.variables):
            self.set(mean, smoothed(self.plain(mean), self.plain(mean - self.outputs)))
        shift = SHAPES * self.outputs
        for at in range(SHAPES * self.means_at, SHAPES * self.inputs.count + shift, -1):
            bases[at] = bases[at - shift]

    def predict(self, target: int) -> int:
        """Q19, in the target's scale."""
        rows = ptr16(self.rows)
        bases = ptr16(self.bases)
        total = rows[target * ROW + CONSTANT] << 8
        for term in range(target * ROW + TERMS, self.stop(target), TERM):
            value = bases[rows[term + 1]]
            factor = rows[term + 2]
            if factor:
                value = value * bases[factor] >> 12
                factor = rows[term + 3]
                if factor:
                    value = value * bases[factor] >> 12
            total += rows[term] * value >> 4
        return clamp(total, -_LARGEST, _LARGEST)

    def rescale_target(self, target: int, bits: int) -> None:
        """Give the target another scale, in which it predicts the same."""
        rows = self.rows
        row = target * ROW
        was = rows[row + BITS]
        rows[row + BITS] = bits
        rows[row + NOISE] = min((rows[row + NOISE] << was) >> bits, 32767)
        rows[row + CONSTANT] = clamp((rows[row + CONSTANT] << was) >> bits, -32767, 32767)
        for term in range(row + TERMS, self.stop(target), TERM):
            rows[term] = clamp((rows[term] << was) >> bits, -32767, 32767)

    def revise(self, axis: int, halvings: int) -> None:
        """Follow an input whose scale was halved, or, with no halvings, that changed its kind."""
        rows = self.rows
        for target in range(self.targets):
            for term in range(target * ROW + TERMS, self.stop(target), TERM):
                for at in range(term + 1, term + TERM):
                    shape = rows[at] - 1 - SHAPES * axis
                    if halvings and rows[at] == self.distances_at + axis:
                        shape = SIZE
                    elif rows[at] == self.origins_at + axis:
                        shape = PLAIN
                    if halvings and 0 <= shape < SHAPES and shape != ODD:
                        doublings = min(halvings * (2 if shape == EVEN else 1), 14)
                        rows[term] = clamp(rows[term] << doublings, -32767, 32767)
                    elif not halvings and 0 <= shape < SHAPES:
                        rows[term] = 0
            if target == axis:
                rows[axis * ROW + BITS] = max(rows[axis * ROW + BITS] - halvings, 0)
            self.keep_row(target)
        self.count_factors()
