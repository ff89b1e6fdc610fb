"""Random programs in the subset, and Python's answers for them.

A trusted program is held to 32 bits, as learnling's own code is. An exact one is as a user's.
"""

import ast
import inspect
import textwrap

from learnling import fixed
from learnling_tools.check.overflow import Guard, within

EDGES = [0, 1, 2, 3, 7, 8, 15, 16, 31, 100, 127, 128, 255, 256, 300, 4096, 32767, 32768, 40503]
EDGES += [65535, 65536, 100000, (1 << 24) - 1, (1 << 30) - 1, (1 << 31) - 1]
WIDE_EDGES = [1 << 31, (1 << 32) - 1, 1 << 32, 3**25, 1 << 62, (1 << 63) - 1]
TYPES = {
    "bool": (0, 1),
    "uint8_t": (0, 255),
    "int8_t": (-128, 127),
    "uint16_t": (0, 65535),
    "int16_t": (-32768, 32767),
    "int32_t": (-(1 << 31), (1 << 31) - 1),
}
# Each array, with the expression that makes any value fit it.
ARRAYS = {
    "self.octets": "{} & 255",
    "self.words": "{} & 65535",
    "self.shorts": "max(-32768, min({}, 32767))",
    "self.longs": "{}",
}
STATE = ["self.first", "self.second", *(f"{name}[{at}]" for name in ARRAYS for at in range(4))]
EXACT_ARRAYS = {
    "self.tiny": "{} % 256 - 128",
    "self.unsigned": "{} & 0xFFFFFFFF",
    "self.history": "{}",
    "self.drive": "{}",
    "(self.drive if x & 1 else self.shorts)": "{} % 50000 - 10000",
    "self.grid[y & 1]": "{}",
}
EXACT_STATE = [
    *(f"self.{name}[{at}]" for name in ("tiny", "unsigned", "history", "drive") for at in range(4)),
    *(f"self.grid[{row}][{at}]" for row in range(2) for at in range(4)),
    "self.latch.level",
]
OPERATORS = ["+", "+", "-", "-", "*", "*", "//", "%", "<<", ">>", ">>", "&", "|", "^"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]

FRAME = """\
from array import array
from learnling.buffers import saturating
from learnling.fixed import clamp, scale, shift_round
from learnling.native import micropython

{origin}
LIMIT = {limit}
ROWS = ((1, -2, 3, 400), (5, 6, 7, 8, 9), b"abcd")

def latch():
    class Latch:
        def __init__(self):
            self.level = 0
        def __bool__(self):
            self.level = self.level + 1 & 7
            return self.level > 2
        def __call__(self, amount, gain=2):
            return (amount & 255) * gain - self.level
        def __getitem__(self, index):
            return self.level + (index & 1)
        def __setitem__(self, index, value):
            self.level = (index ^ value) & 7
        def __contains__(self, value):
            return value & self.level
    return Latch()

def fold(value):
    return (value ^ value >> 31) & 0x7FFFFFFF

class Subject:
    def __init__(self):
        self.first, self.second, self.fixed = 3, -40, {fixed}
        self.octets = array("B", [0, 1, 200, 255])
        self.words = array("H", [0, 300, 32768, 65535])
        self.shorts = array("h", [-32768, -1, 300, 32767])
        self.longs = array("i", [-70000, 0, 5, 1 << 20])
        self.table = (3, -7, 0, 900)
        self.text = b"\\x00a\\xff?"
        self.tiny = array("b", [-128, -1, 0, 127])
        self.unsigned = array("I", [0, 5, 1 << 31, (1 << 32) - 1])
        self.history, self.grid = [0, -1, 2, 70000], [[0] * 4, [1] * 4]
        self.drive, self.latch = saturating(4), latch()

    @micropython.viper
    def stir(self, amount):
        self.first = (self.first * 3 + (amount & 63)) % 251
        self.octets[amount & 3] = self.first
        return self.first - 100

    @micropython.viper
    def helper(self, a, b, c):
{helper}

    @micropython.viper
    def run(self, a, b, c):
{run}

    def peek(self, which):
{peek}
"""


def edge(random):
    return (random.choice(EDGES) if random.random() < 0.7 else random.randrange(12)) * (
        -1 if random.random() < 0.3 else 1
    )


