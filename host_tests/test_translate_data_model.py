"""Python's data model in C: each case gives Python's result, or is refused with its line."""

import re
import textwrap

import pytest

from learnling.errors import Refusal
from learnling_tools.project.user_files import import_file
from learnling_tools.translate import CFunction, Entry, Shared, translate
from support.translated import EVERY_FORM, Host

FRAME = """\
import collections, dataclasses, enum, functools
from array import array
from learnling import Fault
from learnling.buffers import saturating
from learnling.native import micropython, ptr16
{definitions}
class Subject:
    def run(self, n):
{body}
"""
INPUTS = [0, 1, 2, 3, 1, 0, 3, 2]

# Definitions, and the body of a method that takes each of INPUTS as n.
ALIKE = {
    "__bool__": (
        "class Latch:\n on = False\n def __bool__(self): return self.on\nit = Latch()",
        "it.on = n > 1\nreturn (5 if it else 7) + 10 * (not it) + 100 * bool(it and it)",
    ),
    "__len__": (
        "class Queue:\n size = 0\n def __len__(self): return self.size\nit = Queue()",
        "it.size = n\nreturn len(it) + (10 if it else 20)",
    ),
    "__getitem__ of a tuple": (
        "class Ring(tuple):\n def __getitem__(self, at): return at * 2\nit = Ring((7, 8))",
        "return it[n]",
    ),
    "__setitem__ of a list": (
        "class Log(list):\n last = 0\n def __setitem__(self, at, v): self.last = v\nit = Log([4])",
        "it[0] = n\nit[0] += 2\nreturn it[0] + 10 * it.last",
    ),
    "static and class methods": (
        "class A:\n k = 3\n @staticmethod\n def s(n): return -n\n @classmethod\n"
        " def c(cls, n): return cls.k * n\nclass B(A): k = 5\nit = B()",
        "return it.s(n) + 10 * it.c(n) + 100 * A.c(n)",
    ),
    "slots": (
        "class P:\n __slots__ = ('x',)\nit = P(); it.x = 1",
        "it.x += n\nreturn it.x",
    ),
    "namedtuple and IntEnum": (
        "it = collections.namedtuple('P', 'x y')(3, 4)\nMode = enum.IntEnum('Mode', 'A B')",
        "x, y = it\nreturn it.y * n + it[n & 1] + x - y + (n == Mode.B)",
    ),
    "bools": (
        "pass",
        "a, b = n > 1, n & 1 == 1\nreturn (a & b) + 2 * (a ^ b) + 4 * ~a - -b + (a | 2)",
    ),
    "truth of plain things": (
        "class O: pass\nempty, some, none, it = (), [0], None, O()",
        "chosen = empty if n else (1, 2)\n"
        "return bool(empty) + 2 * bool(some) + 4 * (not none) + 8 * bool(it) + 16 * bool(chosen)",
    ),
    "aliases": (
        "a = array('h', [0, 0]); b = a; view = memoryview(a)",
        "a[0] = 1\nb[0] += n\nview[1] = a[0]\nreturn a[0] + 10 * b[1]",
    ),
    "a class attribute that an instance hides": (
        "class C: k = 1\none, two = C(), C()",
        "one.k += n\nreturn one.k + 100 * two.k + 1000 * one.__class__.k",
    ),
    "wrappers, closures and defaults": (
        "def twice(f):\n @functools.wraps(f)\n def g(a, k=2): return k * f(a)\n return g\n"
        "@twice\ndef it(a, seen=[0]):\n seen[0] += a\n return seen[0]",
        "return it(n) + it(k=3, a=1)",
    ),
    "built-in names that mean something else": (
        "def min(a, b): return a + b\ndef range(n): return (7, 8)\ndef abs(n): return -n",
        "total = 0\nfor each in range(n): total += each\nreturn total + min(n, 9) + abs(n)",
    ),
    "keywords in Python's order": (
        "class C:\n k = 0\n def next(self):\n  self.k = self.k + 1 & 7\n  return self.k\n"
        "def f(a, b=4, *, c): return 100 * a + 10 * b + c\nit = C()",
        "return f(c=it.next(), a=it.next()) + f(n, c=it.k, b=it.next())",
    ),
    "a loop over objects": (
        "class W:\n def __init__(self, k): self.k = k\n def turn(self, n): self.k += n\n"
        "a, b = W(1), W(50)",
        "for wheel, by in ((a, 1), (b, 2)): wheel.turn(n * by)\nreturn a.k * b.k",
    ),
    "a loop sees changes to its list, but not to its name": (
        "it, other = [1, 2, 3], [9]",
        "total, row = 0, it\nfor each in row:\n it[2] += n\n row = other\n total += each\n"
        "return total + each",
    ),
    "three levels of tuples": (
        "it = (((1,), (2, 300)), ((-4, 5), (6, 70000), ()))",
        "return it[n >> 1][n & 1][-1] + len(it[n & 1])",
    ),
    "loads from flash that avr-gcc 5 gets wrong": (
        "it = (3, -7, 0, 900)",
        "y = 1 * it[(n & 7) - 4] == 0\n"
        "for a, b in ((1, 1 << 40), (300, 4)): y += a - (b >> 33)\n"
        "for a, b in ((1, -7), (97, 4)): y += a * b\nreturn y",
    ),
    "a range up to a counter that has no bound": (
        "class C: k = 0\nit = C()",
        "it.k += n\ntotal = 0\nfor i in range(0, it.k, 3): total ^= i\nreturn total",
    ),
    "a range kept as a constant": (
        "it = range(1, 9, 2)",
        "total = 0\nfor each in it: total += each\nreturn total + (n in it)",
    ),
    "saturating arrays": (
        "one, two, plain = saturating(2), saturating(2), array('h', [1, 2])\n"
        "def put(where, v): where[1] = v",
        "put(one, n << 40)\nput(plain, n)\n"
        "(one, two, plain)[n % 3][0] = 9 if n == 2 else -9 << 14\n"
        "one[0], two[1] = two[1] - 1, one[1] + 1\n"
        "return one[0] + 2 * two[0] + 3 * two[1] + 5 * plain[0] + two.written[0]",
    ),
}

