"""Sarsa(lambda) for any Box of observations, with Discrete or Box actions.

It finds the size of its values, and how hopeful to be, from the rewards themselves.
"""

from learnling.agent import INTERPRETED, Agent, hasten
from learnling.agents.general.heads import ContinuousHead, DiscreteHead
from learnling.agents.general.projections import Projections, projection_bytes
from learnling.agents.general.returns import ReturnBuffer, buffer_bytes
from learnling.buffers import ZERO, words
from learnling.errors import Refusal
from learnling.fixed import ONE, clamp, scale
from learnling.native import TYPE_CHECKING, Buffer, const
from learnling.numeric.reward_size import foreseen, reward_filters
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Action


# The words that follow the table in `weights`. Each holds 15 bits.
_HALVINGS = const(0)
_AGE = const(1)  # in episodes
_SEEN = const(2)  # steps, in the first half of `settling`
_BONUS_HIGH = const(3)
_BONUS_LOW = const(4)
_METADATA_WORDS = const(5)
_LARGEST_WORD = const(32767)

_VALUE_BITS = const(14)  # a value's fraction bits, before any halving
_MOST_HALVINGS = const(28)
_BONUS_BITS = const(8)  # fraction bits of the running mean, beyond a value's
_WINDOW = const(2000)  # steps of the running mean
_FIRST_HORIZON = const(16)  # steps
_HORIZON_BITS = const(7)  # it grows by a step for every 2 ** this many that are seen
_GAIN_BONUS = const(26214)  # Q15: the part of a positive reward that is expected to recur
_GAP = const(13107)  # Q15: by how much a worse action's shortfall is widened
_SCHEDULE_FLOOR = const(1638)  # Q15
_LONG_EPISODE = const(512)  # this many steps add as much to the age as an episode does
_MOST_INPUTS = const(128)
_FAIR_GRID = const(25)  # tiles