class Writer:
    arrays = ARRAYS
    result = "return {}"

    def __init__(self, random, callees):
        self.random = random
        self.callees = callees
        self.loops = 0

    def leaf(self):
        pick = self.random.choice
        names = ["a", "b", "c", "x", "y", "i", "j"][: 5 + self.loops]
        attribute = pick(["self.first", "self.second", "self.fixed", "LIMIT"])
        return pick([pick(names)] * 5 + [f"({edge(self.random)})"] * 2 + [attribute] * 2)

    def index(self, depth):
        inner = self.value(depth - 1)
        return self.random.choice([f"{inner} & 3", f"{inner} % 8 - 4", "2", "-1"])

    def value(self, depth):
        if depth <= 0:
            return self.leaf()
        pick = self.random.choice
        one, two, three = (self.value(depth - pick([1, 1, 2])) for _ in range(3))
        operator = pick(OPERATORS)
        if operator in ("<<", ">>"):
            two = pick([self.random.randrange(20), self.random.randrange(34), f"({two} & 15)", two])
        table = pick([*self.arrays, "self.table", "self.text"])
        return pick(
            [f"({one} {operator} {two})"] * 10
            + [f"{table}[{self.index(depth)}]"] * 3
            + [
                f"({pick('-~+')}{one})",
                f"({one} & {pick([255, 32767, 65535, 0xFFFFF])})",
                f"{pick(['abs', 'int', 'bool'])}({one})",
                f"{pick(['min', 'max'])}({one}, {two})",
                f"({one} if {self.test(depth - 1)} else {two})",
                f"({one} {pick(['and', 'or'])} {two})",
                f"({self.test(depth - 1)})",
                f"clamp({one}, {-abs(edge(self.random)) >> 1}, {abs(edge(self.random)) >> 1})",
                f"shift_round({one}, {self.random.randrange(1, 17)})",
                pick(self.callees).format(one, two, three),
            ]
        )

    def test(self, depth):
        pick = self.random.choice
        one, two, three = (self.value(depth - pick([0, 1, 2])) for _ in range(3))
        plain = f"{one} {pick(COMPARISONS)} {two}"
        if depth > 0 and self.random.random() < 0.3:
            return f"({plain} {pick(['and', 'or', 'and not'])} {self.test(depth - 1)})"
        return pick([plain] * 4 + [one, f"(not {one})", f"{plain} {pick(COMPARISONS)} {three}"])

    def statement(self, depth):
        pick = self.random.choice
        kind = pick(["assign"] * 3 + ["add", "add", "store"] + ["if", "if", "for", "while"] * depth)
        target = pick(["a", "b", "x", "x", "y", "y", "self.first", "self.second"])
        if kind == "assign":
            return f"{target} = {self.value(pick([1, 2, 3]))}"
        if kind == "add":
            target = pick([target] * 4 + [f"self.longs[{self.index(1)}]"])
            return f"{target} {pick('++--^*')}= {self.value(pick([0, 1, 2]))}"
        if kind == "store":
            name = pick(list(self.arrays))
            return f"{name}[{self.index(2)}] = {self.arrays[name].format(self.value(2))}"
        if kind == "if" or self.loops == 2:
            leave = pick(
                ["", "", self.result.format(self.value(1))] + ["break", "continue"] * self.loops
            )
            text = f"if {self.test(1)}:\n{self.block(depth - 1)}\n    {leave}"
            return text + pick(["", f"\nelse:\n{self.block(depth - 1)}"])
        name = "ij"[self.loops]
        bound = f"{self.value(1)} % 7"
        ranges = [bound, "5", f"-2, {bound}", f"{bound}, -3, -2", "250, 262, 5", f"x % 3, {bound}"]
        head = f"for {name} in range({pick(ranges)}):"
        if kind == "while":
            head = f"{name} = 0\nwhile {name} < 4 and {self.test(1)}:\n    {name} += 1"
        self.loops += 1
        body = self.block(depth - 1)
        self.loops -= 1
        if kind == "for" and self.random.random() < 0.2:
            return f"{name} = 9\n{head}\n{body}\n    {name} += 1\ny ^= {name}"
        return f"{head}\n{body}"

    def block(self, depth):
        statements = (self.statement(depth) for _ in range(self.random.randint(1, 2)))
        return textwrap.indent("\n".join(statements), "    ")

    def function(self, blocks):
        lines = [f"    x = {edge(self.random)}\n    y = 0", *(self.block(2) for _ in range(blocks))]
        lines.append("    " + self.result.format(f"x ^ y ^ {self.value(2)}"))
        return textwrap.indent("\n".join(lines), "    ")


