"""All the files that a board needs to run one recipe."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from learnling.agents import agent_class, best_for

from ..native.mpy import PROCESSORS
from ..native.robots import agent_obstacle, is_heavy
from ..project.agents import agent_names
from ..project.board_sources import AGENT, AGENT_LINK, TASK
from ..project.recipe import Recipe, checkpoint_of
from ..project.user_files import blaming
from .known_runs import module_source, runs_with, stock_runs
from .machine_code import machine_code
from .modules import PACKAGE, digest, imports, package_files, precompile

if TYPE_CHECKING:
    from learnling.parts import Wiring

USER_TASK = f"{PACKAGE}/user_task.mpy"
BESIDE = f"{PACKAGE}/beside"  # the modules that the user's task imports
SETUP = f"{PACKAGE}/setup.json"
INITIAL = f"{PACKAGE}/initial.ckpt"
KNOWN_RUNS = f"{PACKAGE}/runtime/known_runs.mpy"
START = f"{PACKAGE}/start"
MAIN = "main.py"

START_UP = b"""\
# Written by `learnling deploy --start`. A deploy without --start removes it.
import os
import time

# A deploy that is cut short can leave this file beside a robot that was not told to start.
try:
    starts = "start" in os.listdir("learnling" if "learnling" in os.listdir() else "lib/learnling")
except OSError:
    starts = False

if starts:
    print("Learning starts in 5 seconds. Ctrl-C gives the REPL.")
    time.sleep(5)

    from learnling import Robot

    robot = Robot()
    robot.learn()
"""
AT_POWER_UP = {MAIN: START_UP, START: b""}


def user_files(recipe: Recipe, sources: dict[str, str], architecture: str) -> dict[str, bytes]:
    """Precompiled, by their paths on the board."""
    names = {TASK: Path(recipe.task).name, AGENT: Path(recipe.agent).name}
    places = {TASK: USER_TASK}
    if recipe.agent_file:
        places[AGENT_LINK] = f"{PACKAGE}/agents/{recipe.agent_type().name}.mpy"
    return {
        places.get(path, f"{BESIDE}/{path.removesuffix('.py')}.mpy"): precompile(
            source, names.get(path, path), architecture
        )
        for path, source in sources.items()
    }


def bundle(
    recipe: Recipe, wiring: Wiring, architecture: str, native: bool = True
) -> dict[str, bytes]:
    """By their paths on the board. There is machine code only for a processor that we build for."""
    session = recipe.build()
    task, agent = session.task, session.agent
    of_task = {parameter.name for parameter in task.PARAMETERS}
    settings = recipe.settings.items()
    agent_settings = {name: value for name, value in settings if name not in of_task}
    setup: dict[str, object] = {
        "task": task.name,
        "agent": agent.name,
        "task_settings": {name: value for name, value in settings if name in of_task},
        "agent_settings": agent_settings,
        "wiring": wiring,
    }
    if recipe.traced:
        setup["traced"] = True
    modules = ["learnling.robot"]
    if is_heavy(type(agent)):
        # Robot(alpha=0.3) means the agent that has such a setting, so that one must be there too.
        usual = agent_class(
            best_for(task.observations, task.actions, task.balancing, task.continuing)
        )
        taken = of_task | {parameter.name for parameter in agent.PARAMETERS}
        setup["foreign_settings"] = [
            each.name for each in usual.PARAMETERS if each.name not in taken
        ]
        modules.append(usual.__module__)
    modules += [
        f"learnling.runtime.board.{signal}"
        for part in task.parts
        for way in part.ways()
        for signal in way.values()
    ]
    owners = (agent, task, *task.parts)
    modules += [kind.__module__ for each in owners for kind in type(each).__mro__]
    sources = recipe.board_sources()
    own = user_files(recipe, sources, architecture)
    modules += [module for source in sources.values() for module in imports(source)]
    if recipe.task_file:
        setup["class"] = type(task).__name__
    if beside := [path.removeprefix(f"{BESIDE}/") for path in own if path.startswith(BESIDE)]:
        setup["beside"] = beside
        modules.append("learnling.runtime.beside")
    files = dict(own)
    if recipe.load:
        files[INITIAL] = checkpoint_of(session).dump()
    files |= package_files(modules, architecture)
    # These take the place of the package's own known runs, which hold only for unedited agents.
    copied = {path.removesuffix(".mpy").removesuffix("/__init__") for path in files}
    runs = {
        name: stock_runs(name) for name in agent_names() if f"{PACKAGE}/agents/{name}" in copied
    }
    with blaming(recipe.agent_file):
        runs[agent.name] = runs_with(agent, agent_settings)
    files[KNOWN_RUNS] = precompile(module_source(runs), "known_runs.py", architecture, "-O3")
    if native and architecture in PROCESSORS and not agent_obstacle(recipe):
        files |= machine_code(recipe, wiring, architecture)
        setup["native"] = True
    unproved = (INITIAL,) if recipe.agent_file else (INITIAL, *own)
    code = b"".join(data for path, data in files.items() if path not in unproved)
    setup["build"] = digest(code)[:16]  # a new one makes the board prove itself again
    return files | {SETUP: json.dumps(setup).encode()}