class General(Agent):
    name = "general"
    imposed: "Action" = None
    PARAMETERS = (
        Parameter("alpha", 0.45, 0, 1, "first learning rate; lowered for more than two inputs"),
        Parameter("lam", 0.78, 0, 1, "decay of credit per step"),
        Parameter("gamma", 0.992, 0, 1, "largest discount per step; it grows with experience"),
        Parameter("epsilon", 0.25, 0, 1, "first share of random actions"),
        Parameter("optimism", 0.15, 0, 1, "hope for the untried, in typical rewards a step"),
        Parameter("settling", 190, 1, 8000, "episodes until alpha and epsilon are halved"),
        Parameter("reward_scale", 1.0, 0.0001, 100, "value of one count of reward"),
        Parameter("tilings", 20, 1, 64, "offset grids, as far as the budget allows", True),
        Parameter("budget", 8192, 1, 65536, "bytes for all buffers", True),
    )

    def __init__(
        self, observations: Box, actions: "Box | Discrete", seed: int = 0, **settings: float
    ) -> None:
        super().__init__(observations, actions, seed, **settings)
        if observations.size > _MOST_INPUTS:
            raise Refusal(f"general takes up to {_MOST_INPUTS} inputs, not {observations.size}")
        head = ContinuousHead(actions) if isinstance(actions, Box) else DiscreteHead(actions)
        self.head = head
        budget = int(self.get("budget"))
        fewest = (observations.size + 1) // 2  # that cover every input
        for tilings in range(max(int(self.get("tilings")), fewest), fewest - 1, -1):
            overhead = self.size() + 2 * _METADATA_WORDS + buffer_bytes(tilings, head)
            overhead += projection_bytes(observations, tilings)
            room = (budget - overhead) // (2 * head.columns)
            # When memory is short, a few fine grids learn better than many coarse ones.
            if room >= tilings * clamp(tilings * tilings, 4, _FAIR_GRID):
                break
        if room < 4 * tilings:
            needed = overhead + 8 * tilings * head.columns
            raise Refusal(f"a budget of {budget} bytes is too small: these spaces need {needed}")
        coder = Projections(observations, tilings, head.columns, room)
        self.weights = words(coder.tiles * head.columns + _METADATA_WORDS)
        self.returns = ReturnBuffer(coder, head, self.weights)
        self.step_filter, self.end_filter = reward_filters(self.settings.reward_scale)
        hasten(self, "metadata", "set_metadata", "optimistic_value", "mean_bonus", "worth", "act")
        hasten(self.returns, "value", "add_up")
        self.forget()

    def layout(self) -> "tuple[int, ...]":
        return tuple(self.returns.coder.sides)

    def metadata(self, slot: int) -> int:
        return self.weights[self.returns.count + slot] & _LARGEST_WORD

    def set_metadata(self, slot: int, value: int) -> None:
        self.weights[self.returns.count + slot] = ZERO + min(value, _LARGEST_WORD)

    def restore(self) -> None:
        self.returns.waiting = 0
        self.returns.full = 0
        self.retune()

    def retune(self) -> None:
        settings = self.settings
        # Far-sighted values take long to settle, and until then their drift hides the best action.
        seen = self.metadata(_SEEN)
        horizon = _FIRST_HORIZON + (seen >> _HORIZON_BITS)
        self.discount = to_fixed(settings.gamma, 15)
        if seen < _LARGEST_WORD:
            self.discount = min(self.discount, ONE - ONE // horizon)
        self.decay = scale(self.discount, to_fixed(settings.lam, 15))
        self.horizon = min(ONE // max(ONE - self.discount, 1), horizon)
        self.bonus_rate = to_fixed(settings.optimism, 15)
        self.gain = to_fixed(settings.reward_scale, _VALUE_BITS)
        self.largest_reward = (1 << 29) // self.gain
        self.young = 2 * self.metadata(_AGE) < settings.settling
        # The schedule is 1 / (1 + (age / settling) ** 4), above a floor. The powers are Q6.
        ratio = min((self.metadata(_AGE) << 6) // settings.settling, 256)
        square = ratio * ratio >> 6
        schedule = _SCHEDULE_FLOOR + ((ONE - _SCHEDULE_FLOOR) << 6) // (64 + (square * square >> 6))
        self.random_share = scale(to_fixed(settings.epsilon, 15), schedule)
        # The more inputs a grid leaves out, the noisier are the errors that it sees.
        parts = self.returns.tilings * (max(self.observations.size, 2) + 1)
        self.rate = (3 * scale(to_fixed(settings.alpha, 15), schedule) + parts - 1) // parts

    def start(self, observation: Buffer) -> "Action":
        observation = self.check(observation)
        if self.learning:
            self.grow_older()
            self.update(True)
        return self.skip(observation)

    def skip(self, observation: Buffer) -> "Action":
        observation = self.check(observation)
        # This comes in mid-episode, so the visits before it are left to be corrected one a step.
        self.returns.linked = 0
        if not self.learning:
            self.returns.waiting = 0
        return self.act(observation)

    def step(self, reward: int, observation: Buffer) -> "Action":
        if not self.accepts(reward, observation):
            reward, observation = self.convert(reward, observation)
        if not self.learning:
            self.returns.waiting = 0
            return self.act(observation)
        returns = self.returns
        admitted = self.step_filter.admit(reward)
        earned = self.make_room(admitted)
        self.update_bonus(earned)
        # Values are kept as their distance from the optimistic one, where untried actions stand.
        expected = returns.held + scale(self.optimistic_value(), ONE - self.discount)
        returns.advance()
        action = self.act(observation)
        expected -= scale(returns.held, self.discount)
        if admitted != reward:
            earned += foreseen(self.worth(reward) - earned, expected)
        returns.add_error(earned - expected, self.decay)
        self.update(False)
        if returns.steps >= _LONG_EPISODE:
            self.grow_older()
        return action

    def end(self, reward: int) -> None:
        reward = self.check_end(reward)
        if self.learning:
            admitted = self.end_filter.admit_end(reward)
            earned = self.make_room(admitted)
            expected = self.returns.held + self.optimistic_value()
            if admitted != reward:
                earned += foreseen(self.worth(reward) - earned, expected)
            self.returns.advance()
            self.returns.add_error(earned - expected, self.decay)
            self.update(True)

    def impose(self, action: "Action") -> None:
        self.imposed = action

    def act(self, observation: Buffer) -> "Action":
        returns = self.returns
        head = self.head
        at = returns.visit(observation)
        head.pick_best(returns.sums, returns.picks, at)
        if self.learning:
            best = returns.value(at)
            returns.held = best
            if INTERPRETED and self.imposed is not None:
                head.pick(self.imposed, returns.picks, at)
                returns.held = returns.value(at)
            elif self.random.below(ONE) < self.random_share:
                head.pick_any(self.random, returns.picks, at)
                returns.held = returns.value(at)
            # Advantage learning: a wider gap keeps coarse tiles from blurring which is the best.
            returns.targets[returns.slot] = returns.held - scale(best - returns.held, _GAP)
        if INTERPRETED and self.imposed is not None:
            action, self.imposed = self.imposed, None
            return action
        return head.action(returns.picks, at)

    def update(self, every: bool) -> None:
        self.returns.update(self.rate, every)
        if self.returns.full:
            self.halve(1)

    def grow_older(self) -> None:
        self.returns.steps = 0
        self.set_metadata(_AGE, self.metadata(_AGE) + 1)
        self.retune()

    def worth(self, reward: int) -> int:
        """A reward in the units of a value."""
        worth = clamp(reward, -self.largest_reward, self.largest_reward) * self.gain
        return worth >> min(self.metadata(_HALVINGS), _MOST_HALVINGS)

    def make_room(self, reward: int) -> int:
        """Coarsen the units until a reward fits, and return its worth."""
        worth = self.worth(reward)
        times = 0
        while abs(worth) > self.returns.tilings << 14:
            times = min(times + 1, _MOST_HALVINGS)
            worth >>= 1
        if times:
            self.halve(times)  # in one pass over the table
        return worth

    def halve(self, times: int) -> None:
        self.returns.halve(times)
        self.set_metadata(_HALVINGS, self.metadata(_HALVINGS) + times)
        self.set_mean_bonus(self.mean_bonus() >> times)

    def optimistic_value(self) -> int:
        """The value of an untried action. While every reward is 0, it is half of a reward of 1."""
        least = (1 << _VALUE_BITS - 1) >> min(self.metadata(_HALVINGS), _MOST_HALVINGS)
        return least + scale(self.mean_bonus(), self.horizon << 15 - _BONUS_BITS)

    def update_bonus(self, earned: int) -> None:
        window = _WINDOW
        # The horizon must stop growing while the agent can still learn fast enough to follow it.
        if self.young:
            self.set_metadata(_SEEN, self.metadata(_SEEN) + 1)
            window = min(self.metadata(_SEEN), _WINDOW)
        bonus = scale(abs(earned), self.bonus_rate) + scale(max(earned, 0), _GAIN_BONUS)
        mean = self.mean_bonus()
        self.set_mean_bonus(mean + ((bonus << _BONUS_BITS) - mean + (window >> 1)) // window)

    def mean_bonus(self) -> int:
        return self.metadata(_BONUS_HIGH) << 14 | self.metadata(_BONUS_LOW)

    def set_mean_bonus(self, mean: int) -> None:
        self.set_metadata(_BONUS_HIGH, mean >> 14)
        self.set_metadata(_BONUS_LOW, mean & 16383)
