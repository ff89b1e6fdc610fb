"""Prints any agent's policy, by asking it how it would start from a grid of observations."""

from learnling.buffers import table
from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING, const
from learnling.servo_steps import ServoSteps
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Action, Agent

_POINTS = const(9)


def _grid(box: Box, axis: int) -> "list[int]":
    low, span = box.low[axis], box.high[axis] - box.low[axis]
    gaps = min(span, _POINTS - 1)
    return [low + span * point // gaps for point in range(gaps + 1)]


def _spell(actions: "Box | Discrete", action: "Action") -> str:
    if isinstance(actions, ServoSteps):
        moves = ("-.+"[actions.direction(action, at) + 1] for at in range(actions.joints.size))
        return "".join(moves) + ("*" if actions.switched(action) else " ")
    if isinstance(actions, Discrete) and actions.names:
        return actions.names[action]
    return str(action) if isinstance(action, int) else ",".join(str(value) for value in action)


def print_policy(agent: "Agent", across: int, down: int) -> None:
    box = agent.observations
    axes = range(box.size)
    if across not in axes or (box.size > 1 and (down not in axes or down == across)):
        raise Refusal(f"across and down must be two different inputs from 0 to {box.size - 1}")
    observation = table("h", [(low + high) // 2 for low, high in zip(box.low, box.high)])
    print(f"{box.label(across)} across" + (f", {box.label(down)} down" if box.size > 1 else ""))
    for axis in axes:
        if axis not in (across, down):
            print(f"{box.label(axis)} is held at {observation[axis]}")
    actions = agent.actions
    if isinstance(actions, ServoSteps):
        print("each joint in turn: - down, . stay, + up; * means the switch is on")
    elif isinstance(actions, Box) and any(actions.names + actions.units):
        print("cells:", ", ".join(actions.label(at, "action") for at in range(actions.size)))
    columns = _grid(box, across)
    rows = [("", [str(column) for column in columns])]
    agent.learning = False  # the next run sets it again
    for row in _grid(box, down) if box.size > 1 else [0]:
        if box.size > 1:
            observation[down] = row
        cells = []
        for column in columns:
            observation[across] = column
            cells.append(_spell(actions, agent.start(observation)))
        rows.append((str(row) if box.size > 1 else "", cells))
    width = max(6, max(len(cell) for _, cells in rows for cell in cells))
    for label, cells in rows:
        print(f"{label:>6} |" + "".join(" " * (1 + width - len(cell)) + cell for cell in cells))
