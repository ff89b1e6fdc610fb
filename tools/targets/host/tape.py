"""Record what an agent was told and what it did, for a Player on another target."""

from typing import Any

from learnling.agent import Agent
from learnling.buffers import shorts
from learnling.native import Buffer
from learnling.servo_steps import ServoSteps
from learnling.spaces import Box, Discrete

from ...project.recipe import Recipe
from ...rigs import build_rig
from ...sim.player import END, SKIP, START, STEP, Player
from ...sim.rig import Episode
from .runtime import CPython


class Recorder:
    """Stands in for an agent, and notes each call on `tape`."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.learning = True
        self.width = Player(agent).width
        self.tape = shorts(0)

    @property
    def rows(self) -> int:
        return len(self.tape) // self.width

    def start(self, observation: Buffer) -> Any:
        return self._call(START, 0, observation, self.agent.start, observation)

    def step(self, reward: int, observation: Buffer) -> Any:
        return self._call(STEP, reward, observation, self.agent.step, reward, observation)

    def skip(self, observation: Buffer) -> Any:
        return self._call(SKIP, 0, observation, self.agent.skip, observation)

    def end(self, reward: int) -> None:
        self._call(END, reward, shorts(0), self.agent.end, reward)

    def _call(self, call: int, reward: int, observation: Buffer, method: Any, *given: Any) -> Any:
        self.agent.learning = self.learning
        action = method(*given)
        row = [call, int(self.learning), reward, *observation]
        if call != END:
            row += [action] if isinstance(action, int) else list(action)
        self.tape.extend(row + [0] * (self.width - len(row)))
        return action


def record(recipe: Recipe, steps: int) -> Recorder:
    """Learn on the recipe's default rig for this many steps. The agent is left as it ends."""
    rig = build_rig(recipe, {})
    with CPython(recipe, rig) as runtime:
        session = runtime.session
        recorder = Recorder(session.agent)
        session.agent = recorder  # type: ignore[assignment]
        while steps > 0:
            episode = Episode(True, min(session.task.step_limit, steps))
            rig.episodes.append(episode)
            runtime.episode(True, episode.step_limit)
            steps -= session.steps
    return recorder


def building_source(agent: Agent, seed: int) -> str:
    """Source that defines `make()`, which builds such an agent afresh in another interpreter."""
    kind = type(agent)
    settings = {each.name: agent.get(each.name) for each in kind.PARAMETERS}
    spaces = f"{source_for(agent.observations)}, {source_for(agent.actions)}"
    return (
        f"from learnling import Box, {type(agent.actions).__name__}\n"
        f"from {kind.__module__} import {kind.__name__}\n"
        f"make = lambda: {kind.__name__}({spaces}, {seed}, **{settings})"
    )


def source_for(space: Box | Discrete) -> str:
    if isinstance(space, ServoSteps):
        return f"ServoSteps({source_for(space.joints)}, {space.step}, {space.switch})"
    if isinstance(space, Box):
        inputs = space.size - len(space.set_points)
        return f"Box({space.low[:inputs]}, {space.high[:inputs]}, {space.set_points})"
    return f"Discrete({space.count})"
