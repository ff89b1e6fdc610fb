"""The blueprint of a recipe: of all of its robot if that can be, or else of its agent."""

import ast
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from learnling.agent import Agent
from learnling.errors import Refusal
from learnling.runtime.session import Session

from ..project.beside import Modules, live_nodes
from ..project.recipe import Recipe
from ..project.user_files import blaming
from .blueprint import Blueprint, agent_alone
from .cache import built, folder_for

if TYPE_CHECKING:
    from learnling.parts import Wiring

Planner = Callable[[Session, "Wiring"], Blueprint]

# Code that uses nothing else does the same wherever and whenever it runs.
_PURE = {
    "learnling",
    "array",
    "collections",
    "math",
    "micropython",
    "struct",
    "typing",
    "__future__",
}
_IMPURE = {"open", "input", "eval", "exec", "__import__"}


def is_repeatable(recipe: Recipe) -> bool:
    """Whether making the task and the agent is sure to leave on a board what it leaves here."""
    return all(map(_is_pure, recipe.own_modules()))


def _is_pure(modules: Modules) -> bool:
    imported = {name for path in modules.trees for name in modules.imports_of(path)}
    own = {name.partition(".")[0] for name in modules.imported.values()}
    nodes = (node for tree in modules.trees.values() for node in live_nodes(tree))
    return {name.partition(".")[0] for name in imported} <= _PURE | own and not any(
        isinstance(node, ast.Name) and node.id in _IMPURE for node in nodes
    )


def is_heavy(agent_type: type[Agent]) -> bool:
    """Whether it is practical only as machine code."""
    return getattr(agent_type, "least_effort", 0) > 0


def sources_of(recipe: Recipe) -> list[tuple[Path, bytes]]:
    return [(path, path.read_bytes()) for path in recipe.own_trees()]


def agent_obstacle(recipe: Recipe) -> str | None:
    """Why a user's own agent cannot be machine code, if it cannot."""
    try:
        if recipe.agent_file:
            agent_blueprint(replace(recipe, seed=0, load=None).build().agent)
    except Refusal as reason:
        return str(reason)
    return None


def blueprint_folder(recipe: Recipe, wiring: Wiring, planner: Planner) -> Path:
    sources, settings = sources_of(recipe), sorted(recipe.settings.items())
    choices = recipe.task, recipe.agent, recipe.traced
    return folder_for(planner.__name__, choices, sources, settings, wiring)


def blueprint_of(
    recipe: Recipe,
    wiring: Wiring,
    planner: Planner,
    meanwhile: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> Blueprint:
    """It serves any seed and any weights. Its layout's `reason` says why the task is left out."""
    fresh = replace(recipe, seed=0, load=None)

    def plan() -> Blueprint:
        session = fresh.build()
        try:
            fresh.require_only_parts()
            with blaming(recipe.task_file), meanwhile():
                return planner(session, wiring)
        except Refusal as reason:
            blueprint = agent_alone(fresh.build().agent)
            blueprint.layout["reason"] = str(reason)
            return blueprint

    if not is_repeatable(recipe):
        return plan()
    return Blueprint.read(
        built(blueprint_folder(recipe, wiring, planner), lambda at: plan().write(at))
    )


def agent_folder(agent: Agent) -> Path:
    spaces = [
        (type(space).__name__, space.layout()) for space in (agent.observations, agent.actions)
    ]
    numbers = {name: value for name, value in vars(agent).items() if isinstance(value, int)}
    own = Modules(Path(inspect.getfile(type(agent)))).trees if hasattr(agent, "is_own") else ()
    sources = [(path, path.read_bytes()) for path in own]
    return folder_for(agent.name, sources, spaces, list(agent.settings), agent.continuing, numbers)


def agent_blueprint(fresh: Agent) -> Blueprint:
    """For an agent that has taken no step. It serves any seed and any weights."""
    return Blueprint.read(built(agent_folder(fresh), lambda at: agent_alone(fresh).write(at)))
