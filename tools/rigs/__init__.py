"""The reference rigs, each in the module that is named after its task."""

import importlib

from learnling.errors import Refusal

from ..recipe import Recipe
from ..sim.rig import Rig
from ..user_files import rig_file, rig_in


def has_rig(recipe: Recipe) -> bool:
    return recipe.task_file is None or rig_file(recipe.task_file).exists()


def rig_type(recipe: Recipe) -> type[Rig]:
    name = recipe.task_type().name
    if recipe.task_file:
        model = rig_file(recipe.task_file)
        if not has_rig(recipe):
            raise Refusal(f"to simulate {recipe.task_file}, write a subclass of Rig in {model}")
        return rig_in(model)
    found: type[Rig] = getattr(
        importlib.import_module(f".{name}", __package__), f"{name.title()}Rig"
    )
    return found
