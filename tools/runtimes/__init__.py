"""The places where a session can run against a simulated rig."""

import importlib
from contextlib import ExitStack
from typing import Self

from learnling.errors import unknown

from ..recipe import Recipe
from ..sim.rig import Rig

# Each is the module of that name, which calls its class RUNTIME.
NAMES = ("cpython", "micropython", "pico", "avr")


class Runtime(ExitStack):
    """Runs a recipe's session, with its pins and marks wired to the rig through a Circuit."""

    def __init__(self, recipe: Recipe, rig: Rig) -> None:
        super().__init__()
        self.recipe = recipe
        self.rig = rig

    @staticmethod
    def fitted(recipe: Recipe) -> Recipe:
        """The recipe as this target runs it. A small chip shrinks `auto`."""
        return recipe

    def __enter__(self) -> Self:
        try:
            self.open()
        except BaseException:
            self.close()
            raise
        return self

    def open(self) -> None:
        """Start the target. Whatever must be released goes on this stack."""
        raise NotImplementedError

    def episode(self, learning: bool, step_limit: int) -> None:
        raise NotImplementedError

    def checkpoint(self) -> bytes:
        raise NotImplementedError

    def measurements(self) -> dict[str, float]:
        """What this runtime adds to a run's figures."""
        return {}


def runtime_type(name: str) -> type[Runtime]:
    if name not in NAMES:
        raise unknown("runtime", name, NAMES)
    found: type[Runtime] = importlib.import_module(f".{name}", __package__).RUNTIME
    return found
