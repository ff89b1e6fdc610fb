"""The reference rigs, each in the module that is named after its task."""

import importlib

from learnling.errors import Refusal

from ..recipe import Recipe
from ..sim.rig import Rig
from ..user_files import subclass_in


def rig_type(recipe: Recipe) -> type[Rig]:
    """The model of a user's robot.py is in robot_rig.py, which never goes to the board."""
    if recipe.task_file:
        model = recipe.task_file.with_stem(recipe.task_file.stem + "_rig")
        if not model.exists():
            raise Refusal(f"to simulate {recipe.task_file}, write a subclass of Rig in {model}")
        return subclass_in(model, Rig)
    name = recipe.task_type().name
    found: type[Rig] = getattr(
        importlib.import_module(f".{name}", __package__), f"{name.title()}Rig"
    )
    return found
