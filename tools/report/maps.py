"""Maps of an agent's policy and value over its first two inputs."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from learnling.agent import Agent
from learnling.agents.gait import Gait
from learnling.agents.mpc import Mpc
from learnling.buffers import table
from learnling.servo_steps import ServoSteps
from learnling.spaces import Discrete

from .values import value_of

POINTS = 32  # along each input

Grid = NDArray[np.int64]


def grid_points(agent: Agent, axis: int) -> Grid:
    box = agent.observations
    low, high = box.low[axis], box.high[axis]
    if isinstance(agent, Gait) and axis < len(agent.notches):  # it knows only these angles
        return np.append(np.arange(low, high, agent.actions.step), high)
    return np.unique(np.linspace(low, high, POINTS).round().astype(int))


def survey(agent: Agent, across: Grid, down: Grid) -> tuple[Grid, NDArray[np.float64]]:
    """The action and the value at each point, with any other inputs at mid-range."""
    box = agent.observations
    middle = [(low + high) // 2 for low, high in zip(box.low, box.high, strict=True)]
    actions = np.zeros((len(down), len(across)), dtype=int)
    values = np.zeros(actions.shape)
    agent.learning = False
    if isinstance(agent, Mpc):  # a plan takes many steps to form, so this shows the feedback
        agent.set("effort", 0)
    for row, column in np.ndindex(actions.shape):
        point = [int(across[column]), int(down[row]), *middle[2:]]
        action = agent.start(table("h", point[: box.size]))
        actions[row, column] = action if isinstance(action, int) else action[0]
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


def draw_planes(policy: Axes, value: Axes, agent: Agent, across: Grid, down: Grid) -> None:
    actions, values = survey(agent, across, down)
    if isinstance(agent.actions, ServoSteps):
        draw_moves(policy, agent.actions, across, down, actions)
    else:
        mesh = policy.pcolormesh(across, down, actions, cmap="coolwarm")
        ticks = np.unique(actions) if isinstance(agent.actions, Discrete) else None
        policy.figure.colorbar(mesh, label="action", ticks=ticks)
    scale = value.figure.colorbar(value.pcolormesh(across, down, values))
    scale.set_ticks([values.min(), values.max()], labels=["worst", "best"])
    policy.set(ylabel="input 1", xlim=value.get_xlim(), ylim=value.get_ylim())


def draw_lines(policy: Axes, value: Axes, agent: Agent, across: Grid) -> None:
    (actions,), (values,) = survey(agent, across, np.zeros(1, dtype=int))
    policy.step(across, actions, where="mid")
    policy.set_ylabel("action")
    policy.yaxis.set_major_locator(MaxNLocator(integer=True))
    value.plot(across, values)
    value.set_yticks([values.min(), values.max()], labels=["worst", "best"])


def plot_maps(path: Path, title: str, agent: Agent) -> None:
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    policy, value = figure.subplots(1, 2)
    policy.set(title="policy", xlabel="input 0")
    value.set(title="value", xlabel="input 0")
    if agent.observations.size == 1:
        draw_lines(policy, value, agent, grid_points(agent, 0))
    else:
        draw_planes(policy, value, agent, grid_points(agent, 0), grid_points(agent, 1))
    figure.suptitle(title, parse_math=False)
    figure.savefig(path, dpi=100)
