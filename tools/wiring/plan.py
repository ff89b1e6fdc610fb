"""Settle a task's wiring on a board: the user's file, then the defaults, then free pins."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnling.errors import Refusal
from learnling.parts import Part
from learnling.task import Task

from ..sim.circuit import PIN_KEYS
from .board import Board
from .file import read_wiring
from .rules import Lead, objection

if TYPE_CHECKING:
    from learnling.task import Wiring


def add_wiring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wiring", type=Path, metavar="FILE", help="TOML with your own pins and ranges"
    )


def plan_wiring(board: Board, task: Task | type[Task], path: Path | None = None) -> "Wiring":
    """The checked wiring, as device code takes it. Every pin is a number."""
    given = read_wiring(path, task.parts) if path else {}
    defaults = board.wiring.get(task.name, {})
    wiring: Wiring = {}
    usual: dict[Lead, Any] = {}
    chosen: dict[Lead, Any] = {}
    free: list[Lead] = []
    for part in task.parts:
        entry = given.get(part.name, {})
        default = defaults.get(part.name, {})
        wiring[part.name] = entry | (board.adc_window() if part.kind == "analog" else {})
        for key in _pin_keys(part, entry, default, path):
            if key in entry:
                chosen[Lead(part, key)] = entry[key]
            elif key in default:
                usual[Lead(part, key)] = default[key]
            else:
                free.append(Lead(part, key))

    placed: dict[Lead, int] = {}
    for lead, written in (usual | chosen).items():
        try:
            placed[lead] = _checked_pin(board, placed, lead, written)
        except Refusal as refusal:
            raise Refusal(f"{path or board.name}: {lead}: {refusal}") from None
    # The leads with the fewest pins to choose from go first.
    for lead in sorted(free, key=lambda lead: len(board.able(lead.ability))):
        placed[lead] = _free_pin(board, placed, lead)
    for lead, pin in placed.items():
        wiring[lead.part.name][lead.key] = pin
    return wiring


def leads(task: Task | type[Task], wiring: "Wiring") -> dict[Lead, int]:
    """Each wire of a planned wiring with its pin, in the order of the task's parts."""
    return {
        Lead(part, key): wiring[part.name][key]
        for part in task.parts
        for key in _pin_keys(part, wiring[part.name], {}, None)
    }


def _pin_keys(
    part: Part, entry: dict[str, Any], default: dict[str, Any], path: Path | None
) -> tuple[str, ...]:
    """Which of the ways to wire this part is meant."""
    ways = PIN_KEYS[part.kind]
    usual = next((keys for keys in ways if default.keys() & set(keys)), ways[0])
    named = [keys for keys in ways if entry.keys() & set(keys)] or [usual]
    if len(named) > 1 or (named[0] != usual and not entry.keys() >= set(named[0])):
        choices = ", or ".join(" and ".join(keys) for keys in ways)
        raise Refusal(f"{path}: {part.name}: give either {choices}")
    return named[0]


def _checked_pin(board: Board, placed: dict[Lead, int], lead: Lead, written: object) -> int:
    pin = board.pin(written)
    if reason := objection(board, placed, lead, pin):
        raise Refusal(reason)
    return pin


def _free_pin(board: Board, placed: dict[Lead, int], lead: Lead) -> int:
    for pin in board.able(lead.ability):
        if not objection(board, placed, lead, pin):
            return pin
    raise Refusal(f"the {board.title} has no pin left for {lead}")
