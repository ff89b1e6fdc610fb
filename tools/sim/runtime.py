"""What a target offers, so that a session can run there against a simulated rig."""

from contextlib import ExitStack
from typing import Self

from ..project.recipe import Recipe
from .rig import Rig


class Runtime(ExitStack):
    """Runs a recipe's session, with its pins and marks wired to the rig through a Circuit."""

    # `auto` and the effort are as on this board, so that a checkpoint from here can go there.
    board = ("pico", "micropython")
    takes_heavy_agents = True

    def __init__(self, recipe: Recipe, rig: Rig) -> None:
        super().__init__()
        self.recipe = recipe
        self.rig = rig

    @staticmethod
    def prepare(recipe: Recipe) -> None:
        """Do once what all the seeds of a sweep need."""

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
