"""How objects, arrays, names and faults become C."""

import re

import pytest

from learnling_tools.translate import CFunction, Entry, Shared, translate
from support.translated import EVERY_FORM, TARGETS, class_from

on_each_target = pytest.mark.parametrize("target", EVERY_FORM)


def agrees(folder, target, source, inputs):
    """Check that `run` answers alike in C, with no warning, and return the C."""
    subject = class_from(folder, source)()
    built = target(folder, {"run": Entry(subject.run, "int16_t", result="int32_t")})
    assert built.run([("run", each) for each in inputs]) == [subject.run(each) for each in inputs]
    assert built.warnings == ""
    return built.source


@on_each_target
def test_effects_happen_in_pythons_order(tmp_path, target):
    source = """
class Subject:
    def __init__(self):
        self.count = 0
        self.log = bytearray(8)
    def next(self):
        self.count = (self.count + 1) & 7
        return self.count
    def digits(self, a, b, c):
        return 100 * a + 10 * b + c
    def run(self, n):
        total = self.digits(self.next(), self.count, self.next()) - self.count * self.next()
        self.log[self.next()] = self.next()
        self.log[self.count] += self.next()
        self.count += self.next() & 0
        while self.next() < self.next() < 7 and n:
            total += self.log[self.count]
        n and self.next()
        for index in range(self.next(), self.next() + self.count):
            total = total - index - self.next()
        return total
"""
    agrees(tmp_path, target, source, [0, 1, 1, 0, 1, 1, 1, 0])


@on_each_target
def test_a_range_is_fixed_before_its_loop_begins(tmp_path, target):
    source = """
class Subject:
    def run(self, n):
        total = 0
        last = -1
        for last in range(n):
            n -= 1
            last += 10
        for n in range(n, n + 300, 100):
            total += n
        for down in range(255, -1, -51):
            total += down
        return total * 100 + last
"""
    agrees(tmp_path, target, source, [-3, 0, 1, 7, 300])


@on_each_target
def test_arrays_can_be_passed_returned_swapped_and_chosen(tmp_path, target):
    source = """
from array import array
def weigh(values, start=1):
    for index in range(len(values)):
        start += (index + 1) * values[index]
    return start + values[-1]
class Subject:
    def __init__(self):
        self.front, self.back = array("h", [1, -2]), array("h", [3, 4, 5])
        self.history, self.rows = [0, 70000], ((1, 2), (3, -400))
    def swap(self):
        spare = self.front
        self.front = self.back
        self.back = spare
        return spare
    def run(self, n):
        self.swap()[n] += 7
        self.history[n & 1] += self.rows[1][n]
        word = b"yes" if n else b"\\x00no\\xff"
        return weigh(self.front) + weigh(word, 0) + weigh(b"??/") + weigh(self.history)
"""
    agrees(tmp_path, target, source, [0, 1, -1, 0, -2, 1])


@on_each_target
def test_methods_follow_the_class_of_each_object(tmp_path, target):
    source = """
def parts():
    class Counter:
        def __init__(self, step):
            self.step, self.__total = step, 0
        def add(self, n):
            self.__total += self.size(n)
            return self.__total
        def size(self, n):
            return n * self.step
    class Doubler(Counter):
        def size(self, n):
            return 2 * super().size(n)
    return Counter(3), Counter(300), Doubler(5)
class Subject:
    def __init__(self):
        self.parts = parts()
    def run(self, n):
        return self.parts[0].add(n) + self.parts[1].add(n) + self.parts[-1].add(n)
"""
    agrees(tmp_path, target, source, [1, 300, -32768])


@on_each_target
def test_any_python_name_will_do(tmp_path, target):
    source = '''\ufeff
INT16_MAX, FLASH, _LIMIT, LIMIT, AVR, exp = 1, 2, 3, 4, 5, (6, 7)
def round(char):
    return char + 1
class Größe:
    def __init__(self):
        self.größe = self._x = self.x = 0
    def static(self, int32_t, default):
        """Ends a comment */ and starts /* one ??/
        over two lines \\\\"""
        return int32_t * default
    def run(self, double):
        long = true = min_16 = linux = _1 = 角度 = run = shift_left = double + 1
        self.größe += min(long, true) + min_16 + linux + _1 + 角度 + run + (shift_left << 3)
        self._x += INT16_MAX + FLASH * _LIMIT + LIMIT * AVR + exp[double & 1]
        self.x -= round(double)
        return self.static(self.größe, 2) + self._x * self.x
'''
    assert agrees(tmp_path, target, source.replace("\n", "\r\n"), [0, 5, -9]).isascii()


@on_each_target
def test_a_fault_keeps_its_text_and_stops_the_program(tmp_path, target):
    message = 'a "100%s" wrong\\n turn??! */ 90°\n1'
    source = f"""
from learnling import Fault
class Subject:
    table = (4, 5, 6)
    def fail(self):
        raise Fault({message!r})
    def run(self, n):
        if n == 9:
            return self.fail()
        return (12 // n << n + 3) + self.table[n]
"""
    subject = class_from(tmp_path, source)()
    built = target(tmp_path, {"run": Entry(subject.run, "int16_t", result="int32_t")})
    assert built.run([("run", -3), ("run", 9), ("run", 1)]) == [subject.run(-3), message]
    assert built.run([("run", 0)]) == ["division by zero"]
    assert built.run([("run", 3)]) == ["an index is out of range"]
    assert built.run([("run", -4)]) in (["an index is out of range"], ["a shift count is negative"])
    assert built.warnings == ""


@pytest.mark.parametrize("target", TARGETS)
def test_drivers_can_change_what_is_shared(tmp_path, target):
    source = """
from array import array
class Subject:
    def __init__(self):
        self.sense, self.late = array("h", [0, 0]), 0
    def run(self, n):
        self.late = 1
        return self.sense[1] + self.read(n) + self.sense[1] * self.late
"""
    subject = class_from(tmp_path, source)()
    subject.read = CFunction("io_read", ("int16_t",), "uint8_t")
    built = target(
        tmp_path,
        {"run": Entry(subject.run, "int16_t", result="int32_t")},
        {"sense": subject.sense, "late": Shared(subject, "late", "uint8_t")},
        "uint8_t io_read(int16_t n) { sense[SENSE_LENGTH - 1] = n; late = 200; return 9; }",
    )
    assert built.run([("run", 300), ("run", -1)]) == [60009, 109]


def test_what_never_changes_takes_no_ram_and_variables_are_narrow(tmp_path):
    source = """
from array import array
class Subject:
    def __init__(self):
        self.size, self.phase, self.seen = 3, 0, False
        self.gains, self.sums = array("h", [5, -6, 7]), array("i", [0, 0, 0])
    def run(self, n):
        self.seen = n > 0
        self.phase = self.phase + 1 if self.phase < 200 else 0
        for index in range(self.size):
            self.sums[index] += self.gains[index] * n
"""
    text = translate("module", {"run": Entry(class_from(tmp_path, source)().run, "int16_t")}).source
    assert "#define SUBJECT_SIZE 3\n" in text
    assert set(re.findall(r"^static ([^(]*?)(?: =.*)?;$", text, re.MULTILINE)) == {
        "const FLASH int16_t subject_gains[3]",
        "int32_t subject_sums[3]",
        "bool subject_seen",
        "uint8_t subject_phase",
    }
    assert "for (uint8_t index = 0; index < SUBJECT_SIZE; index++) {" in text
    assert "= add_32(subject_sums[index], (int32_t)FETCH(subject_gains[index]) * n);" in text
