"""Which rig a recipe runs on. The reference rigs are in the modules named after their tasks."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from learnling.errors import Refusal

from ..project.recipe import Recipe
from ..project.sources import rig_file
from ..project.user_files import subclass_in
from ..sim.rig import Rig
from .models import shipped
lazy from ..sim.model.rig import ModelRig

RIG_OWNS = {"episodes", "inputs", "random", "settings", "task"}


def rig_in(path: Path) -> type[Rig]:
    """A rig may import the modules beside it. A ModelRig in robot_rig.py runs on robot.xml."""
    sys.path.append(str(path.absolute().parent))
    try:
        found = subclass_in(path, Rig, RIG_OWNS)
    finally:
        sys.path.pop()
    if not hasattr(found, "on_model"):
        return found
    name = getattr(found, "file", path.stem.removesuffix("_rig") + ".xml")
    placed: type[Rig] = found.on_model(path.parent / name)
    return placed


def model_file(recipe: Recipe) -> Path | None:
    """What --model names, or else what lies beside the task's file."""
    if recipe.model is not None:
        path = Path(recipe.model)
        return path if path.suffix or len(path.parts) > 1 else shipped(recipe.model)
    task = recipe.task_file
    if not task and not importlib.util.find_spec(f".{recipe.task_type().name}", __package__):
        return shipped(recipe.task)  # this robot has no equations of its own
    beside = (rig_file(task), task.with_suffix(".xml")) if task else ()
    return next((path for path in beside if path.exists()), None)


def has_rig(recipe: Recipe) -> bool:
    return recipe.task_file is None or model_file(recipe) is not None


def rig_type(recipe: Recipe) -> type[Rig]:
    name, path, task = recipe.task_type().name, model_file(recipe), recipe.task_file
    if path and path.suffix == ".py":
        return rig_in(path)
    if path:
        return _rig_on_model(path, None if task else name)
    if task:
        advice = f"write a subclass of Rig in {rig_file(task)}"
        advice = f"to simulate {task}, {advice}, or a MuJoCo model in {task.with_suffix('.xml')}"
        direct = recipe.direct_use()
        raise Refusal(f"{advice}. But {direct.limitation()}" if direct else advice)
    found: type[Rig] = _class_in(f".{name}", f"{name.title()}Rig")
    return found


def _rig_on_model(path: Path, built_in: str | None) -> type[Rig]:
    """A built-in task keeps its schedule and its score, if `models` has a module of its name."""
    if path.suffix.lower() != ".xml":
        raise Refusal(f"{path} is neither a MuJoCo model (.xml) nor a Rig's file (.py)")

    module, kind = f".models.{built_in}", ModelRig
    if built_in and importlib.util.find_spec(module, __package__):
        kind = _class_in(module, f"{built_in.title()}ModelRig")
    return kind.on_model(path)


def _class_in(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module, __package__), name)


def build_rig(recipe: Recipe, settings: dict[str, float], episodes: int | None = None) -> Rig:
    rig = rig_type(recipe)(recipe.build().task, recipe.seed, **settings)
    if episodes is not None:
        rig.learning_episodes = episodes
    return rig
