"""A rig as a Gymnasium environment, with the board's own task running on its simulated pins."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from matplotlib.figure import Figure

from learnling.agent import Agent
from learnling.buffers import table
from learnling.errors import Refusal
from learnling.native import Buffer
from learnling.runtime.session import Session
from learnling.spaces import Discrete

from ..project.recipe import Recipe
from ..rigs import rig_type
from ..sim.circuit import Circuit, plain_wiring
from ..sim.rig import Episode
from ..sim.standin import simulated_hardware

Observation = NDArray[np.float32]


class Bystander(Agent):
    """Takes the agent's place in a session whose actions come from outside."""

    def start(self, observation: Buffer) -> None:
        pass

    def step(self, reward: int, observation: Buffer) -> None:
        pass

    def end(self, reward: int) -> None:
        pass


class RigEnv(gymnasium.Env[Observation, Any]):
    """`task` is a name or a file, as for `learnling sim`.

    `settings` is --set, `rig` is --rig and `model` is --model. Observations are in the task's own
    units. Continuous actions run from -1 to 1.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 (Gymnasium's own declaration)

    def __init__(
        self,
        task: str | Path,
        settings: dict[str, float] | None = None,
        rig: dict[str, float] | None = None,
        render_mode: str | None = None,
        model: str | Path | None = None,
    ) -> None:
        recipe = Recipe(str(task), model=None if model is None else str(model))
        recipe.require_only_parts()
        self.task_type, self.rig_type = recipe.task_type(), rig_type(recipe)
        self.task_settings, self.rig_settings = settings or {}, rig or {}
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": 1000 / self.task_type.period_ms}
        observations, actions = self.task_type.observations, self.task_type.actions
        self.observation_space = gymnasium.spaces.Box(
            np.array(observations.low, np.float32), np.array(observations.high, np.float32)
        )
        if isinstance(actions, Discrete):
            self.action_space = gymnasium.spaces.Discrete(actions.count)
        else:
            self.action_space = gymnasium.spaces.Box(-1, 1, (actions.size,))
        self.pins = ExitStack()
        self.build()

    def build(self) -> None:
        """A new robot, which will calibrate itself before its first episode."""
        self.close()
        seed = int(self.np_random.integers(1 << 30))
        task = self.task_type(seed, **self.task_settings)
        self.rig = self.rig_type(task, seed, **self.rig_settings)
        self.session = Session(task, Bystander(task.observations, task.actions, seed))
        self.session.step_limit = sys.maxsize  # Gymnasium's TimeLimit does that job
        wiring = plain_wiring(task)
        self.pins.enter_context(simulated_hardware(task, wiring, Circuit(self.rig, wiring)))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self.build()
        self.rig.episodes.append(Episode(True, self.session.step_limit))
        self.session.begin(True)
        return self.observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self.rig.episodes[-1]
        before = episode.total
        self.session.action = self.command(action)
        self.session.advance()
        info = {"doubtful": self.session.task.doubtful}
        return self.observe(), float(episode.total - before), episode.ended, False, info

    def command(self, action: Any) -> Any:
        actions = self.task_type.actions
        if isinstance(actions, Discrete):
            if not 0 <= action < actions.count:
                raise Refusal(f"the action must be from 0 to {actions.count - 1}, not {action}")
            return int(action)
        ranges = zip(np.ravel(action), actions.low, actions.high, strict=True)
        values = [round(np.interp(share, (-1, 1), (low, high))) for share, low, high in ranges]
        return values[0] if actions.size == 1 else table("h", values)

    def observe(self) -> Observation:
        return np.array(self.session.task.observation, np.float32)

    def render(self) -> Any:
        if self.render_mode is None:
            return None

        canvas = FigureCanvasAgg(Figure(figsize=(4, 3)))
        axes = canvas.figure.add_axes((0, 0, 1, 1), aspect="equal")
        axes.set_axis_off()
        self.rig.draw(axes)
        canvas.draw()
        return np.array(canvas.buffer_rgba())[..., :3]

    def close(self) -> None:
        self.pins.close()