# The line at fault ends with a comment.
REFUSED = {
    "__eq__": ("class C:\n def __eq__(s, o): return True\nit = C()", "return it == n #", "integer"),
    "__add__": ("class C:\n def __radd__(s, o): return 1\nit = C()", "return n + it #", "integer"),
    "__index__": (
        "class C:\n def __index__(s): return 1\nit = C()",
        "return (1, 2)[it] #",
        "integer",
    ),
    "__int__": ("class C:\n def __int__(s): return 1\nit = C()", "return int(it) #", "call of int"),
    "__iter__": (
        "class C(tuple):\n def __iter__(s): yield 5\nit = C((1,))",
        "for x in it: pass #",
        "a tuple, a list or an array",
    ),
    "__getattr__": (
        "class C:\n def __getattr__(s, n): return 1\nit = C()",
        "return it.x #",
        "__getattr__",
    ),
    "__getattribute__": (
        "class C:\n x = 1\n"
        " def __getattribute__(s, n): return object.__getattribute__(s, n)\nit = C()",
        "return it.x #",
        "__getattribute__",
    ),
    "__setattr__": (
        "class C:\n def __setattr__(s, n, v): pass\nit = C()",
        "it.x = n #",
        "__setattr__",
    ),
    "frozen": (
        "it = dataclasses.make_dataclass('C', 'x', frozen=True)(1)",
        "it.x = n #",
        "__setattr__",
    ),
    "descriptor": (
        "class D:\n def __get__(s, o, k): return 1\nclass C: x = D()\nit = C()",
        "return it.x #",
        "x is a descriptor",
    ),
    "setter": ("class C: x = property(None, print)\nit = C()", "it.x = n #", "x is a property"),
    "no such slot": ("class C: __slots__ = ()\nit = C()", "it.x = n #", "cannot be assigned"),
    "field": ("it = collections.namedtuple('P', 'x')(3)", "it.x = n #", "cannot be assigned"),
    "__class__": ("class C: pass\nit = C()", "it.__class__ = C #", "cannot be assigned"),
    "int subclass": (
        "class C(int):\n def __add__(s, o): return 0\nit = C(4)",
        "return it + n #",
        "integer",
    ),
    "IntFlag": ("it = enum.IntFlag('F', 'A B').A", "return ~it #", "integer"),
    "__bool__ gives an int": (
        "class C:\n def __bool__(s): return 2\nit = C()",
        "if it: pass #",
        "must return a bool",
    ),
    "endless __setitem__": (
        "class C(list):\n def __setitem__(s, at, v): s[at] = v #\nit = C([1])",
        "it[0] = n",
        "recursion",
    ),
    "reversed view": ("it = memoryview(bytearray(b'ab'))[::-1]", "return it[0] #", "memoryview"),
    "cast view": ("it = memoryview(bytearray(2)).cast('h')", "return it[0] #", "memoryview"),
    "Fault subclass": ("class Jam(Fault): pass", "raise Jam('stuck') #", "raise Fault"),
    "generator": ("def it(): #\n return 1\n yield", "return it()", "yield"),
    "global": ("def it(): #\n if 0:\n  global k\n k = 1", "it()", "global k"),
    "isinstance": ("pass", "return isinstance(n > 1, bool) #", "call of isinstance"),
    "local that hides a global": ("k = 1", "if 0: import k\nreturn k #", "before it is assigned"),
}

