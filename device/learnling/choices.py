"""The refusal of a name that is not among the choices."""

from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable


class Unknown(Refusal):
    """A name that is not among the choices. The arguments are message, name and choices."""

    def __str__(self) -> str:
        return str(self.args[0])


def unknown(kind: str, name: str, choices: "Iterable[str]") -> Unknown:
    names = sorted(choices)
    listing = "choose from " + ", ".join(names) if names else "there are none"
    return Unknown(f"unknown {kind} '{name}': {listing}", name, names)
