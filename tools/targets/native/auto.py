"""The device modules on CPython, until it pays to go over to machine code."""

from dataclasses import replace

from ...native.accelerator import Accelerator
from ...native.blueprint import loop_alone
from ...native.robots import blueprint_folder
from ...project.recipe import Recipe
from .runtime import Native


class Auto(Native):
    """A user's task stays in Python, where a mistake comes with its line."""

    @staticmethod
    def prepare(recipe: Recipe) -> None:
        """It may never need a build."""

    def new_accelerator(self) -> Accelerator:
        if self.recipe.task_file:
            fresh = replace(self.recipe, load=None)
            return Accelerator.of_agent(self.session.agent, lambda: fresh.build().agent)
        folder = blueprint_folder(self.recipe, self.circuit.wiring, loop_alone)
        return Accelerator(self.session.agent, folder, self.hand_over)


RUNTIME = Auto
