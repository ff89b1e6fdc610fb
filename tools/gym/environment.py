"""Open a Gymnasium environment, or say in one line why it will not do."""

import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import gymnasium

from learnling.choices import Unknown
from learnling.errors import Fault, Refusal
from learnling.parameters import Parameter

from ..project.recipe import Recipe
from .flat_space import objection_to

Environment = gymnasium.Env[Any, Any]
STEP_LIMIT = Parameter("step_limit", 1000, 1, 10**9, "of an episode, if Gymnasium knows of none")


def blame(error: Exception) -> str:
    """One line, with the place where the error arose."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return " ".join(f"{place.filename}:{place.lineno}: {type(error).__name__}: {error}".split())


def blamed(method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    try:
        return method(*arguments, **keywords)
    except Exception as error:
        raise Fault(f"the environment failed at {blame(error)}") from error


def open_environment(recipe: Recipe) -> Environment:
    name = recipe.task
    keywords: dict[str, Any] = {} if recipe.model is None else {"model": recipe.model}
    if keywords and not name.rpartition(":")[2].startswith("learnling/"):
        raise Refusal(f"--model is for our own rigs, such as learnling/Beam-v0, not for {name}")
    # The module of a "module:Name-v0" id may be in the current folder, as with `python -m`.
    if "" not in sys.path:
        sys.path.append("")
    try:
        with warnings.catch_warnings(action="ignore"):
            environment = gymnasium.make(name, **keywords, disable_env_checker=True)
    except gymnasium.error.NameNotFound:
        raise Unknown(f"unknown environment '{name}'", name, list(gymnasium.registry)) from None
    except Refusal:
        raise
    except (gymnasium.error.Error, ImportError) as error:
        raise Refusal(" ".join(f"cannot make '{name}': {error}".split())) from error
    except Exception as error:
        raise Refusal(f"cannot make '{name}': {blame(error)}") from error
    roles = {"observations": environment.observation_space, "actions": environment.action_space}
    for role, space in roles.items():
        if kind := objection_to(space):
            environment.close()
            allowed = "Box, Discrete, MultiDiscrete or MultiBinary, alone or in a Tuple or a Dict"
            raise Refusal(f"{name} has {kind} {role}: they must be {allowed}")
    return environment
