"""Episodes of an environment, checked and scored in its own units."""

import math
from typing import Any

import numpy as np

from learnling.errors import Fault

from ..sim.rig import Episode
from .environment import Environment, blamed
from .flat_space import Floats, flat_observations, numbers
from .learner import Learner
from .recording import Recording

PROBE_HOLD = 5  # mean steps for which a random action is held: jitter alone gets nowhere
RESET_RESULT = ("observation", "info")
STEP_RESULT = ("observation", "reward", "terminated", "truncated", "info")


def unpacked(result: Any, method: str, names: tuple[str, ...]) -> Any:
    """Environments that were written for the older Gym return fewer values."""
    if not isinstance(result, tuple | list) or len(result) != len(names):
        raise Fault(f"the environment's {method} must return ({', '.join(names)})")
    return result


class Playground:
    def __init__(self, environment: Environment, step_limit: int) -> None:
        self.environment = environment
        self.observations = flat_observations(environment.observation_space)
        self.step_limit = step_limit
        self.episodes: list[Episode] = []
        self.seed: int | None = None  # for the next reset only
        self.over = True
        self.cut_short = 0  # episodes that the environment would have gone on with

    def reset(self, learning: bool) -> Floats:
        result = blamed(self.environment.reset, seed=self.seed)
        observation, _ = unpacked(result, "reset", RESET_RESULT)
        self.seed = None
        self.over = False
        self.episodes.append(Episode(learning, self.step_limit))
        return self.observations.flatten(observation)

    def step(self, action: Any) -> tuple[float, Floats]:
        result = blamed(self.environment.step, action)
        observation, given, terminated, truncated, _ = unpacked(result, "step", STEP_RESULT)
        reward = numbers(given, "a reward", 1).item()
        if not math.isfinite(reward):
            raise Fault(f"the environment gave a reward of {reward}")
        episode = self.episodes[-1]
        episode.steps += 1
        episode.total += reward
        episode.ended = bool(terminated)
        self.over = episode.ended or bool(truncated)
        if not self.over and episode.steps >= self.step_limit:
            self.over = True
            self.cut_short += 1
        return reward, self.observations.flatten(observation)

    def play(self, learner: Learner) -> None:
        action = learner.start(self.reset(learner.agent.learning))
        while not self.over:
            reward, observation = self.step(action)
            if self.episodes[-1].ended:
                learner.end(reward)
            else:  # a time limit is no end: the value of where it stopped still counts
                action = learner.step(reward, observation)

    def probe(self, learner: Learner, random: np.random.Generator) -> Recording:
        """One episode of random actions."""
        recording = Recording([self.reset(True)], [learner.actions.sample(random)])
        while not self.over:
            action = recording.actions[-1]
            reward, observation = self.step(learner.actions.convert(action))
            if random.integers(PROBE_HOLD) == 0:
                action = learner.actions.sample(random)
            recording.rewards.append(reward)
            recording.observations.append(observation)
            recording.actions.append(action)
        recording.ended = self.episodes[-1].ended
        return recording
