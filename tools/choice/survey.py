"""What a robot would get on each board, and how it would keep time there."""

from collections import defaultdict

from learnling.errors import Refusal

from ..check.lateness import Plan, listed, survey
from ..check.timing import Form
from ..project.recipe import Recipe
from ..targets.avr.compiler import RAM_BYTES
from ..targets.avr.fitting import weight_bytes
from ..wiring.board import boards
from .fitting import Choice, Fitter


def every_board(recipe: Recipe, in_subset: bool) -> tuple[list[str], bool]:
    """The lines to print, and whether it would come late on all boards."""
    fitter, plans = Fitter(recipe), []
    fitter.compiled_form = "native" if in_subset else "agent"
    outcomes = defaultdict(list)
    for board in (boards("micropython") | (boards("avr") if in_subset else {})).values():
        small = board.family == "avr"
        try:
            choice = fitter.choose(board)
        except Refusal as reason:
            if not small:
                raise
            outcomes[f"it cannot run: {reason}."].append(board.name)
            continue
        if small and weight_bytes(choice.recipe.build()) > RAM_BYTES:
            outcomes[f"it cannot run: {choice.recipe.agent} is too large for the RAM."].append(
                board.name
            )
            continue
        form: Form = fitter.compiled_form if fitter.is_compiled_for(board) else "viper"
        plans.append(Plan(choice.recipe, board, "avr" if small else form))
        shrunk = "budget" in choice.recipe.settings.keys() - recipe.settings.keys()
        outcomes[_outcome(choice, shrunk)].append(board.name)
    lines = [f"On {listed(names)} {outcome}" for outcome, names in outcomes.items()]
    timings, hopeless = survey(plans)
    return lines + timings, hopeless


def _outcome(choice: Choice, shrunk: bool) -> str:
    effort = "" if choice.effort is None else f" at effort {choice.effort}"
    why = f", since {choice.why}" if choice.why else ""
    budget = choice.recipe.settings.get("budget")
    small = f" It may learn less well in the budget={budget:g} that fits there." if shrunk else ""
    return f"it gets {choice.recipe.agent}{effort}{why}.{small}"
