"""Tabular Q-learning (Watkins, 1989). Try: learnling sim arm --agent examples/q_learning.py"""

from learnling import Agent, Discrete, Parameter, Refusal
from learnling.buffers import ZERO, table, words
from learnling.fixed import ONE, clamp, scale
from learnling.parameters import to_fixed

VALUE_BITS = 5  # fraction bits, so values run from -1024 to 1024


class QLearning(Agent):
    name = "q_learning"
    PARAMETERS = (
        Parameter("alpha", 0.5, 0, 1, "learning rate"),
        Parameter("gamma", 0.95, 0, 1, "discount per step"),
        Parameter("epsilon", 0.1, 0, 1, "share of random actions"),
        Parameter("reward_scale", 1.0, 0.0001, 1, "value of one count of reward"),
        Parameter("budget", 4608, 2, 65536, "bytes for the table", fixed=True),
    )

    def __init__(self, observations, actions, seed=0, **settings):
        super().__init__(observations, actions, seed, **settings)
        if not isinstance(actions, Discrete):
            raise Refusal("q_learning needs Discrete actions, such as a few powers of a motor")
        # The inputs gain bins in turn, until the budget is spent or each level has its own.
        bins, size = [1] * observations.size, actions.count
        for axis in list(range(observations.size)) * 255:
            grown = size // bins[axis] * (bins[axis] + 1)
            levels = observations.high[axis] - observations.low[axis] + 1
            if bins[axis] < levels and 2 * grown <= self.settings.budget:
                bins[axis], size = bins[axis] + 1, grown
        self.bins = table("H", bins)
        self.weights = words(size)  # a row for each state, with a value for each action
        self.row = self.action = 0  # of the last step
        self.forget()
        self.retune()

    def retune(self):
        self.rate = to_fixed(self.settings.alpha, 15)
        self.discount = to_fixed(self.settings.gamma, 15)
        self.random_share = to_fixed(self.settings.epsilon, 15)
        self.gain = to_fixed(self.settings.reward_scale, 15)

    def start(self, observation):
        return self.act(self.row_of(observation))

    def step(self, reward, observation):
        row = self.row_of(observation)
        self.learn(reward, self.weights[row + self.best(row)] - ZERO)
        return self.act(row)

    def end(self, reward):
        self.learn(reward, 0)

    def learn(self, reward, future):
        """Q(s, a) += alpha (r + gamma max Q(s', .) - Q(s, a))"""
        if self.learning:
            at = self.row + self.action
            earned = scale(clamp(reward, -32767, 32767) << VALUE_BITS, self.gain)
            error = earned + scale(future, self.discount) - (self.weights[at] - ZERO)
            self.weights[at] = clamp(self.weights[at] + scale(error, self.rate), 0, 65535)

    def act(self, row):
        explores = self.learning and self.random.below(ONE) < self.random_share
        self.row = row
        self.action = self.random.below(self.actions.count) if explores else self.best(row)
        return self.action

    def best(self, row):
        """Ties are broken by chance, or an untried state would always get action 0."""
        best, ties = 0, 1
        for action in range(1, self.actions.count):
            lead = self.weights[row + action] - self.weights[row + best]
            if lead >= 0:
                ties = 1 if lead else min(ties + 1, 256)
                best = best if self.random.below(ties) else action
        return best

    def row_of(self, observation):
        state = 0
        for axis in range(self.observations.size):
            low, high = self.observations.low[axis], self.observations.high[axis]
            level = clamp(observation[axis], low, high) - low
            state = state * self.bins[axis] + level * self.bins[axis] // (high - low + 1)
        return state * self.actions.count
