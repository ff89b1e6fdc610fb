"""The equations of "Self-Scaling Reinforcement" in floats, over dense vectors: an oracle."""

from collections import deque

import numpy as np

from learnling.buffers import ZERO

CRITIC, MU, SIGMA = range(3)
WEIGHT_STEP = 1 / 1024


def weights_of(agent):
    """One row for each unit."""
    return (np.array(agent.weights, float) - ZERO).reshape(-1, agent.COLUMNS).T * WEIGHT_STEP


def features_of(agent):
    """1 for each tile that the agent's last observation made active."""
    x = np.zeros(len(agent.weights) // agent.COLUMNS)
    x[np.array(agent.coder.active) // agent.COLUMNS] = 1
    return x


class Oracle:
    """Is handed the weights at each call, so that rounding errors do not pile up."""

    def __init__(self, agent):
        self.get = agent.get
        self.past = deque(maxlen=agent.get("trace_steps"))

    def act(self, w, x, noise):
        outputs = w @ x / x.sum()
        self.q = outputs[CRITIC]
        mu, sigma = np.clip(outputs[MU], -1, 1), self.sigma(outputs)
        y = mu + sigma * noise
        self.past.appendleft(np.outer([1, *self.eligibilities(y, mu, sigma)], x))
        return np.clip(y, -1, 1)

    def changes(self, reward, next_q):
        r = reward * self.get("reward_scale") - (self.q - self.get("gamma") * next_q)  # (16)
        factors = np.array([self.get("alpha") * r, *self.factors(r)])
        decay = np.array([self.get("lam")] + [self.get("actor_lam")] * (len(factors) - 1))[:, None]
        traces = sum((1 - decay) * decay**age * term for age, term in enumerate(self.past))
        return factors[:, None] * traces


class Williams(Oracle):
    def sigma(self, outputs):
        return max(self.get("first_sigma") + outputs[SIGMA], self.get("least_sigma"))

    def eligibilities(self, y, mu, sigma):
        """Equation 3, differentiated numerically, so that it shares no algebra with the agent."""

        def log_g(mu, sigma):
            return -((y - mu) ** 2) / (2 * sigma**2) - np.log(np.sqrt(2 * np.pi) * sigma)  # (1)

        h = 1e-6
        return [
            (log_g(mu + h, sigma) - log_g(mu - h, sigma)) / (2 * h),
            (log_g(mu, sigma + h) - log_g(mu, sigma - h)) / (2 * h),
        ]

    def factors(self, r):
        return [self.get("alpha_mu") * r, self.get("alpha_sigma") * r]  # (2)


class Gullapalli(Oracle):
    def sigma(self, outputs):
        return max(self.get("k") * (self.get("best_return") - outputs[CRITIC]), 0)  # (7)

    def eligibilities(self, y, mu, sigma):
        return [(y - mu) / sigma if sigma else 0]  # (8)

    def factors(self, r):
        return [self.get("alpha_mu") * r]  # (8)


class SelfScaling(Oracle):
    r_max = r_min = spread = 0.0

    def sigma(self, outputs):
        return self.get("k") * self.spread

    def eligibilities(self, y, mu, sigma):
        return [np.clip(y, -1, 1) - mu]  # (14)

    def factors(self, r):
        lam, gamma = self.get("range_decay"), self.get("sigma_decay")
        self.r_max, self.r_min = max(self.r_max, r), min(self.r_min, r)  # (10), (11)
        r_hat = np.exp(r - self.r_max) - np.exp(self.r_min - r)  # (9)
        self.r_max = lam * self.r_max + (1 - lam) * r  # (12)
        self.r_min = lam * self.r_min + (1 - lam) * r  # (13)
        self.spread = gamma * self.spread + (1 - gamma) * (self.r_max - self.r_min)  # (15)
        return [r_hat]


ORACLES = {"reinforce": Williams, "srv": Gullapalli, "ssr": SelfScaling}
