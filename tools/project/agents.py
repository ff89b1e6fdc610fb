"""The agent that --agent means: one of ours by its name, or the user's own by its file."""

import importlib
import pkgutil
import re
from array import array
from pathlib import Path

import learnling.agents
from learnling.agent import Agent
from learnling.agents import agent_class
from learnling.choices import unknown
from learnling.errors import Refusal
from learnling.parameters import Parameter

from .beside import Modules
from .user_files import subclass_in

MOST_WEIGHTS = 65535  # that a checkpoint can count
_AGENT_OWNS = {"settings", "sound"}
_MODULES = [module.name for module in pkgutil.iter_modules(learnling.agents.__path__)]


def agent_names() -> list[str]:
    """Ours. Any other module there is a base for some of them."""
    return list(filter(is_ours, _MODULES))


def is_ours(name: str) -> bool:
    return name in _MODULES and hasattr(
        importlib.import_module(f"learnling.agents.{name}"), name.capitalize()
    )


def agent_file(agent: str) -> Path | None:
    path = Path(agent)
    return path if path.suffix == ".py" or len(path.parts) > 1 else None


def agent_type(agent: str) -> type[Agent]:
    if path := agent_file(agent):
        return _agent_in(path)
    if not is_ours(agent):
        if Path(f"{agent}.py").is_file():
            raise Refusal(f"unknown agent '{agent}': for your own, give {agent}.py")
        raise unknown("agent", agent, (*agent_names(), "auto"))
    return agent_class(agent)


def _agent_in(path: Path) -> type[Agent]:
    Modules(path)  # which refuses a file that the tools cannot read
    found = subclass_in(path, Agent, _AGENT_OWNS)
    if missing := [at for at in ("start", "step", "end") if getattr(found, at) is vars(Agent)[at]]:
        raise Refusal(f"{path}: {found.__name__} needs the method {missing[0]}")
    parameters = found.PARAMETERS
    if not (isinstance(parameters, tuple) and all(isinstance(at, Parameter) for at in parameters)):
        raise Refusal(f"{path}: PARAMETERS must be a tuple of Parameter. One alone needs a comma")
    # Its name becomes that of a module and of files on the board.
    name = re.sub(r"\W", "_", str(vars(found).get("name") or path.stem).lower(), flags=re.ASCII)
    found.name = f"my_{name}" if name in (*_MODULES, "auto") else name
    found.is_own = True  # type: ignore[attr-defined]
    return found


def require_weights(agent: Agent, path: Path) -> None:
    weights = getattr(agent, "weights", None)
    if not hasattr(agent, "settings"):
        raise Refusal(f"{path}: __init__ must call super().__init__ with its own arguments")
    if not (isinstance(weights, array) and weights.typecode == "H"):
        raise Refusal(f"{path}: __init__ must set self.weights = words(N), for all that it learns")
    if not 0 < len(weights) <= MOST_WEIGHTS:
        raise Refusal(f"{path}: an agent has 1 to {MOST_WEIGHTS:,} weights, not {len(weights):,}")
