"""One seed of one agent on one environment: probe, learn, then evaluate."""

import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import numpy as np

from ..native.accelerator import Accelerator
from ..project.recipe import Recipe, read_checkpoint
from ..sim.run import Run
from ..sim.sweep import Progress
from .environment import STEP_LIMIT, open_environment
from .flat_space import Floats
from .learner import Learner
from .playground import Playground

LEARNING_EPISODES = 300
EVALUATION_EPISODES = 100
PROBE_EPISODES = 10
PROBE_STEPS = 1000


@contextmanager
def prepared(recipe: Recipe) -> Iterator[tuple[Playground, Learner]]:
    """The recipe's environment and learner. What the environment prints stays out of the JSON."""
    with redirect_stdout(sys.stderr), open_environment(recipe) as environment:
        usual = (environment.spec and environment.spec.max_episode_steps) or STEP_LIMIT.default
        step_limit = STEP_LIMIT.stored(recipe.settings.get(STEP_LIMIT.name, usual))
        learner = Learner(environment, recipe)
        if recipe.load:
            learner.checkpoint().load(read_checkpoint(recipe.load), str(recipe.load))
        yield Playground(environment, step_limit), learner


def learner_of(recipe: Recipe) -> Learner:
    with prepared(recipe) as (_, learner):
        return learner


def probe(playground: Playground, learner: Learner, episodes: int, seed: int) -> int:
    """Act at random for at most this many episodes, and return the steps spent.

    The agent can learn from them only afterwards, since they set the scales of its inputs.
    """
    random = np.random.default_rng(seed)
    recordings = []
    observations: list[Floats] = []
    rewards: list[float] = []
    while len(playground.episodes) < episodes and len(rewards) < PROBE_STEPS:
        recordings.append(playground.probe(learner, random))
        observations += recordings[-1].observations
        rewards += recordings[-1].rewards
    if rewards:
        learner.scales.fit(observations, rewards)
    for recording in recordings:
        recording.teach(learner)
    return len(rewards)


def train(
    recipe: Recipe, episodes: int, progress: Progress | None = None, runtime: str = "auto"
) -> Run:
    """The probe's episodes are the first of the learning episodes, not extra ones."""
    learning_seed, evaluation_seed, probe_seed = (3 * recipe.seed + part for part in range(3))

    def play(count: int) -> None:
        accelerator = Accelerator.of_agent(
            learner.agent,
            lambda: Learner(playground.environment, recipe).agent,
            runtime == "native",
        )
        for _ in range(count):
            if runtime != "cpython":
                accelerator.before_episode()
            playground.play(learner)
            if progress:
                progress(playground.episodes[-1].describe())
        accelerator.finish()

    with prepared(recipe) as (playground, learner):
        playground.seed = learning_seed
        probes = 0 if recipe.load else min(PROBE_EPISODES, episodes // 2)
        probe_steps = probe(playground, learner, probes, probe_seed)
        play(episodes - len(playground.episodes))
        # Evaluation starts from the checkpoint and a seed of its own, so --load repeats it.
        checkpoint = learner.checkpoint().dump()
        learner = Learner(playground.environment, recipe)
        learner.checkpoint().load(checkpoint, "the new checkpoint")
        learner.agent.learning = False
        playground.seed = evaluation_seed
        play(EVALUATION_EPISODES)
    learned, evaluated = playground.episodes[:episodes], playground.episodes[episodes:]
    results = {
        "score": statistics.fmean(episode.total for episode in evaluated),
        "learning_steps": sum(episode.steps for episode in learned),
        "probe_steps": probe_steps,
        "episodes_cut_short": playground.cut_short,
    }
    return Run.of(recipe.seed, learner.agent, checkpoint, playground.episodes, results)
