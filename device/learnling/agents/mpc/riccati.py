"""Linear-quadratic gains for the model about the goal, by policy iteration, a piece at a time.

Hill climbing alone stalls in the narrow valley where a pole stands but its cart drifts. The state
is the inputs and then the past commands, as in the feedback. Its cost to go is a quadratic form,
which each sweep carries one step further back through the closed loop.
"""

from learnling.agents.mpc.feedback import LARGEST_GAIN, Feedback
from learnling.buffers import fill, longs, shorts
from learnling.fixed import clamp
from learnling.native import Buffer, const, ptr16, ptr32
from learnling.numeric.rng import Random

_SWEEPS = const(80)
_ONE = const(4096)  # in the model's slopes and in the closed loop
_STEEPEST = const(16384)
_LARGEST_LOOP = const(262143)
_LARGEST_COST = const(4194303)
_ROOMY_COST = const(524288)  # beyond this, all costs are halved
_FIRST_WEIGHT = const(16384)  # of an input


def _add_product(total: int, cost: int, factor: int) -> int:
    """The factor is Q12."""
    product = ((cost >> 11) * factor >> 1) + ((cost & 2047) * factor + 2048 >> 12)
    return clamp(total + product, -_LARGEST_COST, _LARGEST_COST)


class Riccati:
    """Call `begin`, then `advance` until it is `done`, and then `export`."""

    def __init__(self, feedback: Feedback, random: Random) -> None:
        self.feedback = feedback
        self.model = feedback.model
        self.random = random
        self.count = feedback.inputs.count
        self.outputs = feedback.outputs
        self.size = size = feedback.width - 1
        self.width = size + self.outputs
        self.slopes = shorts(self.count * self.width)  # by each input, then by each command
        self.gains = shorts(self.outputs * size)  # Q9
        self.loop = longs(size * size)
        self.costs = longs(size * size)
        self.product = longs(size * size)  # of those two
        self.weights = longs(size)
        self.command_weight = 0
        self.sweeps = _SWEEPS
        self.piece = 0

    def done(self) -> bool:
        return self.sweeps >= _SWEEPS

    def begin(self) -> None:
        """The weights and the reach of the slopes are drawn afresh, for the trials to judge."""
        random = self.random
        fill(self.slopes, 0)
        fill(self.gains, 0)
        fill(self.costs, 0)
        for axis in range(self.count):
            self.weights[axis] = _FIRST_WEIGHT >> random.below(3)
        self.command_weight = _FIRST_WEIGHT >> random.below(7)
        for variable in range(self.model.variables):
            self.model.set_scaled(variable, self.feedback.goal[variable])
        bits = 10 + random.below(3)
        for variable in range(self.model.variables):
            self.differentiate(variable, bits if variable < self.count else 13)
        self.close_loop()
        self.sweeps = self.piece = 0

    def differentiate(self, variable: int, bits: int) -> None:
        """Over 2 ** bits each way. Older commands are counted with the oldest that is fed back."""
        model = self.model
        centre = self.feedback.goal[variable]
        column = variable
        while column >= self.width:
            column -= self.outputs
        for sign in (-1, 1):
            model.set_scaled(variable, centre + sign * (1 << bits))
            for axis in range(self.count):
                change = model.in_fine_counts(axis, model.predict(axis)) >> bits - 3
                slope = self.slopes[axis * self.width + column] + sign * change
                self.slopes[axis * self.width + column] = clamp(slope, -_STEEPEST, _STEEPEST)
        model.set_scaled(variable, centre)

    def effect(self, state: int, output: int) -> int:
        """Of a command on the next state."""
        if state < self.count:
            return self.slopes[state * self.width + self.count + output]
        return _ONE if state == self.count + output else 0

    def close_loop(self) -> None:
        loop = ptr32(self.loop)
        gains = ptr16(self.gains)
        size = self.size
        for state in range(size):
            for column in range(size):
                entry = (
                    _ONE if column == (state if state < self.count else state - self.outputs) else 0
                )
                if state < self.count:
                    entry += self.slopes[
                        state * self.width
                        + (column if column < self.count else column + self.outputs)
                    ]
                elif state < self.count + self.outputs:
                    entry = 0
                for output in range(self.outputs):
                    entry += self.effect(state, output) * gains[output * size + column] >> 9
                loop[state * size + column] = clamp(entry, -_LARGEST_LOOP, _LARGEST_LOOP)

    def advance(self) -> int:
        """Do the next piece, and return its cost."""
        piece = self.piece
        size = self.size
        self.piece += 1
        if piece < size:
            self.multiply(piece)
            return 300 + 42 * size * size
        if piece < 2 * size:
            self.carry_back(piece - size)
            return 300 + (24 * size + 50 * self.outputs) * size
        if piece == 2 * size:
            self.make_room()
        self.improve(piece - 2 * size)
        self.close_loop()
        if self.piece == 2 * size + self.outputs:
            self.piece = 0
            self.sweeps += 1
        return 1000 + (140 + 30 * self.outputs) * size * size

    def multiply(self, row: int) -> None:
        costs = ptr32(self.costs)
        loop = ptr32(self.loop)
        size = self.size
        for column in range(size):
            total = 0
            for inner in range(size):
                total = _add_product(total, costs[row * size + inner], loop[inner * size + column])
            self.product[row * size + column] = total

    def carry_back(self, row: int) -> None:
        product = ptr32(self.product)
        loop = ptr32(self.loop)
        gains = ptr16(self.gains)
        size = self.size
        for column in range(row + 1):
            total = self.weights[row] if row == column else 0
            for inner in range(size):
                total = _add_product(
                    total, product[inner * size + column], loop[inner * size + row]
                )
            for output in range(self.outputs):
                at = output * size
                total = _add_product(
                    total, self.command_weight * gains[at + row] >> 9, 8 * gains[at + column]
                )
            self.costs[row * size + column] = self.costs[column * size + row] = total

    def make_room(self) -> None:
        costs = ptr32(self.costs)
        largest = halvings = 0
        for state in range(self.size):
            largest = max(largest, costs[state * self.size + state])
        while largest >> halvings > _ROOMY_COST:
            halvings += 1
        for at in range(len(self.costs)):
            costs[at] >>= halvings
        for axis in range(self.count):
            self.weights[axis] = max(self.weights[axis] >> halvings, 1)
        self.command_weight = max(self.command_weight >> halvings, 1)

    def improve(self, output: int) -> None:
        """Give one output the best gains, with the others' as they are."""
        costs = ptr32(self.costs)
        loop = ptr32(self.loop)
        pull = ptr32(self.product)  # its first row: what each next state costs for this command
        size = self.size
        curvature = self.command_weight
        for state in range(size):
            total = 0
            for inner in range(size):
                total = _add_product(total, costs[state * size + inner], self.effect(inner, output))
            pull[state] = total
            curvature = _add_product(curvature, total, self.effect(state, output))
        for column in range(size):
            gain = self.gains[output * size + column]
            slope = self.command_weight * gain >> 9
            for state in range(size):
                slope = _add_product(slope, pull[state], loop[state * size + column])
            gain -= 2 * (255 * slope // max(curvature, self.command_weight))
            self.gains[output * size + column] = clamp(gain, -LARGEST_GAIN, LARGEST_GAIN)

    def export(self, rows: Buffer) -> None:
        """In the feedback's units, with the bias that gives the goal's command at the goal."""
        goal = self.feedback.goal
        for output in range(self.outputs):
            bias = goal[self.count + output] >> 5
            for state in range(self.size):
                gain = self.gains[output * self.size + state]
                if state >= self.count:
                    bias -= gain * goal[state] >> 14
                    gain *= 4
                elif self.model.is_angle(state):
                    gain >>= 1
                rows[output * (self.size + 1) + 1 + state] = clamp(
                    gain, -LARGEST_GAIN, LARGEST_GAIN
                )
            rows[output * (self.size + 1)] = clamp(bias, -LARGEST_GAIN, LARGEST_GAIN)