class ExactWriter(Writer):
    """Adds wide numbers, stores that may not fit, tuples, keywords and special methods."""

    arrays = ARRAYS | EXACT_ARRAYS
    result = "return fold({})"

    def leaf(self):
        if self.random.random() < 0.04:
            return f"({self.random.choice('+-')}{self.random.choice(WIDE_EDGES)})"
        return super().leaf()

    def value(self, depth):
        if depth <= 0 or self.random.random() < 0.75:
            return super().value(depth)
        one, two, three = (self.value(depth - 1) for _ in range(3))
        index, search = self.index(1), self.random.choice(["in", "not in"])
        return self.random.choice(
            [
                f"({one} ** {self.random.randrange(4)})",
                f"(2 ** ({one} & 63))",
                f"ROWS[{one} % 3][{index}]",
                f"((1, 2), (300, -4))[{one} & 1][{two} % 4 - 2]",
                f"({one}, 7, {two}, {three})[{index}]",
                f"(self.table if {one} else (70000, 1, 2, 3))[{index}]",
                f"({one} {search} (0, {two}, 255))",
                f"({one} {search} {self.random.choice(['self.table', 'self.history'])})",
                f"({one} {search} range({two}, {three}, {self.random.choice([1, 3, -2])}))",
                f"({one} {search} self.latch)",
                f"({one} if self.latch else {two})",
                f"self.latch(gain={one} & 3, amount={two})",
                f"self.latch[{one}]",
                f"scale({one}, {two})",
                f"clamp({one}, high={two}, low={three})",
            ]
        )

    def statement(self, depth):
        if self.random.random() < 0.7:
            return super().statement(depth)
        pick = self.random.choice
        places = ["a", "x", "y", "self.first", "self.history[x & 3]", "self.drive[y & 3]"]
        first, second = self.random.sample([*places, "self.latch[1]"], 2)
        one, two, table = self.value(1), self.value(1), pick(list(self.arrays))
        over = pick(["self.table", "self.shorts", "ROWS[x & 1]", f"({one}, 3, {two})"])
        return pick(
            [
                f"{first}, {second} = {second}, {first}",
                f"{first}, ({second}, b) = {one}, ({two}, a)",
                f"{first}, {second} = ({one}, y) if {self.test(1)} else (x, {two})",
                f"{first}, {second}, x, y = self.history",
                f"{table}[{self.index(1)}] {pick(['=', '+=', '-='])} {one}",
                f"{first} += ({one} - {first}) {pick(['// 10', '>> 3', '* 3 // -4'])}",
                f"for each in {over}:\n    {first} ^= each\n    if {self.test(1)}: break",
                f"for a, b in ((1, {one}), ({two}, 4)):\n    {first} += a - b",
                f"if {self.test(1)}: late = {one}\nif {self.test(1)} and a & 1: y = late",
            ]
        )


def program(random, exact):
    """The source of a class with the methods run(a, b, c) and peek(which)."""
    stir, writer = "self.stir({})", ExactWriter if exact else Writer
    shown = [f"fold({each})" for each in STATE + EXACT_STATE] if exact else STATE
    peeks = [f"if which == {at}: return {each}" for at, each in enumerate(shown)]
    return FRAME.format(
        origin="" if exact else '__name__ = "learnling.generated"',
        limit=edge(random),
        fixed=edge(random),
        helper=writer(random, [stir]).function(1),
        run=writer(random, [stir, "self.helper({}, {}, {})"]).function(2),
        peek=textwrap.indent("\n".join([*peeks, "return 0"]), " " * 8),
    )


def argument(random, c_type):
    low, high = TYPES[c_type]
    choices = [edge(random), random.randint(low, high), random.randint(-20, 20)]
    return max(low, min(random.choice(choices), high))


class _ShortShifts(ast.NodeTransformer):
    """Python would spend gigabytes on a huge shift before the overflow could be seen."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift):
            node.right = ast.Call(ast.Name("min", ast.Load()), [node.right, ast.Constant(70)], [])
        return node


class _SixtyFourBits(Guard):
    def guarded(self, node, bits):
        return super().guarded(node, 63)

    def visit_UnaryOp(self, node):
        return self.visit_BinOp(node)

    def visit_Call(self, node):
        return self.visit_BinOp(node)

    def visit_AugAssign(self, node):
        """Checked before the store, which may saturate."""
        self.generic_visit(node)
        target, steps = ast.unparse(node.target), []
        if isinstance(node.target, ast.Subscript):
            table, index = map(ast.unparse, (node.target.value, node.target.slice))
            target, steps = "_table[_at]", [f"_table = {table}; _at = {index}"]
        total = ast.unparse(ast.BinOp(ast.Name(target), node.op, node.value))
        return ast.parse("; ".join([*steps, f"{target} = _within({total}, 63)"])).body


def answers(source, candidates, exact):
    """The calls that return, then those that show the state; their results; the calls that raise.

    Each call that raises comes with those that must go before it.
    """
    tree = _ShortShifts().visit(ast.parse(source))
    if exact:
        tree.body[:0] = ast.parse(inspect.getsource(fixed)).body
        tree.body = [each for each in tree.body if getattr(each, "module", "") != fixed.__name__]
    tree = (_SixtyFourBits() if exact else Guard()).visit(tree)
    space = {"_within": within}
    exec(compile(ast.fix_missing_locations(tree), "guarded", "exec"), space)
    subject, calls, results, failures = space["Subject"](), [], [], []
    for arguments in candidates:
        try:
            results.append(int(subject.run(*arguments)))
            calls.append(("run", *arguments))
        except ArithmeticError, ValueError, UnboundLocalError:
            failures.append([*calls, ("run", *arguments)])
            subject = space["Subject"]()
            for _, *given in calls:
                subject.run(*given)
    peeks = range(len(STATE) + exact * len(EXACT_STATE))
    results += map(subject.peek, peeks) if exact else (eval(n, {"self": subject}) for n in STATE)
    return calls + [("peek", at) for at in peeks], results, failures
