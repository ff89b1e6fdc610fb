"""Settle a task's wiring on a board: the user's file, then the defaults, then free pins."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnling.errors import Refusal
from learnling.parts import Part
from learnling.task import Task

from .board import Board
from .file import read_wiring
from .rules import Lead, leads_of, objection, shortage

if TYPE_CHECKING:
    from learnling.parts import Wiring


def add_wiring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wiring", type=Path, metavar="FILE", help="TOML with your own pins and ranges"
    )
    parser.add_argument(
        "--diagram", type=Path, metavar="FILE", help="draw the wiring there, as an SVG"
    )


def plan_wiring(board: Board, task: Task | type[Task], path: Path | None = None) -> Wiring:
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
        wanted = _leads(part, entry, default, path)
        analog = any(lead.signal == "analog" for lead in wanted)
        wiring[part.name] = entry | (board.adc_window() if analog else {})
        for lead in wanted:
            if lead.key in entry:
                chosen[lead] = entry[lead.key]
            elif lead.key in default:
                usual[lead] = default[lead.key]
            else:
                free.append(lead)

    placed: dict[Lead, int] = {}
    for lead, written in (usual | chosen).items():
        try:
            placed[lead] = _checked_pin(board, placed, lead, written)
        except Refusal as refusal:
            raise Refusal(f"{path or board.name}: {lead}: {refusal}") from None
    # The leads with the fewest pins to choose from go first.
    for lead in sorted(free, key=lambda lead: len(board.able(lead.ability))):
        if lead not in placed:
            # The two lines of a bus are chosen together, as each narrows the other's choice.
            lines = [each for each in free if each.part is lead.part and each.signal == "i2c"]
            placed = _on_free_pins(board, placed, lines if lead in lines else [lead])
    for lead, pin in placed.items():
        wiring[lead.part.name][lead.key] = pin
    return wiring


def leads(task: Task | type[Task], wiring: Wiring) -> dict[Lead, int]:
    """Each wire of a planned wiring with its pin, in the order of the task's parts."""
    return {
        lead: wiring[part.name][lead.key]
        for part in task.parts
        for lead in leads_of(part, part.channels(wiring[part.name]))
    }


def _leads(
    part: Part, entry: dict[str, Any], default: dict[str, Any], path: Path | None
) -> list[Lead]:
    """Of the ways to wire this part: the usual one, unless the entry gives all pins of another."""
    ways = [leads_of(part, way, entry) for way in part.ways()]
    keys = [{lead.key for lead in way} for way in ways]
    usual = next((at for at, each in enumerate(keys) if each == default.keys()), 0)
    named = entry.keys() - part.ranges.keys()
    if named in keys:
        return ways[keys.index(named)]
    if named <= keys[usual]:
        return ways[usual]
    choices = ", or ".join(" and ".join(lead.key for lead in way) for way in ways)
    raise Refusal(f"{path}: {part.name}: give either {choices}")


def _checked_pin(board: Board, placed: dict[Lead, int], lead: Lead, written: object) -> int:
    pin = board.pin(written)
    if reason := objection(board, placed, lead, pin):
        raise Refusal(reason)
    return pin


def _on_free_pins(board: Board, placed: dict[Lead, int], wanted: list[Lead]) -> dict[Lead, int]:
    if not wanted:
        return placed
    lead, *rest = wanted
    refusal = None
    for pin in board.able(lead.ability):
        if not objection(board, placed, lead, pin):
            try:
                return _on_free_pins(board, placed | {lead: pin}, rest)
            except Refusal as further:
                refusal = refusal or further
    raise refusal or Refusal(shortage(board, placed, lead))
