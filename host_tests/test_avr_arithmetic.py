"""The AVR's own multiplication and division, against Python's."""

import random
from itertools import product

import pytest

from learnling_tools.translate import Entry
from support.translated import Avr

pytestmark = pytest.mark.tier("avr-gcc", "simavr")


class Sums:
    def times(self, a, b):
        return a * b

    def over(self, a, b):
        return a // b

    def rest(self, a, b):
        return a % b


def pairs(bits):
    """Those at each byte's edges, and random ones of every length."""
    sizes = {(1 << bit) + nudge for bit in (1, 7, 8, 15, 16, 24, 31) for nudge in (-1, 0, 1)}
    edges = [each for size in sizes for each in (size, -size) if -(1 << bits) <= each < 1 << bits]
    numbers = random.Random(0)

    def draw():
        return numbers.choice((-1, 1)) * (numbers.getrandbits(numbers.randint(1, bits)) or 1)

    return [*product([0, *edges], edges), *((draw(), draw()) for _ in range(2000))]


@pytest.mark.parametrize(("method", "bits"), [("times", 15), ("over", 31), ("rest", 31)])
def test_it_gives_pythons_results(tmp_path, method, bits):
    function, kind = getattr(Sums(), method), f"int{bits + 1}_t"
    built = Avr(tmp_path, {method: Entry(function, kind, kind, result="int32_t")})
    given = [pair for pair in pairs(bits) if function(*pair) < 1 << 31]
    assert built.run([(method, *pair) for pair in given]) == [function(*pair) for pair in given]
