"""The files that make a deployed robot run as machine code."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnling.agent import Agent
from learnling.runtime.installation import MACHINE_CODE
from learnling.runtime.replay import problem_of, replay

from ..native.blueprint import Blueprint, declaration, whole_robot
from ..native.cache import built, folder_for
from ..native.mpy import FILES, PROCESSORS, warming_for, write_module
from ..native.robots import blueprint_of, is_heavy, is_repeatable
from ..project.recipe import Recipe
from ..sim.intermediary import Intermediary
from .modules import PACKAGE

if TYPE_CHECKING:
    from learnling.parts import Wiring

FOLDER = f"{PACKAGE}/{MACHINE_CODE}"
MOST_TWIN_BYTES = 24576  # a Pico cannot hold a larger agent twice, and a self-test too
PATHS = [FOLDER + name for name in (*FILES, "state", "table", "layout", "run")]


def _compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=list).encode()


def files_of(blueprint: Blueprint, architecture: str, **facts: object) -> dict[str, bytes]:
    """By their paths on the board."""

    def build(folder: Path) -> None:
        write_module(blueprint.source, architecture, folder)

    folder = built(folder_for(blueprint.source, architecture), build)
    words = blueprint.words(PROCESSORS[architecture].pointer_bytes)
    contents = [
        *((folder / name).read_bytes() for name in FILES),
        blueprint.state,
        b"\n".join(map(_compact, blueprint.table)),
        _compact(blueprint.layout | facts | {"words": words}),
    ]
    return dict(zip(PATHS[:-1], contents, strict=True))


class _KnownRun(Intermediary):
    """Notes an agent's calls for `learnling.runtime.proof`."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self.lines: list[bytes] = []

    def call(self, name: str, *given: Any) -> Any:
        action = super().call(name, *given)
        self.lines.append(_compact([self.learning, name, given, action]))
        return action


def _shell_of(agent: Agent) -> dict[str, object]:
    """All that `learnling.repl.shell` knows of the agent."""
    parameters = [[*declaration(parameter), parameter.saved] for parameter in agent.PARAMETERS]
    return {"parameters": parameters, "layout": agent.layout(), "size": agent.size()}


def machine_code(recipe: Recipe, wiring: Wiring, architecture: str) -> dict[str, bytes]:
    blueprint = blueprint_of(recipe, wiring, whole_robot, partial(warming_for, architecture))
    run: Any = _KnownRun(replace(recipe, seed=0, load=None).build().agent)
    replay(run)
    known = {PATHS[-1]: b"\n".join([*run.lines, b"[]", bytes(run.weights)])}
    spaces = problem_of(run.agent.observations, run.agent.actions)[:3]
    facts: dict[str, object] = {"repeatable": is_repeatable(recipe), "spaces": spaces}
    both = run.agent.observations, run.agent.actions
    facts["names"] = [(space.names, getattr(space, "units", ())) for space in both]
    if is_heavy(type(run.agent)) or run.agent.size() > MOST_TWIN_BYTES:
        facts["shell"] = _shell_of(run.agent)
    return files_of(blueprint, architecture, **facts) | known


def layout_in(files: dict[str, bytes]) -> dict[str, Any]:
    """Empty, if these files have no machine code."""
    layout: dict[str, Any] = json.loads(files.get(FOLDER + "layout", "{}"))
    return layout
