"""Tile-coded Sarsa(lambda) with replacing traces (Sutton and Barto, section 12.7)."""

from learnling.agent import Agent, hasten
from learnling.agents.sarsa.appraisal import Appraiser
from learnling.agents.sarsa.baseline import EndWatch
from learnling.agents.sarsa.loops import LoopWatch
from learnling.agents.sarsa.traces import LARGEST_CHANGE, Traces, trace_bytes
from learnling.buffers import longs, words
from learnling.errors import Refusal
from learnling.fixed import scale
from learnling.native import Buffer, const, micropython, ptr16, ptr32
from learnling.numeric.tiles import TileCoder, coder_bytes, grid_size
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box, Discrete

# A value is the mean of its tiles' weights, each Q5, so it spans -1024 to 1024.
_VALUE_BITS = const(5)
_GAIN_BITS = const(8)
_RATE_BITS = const(12)  # Q15, less the 3 fraction bits that Traces takes in a change
_ZERO = const(32768)
_UNDISCOUNTED = const(32768)
_FINEST = const(8)
_BETWEEN_REVIEWS = const(256)  # steps, while the rewards are of the usual size

# What a call takes from the steps that are left until the next review.
_START = const(0)
_STEP = const(1)
_END = const(256)

# In a run with no ends, these stand in for the defaults. They are in ten-thousandths.
_ENDLESS_ALPHA = const(3500)
_ENDLESS_LAM = const(6000)
_ENDLESS_GAMMA = const(9700)
_ENDLESS_EPSILON = const(200)

# Viper reads an array's slot ten times faster than an attribute, so the numbers are in `working`.
_SHAPE = const(0)  # the actions, then 8 bits for the tilings
_UNTIL_REVIEW = const(1)
_RATE = const(2)  # of each tiling, Q15
_RANDOM_SHARE = const(3)  # Q15
_GAIN = const(4)  # from a count of reward to a sum of weights, Q8
_USUAL_REWARD = const(5)  # a larger one is reviewed at once
_LARGEST_ERROR = const(6)
_EXPECTED = const(7)  # the sum of the last action's weights, as stored


