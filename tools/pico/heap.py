"""The heap that a deployment takes on the emulated Pico, code included."""

from dataclasses import dataclass

from ..deploy.bundle import bundle
from ..recipe import Recipe
from ..wiring.board import board_named
from ..wiring.plan import plan_wiring
from .emulator import Pico


@dataclass
class Heap:
    learner: int  # a task and its agent, with the package's modules that they load
    robot: int  # Robot(): those, with drivers, saving, the serial protocol and the REPL's calls


def heap_use(recipe: Recipe) -> Heap:
    """For a built-in task with its default settings."""
    session = recipe.build()
    task, agent = type(session.task), type(session.agent)
    files = bundle(recipe, plan_wiring(board_named("pico", "micropython"), task), "armv6m")
    learner = (
        f"from {task.__module__} import {task.__name__}\n"
        f"from {agent.__module__} import {agent.__name__}\n"
        f"task = {task.__name__}()\n"
        f"agent = {agent.__name__}(task.observations, task.actions)"
    )
    sizes = []
    for source in (learner, "from learnling import Robot; robot = Robot()"):
        with Pico(files) as pico:
            sizes.append(pico.heap_taken_by(source))
    return Heap(*sizes)
