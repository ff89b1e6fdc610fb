"""Signed words within the one array of weights, so that each part of the agent saves its own."""

from learnling.buffers import ZERO, words
from learnling.fixed import clamp
from learnling.native import ptr16


class Memory:
    """Hands out regions, and then makes the array that holds them all."""

    def __init__(self) -> None:
        self.count = 0
        self.weights = words(0)

    def region(self, count: int) -> "Region":
        self.count += count
        return Region(self, self.count - count)

    def allocate(self) -> None:
        self.weights = words(self.count)


class Region:
    """A blank one is all zeros. A store saturates."""

    def __init__(self, memory: Memory, first: int) -> None:
        self.memory = memory
        self.first = first

    def __getitem__(self, index: int) -> int:
        weights = ptr16(self.memory.weights)
        return weights[self.first + index] - ZERO

    def __setitem__(self, index: int, value: int) -> None:
        weights = ptr16(self.memory.weights)
        weights[self.first + index] = clamp(value, -32767, 32767) + ZERO
