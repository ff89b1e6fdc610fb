"""Open a Gymnasium environment, or say in one line why it will not do."""

import sys
import warnings
from typing import Any

import gymnasium
from gymnasium import spaces

from learnling.errors import Refusal, Unknown

Environment = gymnasium.Env[Any, Any]


def one_line(thing: object) -> str:
    return " ".join(str(thing).split())


def open_environment(name: str) -> Environment:
    # The module of a "module:Name-v0" id may be in the current folder, as with `python -m`.
    if "" not in sys.path:
        sys.path.append("")
    try:
        with warnings.catch_warnings(action="ignore"):
            environment = gymnasium.make(name, disable_env_checker=True)
    except gymnasium.error.NameNotFound:
        raise Unknown(f"unknown environment '{name}'", name, list(gymnasium.registry)) from None
    except Exception as error:
        raise Refusal(f"cannot make '{name}': {one_line(error)}") from error
    observations, actions = environment.observation_space, environment.action_space
    if not isinstance(observations, spaces.Box):
        problem = f"{type(observations).__name__} observations: they must be a Box"
    elif not isinstance(actions, spaces.Box | spaces.Discrete):
        problem = f"{type(actions).__name__} actions: they must be Discrete or a Box"
    else:
        return environment
    environment.close()
    raise Refusal(f"{name} has {problem}")
