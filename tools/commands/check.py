"""learnling check: look for the usual mistakes in a task's file, and in an agent's."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from learnling.errors import Refusal
from learnling.parts import Part
from learnling.task import Task

from ..check.agent_trial import agent_mistakes
from ..check.allocation import allocation_mistake
from ..check.spelling import misspellings
from ..check.trial import STEPS, Trial
from ..check.wandering import stand_in_rig
from ..choice.fitting import unfitted
from ..choice.survey import every_board
from ..deploy.bundle import user_files
from ..native.robots import agent_obstacle, is_heavy
from ..project.absent import Unanswered
from ..project.beside import Modules
from ..project.folder import folder_of
from ..project.names import FINAL_METHODS
from ..project.recipe import Recipe
from ..project.sources import tree_of
from ..project.user_files import TRY_CHECK, blaming, import_mistakes
from ..rigs import has_rig, model_file, rig_type
from ..sim.chips import Chip, chip_type
from ..sim.circuit import plain_wiring
from ..sim.rig import Rig
from ..targets.avr.firmware import wired_session
from ..toolchains import INSTALL_LINES
from ..translate import check_subset
from ..translate.limits import survey_task
from . import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    options.add_agent_name(parser)
    options.add_model(parser)
    options.add_assignments(parser, "--set", "a setting of the agent or the task")
    options.add_load(parser)


def run(arguments: argparse.Namespace) -> None:
    asked = Recipe.from_arguments(arguments)
    try:
        recipe = unfitted(asked)
        for line in (misspelt := list(_misspellings(recipe))):
            print(line)  # at once, since it may be why the trial fails
        trial, whole = _try_out(recipe)
    except Refusal as refusal:
        if str(refusal).endswith(TRY_CHECK):
            raise Refusal(str(refusal).removesuffix(TRY_CHECK)) from None
        raise
    mistakes = [f"{recipe.task}: {mistake}" for mistake in trial.mistakes.values()]
    direct = recipe.direct_use()
    lacking = [mistake for file in recipe.board_files for mistake in import_mistakes(file)]
    agents_own = list(agent_mistakes(recipe)) if recipe.agent_file and not lacking else []
    mistakes += agents_own
    if lacking:
        mistakes += lacking
    elif direct or not whole:
        user_files(recipe, recipe.board_sources(), "armv6m")  # for its refusals
        if whole:
            print("Allocation was not checked, since that needs a board's hardware.")
    elif not shutil.which("micropython"):
        print(f"Allocation was not checked. That needs: {INSTALL_LINES['micropython']}")
    elif mistake := allocation_mistake(recipe, trial):
        mistakes.append(mistake)
    in_subset = False
    if not trial.rewards_are_whole:
        whole = False  # all else would only say so again
    elif direct:
        print(*direct.doubts(), direct.limitation(), sep="\n")
    else:
        verdict, in_subset = _verdict_on_the_subset(recipe)
        print(verdict)
    if whole and not agents_own:
        lines, hopeless = every_board(asked, in_subset)
        print(*lines, sep="\n")
        if hopeless:
            mistakes.append(f"{recipe.task}: step too slow: its work fits its period on no board.")
    for mistake in mistakes:
        print(mistake)
    if count := len(mistakes) + len(misspelt):
        raise Refusal(f"found {count} mistake{'s' * (count > 1)}")
    print("No mistakes found." if whole else "No mistakes found in what could be checked.")


def _misspellings(recipe: Recipe) -> Iterator[str]:
    trees = list(recipe.own_trees().values())
    model = model_file(recipe)
    if model and model.suffix == ".py":
        trees.append(tree_of(model))
        yield from misspellings(rig_type(recipe), _public(Rig), trees)
    yield from misspellings(recipe.task_type(), _public(Task) | {"ended", "doubtful"}, trees)


def _public(base: type) -> set[str]:
    return {name for name in dir(base) if not name.startswith("_")} - FINAL_METHODS


def _try_out(recipe: Recipe) -> tuple[Trial, bool]:
    """The trial, and whether it ran to its end."""
    modelled = has_rig(recipe)
    with blaming(recipe.own_file):
        task = recipe.build().task
        trial = Trial(task, stand_in_rig(recipe, task), _watched_modules(recipe))
        direct = recipe.direct_use()
        reason = None if modelled else _unanswered_bus(task)
        whole = False
        with suppress(Unanswered):
            if not (reason or (direct and direct.cut_short)):
                trial.run()
                whole = True
    if whole:
        print(f"Ran {STEPS} random steps on {'its rig' if modelled else 'made-up readings'}.")
        return trial, True
    reason = reason or "they need answers from a board's hardware"
    print(f"Its steps and their allocation were not checked, since {reason}.")
    return trial, False


def _unanswered_bus(task: Task) -> str | None:
    """No reading can be made up for a chip whose registers are unknown."""
    for part in task.parts:
        unknown = chip_type(part) is Chip and type(part).simulate is Part.simulate
        if unknown and "i2c" in part.ways()[0].values():
            return f"{type(part).__name__} has no `simulate` to give its registers"
    return None


def _watched_modules(recipe: Recipe) -> list[ModuleType]:
    if not recipe.task_file:
        return [sys.modules[recipe.task_type().__module__]]
    modules, loaded = Modules(recipe.task_file), folder_of(recipe.task_file).modules
    return [loaded[path] for path in modules.trees if path in loaded]


def _verdict_on_the_subset(recipe: Recipe) -> tuple[str, bool]:
    if not recipe.agent_file and is_heavy(recipe.agent_type()):
        # It keeps to the subset, and takes far longer to follow than any task.
        light = replace(recipe, agent="auto", settings=recipe.task_settings(), load=None)
        with suppress(Refusal):
            light.build()
            recipe = light
    try:
        session, _ = wired_session(recipe, plain_wiring(recipe.build().task))
        check_subset(session)
    except Refusal as reason:
        elsewhere = "On other boards, only its agent can be machine code."
        if agent_obstacle(recipe):
            elsewhere = "On other boards it runs as Python, at a twentieth of the speed or less."
        return f"It cannot be built for the AVR: {reason}\n{elsewhere}", False
    verdict = ["It keeps to the integer subset. `learnling avr` says whether it fits the chip."]
    limits = [each for each in survey_task(session.task).limits if not each.source.ours]
    for path in dict.fromkeys(each.source.path for each in limits):
        lines = sorted({each.node.lineno for each in limits if each.source.path == path})
        where = "" if Path(path) == Path(recipe.task).absolute() else f" of {path}"
        verdict.append(
            f"Nothing bounds the numbers in line{'s' * (len(lines) > 1)} "
            f"{', '.join(map(str, lines))}{where}. If they keep growing, MicroPython allocates "
            "from 2**30 up, and in the end every target stops with a fault."
        )
    return "\n".join(verdict), True
