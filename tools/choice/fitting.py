"""Settle a recipe's agent and effort for one board, and put the outcome in one line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from learnling.errors import Fault, Refusal

from ..check.agent_trial import require_sound_actions
from ..check.effort import Demand, demand_of, effort_of, least_effort
from ..check.timing import COMFORTABLE, Form
from ..native.blueprint import loop_alone
from ..native.mpy import PROCESSORS
from ..native.robots import agent_obstacle, blueprint_of, is_heavy
from ..project.agents import agent_type
from ..project.recipe import Recipe
from ..sim.circuit import plain_wiring
from ..targets.avr.fitting import shrunk
from ..wiring.board import Board
from .rule import Declared, Pick, pick


@dataclass(frozen=True)
class Choice:
    recipe: Recipe  # with its agent named, and any effort that had to be lowered
    why: str | None  # `auto` is this agent
    lowered_for: str | None = None  # the title of the board that cannot afford the default effort

    @property
    def effort(self) -> int | None:
        setting = effort_of(self.recipe.agent_type())
        return int(self.recipe.settings.get("effort", setting.default)) if setting else None

    def lines(self) -> list[str]:
        """One, or none if all is as the user said."""
        agent, said = self.recipe.agent, []
        if self.why:
            said.append(f"auto chose {agent}, since {self.why}.")
        if self.lowered_for:
            whose = "Its" if said else f"{agent}'s"
            said.append(f"{whose} effort is lowered to {self.effort}, for the {self.lowered_for}.")
        return [" ".join(said)] if said else []

    def as_json(self) -> dict[str, Any]:
        facts = {"agent": self.recipe.agent, "why": self.why}
        return facts | {"effort": self.effort, "effort_lowered": bool(self.lowered_for)}


def unfitted(recipe: Recipe) -> Recipe:
    """With the agent for a board that can afford any. That is quick to find, to check the input."""
    return replace(recipe, agent=pick(recipe, Declared.by(recipe.task_type())).agent)


class Fitter:
    """For one recipe on any boards. It measures only what a choice turns on, and that once."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.demands: dict[str, Demand] = {}

    def choose(self, board: Board, native: bool = True, saved: Sequence[str] = ()) -> Choice:
        native = native and self.is_compiled_for(board)
        return self.fit(self.pick(board, native, saved), board, native)

    def is_compiled_for(self, board: Board) -> bool:
        return runs_machine_code(board) and not self.agent_obstacle

    @cached_property
    def agent_obstacle(self) -> str | None:
        return agent_obstacle(self.recipe)

    def pick(self, board: Board, native: bool, saved: Sequence[str] = ()) -> Pick:
        def obstacle(agent: str) -> str | None:
            if not is_heavy(agent_type(agent)):
                return None
            if board.family == "avr":
                return f"{agent} is too large for the AVR"
            if not native:
                return f"{agent} needs machine code"
            effort = self.affordable(replace(self.recipe, agent=agent), board, True)
            if effort < least_effort(agent_type(agent)):
                return f"{agent} would take over {COMFORTABLE:.0%} of the period"
            return None

        return pick(self.recipe, Declared.by(self.recipe.task_type()), obstacle, saved)

    def fit(self, picked: Pick, board: Board, native: bool) -> Choice:
        recipe = replace(self.recipe, agent=picked.agent)
        kind = recipe.agent_type()
        if board.family == "avr":
            if is_heavy(kind):
                raise Refusal(_too_large(self.recipe, picked.agent))
            recipe = shrunk(recipe) if picked.why else recipe
        recipe.build()  # bad input is refused before any work
        require_sound_actions(recipe)
        setting = effort_of(kind)
        if not setting or "effort" in recipe.settings:
            return Choice(recipe, picked.why)
        effort = max(self.affordable(recipe, board, native), least_effort(kind))
        if effort >= setting.default:
            return Choice(recipe, picked.why)
        return Choice(recipe.having(effort=effort), picked.why, board.title)

    def affordable(self, recipe: Recipe, board: Board, native: bool) -> int:
        demand = self.demand(recipe)
        if not native:
            return demand.affordable(board, "avr" if board.family == "avr" else "viper")
        whole, alone = demand.affordable(board, "native"), demand.affordable(board, "agent")
        return alone if whole != alone and self.compiled_form == "agent" else whole

    def demand(self, recipe: Recipe) -> Demand:
        settings = {name: to for name, to in recipe.settings.items() if name != "effort"}
        key = repr((recipe.agent, settings))
        if key not in self.demands:
            # Deploy knows no seed and no --model, and `sim` must come to the same effort.
            plain = Recipe(recipe.task, recipe.agent, settings)
            self.demands[key] = demand_of(plain)
        return self.demands[key]

    @cached_property
    def compiled_form(self) -> Form:
        """It takes a translation to find out."""
        if not self.recipe.task_file:
            return "native"
        plain = Recipe(self.recipe.task, settings=self.recipe.task_settings())
        try:
            layout = blueprint_of(plain, plain_wiring(plain.build().task), loop_alone).layout
        except Fault, Refusal, OSError:
            return "agent"
        return "agent" if "reason" in layout else "native"


def runs_machine_code(board: Board) -> bool:
    """Under MicroPython."""
    return any(architecture in PROCESSORS for architecture in board.architectures)


def _too_large(recipe: Recipe, agent: str) -> str:
    if recipe.load and recipe.maker() == agent:
        return (
            f"{recipe.load} is for {agent}, which is too large for the AVR: deploy it to a Pico, "
            "or train for this chip with `learnling sim --runtime avr`"
        )
    return f"{agent} is too large for the AVR: leave out --agent, or deploy to a Pico"
