"""The outcome of one seed of one recipe."""

import zlib
from dataclasses import dataclass
from typing import Any

from learnling.agent import Agent

from .rig import Episode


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
    ) -> Run:
        weights = bytes(agent.weights)
        crc = zlib.crc32(weights)
        return cls(seed, agent.name, agent.size(), len(weights), crc, checkpoint, episodes, results)

    def as_json(self) -> dict[str, Any]:
        names = ("seed", "agent", "agent_bytes", "saved_bytes", "weights_crc")
        episodes = [episode.as_json() for episode in self.episodes]
        return {name: getattr(self, name) for name in names} | self.results | {"episodes": episodes}
