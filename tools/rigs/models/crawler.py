"""The crawler's episodes, on a MuJoCo model."""

import math

import numpy as np
from numpy.typing import NDArray

from learnling.errors import Refusal

from ...sim.model.rig import ModelRig
from ...sim.rig import Episode
from ..crawler import CrawlerRig

UP = (0, 0, 1)


class CrawlerModelRig(ModelRig):
    """The score is how far the wheel's axle moves, in mm. A wheel that slips earns nothing."""

    learning_episodes = CrawlerRig.learning_episodes
    evaluation_episodes = CrawlerRig.evaluation_episodes

    def setup(self) -> None:
        super().setup()
        self.wheel = self.sensors.named("wheel")
        if self.wheel.joint is None:
            raise Refusal(f"{self.file}: to follow the crawler, make 'wheel' a <jointpos>")
        self.body = self.world.model.jnt_bodyid[self.wheel.joint]

    def axle(self) -> NDArray[np.float64]:
        self.world.refresh()
        data = self.world.data
        return np.array(
            data.xpos[self.body] if self.wheel.slides() else data.xanchor[self.wheel.joint]
        )

    def heading(self) -> NDArray[np.float64]:
        """The way in which the count rises."""
        axis = self.world.data.xaxis[self.wheel.joint] * math.copysign(1, self.wheel.user[0])
        return np.array(axis if self.wheel.slides() else np.cross(axis, UP))

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self.place, self.travel = self.axle(), 0.0

    def score(self, episode: Episode, reward: int) -> None:
        before, self.place = self.place, self.axle()
        self.travel += 1000 * float((self.place - before) @ self.heading())
        episode.steps += 1
        episode.total = round(self.travel)
        episode.notes["counts"] = episode.notes.get("counts", 0) + reward
