"""The rotary pendulum's episodes, on a MuJoCo model."""

import math

from learnling.errors import Refusal

from ...sim.model.rig import ModelRig
from ...sim.rig import Episode

UPRIGHT = math.radians(15)
CLEAR = 0.95  # of the way from the middle to a stop
HOLD_SECONDS = 2


class FurutaModelRig(ModelRig):
    """An episode succeeds if it ends with the pole held upright, and the arm clear of its stops."""

    learning_episodes = 5
    evaluation_episodes = 20

    def setup(self) -> None:
        super().setup()
        self.arm, self.pole = self.sensors.named("arm"), self.sensors.named("pole")
        if self.arm.joint is None or not self.world.model.jnt_limited[self.arm.joint]:
            raise Refusal(f"{self.file}: make 'arm' a <jointpos>, of a joint that has a range")
        self.stops = self.world.model.jnt_range[self.arm.joint]
        self.hanging = self.pole.truth()

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self.held_steps = 0

    def score(self, episode: Episode, reward: int) -> None:
        super().score(episode, reward)
        low, high = self.stops
        clear = abs(2 * self.arm.truth() - low - high) < CLEAR * (high - low)
        upright = math.cos(self.pole.truth() - self.hanging) < -math.cos(UPRIGHT)
        self.held_steps = self.held_steps + 1 if clear and upright else 0
        episode.notes["held_s"] = self.held_steps * self.task.period_ms / 1000

    def results(self) -> dict[str, float]:
        held = [each.notes["held_s"] >= HOLD_SECONDS for each in self.episodes if not each.learning]
        return {"balanced_share": sum(held) / max(len(held), 1)} | super().results()