class Sarsa(Agent):
    name = "sarsa"
    PARAMETERS = (
        Parameter("alpha", 0.5, 0, 2, "learning rate, shared among the tilings"),
        Parameter("lam", 0.9, 0, 1, "trace decay per step"),
        Parameter("gamma", 1.0, 0, 1, "discount per step; if not set, 0.97 in a run with no ends"),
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
        working[_SHAPE] = actions.count << 8 | tilings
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
        self.across = tiles
        self.coder = TileCoder(observations, tilings, tiles, actions.count, room)
        self.weights = words(self.coder.size)
        self.traces = Traces(self.coder, self.weights, steps)
        self.active = self.coder.active
        self.appraiser = Appraiser(self.traces, tilings, self.settings.reward_scale)
        self.watch = EndWatch()
        self.loops = LoopWatch()
        self.defaults = tuple(each.default for each in self.PARAMETERS)
        self.alpha_at, self.lam_at = self._slot("alpha"), self._slot("lam")
        self.gamma_at, self.epsilon_at = self._slot("gamma"), self._slot("epsilon")
        self.given = sum(1 << self._slot(name) for name in settings)  # a bit for each setting
        hasten(self, "step", "advance")
        hasten(self.coder, "encode")
        hasten(self.traces, "update")
        self.forget()
        self.retune()

    def layout(self) -> "tuple[int, ...]":
        return (self.coder.tilings, self.across, self.coder.room)

    def set(self, name: str, value: float) -> None:
        super().set(name, value)
        self.given |= 1 << self._slot(name)
        self.retune()

    def is_default(self, slot: int) -> bool:
        return self.settings[slot] == self.defaults[slot] and not self.given >> slot & 1

    def in_force(self, slot: int, stand_in: int) -> int:
        """A setting in Q15."""
        endless = self.appraiser.endless and self.is_default(slot)
        return to_fixed(stand_in if endless else self.settings[slot], 15)

    def retune(self) -> None:
        settings = self.settings
        tilings = self.coder.tilings
        working = self.working
        working[_RATE] = (self.in_force(self.alpha_at, _ENDLESS_ALPHA) + tilings // 2) // tilings
        working[_LARGEST_ERROR] = (LARGEST_CHANGE << _RATE_BITS) // max(working[_RATE], 1)
        working[_RANDOM_SHARE] = self.in_force(self.epsilon_at, _ENDLESS_EPSILON)
        working[_GAIN] = to_fixed(settings.reward_scale * tilings, _VALUE_BITS + _GAIN_BITS)
        working[_USUAL_REWARD] = 0
        working[_UNTIL_REVIEW] = self.watch.interval = 1
        self.appraiser.gain = working[_GAIN]
        self.discount = self.in_force(self.gamma_at, _ENDLESS_GAMMA)
        self.traces.set_decay(scale(self.discount, self.in_force(self.lam_at, _ENDLESS_LAM)))

    def restore(self) -> None:
        self.traces.clear()

    def start(self, observation: Buffer) -> int:
        self.coder.encode(self.check(observation))
        self.traces.clear()
        if not self.learning:
            self.loops.clear()
        return self.advance(0, self.discount, _START)

    def step(self, reward: int, observation: Buffer) -> int:
        if not self.accepts(reward, observation):
            reward, observation = self.convert(reward, observation)
        self.coder.encode(observation)
        if not self.learning and self.must_leave(reward, observation):
            return self.random.below(self.working[_SHAPE] >> 8)
        return self.advance(reward, self.discount, _STEP)

    def must_leave(self, reward: int, observation: Buffer) -> bool:
        """With no discount, and an end to reach, a loop that only costs is never the best."""
        ends = self.discount == _UNDISCOUNTED and not self.continuing
        return ends and self.loops.is_stuck(reward, observation)

    def end(self, reward: int) -> None:
        self.advance(self.check_end(reward), 0, _END)
        self.traces.clear()

    def run_rare_kernels(self) -> None:
        """For the known run alone, as it changes the weights."""
        self.traces.shrink(4)

    def review(self, reward: int, expected: int, call: int) -> int:
        """Appraise a reward, notice whether the run has ends, and say when to look again."""
        working = self.working
        appraiser = self.appraiser
        steps = self.watch.interval - working[_UNTIL_REVIEW] + 1
        self.watch.note(reward, steps, call == _END)
        endless = (self.continuing or self.watch.endless()) and self.is_default(self.gamma_at)
        if endless != appraiser.endless:
            appraiser.endless = endless
            if endless and not self.continuing:  # undiscounted, the values have drifted far
                appraiser.start_afresh(appraiser.worth(appraiser.step_filter.usual))
            self.retune()
        worth = appraiser.appraise(reward, expected, steps, call == _END)
        working[_USUAL_REWARD] = appraiser.unremarkable()
        working[_UNTIL_REVIEW] = self.watch.interval = 1 if endless else _BETWEEN_REVIEWS
        return worth

    @micropython.viper
    def advance(self, reward: int, gamma: int, call: int) -> int:
        """Pick an action, epsilon-greedily with ties broken at random, and learn from the last."""
        weights = ptr16(self.weights)
        active = ptr16(self.active)
        working = ptr32(self.working)
        tilings = working[_SHAPE] & 255
        action = 0
        stop = working[_SHAPE] >> 8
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
            zero = tilings * _ZERO
            future = best - zero if gamma == _UNDISCOUNTED else int(scale(best - zero, gamma))
            expected = working[_EXPECTED] - zero - future
            left = working[_UNTIL_REVIEW] - call
            usual = working[_USUAL_REWARD]
            if left <= 0 or reward > usual or reward < 0 - usual:
                error = int(self.review(reward, expected, call)) - expected
            else:
                working[_UNTIL_REVIEW] = left
                error = ((reward * working[_GAIN] + 128) >> _GAIN_BITS) - expected
            largest = working[_LARGEST_ERROR]
            if error > largest:
                error = largest
            elif error < 0 - largest:
                error = 0 - largest
            change = (error * working[_RATE] + (1 << (_RATE_BITS - 1))) >> _RATE_BITS
            working[_EXPECTED] = int(self.traces.update(change, chosen))
        return chosen
