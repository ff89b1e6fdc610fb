"""Where generated C meets C written by hand. A type is one of the names in ranges.TYPES."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class CFunction:
    """Put one where Python expects a method, and calls go to the C driver of this name."""

    name: str
    parameters: tuple[str, ...] = ()
    result: str = "void"


class Entry:
    """A method that C may call. Each argument is a C type, or else a value that is built in."""

    def __init__(
        self, method: Callable[..., object], *arguments: object, result: str = "void"
    ) -> None:
        self.method = method
        self.arguments = arguments
        self.result = result


@dataclass(frozen=True)
class Shared:
    """An integer attribute that C may read and write."""

    owner: object
    attribute: str
    type: str
