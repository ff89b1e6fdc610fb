"""Maps of an agent's policy and value over its first two inputs."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from numpy.typing import NDArray

from learnling.agent import Agent
from learnling.agents.gait import Gait
from learnling.agents.mpc import Mpc
from learnling.buffers import table
from learnling.servo_steps import ServoSteps
from learnling.spaces import Discrete

from .values import value_of

POINTS = 32  # along each input
COLUMNS = 3  # of maps

Grid = NDArray[np.int64]


def grid_points(agent: Agent, axis: int) -> Grid:
    box = agent.observations
    low, high = box.low[axis], box.high[axis]
    if isinstance(agent, Gait) and axis < len(agent.notches):  # it knows only these angles
        return np.append(np.arange(low, high, agent.actions.step), high)
    return np.unique(np.linspace(low, high, POINTS).round().astype(int))


def output_labels(agent: Agent) -> list[str]:
    space = agent.actions
    if isinstance(space, Discrete):
        return ["action"]
    return [space.label(at, "action") for at in range(space.size)]


def survey(agent: Agent, across: Grid, down: Grid) -> tuple[Grid, NDArray[np.float64]]:
    """Each output's action, and the value, at each point. Any other inputs are at mid-range."""
    box = agent.observations
    middle = [(low + high) // 2 for low, high in zip(box.low, box.high, strict=True)]
    values = np.zeros((len(down), len(across)))
    actions = np.zeros((len(output_labels(agent)), *values.shape), dtype=int)
    agent.learning = False
    if isinstance(agent, Mpc):  # a plan takes many steps to form, so this shows the feedback
        agent.set("effort", 0)
    for row, column in np.ndindex(values.shape):
        point = [int(across[column]), int(down[row]), *middle[2:]]
        action = agent.start(table("h", point[: box.size]))
        actions[:, row, column] = action
        values[row, column] = value_of(agent, action)
    return actions, values


def draw_moves(axes: Axes, space: ServoSteps, across: Grid, down: Grid, actions: Grid) -> None:
    """Arrows for the first two joints, red where the switch goes on."""
    every = slice(None, None, 1 + len(across) // 20)
    actions = actions[every, every]
    digits = np.reshape(space.digits, (space.count, -1)).astype(int)
    turns = np.pad(digits - 1, ((0, 0), (0, 1)))[actions]
    colours = np.where(actions >= space.moves, "C3", "0.35").ravel().tolist()
    axes.quiver(
        across[every], down[every], turns[..., 0], turns[..., 1], color=colours, pivot="mid"
    )
    axes.set_title("policy" + (" (red: switch on)" if space.switch else ""))


def draw_map(axes: Axes, across: Grid, down: Grid, grid: Any, colours: str) -> Axis:
    """A line over one input, or a plane over two. Returns the scale of what is drawn."""
    if len(down) == 1:
        axes.step(across, grid[0], where="mid")
        return axes.yaxis
    return axes.figure.colorbar(axes.pcolormesh(across, down, grid, cmap=colours)).ax.yaxis


def draw_policy(axes: Axes, agent: Agent, across: Grid, down: Grid, actions: Grid) -> None:
    space = agent.actions
    if isinstance(space, ServoSteps) and len(down) > 1:
        draw_moves(axes, space, across, down, actions)
        return
    scale = draw_map(axes, across, down, actions, "coolwarm")
    if isinstance(space, Discrete):
        taken = np.unique(actions).tolist()
        scale.set_ticks(taken, [space.names[at] if space.names else str(at) for at in taken])


def plot_maps(path: Path, title: str, agent: Agent) -> None:
    box = agent.observations
    across = grid_points(agent, 0)
    down = grid_points(agent, 1) if box.size > 1 else np.zeros(1, dtype=int)
    actions, values = survey(agent, across, down)
    valued = not np.isnan(values).any()
    count = len(actions) + valued
    rows = math.ceil(count / COLUMNS)
    with rc_context({"text.parse_math": False}):  # the user's names stay text
        figure = Figure(figsize=(5 * min(count, COLUMNS), 4.4 * rows), layout="constrained")
        panels = [figure.add_subplot(rows, min(count, COLUMNS), at + 1) for at in range(count)]
        for axes, label, grid in zip(panels, output_labels(agent), actions, strict=False):
            axes.set_title(f"policy: {label}")
            draw_policy(axes, agent, across, down, grid)
        if valued:
            panels[-1].set_title("value")
            scale = draw_map(panels[-1], across, down, values, "viridis")
            scale.set_ticks([values.min(), values.max()], ["worst", "best"])
        for axes in panels:
            axes.set(xlabel=box.label(0), ylabel=box.label(1) if box.size > 1 else "")
        figure.suptitle(title)
        figure.savefig(path, dpi=100)
