"""A user's files as MicroPython is to run them."""

import ast
from pathlib import Path

from learnling.agent import Agent
from learnling.errors import Refusal
from learnling.task import Task

from ..translate.limits import Survey, guarded_source, survey_of
from .beside import Modules
from .direct import DirectUse
from .folder import VIPER_NAMES, folder_of, is_driver
from .imports import BUILT_IN
from .sources import source_in

TASK = "user_task.py"
AGENT = "user_agent.py"
AGENT_LINK = "user_agent_link.py"  # on a board, it lies among our agents, under the agent's name


def board_sources(file: Path, owner: Task | Agent) -> dict[str, str]:
    """By their paths within the file's folder, but for the file itself, which is TASK or AGENT."""
    modules, loaded = Modules(file), folder_of(file).modules
    for path, name in modules.imported.items():
        if name in BUILT_IN or f"{name}.py" in (TASK, AGENT, AGENT_LINK):
            raise Refusal(f"{path}: a board has its own module named {name}: rename this one")
    direct = DirectUse(file).limitation()
    limits, functions = Survey([], set()) if direct else survey_of(owner)
    in_c = {Path(function.path) for function in functions}

    def text_of(path: Path) -> str:
        if path not in modules.trees:
            return ""  # it makes a package of a plain folder
        foreign = path != modules.task_file and is_driver(modules, path)
        if path not in in_c and (foreign or _casts_in_viper(modules.trees[path])):
            return source_in(path)  # it may count on MicroPython's ways, or on viper's speed
        return guarded_source(str(path), vars(loaded[path]) if path in loaded else {}, limits)

    sources = {
        path.relative_to(modules.folder).as_posix(): text_of(path) for path in modules.imported
    }
    kind, main = type(owner).__name__, TASK if isinstance(owner, Task) else AGENT
    if modules.task_file in modules.imported:  # it must not run twice, under two names
        sources[main] = f"from {file.stem} import {kind}"
    else:
        sources[main] = text_of(modules.task_file)
    if main == AGENT:
        sources[AGENT_LINK] = (
            f"from {AGENT.removesuffix('.py')} import {kind} as Own\n"
            f"Own.name, Own.is_own = {owner.name!r}, True\n"
            f"globals()[{owner.name.capitalize()!r}] = Own\n"
        )
    return sources


def _casts_in_viper(tree: ast.Module) -> bool:
    """Guarded code is bytecode, which has viper's names only if it imports them."""
    used, bound = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name)) if name in VIPER_NAMES:
                used.add(name)
            case ast.alias(name) | ast.FunctionDef(name) | ast.Name(name, ast.Store()):
                bound.add(name)
    return bool(used - bound)