# Python raises for the last of 0, 1, 2, 3, and only then.
FAULTING = {
    "attribute not yet assigned": (
        "class C: pass\nit = C()",
        "if n == 9: it.x = 5\nreturn it.x if n == 3 else 0",
        "x is read before it is assigned",
    ),
    "local not yet assigned": (
        "pass",
        "if n < 3: x = n\nreturn x",
        "x is read before it is assigned",
    ),
    "loop that never ran": (
        "pass",
        "for i in range(3 - n): pass\nreturn i",
        "i is read before it is assigned",
    ),
    "unused division": ("pass", "x = 1 // (3 - n)\nreturn 0", "division by zero"),
    "unused index": ("pass", "return (1, 1, 1)[n]", "an index is out of range"),
    "unused shift": ("pass", "return 0 << 2 - n", "a shift count is negative"),
    "unpacking": (
        "pass",
        "a, b = ((1, 2), (1, 2, 3))[n // 3]\nreturn b",
        "a sequence has the wrong length",
    ),
    "bytearray": ("it = bytearray(1)", "it[0] = 2 - n\nreturn it[0]", "a number is too large"),
    "pointer": (
        "it = array('H', [1, 2, 3])\n@micropython.viper\n"
        "def at(n: int) -> int:\n p = ptr16(it)\n return p[n]",
        "return at(n)",
        "an index is out of range",
    ),
    **{
        f"array {code}": (
            f"it = array('{code}', [0])",
            f"it[0] = {end} - 2 + n\nreturn it[0] & 255",
            "a number is too large",
        )
        for code, end in zip("bBhHiI", (127, 255, 32767, 65535, 2**31 - 1, 2**32 - 1), strict=True)
    },
}


def subject_of(folder, definitions, body):
    path = folder / "subject.py"
    path.write_text(FRAME.format(definitions=definitions, body=textwrap.indent(body, " " * 8)))
    return import_file(path).Subject()


def entries_of(subject):
    return {"run": Entry(subject.run, "int16_t", result="int32_t")}


@pytest.mark.parametrize("target", EVERY_FORM)
@pytest.mark.parametrize("case", ALIKE)
def test_c_does_what_python_does(tmp_path, target, case):
    subject = subject_of(tmp_path, *ALIKE[case])
    built = target(tmp_path, entries_of(subject))
    assert built.run([("run", n) for n in INPUTS]) == [subject.run(n) for n in INPUTS]
    assert built.warnings == ""


@pytest.mark.parametrize("case", REFUSED)
def test_the_rest_is_refused_with_its_line(tmp_path, case):
    *code, reason = REFUSED[case]
    with pytest.raises(Refusal) as refusal:
        translate("module", entries_of(subject_of(tmp_path, *code)))
    lines = (tmp_path / "subject.py").read_text().splitlines()
    (number,) = (at for at, line in enumerate(lines, 1) if line.endswith("#"))
    assert f"subject.py:{number}: " in str(refusal.value)
    assert reason in str(refusal.value)


@pytest.mark.tier("cc")
@pytest.mark.parametrize("case", FAULTING)
def test_c_faults_where_python_raises(tmp_path, case):
    *code, message = FAULTING[case]
    subject = subject_of(tmp_path, *code)
    results = Host(tmp_path, entries_of(subject)).run([("run", n) for n in range(4)])
    assert results == [*map(subject.run, range(3)), message]
    with pytest.raises((ArithmeticError, AttributeError, LookupError, NameError, ValueError)):
        subject.run(3)


@pytest.mark.tier("cc")
def test_a_value_is_never_cut_to_fit_hand_written_c(tmp_path):
    body = "if n < 0: self.send(-n)\nelif n < 1000: self.level = n\nreturn n"
    subject = subject_of(tmp_path, "pass", body)
    subject.send, subject.level = CFunction("send", ("uint8_t",)), 0
    built = Host(
        tmp_path,
        {"run": Entry(subject.run, "int32_t", result="int16_t")},
        {"level": Shared(subject, "level", "uint8_t")},
        "void send(uint8_t byte) { level = byte; }",
    )
    for last in (-255, 255, 32767):
        beyond = last + (1 if last > 0 else -1)
        assert built.run([("run", last), ("run", beyond)]) == [last, "a number is too large"]


@pytest.mark.parametrize(
    "update",
    [
        "self.x += (16 * n - self.x) // 6",
        "self.x += n - (self.x >> 4)",
        "self.x = (self.x * 15 + n) // 16",
        "self.x = self.x * 1103515245 + 12345 & 0x7FFFFFFF",
        "self.x = min(self.x + 1, 100000)",
    ],
)
def test_what_cannot_grow_takes_no_64_bits(tmp_path, update):
    subject = subject_of(tmp_path, "pass", update)
    subject.x = 0
    assert not re.search(r"int64_t|_64\(", translate("module", entries_of(subject)).source)


def test_a_value_that_is_known_to_fit_is_not_saturated(tmp_path):
    subject = subject_of(tmp_path, "it = saturating(2)", "it[0] = n\nit[1] = n * 9\nreturn it[0]")
    assert translate("module", entries_of(subject)).source.count("> 32767") == 1
