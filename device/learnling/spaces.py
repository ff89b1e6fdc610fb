"""What an agent can observe and do."""

from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence


def _texts(given: "Sequence[str]", count: int, what: str) -> "tuple[str, ...]":
    texts = (given,) if isinstance(given, str) else given or ("",) * count
    listed = isinstance(texts, (tuple, list)) and all(isinstance(each, str) for each in texts)
    if not listed or len(texts) != count:
        raise Refusal(f"{what} must be a tuple of {count} strings, not {given!r}")
    return tuple(texts)


class Box:
    """Some 16-bit integers, each between inclusive bounds.

    For each index in `set_points`, one more value follows: where that input is wanted.
    """

    def __init__(
        self,
        low: "Sequence[int] | int",
        high: "Sequence[int] | int",
        set_points: "Sequence[int]" = (),
        names: "Sequence[str]" = (),
        units: "Sequence[str]" = (),
    ) -> None:
        low = (low,) if isinstance(low, (int, float)) else low
        high = (high,) if isinstance(high, (int, float)) else high
        if not low or len(low) != len(high):
            raise Refusal("a Box needs one low and one high bound for each of its values")
        for least, most in zip(low, high):
            if not (isinstance(least, int) and isinstance(most, int)):
                raise Refusal(f"Box bounds are integers, not {least} and {most}: scale them up")
            if not -32768 <= least < most <= 32767:
                raise Refusal(f"Box bounds must rise within -32768..32767, not {least} to {most}")
        listed = tuple(set_points) if isinstance(set_points, (tuple, list)) else (-1,)
        self.set_points = tuple(index for index in range(len(low)) if index in listed)
        if self.set_points != listed:
            raise Refusal("set_points must be a tuple of the Box's indices, rising, such as (0,)")
        self.low = tuple(low) + tuple(low[index] for index in self.set_points)
        self.high = tuple(high) + tuple(high[index] for index in self.set_points)
        self.size = len(self.low)
        # Only people read these, so changing them spoils no checkpoint.
        names, units = _texts(names, len(low), "names"), _texts(units, len(low), "units")
        self.names = names + tuple(names[at] and "set " + names[at] for at in self.set_points)
        self.units = units + tuple(units[at] for at in self.set_points)

    def label(self, index: int, kind: str = "input") -> str:
        name, unit = self.names[index] or f"{kind} {index}", self.units[index]
        return f"{name} ({unit})" if unit else name

    def layout(self) -> "tuple[int, ...]":
        """The declared bounds. With set points, one more number has a bit for each."""
        if not self.set_points:
            return self.low + self.high
        inputs = self.size - len(self.set_points)
        return self.low[:inputs] + self.high[:inputs] + (sum(1 << at for at in self.set_points),)


class Discrete:
    """The actions 0 to count - 1."""

    def __init__(self, count: int, names: "Sequence[str]" = ()) -> None:
        if not (isinstance(count, int) and 1 <= count <= 256):
            raise Refusal(f"Discrete takes 1 to 256 actions, not {count}")
        self.count = count
        self.names = _texts(names, count, "names") if names else ()

    def layout(self) -> "tuple[int, ...]":
        return (self.count,)
