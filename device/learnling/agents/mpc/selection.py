"""Ridge regression that picks its own columns: a Cholesky factor, pivoted on what each explains."""

from learnling.buffers import fill, longs, octets, shorts
from learnling.fixed import clamp, square_root
from learnling.native import const, ptr16, ptr32

COLUMNS = const(21)  # at most. The target comes after the last.
MOST_ROWS = const(512)  # so that a sum of squares stays below 2**30
RIDGE = const(1500)  # in the unit of the sums, which is Q20
_WIDTH = const(22)
_LEAST_GAIN = const(5)  # Q8: the share of what is left that a column must explain
_CHANCE_GAIN = const(1536)  # the same, divided by the rows: what a useless one may seem to explain
_LEAST_HANDICAP = const(25)  # Q8, for each degree of a column's complexity
_FEW_ROWS_HANDICAP = const(2560)  # the same, divided by the rows
_LARGEST_REST = const(67108863)


def _entry(row: int, column: int) -> int:
    return max(row, column) * _WIDTH + min(row, column)


class Selection:
    """Add rows, call `choose` until it declines, and `solve`. Column 0 is always chosen."""

    def __init__(self) -> None:
        self.sums = longs(_WIDTH * _WIDTH)  # a chosen column's become the factor's, Q8
        self.row = shorts(_WIDTH)  # Q12, within 1.25
        self.complexity = octets(COLUMNS)
        self.taken = octets(_WIDTH)
        self.order = octets(COLUMNS)
        self.coefficients = shorts(COLUMNS)  # Q11, in that order
        self.columns = self.rows = self.chosen = self.total = 0

    def begin(self, columns: int) -> None:
        self.columns = columns
        self.rows = self.chosen = 0
        fill(self.sums, 0)
        fill(self.taken, 0)
        for column in range(columns):
            self.sums[_entry(column, column)] = RIDGE

    def add_row(self) -> None:
        sums = ptr32(self.sums)
        row = ptr16(self.row)
        for column in range(self.columns + 1):
            value = row[column]
            at = column * _WIDTH
            for other in range(column + 1):
                sums[at + other] += value * row[other] + 8 >> 4
        self.rows = min(self.rows + 1, MOST_ROWS)

    def unexplained(self) -> int:
        """The squares that the chosen columns leave, with the ridge's charge."""
        return self.sums[_entry(self.columns, self.columns)]

    def choose(self) -> bool:
        """Take the column that explains most, unless that is too little."""
        sums = ptr32(self.sums)
        target = self.columns
        left = self.unexplained()
        if not self.chosen:
            self.total = left
            self.eliminate(0)
            return True
        rows = max(self.rows, 1)
        handicap = _LEAST_HANDICAP + _FEW_ROWS_HANDICAP // rows
        best = most = 0
        for column in range(1, target):
            if not self.taken[column]:
                root = square_root(max(sums[_entry(column, column)], RIDGE)) + 1
                explained = min(abs(sums[_entry(target, column)]) // root, 32767)
                gain = explained * explained
                share = 65536 // (256 + handicap * self.complexity[column])
                gain = (gain >> 8) * share + ((gain & 255) * share >> 8)
                if gain > most:
                    best = column
                    most = gain
        enough = ((left >> 8) + 1) * min(_LEAST_GAIN + _CHANCE_GAIN // rows, 255)
        if most <= max(enough, self.total >> 17) or 3 * self.chosen > rows:
            return False
        self.eliminate(best)
        return True

    def eliminate(self, pivot: int) -> None:
        sums = ptr32(self.sums)
        # Rounding up only adds to the ridge.
        root = square_root(max(sums[_entry(pivot, pivot)], RIDGE)) + 1
        sums[_entry(pivot, pivot)] = root
        self.taken[pivot] = 1
        self.order[self.chosen] = pivot
        self.chosen = min(self.chosen + 1, COLUMNS)
        for column in range(self.columns + 1):
            if not self.taken[column]:
                product = sums[_entry(column, pivot)]
                high = clamp(product // root, -30000, 30000)
                low = clamp(product - high * root, 0, root - 1) * 256 // root
                sums[_entry(column, pivot)] = high * 256 + low
                for other in range(column + 1):
                    if not self.taken[other]:
                        factor = sums[_entry(other, pivot)]
                        cross = (
                            high * (factor & 255)
                            + low * (factor >> 8)
                            + (low * (factor & 255) >> 8)
                        )
                        sums[column * _WIDTH + other] -= high * (factor >> 8) + (cross + 128 >> 8)

    def solve(self) -> None:
        sums = ptr32(self.sums)
        for rank in range(self.chosen - 1, -1, -1):
            column = self.order[rank]
            rest = sums[_entry(self.columns, column)]
            for later in range(rank + 1, self.chosen):
                factor = sums[_entry(self.order[later], column)]
                known = self.coefficients[later]
                rest -= ((factor >> 8) * known >> 3) + ((factor & 255) * known >> 11)
                rest = clamp(rest, -_LARGEST_REST, _LARGEST_REST)
            root = sums[_entry(column, column)]
            self.coefficients[rank] = clamp((8 * rest + (root >> 1)) // root, -32767, 32767)
