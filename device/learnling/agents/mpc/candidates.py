"""The terms that a fit chooses among: those in use, variations on them, and promising new ones.

While a target is fitted, each block of steps screens every basis as a factor for one parent term.
The products that best match what the model misses are candidates the next time.
"""

from learnling.agents.mpc.commands import Commands
from learnling.agents.mpc.model import COUNT, FACTORS, ODD, PLAIN, SHAPES, SIZE, Model
from learnling.agents.mpc.selection import COLUMNS, RIDGE
from learnling.buffers import fill, longs, octets
from learnling.fixed import square_root
from learnling.native import const, ptr8, ptr16, ptr32
from learnling.numeric.rng import Random

_SIMPLER = const(2)  # terms that are tried in a simpler form
_LEADS = const(4)  # that screening leaves for each target


class Candidates:
    def __init__(self, model: Model, commands: Commands, random: Random) -> None:
        self.model = model
        self.commands = commands
        self.random = random
        self.factors = octets(FACTORS * COLUMNS)  # of each, the highest first. The first has none.
        self.count = 1
        self.leads = octets(FACTORS * _LEADS * model.targets)
        self.strengths = longs(_LEADS)
        self.parent = octets(FACTORS - 1)
        self.matches = longs(len(model.bases))
        self.squares = longs(len(model.bases))
        self.screened = 0  # bases
        self.paying = False  # the target is the reward

    def restore(self) -> None:
        fill(self.leads, 0)

    def propose(self, target: int) -> None:
        model = self.model
        self.count = 1
        self.paying = target == model.reward
        for rank in range(model.get(target, COUNT)):
            self.add_term(model.term(target, rank))
        for lead in range(_LEADS * target, _LEADS * (target + 1)):
            at = FACTORS * lead
            self.add(self.leads[at], self.leads[at + 1], self.leads[at + 2])
        self.add(self.any_basis(), 0, 0)
        other = self.random.below(model.inputs.count)
        if model.get(other, COUNT):  # one force shows in several inputs
            self.add_term(self.any_term(other))
        if model.get(target, COUNT):
            self.vary(self.any_term(target), False)
            stop = self.count + _SIMPLER
            for _ in range(4 * _SIMPLER):
                if self.count < stop:
                    self.vary(self.any_term(target), True)
        self.screened = len(model.bases) - 1 if target == model.reward else model.changes_at
        fill(self.strengths, 0)

    def choose_parent(self, target: int, linear: bool) -> None:
        """None, any basis, or part of a term in use."""
        kind = 0 if linear else self.random.below(7)
        self.parent[0] = self.any_basis() if kind else 0
        self.parent[1] = 0
        donor = target if kind < 5 else self.random.below(self.model.inputs.count)
        if kind > 2 and self.model.get(donor, COUNT):
            self.inherit(self.any_term(donor), self.random.below(FACTORS))
        fill(self.matches, 0)
        fill(self.squares, 0)

    def any_term(self, target: int) -> int:
        return self.model.term(target, self.random.below(self.model.get(target, COUNT)))

    def any_basis(self) -> int:
        random = self.random
        present = self.model.inputs.count + self.model.outputs
        variable = random.below(present if random.below(2) else self.model.variables)
        shape = random.below(SHAPES)
        if self.model.is_angle(variable):
            shape |= ODD
        elif random.below(2):
            shape = PLAIN
        return 1 + SHAPES * variable + shape

    def inherit(self, term: int, dropped: int) -> None:
        """Make the term's other two factors the parent."""
        self.parent[0] = self.model.rows[term + (2 if dropped == 0 else 1)]
        self.parent[1] = self.model.rows[term + (2 if dropped == 2 else 3)]

    def vary(self, term: int, simpler: bool) -> None:
        """Drop one of its factors, give it another shape, or replace it."""
        rows = self.model.rows
        random = self.random
        changed = random.below(3 if rows[term + 3] else 2 if rows[term + 2] else 1)
        basis = rows[term + 1 + changed]
        plain = (basis - 1) // SHAPES * SHAPES + 1
        if simpler:
            bent = basis < self.model.changes_at and self.is_bent(basis)
            basis = plain if bent and random.below(2) else 0
        elif 0 < basis < self.model.changes_at and random.below(2):
            basis = plain + random.below(SHAPES)
        else:
            basis = self.any_basis()
        self.inherit(term, changed)
        self.add(basis, self.parent[0], self.parent[1])

    def add_term(self, term: int) -> None:
        rows = self.model.rows
        self.add(rows[term + 1], rows[term + 2], rows[term + 3])

    def add(self, first: int, second: int, third: int) -> None:
        factors = ptr8(self.factors)
        if self.count >= COLUMNS:
            return
        if self.is_barred(first) or self.is_barred(second) or self.is_barred(third):
            return
        high = max(first, second, third)
        low = min(first, second, third)
        middle = first + second + third - high - low
        # Times anything else, a distance could make up for a wrong set point.
        distances_at = self.model.distances_at
        if high >= distances_at and (0 < middle < distances_at or 0 < low < distances_at):
            return
        stop = FACTORS * self.count
        for candidate in range(self.count):
            at = FACTORS * candidate
            if factors[at] == high and factors[at + 1] == middle and factors[at + 2] == low:
                return
        factors[stop] = high
        factors[stop + 1] = middle
        factors[stop + 2] = low
        self.count += 1

    def value(self, candidate: int) -> int:
        factors = ptr8(self.factors)
        bases = ptr16(self.model.bases)
        at = FACTORS * candidate
        return (bases[factors[at]] * bases[factors[at + 1]] >> 12) * bases[factors[at + 2]] >> 12

    def is_barred(self, basis: int) -> bool:
        """Motion depends on an angle only through its sine and cosine.

        A reward has its kinks at set points. One that is fixed at 0 would hold the robot there.
        A command with two levels has one shape: its square would pass for an effect.
        """
        variable = (basis - 1) // SHAPES
        shape = (basis - 1) % SHAPES
        if not 0 <= variable < self.model.means_at:
            return False
        if variable >= self.model.inputs.count:
            output = (variable - self.model.inputs.count) % self.model.outputs
            return shape != PLAIN and self.commands.is_switch(output)
        if self.model.is_angle(variable):
            return shape == SIZE or (shape == PLAIN and not self.paying)
        return self.paying and (shape == SIZE or shape == ODD)  # noqa: SIM109

    def is_bent(self, basis: int) -> bool:
        """Whether it is less likely to be a law of physics than a variable itself is."""
        if self.model.origins_at <= basis < self.model.distances_at:
            return True  # where motion is smooth, the input as it is now serves as well
        shaped = 0 < basis < self.model.changes_at and (basis - 1) % SHAPES != 0
        return shaped and not self.model.is_angle((basis - 1) // SHAPES)

    def complexity(self, candidate: int) -> int:
        degrees = 0
        for factor in range(FACTORS):
            basis = self.factors[FACTORS * candidate + factor]
            degrees += (factor > 0 and basis > 0) + self.is_bent(basis)
        return degrees

    def screen(self, residual: int, weight: int) -> None:
        """Both are Q12, and within 1."""
        bases = ptr16(self.model.bases)
        matches = ptr32(self.matches)
        squares = ptr32(self.squares)
        parent = bases[self.parent[0]] * bases[self.parent[1]] >> 12
        parent = max(-4096, min(parent, 4096)) * weight >> 12
        residual = residual * weight >> 12
        for basis in range(self.screened):
            value = parent * bases[basis] >> 12
            matches[basis] += value * residual >> 5
            squares[basis] += value * value >> 5

    def note_leads(self, target: int) -> None:
        matches = ptr32(self.matches)
        distances_at = self.model.distances_at
        for basis in range(self.screened):
            match = abs(matches[basis]) // square_root(self.squares[basis] + RIDGE // 2)
            if self.parent[0] and (basis >= distances_at) != (self.parent[0] >= distances_at):
                match = 0
            matches[basis] = match * (
                0 if self.is_barred(basis) else 12 if self.is_bent(basis) else 13
            )
        for rank in range(_LEADS):
            best = weakest = 0
            for basis in range(self.screened):
                if matches[basis] > matches[best]:
                    best = basis
            for lead in range(_LEADS):
                if self.strengths[lead] < self.strengths[weakest]:
                    weakest = lead
            strength = matches[best] >> rank  # one parent's products are much alike
            if strength <= self.strengths[weakest]:
                return
            self.strengths[weakest] = strength
            matches[best] = 0
            at = FACTORS * (_LEADS * target + weakest)
            self.leads[at] = best
            self.leads[at + 1] = self.parent[0]
            self.leads[at + 2] = self.parent[1]
