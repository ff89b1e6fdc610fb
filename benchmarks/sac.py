"""The experience that Stable-Baselines3's SAC needs, beside `auto`, on Pendulum and `furuta`.

It needs `pip install stable-baselines3`, which nothing else here does. SAC keeps its defaults, and
sees each input scaled to its bounds and an angle as its cosine and sine. After each stage, both
are tried without exploration, over ten episodes.
"""

import argparse
import statistics
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import TransformObservation, TransformReward
from mpc import prepared
from stable_baselines3 import SAC

from learnling_tools.commands.options import seed_range
from learnling_tools.gym import training
from learnling_tools.project.recipe import Recipe
from learnling_tools.targets import simulate

TRIALS = 10
FURUTA_REWARD = 100  # SAC learns better from rewards of about 1


def furuta_environment() -> gymnasium.Env[Any, Any]:
    plain = gymnasium.make("learnling/Furuta-v0")
    space: Any = plain.observation_space

    def features(observation: Any) -> Any:
        place, speed, angle, turning = observation / space.high
        return np.array([place, speed, np.cos(np.pi * angle), np.sin(np.pi * angle), turning], "f")

    scaled = TransformObservation(plain, features, gymnasium.spaces.Box(-2, 2, (5,)))
    return TransformReward(scaled, lambda reward: float(reward) / FURUTA_REWARD)


def our_pendulum(episodes: int, seed: int) -> tuple[float, float]:
    results = training.train(Recipe("Pendulum-v1", seed=seed), episodes).results
    return results["learning_steps"], results["score"]


def our_furuta(episodes: int, seed: int) -> tuple[float, float]:
    recipe, rig = prepared("furuta", episodes, seed)
    rig.evaluation_episodes = TRIALS
    results = simulate(recipe, rig, "native").results
    return results["learning_steps"], results["score"] / FURUTA_REWARD


class Contest(NamedTuple):
    environment: Callable[[], gymnasium.Env[Any, Any]]
    ours: Callable[[int, int], tuple[float, float]]  # steps and return, after some episodes
    goal: float  # a mean return
    stage: int  # SAC's steps between trials
    most: int


CONTESTS = {
    "Pendulum-v1": Contest(lambda: gymnasium.make("Pendulum-v1"), our_pendulum, -200, 200, 20_000),
    "furuta": Contest(furuta_environment, our_furuta, 300, 1500, 60_000),
}


def sac_stages(contest: Contest, seed: int) -> Iterator[tuple[float, float]]:
    agent, trial = SAC("MlpPolicy", contest.environment(), seed=seed), contest.environment()
    while agent.num_timesteps < contest.most:
        agent.learn(contest.stage, reset_num_timesteps=False)
        total = 0.0
        for episode in range(TRIALS):
            observation, _ = trial.reset(seed=None if episode else 3 * seed + 1)  # as gym does
            over = False
            while not over:
                action, _ = agent.predict(observation, deterministic=True)
                observation, reward, ended, cut, _ = trial.step(action)
                total, over = total + float(reward), ended or cut
        yield agent.num_timesteps, total / TRIALS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(CONTESTS))
    parser.add_argument("--seeds", type=seed_range, default=range(3))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    training.EVALUATION_EPISODES = TRIALS
    for name in arguments.tasks:
        contest = CONTESTS[name]
        learners = {
            "auto": lambda contest, seed: (contest.ours(count, seed) for count in range(1, 30)),
            "SAC": sac_stages,
        }
        for learner, stages in learners.items():
            needed = [
                next(
                    (steps for steps, score in stages(contest, seed) if score >= contest.goal),
                    np.inf,
                )
                for seed in arguments.seeds
            ]
            print(
                f"{name}, {learner}: steps to a return of {contest.goal}: "
                f"median {statistics.median(needed):g}, of {needed}",
                flush=True,
            )


if __name__ == "__main__":
    main()
