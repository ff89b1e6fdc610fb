"""Wire a task's parts around the pins that its own code uses."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from learnling.parts import keys_of

from ..project.direct import DirectUse
from ..project.recipe import Recipe
from ..wiring.board import WIDER, Board
from ..wiring.file import read_wiring
from ..wiring.plan import leads, plan_wiring

if TYPE_CHECKING:
    from learnling.parts import Wiring

I2C_LINES = keys_of("", "i2c")


def direct_pins(board: Board, direct: DirectUse) -> dict[int, str]:
    """Each pin that the task's code was seen to take, with the place."""
    analog = sorted(board.able("analog"))
    pins: dict[int, str] = {}
    for use, place in direct.uses().items():
        if use.pin is not None:
            # A Pico's ADC also answers to the number of its channel.
            by_channel = use.kind == "ADC" and use.pin not in analog and use.pin < len(analog)
            pins.setdefault(analog[use.pin] if by_channel else use.pin, place)
    return pins


def doubts_on(board: Board, direct: DirectUse) -> list[str]:
    """What the user should look into before the robot runs."""
    return direct.doubts() + [
        f"{place} takes {board.label(pin)}, which {reason}."
        for pin, place in direct_pins(board, direct).items()
        for reason, pins in board.reserved.items()
        if pin in pins
    ]


def plan_around(board: Board, recipe: Recipe, path: Path | None = None) -> Wiring:
    task = recipe.build().task
    wiring = plan_wiring(board, task, path)
    if not recipe.task_file:
        return wiring
    direct = DirectUse(recipe.task_file)
    given = read_wiring(path, task.parts) if path else {}
    chosen = {
        pin: lead.signal
        for lead, pin in leads(task, wiring).items()
        if lead.key in given.get(lead.part.name, {})
    }
    # The user may share a bus, and knows better than a guess from the text.
    taken = {pin: at for pin, at in direct_pins(board, direct).items() if chosen.get(pin) != "i2c"}
    avoided = taken.keys() | (direct.likely_pins() - chosen.keys())
    pins = {
        ability: [pin for pin in board.able(ability) if pin not in avoided]
        for ability in (*board.pins, *WIDER, *I2C_LINES)
    }
    pulsed = ["pwm", *(each for each in WIDER if WIDER[each] == "pwm")]
    # A timer has one frequency, and an I2C controller one pair of pins.
    for kind, groups, abilities in (("PWM", board.timers, pulsed), ("I2C", board.i2c, I2C_LINES)):
        used = {use.pin for use in direct.uses() if use.kind == kind}
        busy = {pin for group in groups if used.intersection(group) for pin in group} - used
        for ability in abilities:
            pins[ability] = [pin for pin in pins[ability] if pin not in busy]
    reserved = dict(board.reserved)
    for pin, place in taken.items():
        reserved[f"is used by {place}"] = [*reserved.get(f"is used by {place}", ()), pin]
    return plan_wiring(replace(board, pins=pins, reserved=reserved), task, path)
