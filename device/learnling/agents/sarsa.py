"""Tile-coded Sarsa(lambda) with replacing traces (Sutton and Barto, section 12.7)."""

from learnling.agent import Agent
from learnling.buffers import longs, words
from learnling.errors import Refusal
from learnling.fixed import scale
from learnling.kernels.tiles import TileCoder, coder_bytes, grid_size
from learnling.kernels.traces import LARGEST_CHANGE, Traces, trace_bytes
from learnling.native import Buffer, const, micropython, ptr16, ptr32
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box, Discrete

# A value is the mean of its tiles' weights, each Q5, so it spans -1024 to 1024.
_VALUE_BITS = const(5)
_GAIN_BITS = const(8)
_RATE_BITS = const(12)  # Q15, less the 3 fraction bits that Traces takes in a change
_ZERO = const(32768)
_UNDISCOUNTED = const(32768)
_FINEST = const(8)

_ALPHA = const(0)
_LAM = const(1)
_GAMMA = const(2)
_EPSILON = const(3)
_REWARD_SCALE = const(4)

# Viper reads an array's slot ten times faster than an attribute, so the numbers are in `working`.
_TILINGS = const(0)
_ACTIONS = const(1)
_RATE = const(2)  # of each tiling, Q15
_RANDOM_SHARE = const(3)  # Q15
_GAIN = const(4)  # from a count of reward to a sum of weights, Q8
_LARGEST_REWARD = const(5)
_LARGEST_ERROR = const(6)
_EXPECTED = const(7)  # the sum of the last action's weights, as stored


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
        self.working = working = longs(_EXPECTED + 1)
        working[_TILINGS] = tilings
        working[_ACTIONS] = actions.count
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
        self.coder = TileCoder(observations, tilings, tiles, actions.count, room)
        self.weights = words(self.coder.size)
        self.traces = Traces(self.coder, self.weights, steps)
        self.active = self.coder.active
        self.forget()
        self.retune()

    def layout(self) -> "tuple[int, ...]":
        return (self.coder.tilings, self.tiles, self.coder.room)

    def retune(self) -> None:
        settings = self.settings
        tilings = self.coder.tilings
        working = self.working
        working[_RATE] = (to_fixed(settings[_ALPHA], 15) + tilings // 2) // tilings
        working[_LARGEST_ERROR] = (LARGEST_CHANGE << _RATE_BITS) // max(working[_RATE], 1)
        working[_RANDOM_SHARE] = to_fixed(settings[_EPSILON], 15)
        working[_GAIN] = to_fixed(settings[_REWARD_SCALE] * tilings, _VALUE_BITS + _GAIN_BITS)
        working[_LARGEST_REWARD] = (1 << 29) // working[_GAIN]
        self.gamma = to_fixed(settings[_GAMMA], 15)
        self.traces.set_decay(scale(self.gamma, to_fixed(settings[_LAM], 15)))

    def restore(self) -> None:
        self.traces.clear()

    def start(self, observation: Buffer) -> int:
        self.check(observation)
        self.traces.clear()
        return self.step(0, observation)

    def step(self, reward: int, observation: Buffer) -> int:
        reward |= 0  # fails on swapped arguments, before viper takes an int for an address
        self.coder.encode(observation)
        return self.advance(reward, self.gamma)

    def end(self, reward: int) -> None:
        self.advance(reward, 0)
        self.traces.clear()

    @micropython.viper
    def advance(self, reward: int, gamma: int) -> int:
        """Pick an action, epsilon-greedily with ties broken at random, and learn from the last."""
        weights = ptr16(self.weights)
        active = ptr16(self.active)
        working = ptr32(self.working)
        tilings = working[_TILINGS]
        action = 0
        stop = working[_ACTIONS]
        epsilon = working[_RANDOM_SHARE]
        if epsilon and self.learning and int(self.random.below(32768)) < epsilon:
            action = int(self.random.below(stop))
            stop = action + 1
        best = -1
        chosen = 0
        ties = 0
        while action < stop:
            total = 0
            tiling = tilings
            while tiling:
                tiling -= 1
                total += weights[active[tiling] + action]
            if total > best:
                best = total
                chosen = action
                ties = 1
            elif total == best:
                ties += 1
                if int(self.random.below(ties)) == 0:
                    chosen = action
            action += 1
        if self.learning:
            largest = working[_LARGEST_REWARD]
            if reward > largest:
                reward = largest
            elif reward < 0 - largest:
                reward = 0 - largest
            zero = tilings * _ZERO
            future = best - zero if gamma == _UNDISCOUNTED else int(scale(best - zero, gamma))
            target = ((reward * working[_GAIN] + 128) >> _GAIN_BITS) + future
            error = target - (working[_EXPECTED] - zero)
            largest = working[_LARGEST_ERROR]
            if error > largest:
                error = largest
            elif error < 0 - largest:
                error = 0 - largest
            change = (error * working[_RATE] + (1 << (_RATE_BITS - 1))) >> _RATE_BITS
            working[_EXPECTED] = int(self.traces.update(change, chosen))
        return chosen
