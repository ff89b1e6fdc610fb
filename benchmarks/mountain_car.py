"""Steps an episode on Mountain Car, for `sarsa` and for the same algorithm in floats.

python benchmarks/mountain_car.py
"""

import random
from statistics import fmean

from joblib import Parallel, delayed

from learnling.agents.sarsa import Sarsa
from learnling_tools.bench.float_sarsa import FloatSarsa
from learnling_tools.bench.mountain_car import ACTIONS, OBSERVATIONS, drive

SEEDS = range(30)
CASES = ((0.0, 0.5, range(400, 500)), (0.9, 1.2, range(20)))  # lambda, alpha, episodes that count


def mean_steps(floats: bool, lam: float, alpha: float, counted: range, seed: int) -> float:
    ours = Sarsa(OBSERVATIONS, ACTIONS, seed, tilings=8, tiles=8, alpha=alpha, lam=lam)
    agent, starts = FloatSarsa(alpha, lam) if floats else ours, random.Random(seed)
    return fmean([drive(agent, starts) for _ in range(counted.stop)][counted.start :])


def main() -> None:
    for lam, alpha, counted in CASES:
        for floats in (False, True):
            jobs = (delayed(mean_steps)(floats, lam, alpha, counted, seed) for seed in SEEDS)
            steps = fmean(Parallel(n_jobs=-1)(jobs))
            episodes = f"episodes {counted.start + 1}-{counted.stop}"
            name = "floats" if floats else "sarsa"
            print(f"lambda {lam}, alpha {alpha}, {episodes}, {name}: {steps:.1f}", flush=True)


if __name__ == "__main__":
    main()
