"""Settings in ordinary units, checked and turned into integers once, when they are set."""

from learnling.buffers import Named, named
from learnling.choices import unknown
from learnling.errors import Refusal
from learnling.native import const

# A real-valued setting is stored in ten-thousandths, so it prints exactly as it was typed.
UNIT = const(10000)


class Parameter:
    """One setting. If its default and bounds are all ints, it is a whole number.

    A `fixed` one sizes buffers, so it can be chosen only when its owner is made.
    One that is not `saved` has no part in a robot's saves, so an agent can gain it and lose none.
    """

    def __init__(
        self,
        name: str,
        default: float,
        low: float,
        high: float,
        meaning: str,
        fixed: bool = False,
        saved: bool = True,
    ) -> None:
        self.name = name
        self.unit = 1 if isinstance(default + low + high, int) else UNIT
        self.default = round(default * self.unit)
        self.low = round(low * self.unit)
        self.high = round(high * self.unit)
        self.meaning = meaning
        self.fixed = fixed
        self.saved = saved

    def ordinary(self, stored: int) -> float:
        return stored if self.unit == 1 else stored / UNIT

    def stored(self, value: float) -> int:
        low, high = self.ordinary(self.low), self.ordinary(self.high)
        if not (isinstance(value, (int, float)) and low <= value <= high):
            raise Refusal(f"{self.name} must be from {low} to {high}, not {value!r}")
        stored = round(value * self.unit)
        if self.unit == 1 and stored != value:
            raise Refusal(f"{self.name} must be a whole number, not {value}")
        if value and not stored:
            raise Refusal(f"{self.name} goes in steps of 0.0001, so {value} would become 0")
        return stored

    def read(self, owner: "Tunable") -> float:
        return owner.get(self.name)

    def write(self, owner: "Tunable", value: float) -> None:
        owner.set(self.name, value)


class Tunable:
    """Holds the value of each of its PARAMETERS in `settings`, by name and in the same order."""

    PARAMETERS: "tuple[Parameter, ...]" = ()

    def __init__(self, **values: float) -> None:
        defaults = [parameter.default for parameter in self.PARAMETERS]
        self.settings: Named = named(
            "i", defaults, [parameter.name for parameter in self.PARAMETERS]
        )
        for name, value in values.items():
            slot = self._slot(name)
            self.settings[slot] = self.PARAMETERS[slot].stored(value)

    def _slot(self, name: str) -> int:
        names = [parameter.name for parameter in self.PARAMETERS]
        if name not in names:
            raise unknown("setting", name, names)
        return names.index(name)

    def get(self, name: str) -> float:
        slot = self._slot(name)
        return self.PARAMETERS[slot].ordinary(self.settings[slot])

    def set(self, name: str, value: float) -> None:
        slot = self._slot(name)
        parameter = self.PARAMETERS[slot]
        if parameter.fixed:
            raise Refusal(f"{name} sizes the agent's memory, so it can be chosen only at the start")
        self.settings[slot] = parameter.stored(value)
        self.retune()

    def retune(self) -> None:
        """Work out whatever depends on the settings. Runs after each change."""


def to_fixed(stored: int, bits: int) -> int:
    """A real-valued setting with up to 16 fraction bits."""
    return (stored // UNIT << bits) + ((stored % UNIT << bits) + UNIT // 2) // UNIT
