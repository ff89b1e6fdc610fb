"""Tile-coded Sarsa(lambda) with replacing traces (Sutton and Barto, section 12.7)."""

from learnling.agent import Agent
from learnling.buffers import words
from learnling.errors import Refusal
from learnling.fixed import clamp, scale
from learnling.native import Buffer, const, micropython, ptr16
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box, Discrete
from learnling.tiles import TileCoder, coder_bytes, grid_size
from learnling.traces import CHANGE_BITS, Traces, trace_bytes

# A value is the mean of its tiles' weights, each Q5, so it spans -1024 to 1024.
_VALUE_BITS = const(5)
_GAIN_BITS = const(8)
_ZERO = const(32768)
_FINEST = const(8)

_ALPHA = const(0)
_LAM = const(1)
_GAMMA = const(2)
_EPSILON = const(3)
_REWARD_SCALE = const(4)


class Sarsa(Agent):
    name = "sarsa"
    PARAMETERS = (
        Parameter("alpha", 0.5, 0, 2, "learning rate, shared among the tilings"),
        Parameter("lam", 0.9, 0, 1, "trace decay per step"),
        Parameter("gamma", 1.0, 0, 1, "discount per step"),
        Parameter("epsilon", 0.0, 0, 1, "share of random actions"),
        Parameter("reward_scale", 1.0, 0.0001, 100, "value of one count of reward"),
        Parameter("tilings", 8, 1, 32, "offset grids", True),
        Parameter("tiles", 0, 0, 64, "tiles across each input; 0 fits the budget", True),
        Parameter("trace_steps", 22, 1, 200, "longest trace, in steps", True),
        Parameter("budget", 8192, 1, 65536, "bytes for all buffers", True),
    )

    def __init__(
        self, observations: Box, actions: Discrete, seed: int = 0, **settings: float
    ) -> None:
        if not isinstance(actions, Discrete):
            raise Refusal("sarsa needs Discrete actions")
        super().__init__(observations, actions, seed, **settings)
        tilings, tiles, steps, budget = (
            int(self.get(name)) for name in ("tilings", "tiles", "trace_steps", "budget")
        )
        while steps > 1 and trace_bytes(tilings, steps) > budget // 4:
            steps -= 1
        overhead = self.size() + coder_bytes(observations, tilings) + trace_bytes(tilings, steps)
        tile_bytes = 2 * tilings * actions.count
        room = (budget - overhead) // tile_bytes
        if room < 2:
            raise Refusal(
                f"a budget of {budget} bytes is too small for {tilings} tilings of {actions.count} "
                "actions: raise budget or lower tilings"
            )
        if not tiles:
            tiles = _FINEST
            while tiles > 2 and grid_size(observations, tiles) > room:
                tiles -= 1
        self.tiles = tiles
        self.count = actions.count
        self.coder = TileCoder(observations, tilings, tiles, actions.count, room)
        self.weights = words(self.coder.size)
        self.traces = Traces(self.coder, self.weights, steps)
        self.value = 0  # of the action just chosen, as the sum of its weights
        self.expected = 0  # of the action before it
        self.forget()
        self.retune()

    def layout(self) -> "tuple[int, ...]":
        return (self.coder.tilings, self.tiles, self.coder.room)

    def retune(self) -> None:
        settings = self.settings
        tilings = self.coder.tilings
        self.rate = (to_fixed(settings[_ALPHA], 15) + tilings // 2) // tilings
        self.gamma = to_fixed(settings[_GAMMA], 15)
        self.epsilon = to_fixed(settings[_EPSILON], 15)
        self.gain = to_fixed(settings[_REWARD_SCALE] * tilings, _VALUE_BITS + _GAIN_BITS)
        self.largest_reward = (1 << 29) // self.gain
        self.traces.set_decay(scale(self.gamma, to_fixed(settings[_LAM], 15)))

    def restore(self) -> None:
        self.traces.clear()

    def start(self, observation: Buffer) -> int:
        self.check(observation)
        self.traces.clear()
        self.coder.encode(observation)
        action = self.choose()
        self.expected = self.traces.update(0, action)
        return action

    def step(self, reward: int, observation: Buffer) -> int:
        self.coder.encode(observation)
        action = self.choose()
        if self.learning:
            self.learn(reward, scale(self.value, self.gamma), action)
        return action

    def end(self, reward: int) -> None:
        if self.learning:
            self.learn(reward, 0, 0)
        self.traces.clear()

    def learn(self, reward: int, future: int, action: int) -> None:
        reward = clamp(reward, -self.largest_reward, self.largest_reward)
        error = ((reward * self.gain + 128) >> _GAIN_BITS) + future - self.expected
        self.expected = self.traces.update(scale(error << CHANGE_BITS, self.rate), action)

    @micropython.viper
    def choose(self) -> int:
        """Pick an action, epsilon-greedily with ties broken at random, and note its value."""
        coder = self.coder
        weights = ptr16(self.weights)
        active = ptr16(coder.active)
        tilings = int(coder.tilings)
        first = 0
        stop = int(self.count)
        epsilon = int(self.epsilon)
        if epsilon and self.learning and int(self.random.below(32768)) < epsilon:
            first = int(self.random.below(stop))
            stop = first + 1
        best = -1
        chosen = 0
        ties = 0
        for action in range(first, stop):
            total = 0
            for tiling in range(tilings):
                total += weights[active[tiling] + action]
            if total > best:
                best = total
                chosen = action
                ties = 1
            elif total == best:
                ties += 1
                if int(self.random.below(ties)) == 0:
                    chosen = action
        self.value = best - tilings * _ZERO
        return chosen
