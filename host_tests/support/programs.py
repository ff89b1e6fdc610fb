"""Random programs in the subset, and Python's answers for them."""

import ast
import copy
import textwrap

from learnling_tools.check.overflow import Guard, within

EDGES = [0, 1, 2, 3, 7, 8, 15, 16, 31, 100, 127, 128, 255, 256, 300, 4096, 32767, 32768, 40503]
EDGES += [65535, 65536, 100000, (1 << 24) - 1, (1 << 30) - 1, (1 << 31) - 1]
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
OPERATORS = ["+", "+", "-", "-", "*", "*", "//", "%", "<<", ">>", ">>", "&", "|", "^"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]

FRAME = """\
from array import array
from learnling.fixed import clamp, shift_round
from learnling.native import micropython

LIMIT = {limit}

class Subject:
    def __init__(self):
        self.first, self.second, self.fixed = 3, -40, {fixed}
        self.octets = array("B", [0, 1, 200, 255])
        self.words = array("H", [0, 300, 32768, 65535])
        self.shorts = array("h", [-32768, -1, 300, 32767])
        self.longs = array("i", [-70000, 0, 5, 1 << 20])
        self.table = (3, -7, 0, 900)
        self.text = b"\\x00a\\xff?"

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
        table = pick([*ARRAYS, "self.table", "self.text"])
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
            name = pick(list(ARRAYS))
            return f"{name}[{self.index(2)}] = {ARRAYS[name].format(self.value(2))}"
        if kind == "if" or self.loops == 2:
            leave = pick(["", "", f"return {self.value(1)}"] + ["break", "continue"] * self.loops)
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
        return textwrap.indent("\n".join([*lines, f"    return x ^ y ^ {self.value(2)}"]), "    ")


def program(random):
    """The source of a class with the methods run(a, b, c) and peek(which)."""
    stir = "self.stir({})"
    peeks = [f"if which == {at}: return {each}" for at, each in enumerate(STATE)]
    return FRAME.format(
        limit=edge(random),
        fixed=edge(random),
        helper=Writer(random, [stir]).function(1),
        run=Writer(random, [stir, "self.helper({}, {}, {})"]).function(2),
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
            node.right = ast.Call(ast.Name("min", ast.Load()), [node.right, ast.Constant(40)], [])
        return node


def answers(source, candidates):
    """The calls that stay inside the subset, each with its result, and then the final state."""
    tree = Guard().visit(_ShortShifts().visit(ast.parse(source)))
    space = {"_within": within}
    exec(compile(ast.fix_missing_locations(tree), "guarded", "exec"), space)
    subject, calls, results = space["Subject"](), [], []
    for arguments in candidates:
        trial = copy.deepcopy(subject)
        try:
            results.append(int(trial.run(*arguments)))
        except (ArithmeticError, ValueError):
            continue
        subject = trial
        calls.append(("run", *arguments))
    calls += [("peek", at) for at in range(len(STATE))]
    return calls, results + [int(eval(each, {"self": subject})) for each in STATE]
