"""Gymnasium's spaces, however they are nested, as one row of numbers."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from learnling.errors import Fault

LARGEST_BOUND = 1e30  # environments write the largest float for "no bound"
CHOICES = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)

Floats = NDArray[np.float64]


def numbers(given: Any, what: str, size: int) -> Floats:
    try:
        return np.array(given, float).reshape(size)
    except TypeError, ValueError:
        wanted = f"{size} number{'s' * (size > 1)}"
        raise Fault(f"the environment gave {what} that is not {wanted}") from None


def leaves(space: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each space that holds no others, with the keys that lead to it."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        members = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        for key, member in members:
            yield from leaves(member, (*path, key))
    else:
        yield path, space


def objection_to(space: Any) -> str | None:
    found = [leaf for _, leaf in leaves(space)]
    for leaf in found:
        if not isinstance(leaf, (spaces.Box, *CHOICES)):
            return type(leaf).__name__
    return None if sum(math.prod(leaf.shape) for leaf in found) else "empty"


def bounds_of(leaf: Any) -> Floats:
    """Two rows: the least and the greatest of each value."""
    if isinstance(leaf, spaces.Box):
        ends: Any = (leaf.low, leaf.high)
    elif isinstance(leaf, spaces.MultiBinary):
        ends = (np.zeros(leaf.shape), np.ones(leaf.shape))
    else:
        count = leaf.n if isinstance(leaf, spaces.Discrete) else leaf.nvec
        ends = (leaf.start, np.asarray(leaf.start, float) + count - 1)
    bounds = np.array(ends, float).reshape(2, -1)
    return np.where(np.abs(bounds) > LARGEST_BOUND, np.copysign(np.inf, bounds), bounds)


class FlatSpace:
    """`discrete` marks the values that are choices, and not part of a Box."""

    def __init__(self, space: Any) -> None:
        self.space = space
        self.leaves = [(path, leaf, math.prod(leaf.shape)) for path, leaf in leaves(space)]
        self.low, self.high = np.hstack([bounds_of(leaf) for _, leaf, _ in self.leaves])
        self.discrete = np.hstack(
            [np.full(size, isinstance(leaf, CHOICES)) for _, leaf, size in self.leaves]
        )

    def flatten(self, observation: Any) -> Floats:
        rows = []
        for path, _, size in self.leaves:
            member, place = observation, "".join(f"[{key!r}]" for key in path)
            try:
                for key in path:
                    member = member[key]
            except LookupError, TypeError:
                raise Fault(f"the environment gave an observation with no {place}") from None
            rows.append(numbers(member, f"an observation{place}", size))
        return np.concatenate(rows) if rows[1:] else rows[0]

    def unflatten(self, values: Floats) -> Any:
        return _built(self.space, iter(values.tolist()))


def _built(space: Any, values: Iterator[float]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _built(member, values) for key, member in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_built(member, values) for member in space)
    if isinstance(space, spaces.Discrete):
        return round(next(values))
    row = np.fromiter(values, float, math.prod(space.shape))
    return (
        (row if space.dtype.kind == "f" else row.round()).astype(space.dtype).reshape(space.shape)
    )


class StateNumber(FlatSpace):
    """A lone Discrete, as two digits. Grids over a pair tell more states apart than over one."""

    def __init__(self, space: Any) -> None:
        count, self.first = int(space.n), int(space.start)
        self.base = math.isqrt(count - 1) + 1
        super().__init__(spaces.MultiDiscrete([(count - 1) // self.base + 1, self.base]))

    def flatten(self, observation: Any) -> Floats:
        state = numbers(observation, "an observation", 1).item()
        return np.array(divmod(state - self.first, self.base))


def flat_observations(space: Any) -> FlatSpace:
    return (StateNumber if isinstance(space, spaces.Discrete) else FlatSpace)(space)
