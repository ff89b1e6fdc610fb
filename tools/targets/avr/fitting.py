"""How large an agent the chip can hold and save."""

from dataclasses import replace

from learnling.errors import Refusal
from learnling.runtime.session import Session
from learnling.storage.store import CHECKPOINT_AT

from ...project.recipe import Recipe, checkpoint_of

SLOT_BYTES = 512
_BUDGET_ALONE = 1536  # leaves a quarter of the RAM for variables and the stack
_BUDGETS = range(1200, 0, -10)  # the rest of the RAM is for the task, the protocol and the stack


def weight_bytes(session: Session) -> int:
    return len(bytes(session.agent.weights))


def room_to_save(session: Session) -> int:
    """The bytes of weights that one slot of the EEPROM holds."""
    framing = checkpoint_of(session).size - weight_bytes(session)
    return SLOT_BYTES - CHECKPOINT_AT - framing


def can_save(session: Session) -> bool:
    return weight_bytes(session) <= room_to_save(session)


def largest_budget(recipe: Recipe) -> int | None:
    """The largest `budget` with which the weights can be saved, if the agent has such a setting."""
    for budget in _BUDGETS:
        try:
            session = replace(recipe.having(budget=budget), load=None).build()
        except Refusal:
            return None
        if can_save(session):
            return budget
    return None


def shrunk(recipe: Recipe) -> Recipe:
    """With a budget that can be saved, unless the user has chosen one."""
    if "budget" in recipe.settings:
        return recipe
    budget = None if can_save(replace(recipe, load=None).build()) else largest_budget(recipe)
    if not budget:
        return recipe
    try:
        recipe.having(budget=budget).build()
    except Refusal as refusal:
        raise Refusal(f"{refusal}. For this chip, train with --set budget={budget}") from None
    return recipe.having(budget=budget)


def fitted_alone(recipe: Recipe) -> Recipe:
    """With a budget that suits a replay, where the agent has the chip to itself."""
    too_large = recipe.build().agent.size() > _BUDGET_ALONE
    return recipe.having(budget=_BUDGET_ALONE) if too_large else recipe


def remedy(recipe: Recipe) -> str:
    budget = largest_budget(recipe)
    if budget and budget < recipe.settings.get("budget", budget + 1):
        return f"use --set budget={budget}"
    sizes = [parameter.name for parameter in recipe.build().agent.PARAMETERS if parameter.fixed]
    if sizes and _can_shrink(recipe):
        return f"lower {' or '.join(sizes)} with --set"
    return "no setting helps, so make the task smaller, or deploy it to a Pico"


def _can_shrink(recipe: Recipe) -> bool:
    """Whether its fixed settings can make the agent smaller, and small enough for the RAM."""
    agent = recipe.build().agent
    lowest = {each.name: each.ordinary(each.low) for each in agent.PARAMETERS if each.fixed}
    if "budget" in lowest:
        lowest["budget"] = min(_BUDGETS[0], agent.size() - 1)
    try:
        replace(recipe, load=None).having(**lowest).build()
    except Refusal:
        return False
    return True
