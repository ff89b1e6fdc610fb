"""A softmax actor and a critic (Sutton and Barto, 2018, section 13.5), on a bin of each input.

Try: learnling sim arm --agent examples/policy_gradient.py
"""

from learnling import Agent, Discrete, Parameter, Refusal
from learnling.buffers import ZERO, longs, words
from learnling.fixed import ONE, clamp, scale
from learnling.numeric.exponential import exp
from learnling.parameters import to_fixed

VALUE_BITS = 5  # fraction bits of a value
PREFERENCE_BITS = 10


class PolicyGradient(Agent):
    name = "policy_gradient"
    PARAMETERS = (
        Parameter("actor_rate", 0.03, 0, 1, "learning rate of the preferences"),
        Parameter("critic_rate", 0.05, 0, 1, "learning rate of the values"),
        Parameter("gamma", 0.9, 0, 1, "discount per step"),
        Parameter("reward_scale", 1.0, 0.0001, 1, "value of one count of reward"),
        Parameter("bins", 4, 1, 64, "parts into which each input is cut", fixed=True),
    )

    def __init__(self, observations, actions, seed=0, **settings):
        super().__init__(observations, actions, seed, **settings)
        if not isinstance(actions, Discrete):
            raise Refusal("policy_gradient needs Discrete actions, such as a few powers of a motor")
        # Each bin has a row: its part of every action's preference, and then of the state's value.
        self.width = actions.count + 1
        self.weights = words(observations.size * self.settings.bins * self.width)
        self.rows = words(observations.size)  # of this state
        self.last_rows = words(observations.size)
        self.odds = longs(actions.count)  # of each action in the last state
        self.total = self.action = 1
        self.forget()
        self.retune()

    def retune(self):
        self.actor_step = to_fixed(self.settings.actor_rate, 15)
        self.critic_step = to_fixed(self.settings.critic_rate, 15)
        self.discount = to_fixed(self.settings.gamma, 15)
        self.gain = to_fixed(self.settings.reward_scale, 15)

    def start(self, observation):
        self.observe(observation)
        return self.act()

    def step(self, reward, observation):
        self.observe(observation)
        self.learn(reward, self.sum_of(self.rows, self.actions.count))
        return self.act()

    def end(self, reward):
        self.learn(reward, 0)

    def learn(self, reward, future):
        if self.learning:
            count = self.actions.count
            earned = scale(clamp(reward, -32767, 32767) << VALUE_BITS, self.gain)
            error = earned + scale(future, self.discount) - self.sum_of(self.last_rows, count)
            error = clamp(error, -32767, 32767)
            self.add(count, scale(error, self.critic_step))
            push = scale(error << PREFERENCE_BITS - VALUE_BITS, self.actor_step)
            for action in range(count):  # the gradient of the log of the softmax
                chance = self.odds[action] * ONE // self.total
                self.add(action, (push if action == self.action else 0) - scale(push, chance))

    def act(self):
        best = 0
        for action in range(self.actions.count):
            self.odds[action] = self.sum_of(self.rows, action)
            best = action if self.odds[action] > self.odds[best] else best
        highest, self.total = self.odds[best], 0
        for action in range(self.actions.count):
            power = max(self.odds[action] - highest, -32767) << 15 - PREFERENCE_BITS
            self.odds[action] = exp(power) >> 5
            self.total += self.odds[action]
            if self.learning and self.random.below(ONE) * self.total < self.odds[action] * ONE:
                self.action = action  # so each ends up chosen in proportion to its odds
        self.action = self.action if self.learning else best
        for axis in range(len(self.rows)):
            self.last_rows[axis] = self.rows[axis]
        return self.action

    def observe(self, observation):
        bins = self.settings.bins
        for axis in range(len(self.rows)):
            low, high = self.observations.low[axis], self.observations.high[axis]
            level = clamp(observation[axis], low, high) - low
            self.rows[axis] = (axis * bins + level * bins // (high - low + 1)) * self.width

    def sum_of(self, rows, column):
        total = 0
        for row in rows:
            total += self.weights[row + column] - ZERO
        return total

    def add(self, column, change):
        for row in self.last_rows:
            self.weights[row + column] = clamp(self.weights[row + column] + change, 0, 65535)
