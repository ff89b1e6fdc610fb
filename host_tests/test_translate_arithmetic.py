"""Generated C against Python, on generated programs and inputs."""

import re
from ast import literal_eval
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from learnling import fixed, parameters
from learnling.errors import Refusal
from learnling_tools.check.overflow import board_integers, within
from learnling_tools.translate import Entry
from learnling_tools.translate.limits import survey
from learnling_tools.translate.rewriting import Rewriter
from support import programs
from support.commands import on_micropython
from support.translated import EVERY_FORM, Host, class_from

LONG_LOW, LONG_HIGH = programs.TYPES["int32_t"]
NUMBERS = sorted({sign * edge for edge in programs.EDGES for sign in (1, -1)} | {LONG_LOW, -32769})


@pytest.mark.parametrize("target", EVERY_FORM)
@pytest.mark.parametrize(
    "types",
    [
        ("int16_t", "int16_t"),
        ("uint16_t", "uint16_t"),
        ("uint16_t", "int8_t"),
        ("uint8_t", "uint8_t"),
        ("int32_t", "int32_t"),
    ],
    ids="-".join,
)
def test_every_operator_at_the_edges_of_its_types(tmp_path, target, types):
    symbols = [*dict.fromkeys(programs.OPERATORS), *programs.COMPARISONS, "and", "or"]
    methods = (
        f"    def do{at}(self, a, b): return a {each} b\n" for at, each in enumerate(symbols)
    )
    subject = class_from(tmp_path, "class Subject:\n" + "".join(methods))()
    names = [f"do{at}" for at in range(len(symbols))]
    entries = {name: Entry(getattr(subject, name), *types, result="int32_t") for name in names}
    firsts, seconds = (
        [n for n in NUMBERS if low <= n <= high and abs(n) not in (3, 7, 8, 100, 4096, 100000)]
        for low, high in map(programs.TYPES.get, types)
    )
    expected = {}
    for name, symbol in zip(names, symbols, strict=True):
        for a, b in ((a, b) for a in firsts for b in seconds):
            if (symbol in ("//", "%") and not b) or (symbol in ("<<", ">>") and not 0 <= b < 200):
                continue
            if LONG_LOW <= (result := getattr(subject, name)(a, b)) <= LONG_HIGH:
                expected[name, a, b] = result
    built = target(tmp_path, entries)
    assert dict(zip(expected, built.run(list(expected)), strict=True)) == expected
    assert built.warnings == ""


@pytest.mark.parametrize("target", EVERY_FORM)
def test_every_operator_at_the_edges_of_64_bits(tmp_path, target):
    """Each gives Python's result, or faults where that does not fit or Python raises."""
    edges = [0, 1, 3, 63, 64, (1 << 31) - 1, 3037000500, *programs.WIDE_EDGES]
    numbers = (*edges, *(-each for each in edges[1:]), -1 << 63)
    forms = [f"a {each} b" for each in dict.fromkeys(programs.OPERATORS)]
    forms += ["-a", "abs(a)", "min(a, b)", "a < b"]
    lines = (f"        if form == {at}: self.result = {each}\n" for at, each in enumerate(forms))
    source = f"""
NUMBERS = {numbers}
class Subject:
    result = 0
    def part(self, at):
        return self.result >> 22 * at & 0x3FFFFF
    def run(self, form, first, second):
        a, b = NUMBERS[first], NUMBERS[second]
{"".join(lines)}"""
    subject = class_from(tmp_path, source)()
    entries = {
        "run": Entry(subject.run, *["uint8_t"] * 3),
        "part": Entry(subject.part, "uint8_t", result="int32_t"),
    }
    calls, expected, faulting = [], [], {form: [] for form in forms}
    for case in product(range(len(forms)), range(len(numbers)), range(len(numbers))):
        form, a, b = forms[case[0]], numbers[case[1]], numbers[case[2]]
        try:
            result = eval(form, {"a": a, "b": min(b, 99) if "<<" in form else b})
            subject.result = within(result, 63)
        except ArithmeticError, ValueError:
            faulting[form].append(("run", *case))
            continue
        calls += [("run", *case), *(("part", at) for at in range(3))]
        expected += [0, *map(subject.part, range(3))]
    built = target(tmp_path, entries)
    assert built.run(calls) == expected
    for cases in faulting.values():
        for case in cases[:: 1 if target is Host else 20]:
            assert isinstance(built.run([case])[0], str), case
    assert built.warnings == ""


