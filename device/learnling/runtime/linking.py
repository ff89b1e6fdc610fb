"""Joins machine code to Python, as its layout says: its state, its drivers, and its agent."""

from array import array

from learnling import load
from learnling.native import TYPE_CHECKING, const
from learnling.runtime.compiled import Compiled

if TYPE_CHECKING:
    from typing import Any

    from learnling.runtime.board import Board

# The places of the objects that the code is given. Its drivers follow.
RAISE = const(0)
BREATHE = const(1)
MARK = const(2)  # a function, or the address at which an emulator watches for marks
AGENT = const(3)  # the object whose `learning` counts
ACTION = const(4)
AS_REWARD = const(5)
AS_OBSERVATION = const(6)
SETTINGS = const(7)
FIRST_DRIVER = const(8)

_LARGEST = const(1073741823)  # reward, as in Python


def link(code: "Any", layout: "dict[str, Any]", state: "Any") -> Compiled:
    """A new copy, whose state starts as this open file has it."""
    compiled = Compiled()
    compiled.calls = layout["calls"]
    compiled.code = code
    compiled.state = array("H", range(layout["words"]))  # bytes would need as much again
    for at in range(state.readinto(compiled.state) // 2, layout["words"]):
        compiled.state[at] = 0  # the places of what it is given
    compiled.given = [None] * (FIRST_DRIVER + len(layout["drivers"]))
    give(compiled, RAISE, compiled.fault)
    give(compiled, BREATHE, compiled.poll)
    return compiled


def give(compiled: Compiled, place: int, value: object) -> None:
    compiled.given[place] = value
    compiled.code.bind(compiled.state, 0)(place, value)


def connect(compiled: Compiled, layout: "dict[str, Any]", board: "Board", **owners: object) -> None:
    """Give a whole robot its drivers."""
    owners.update(board=board, clock=board.clock)
    if "block" in layout:
        first, stop = layout["block"]
        block = memoryview(compiled.state)[first:stop]
        owners["block"] = load("storage.blocks", "Blocks")(owners.get("files"), block)
    channels = [board.channel(*channel) for channel in layout["channels"]]
    for place, (owner, method) in enumerate(layout["drivers"], FIRST_DRIVER):
        driver = channels[owner] if isinstance(owner, int) else owners.get(owner)
        give(compiled, place, driver and getattr(driver, method))


def stand_in(compiled: Compiled, layout: "dict[str, Any]", agent: object) -> "dict[str, Any]":
    """The attributes that make an agent of this object, with the code's state for its own."""
    inputs, outputs, first, stop, calls = layout["agent"]
    give(compiled, AGENT, agent)
    give(compiled, ACTION, array("h", range(outputs)))
    give(compiled, AS_REWARD, lambda value: load("arguments", "as_reward")(value, _LARGEST, True))
    give(compiled, AS_OBSERVATION, lambda value: load("arguments", "as_observation")(value, inputs))
    attributes = {name: compiled.code.bind(compiled.state, calls[name]) for name in calls}
    attributes["weights"] = memoryview(compiled.state)[first:stop]
    return attributes


def stand_down(compiled: Compiled) -> None:
    """Let go of the agent."""
    for place in range(AGENT, FIRST_DRIVER):
        give(compiled, place, None)
