"""One seed of one recipe on one runtime, from the first episode to the last."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from learnling.agent import Agent

from ..recipe import Recipe, checkpoint_of
from ..rigs import rig_type
from ..runtimes import runtime_type
from .rig import Episode, Rig


@dataclass
class Run:
    seed: int
    agent: str
    agent_bytes: int
    saved_bytes: int
    weights_crc: int
    checkpoint: bytes
    episodes: list[Episode]
    results: dict[str, float]

    @classmethod
    def of(
        cls,
        seed: int,
        agent: Agent,
        checkpoint: bytes,
        episodes: list[Episode],
        results: dict[str, float],
    ) -> "Run":
        weights = bytes(agent.weights)
        crc = zlib.crc32(weights)
        return cls(seed, agent.name, agent.size(), len(weights), crc, checkpoint, episodes, results)

    def as_json(self) -> dict[str, Any]:
        names = ("seed", "agent", "agent_bytes", "saved_bytes", "weights_crc")
        episodes = [episode.as_json() for episode in self.episodes]
        return {name: getattr(self, name) for name in names} | self.results | {"episodes": episodes}


def build_rig(recipe: Recipe, settings: dict[str, float], episodes: int | None = None) -> Rig:
    rig = rig_type(recipe)(recipe.build().task, recipe.seed, **settings)
    if episodes is not None:
        rig.learning_episodes = episodes
    return rig


def simulate(
    recipe: Recipe,
    rig: Rig,
    runtime_name: str = "cpython",
    progress: Callable[[str], None] | None = None,
) -> Run:
    with runtime_type(runtime_name)(recipe, rig) as runtime:
        for episode in rig.schedule():
            rig.episodes.append(episode)
            runtime.episode(episode.learning, episode.step_limit)
            if progress:
                progress(episode.describe())
        checkpoint = runtime.checkpoint()
        measurements = runtime.measurements()
    twin = recipe.build()
    checkpoint_of(twin).load(checkpoint, f"the checkpoint from {runtime_name}")
    return Run.of(recipe.seed, twin.agent, checkpoint, rig.episodes, rig.results() | measurements)