@pytest.mark.parametrize("target", EVERY_FORM)
def test_every_constant_shift(tmp_path, target):
    methods = (
        f"    def left{n}(self, a): return a << {n}\n    def right{n}(self, a): return a >> {n}\n"
        for n in range(32)
    )
    subject = class_from(tmp_path, "class Subject:\n" + "".join(methods))()
    names = [f"{side}{n}" for side in ("left", "right") for n in range(32)]
    entries = {name: Entry(getattr(subject, name), "int32_t", result="int32_t") for name in names}
    results = {(name, a): getattr(subject, name)(a) for name in names for a in NUMBERS}
    expected = {call: result for call, result in results.items() if LONG_LOW <= result <= LONG_HIGH}
    assert target(tmp_path, entries).run(list(expected)) == list(expected.values())


@pytest.mark.parametrize("target", EVERY_FORM)
def test_the_fixed_point_kernels(tmp_path, target):
    kernels = SimpleNamespace(
        scale=fixed.scale, shift_round=fixed.shift_round, to_fixed=parameters.to_fixed
    )
    entries = {
        name: Entry(function, "int32_t", "int32_t", result="int32_t")
        for name, function in vars(kernels).items()
    }
    built = target(tmp_path, entries)
    values = st.integers(-(1 << 29), 1 << 29)
    call = (
        st.tuples(st.just("scale"), values, st.integers(0, 65535))
        | st.tuples(st.just("shift_round"), values, st.integers(1, 29))
        | st.tuples(st.just("to_fixed"), st.integers(-(10**7), 10**7), st.integers(0, 16))
    )

    @given(st.lists(call, min_size=20))
    @settings(max_examples=15)
    def agree(calls):
        assert built.run(calls) == [getattr(kernels, name)(*given) for name, *given in calls]

    agree()


def random_case(random, folder, exact):
    """A program's source, its entries, and what programs.answers says of it."""
    source, types = programs.program(random, exact), random.choices(list(programs.TYPES), k=3)
    candidates = [[programs.argument(random, each) for each in types] for _ in range(40)]
    with board_integers(fixed):
        calls, expected, failures = programs.answers(source, candidates, exact)
    assume(calls[0][0] == "run")
    subject = class_from(folder, source)()
    entries = {
        "run": Entry(subject.run, *types, result="int32_t"),
        "peek": Entry(subject.peek, "uint8_t", result="int32_t"),
    }
    return source, entries, calls, expected, failures if exact else []


@pytest.mark.parametrize("target", EVERY_FORM)
@pytest.mark.parametrize("exact", [False, True], ids=["trusted", "exact"])
@given(random=st.randoms(use_true_random=True))
@settings(max_examples=15)
def test_random_programs(tmp_path_factory, target, exact, random):
    folder = tmp_path_factory.mktemp("program")
    source, entries, calls, expected, failures = random_case(random, folder, exact)
    try:
        built = target(folder, entries)
    except Refusal as refusal:
        assert re.search("64 bits|late is read" if exact else "32 bits", str(refusal)), source
        reject()
    assert built.run(calls) == expected, source
    for failure in failures[:3]:
        *returned, fault = built.run(failure)
        assert (returned, type(fault)) == (expected[: len(failure) - 1], str), source
    # Random programs do compare a variable with itself, and the compiler is right to say so.
    assert set(re.findall(r"\[-W(.*)\]", built.warnings)) <= {"tautological-compare"}, source


PLAYER = """
def play(calls):
    subject, results = Subject(), []
    try:
        for name, *given in calls:
            results.append(int(getattr(subject, name)(*given)))
    except (RuntimeError, ArithmeticError, ValueError, NameError):
        results.append("fault")
    return results
"""


@pytest.mark.tier("micropython")
@given(random=st.randoms(use_true_random=True))
@settings(max_examples=15)
def test_random_programs_fault_on_micropython_where_they_do_in_c(tmp_path_factory, random):
    folder = tmp_path_factory.mktemp("program")
    source, entries, calls, expected, failures = random_case(random, folder, exact=True)
    limits, functions = survey(entries, {})
    assume(functions)
    names = entries["run"].method.__globals__
    guarded = Rewriter(str(folder / "subject.py"), source, names, limits).text
    runs = f"print([play(calls) for calls in {[calls, *failures[:3]]}])"
    wanted = [expected, *([*expected[: len(each) - 1], "fault"] for each in failures[:3])]
    assert literal_eval(on_micropython(folder, guarded + PLAYER + runs)) == wanted, source
