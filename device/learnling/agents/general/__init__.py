"""Advantage learning with replay, for any Box of observations, with Discrete or Box actions.

It finds the size of its values, and how hopeful to be, from the rewards themselves.
"""

from learnling.agent import INTERPRETED, Agent, hasten
from learnling.agents.general.average import Average
from learnling.agents.general.heads import ContinuousHead, DiscreteHead
from learnling.agents.general.memory import Memory, segments_in
from learnling.agents.general.projections import Projections, cells_in, projection_bytes
from learnling.agents.general.replay import Replay
from learnling.agents.general.returns import ReturnBuffer, buffer_bytes
from learnling.agents.general.schedule import (
    CONTINUING,
    EPISODIC,
    MANY_MOVES,
    PLAIN,
    TABULAR,
    Schedule,
)
from learnling.buffers import ZERO, words
from learnling.errors import Refusal
from learnling.fixed import ONE, clamp, scale
from learnling.native import TYPE_CHECKING, Buffer, const
from learnling.numeric.reward_size import foreseen, reward_filters
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box, Discrete

if TYPE_CHECKING:
    from learnling.agent import Action


# The words that follow the table in `weights`. Each holds 15 bits; _BONUS_HIGH has a sign too.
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
_LARGEST_BONUS = const(1048575)
_LONG_EPISODE = const(512)  # this many steps add as much to the age as an episode does
_NEAR_FUTURE = const(16)  # steps: an end hurts if it pays less than so many would have
_RECENT_BITS = const(5)  # the shortfall is a mean over about 32 steps
_DEEPEST_RUT = const(4)
_MOST_INPUTS = const(128)
_FAIR_GRID = const(25)  # tiles
_OWN_BYTES = const(50)  # a table's layout follows from this, so it can never change
_LEAST_BUDGET = const(2048)  # for replay: a smaller one is meant for a chip that has no room
_EEPROM_BYTES = const(480)  # weights that an ATmega328p can save go there at any budget
_FEW_COLUMNS = const(6)
_LEAST_SEGMENTS = const(4)
_EFFORT = const(12)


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
        Parameter("budget", 8192, 1, 65536, "bytes for all buffers but those of replay", True),
        Parameter("effort", _EFFORT, 0, 1000, "kept steps replayed at each step", saved=False),
        Parameter(
            "replay_bytes", 24500, 0, 65536, "for replay, if budget is 2048 or more", True, False
        ),
        Parameter("tabular", 0, 0, 1, "1 gives each observation its own values", True, False),
    )

    def __init__(
        self, observations: Box, actions: "Box | Discrete", seed: int = 0, **settings: float
    ) -> None:
        super().__init__(observations, actions, seed, **settings)
        if observations.size > _MOST_INPUTS:
            raise Refusal(f"general takes up to {_MOST_INPUTS} inputs, not {observations.size}")
        head = ContinuousHead(actions) if isinstance(actions, Box) else DiscreteHead(actions)
        self.head = head
        # Nothing has timed a user's own loop, so there replay waits to be asked for.
        self.effort_given = "effort" in settings
        if not self.effort_given:
            self.settings.effort = 0
        coder = self.cells() if self.settings.tabular else self.grids()
        count = coder.tiles * head.columns
        self.weights = live = words(count + _METADATA_WORDS)
        room = self.settings.replay_bytes if self.settings.budget >= _LEAST_BUDGET else 0
        if 2 * len(self.weights) <= _EEPROM_BYTES and not self.settings.tabular:
            room = 0
        room -= 2 * (coder.tilings + head.outputs)  # for the spare slot
        self.average: Average | None = None
        self.replay: Replay | None = None
        if room >= 4 * count and not self.settings.tabular:
            live = words(count)
            room -= 2 * count
            self.average = Average(live, self.weights)
        segments = segments_in(room, observations.size, head.outputs)
        self.returns = ReturnBuffer(coder, head, live, segments >= _LEAST_SEGMENTS)
        self.schedule = Schedule(self.settings, coder.tilings, observations.size)
        if segments >= _LEAST_SEGMENTS:
            memory = Memory(segments, observations.size, head.outputs, self.random)
            self.replay = Replay(memory, self.returns, self.schedule, self.random)
        self.step_filter, self.end_filter = reward_filters(self.settings.reward_scale)
        hasten(self, "metadata", "set_metadata", "optimistic_value", "mean_bonus", "worth", "act")
        hasten(self.returns, "value", "add_up")
        self.forget()

    def grids(self) -> Projections:
        observations, head, budget = self.observations, self.head, self.settings.budget
        fewest = (observations.size + 1) // 2  # that cover every input
        for tilings in range(max(self.settings.tilings, fewest), fewest - 1, -1):
            overhead = self.overhead(tilings)
            room = (budget - overhead) // (2 * head.columns)
            # When memory is short, a few fine grids learn better than many coarse ones.
            if room >= tilings * clamp(tilings * tilings, 4, _FAIR_GRID):
                break
        self.require(overhead + 8 * tilings * head.columns)
        return Projections(observations, tilings, head.columns, room)

    def cells(self) -> Projections:
        cells = cells_in(self.observations)
        if not cells:
            raise Refusal("tabular takes inputs of up to 256 levels")
        self.require(self.overhead(1) + 3 * self.observations.size + 2 * cells * self.head.columns)
        return Projections(self.observations, 1, self.head.columns, cells, True)

    def overhead(self, tilings: int) -> int:
        """The bytes of the budget that the table cannot have."""
        head = self.head
        buffers = buffer_bytes(tilings, head) + projection_bytes(self.observations, tilings)
        return _OWN_BYTES + head.size + buffers

    def require(self, needed: int) -> None:
        budget = self.settings.budget
        if needed > budget:
            raise Refusal(f"a budget of {budget} bytes is too small: these spaces need {needed}")

    def take_time(self) -> None:
        if not self.effort_given:
            self.set("effort", _EFFORT)

    def layout(self) -> "tuple[int, ...]":
        return tuple(self.returns.coder.sides)

    def metadata(self, slot: int) -> int:
        return self.weights[self.returns.count + slot] & _LARGEST_WORD

    def set_metadata(self, slot: int, value: int) -> None:
        self.weights[self.returns.count + slot] = ZERO + min(value, _LARGEST_WORD)

    def restore(self) -> None:
        self.returns.waiting = 0
        self.returns.full = 0
        self.ends_hurt = False
        self.shortfall = 0  # of the recent bonuses from their mean, with learning off
        if self.average:
            self.average.restore()
        if self.replay:
            self.replay.clear()
        self.retune()

    def retune(self) -> None:
        regime = PLAIN
        if self.settings.tabular:
            regime = TABULAR
        elif self.continuing:
            regime = CONTINUING if self.head.columns <= _FEW_COLUMNS else MANY_MOVES
        elif self.replay and self.settings.effort:
            regime = EPISODIC
        self.schedule.update(regime, self.metadata(_AGE), self.metadata(_SEEN))
        self.gain = to_fixed(self.settings.reward_scale, _VALUE_BITS)
        self.largest_reward = (1 << 29) // self.gain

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
        self.returns.exploring = False
        action = self.act(observation)
        if self.replay and self.learning:
            self.replay.open()
        return action

    def step(self, reward: int, observation: Buffer) -> "Action":
        if not self.accepts(reward, observation):
            reward, observation = self.convert(reward, observation)
        if not self.learning:
            return self.act_frozen(reward, observation)
        returns = self.returns
        schedule = self.schedule
        admitted = self.step_filter.admit(reward)
        earned = self.make_room(admitted)
        self.update_bonus(earned)
        # Values are kept as their distance from the optimistic one, where untried actions stand.
        expected = returns.held + scale(self.optimistic_value(), ONE - schedule.discount)
        returns.advance()
        action = self.act(observation)
        expected -= scale(
            returns.held + scale(returns.shortfall, schedule.refund), schedule.discount
        )
        if admitted != reward:
            earned += foreseen(self.worth(reward) - earned, expected)
        returns.add_error(earned - expected, schedule.decay)
        returns.was_paid = admitted
        self.rehearse(earned, False)
        self.update(False)
        if returns.steps >= _LONG_EPISODE:
            self.grow_older()
        return action

    def end(self, reward: int) -> None:
        reward = self.check_end(reward)
        if self.learning:
            admitted = self.end_filter.admit_end(reward)
            self.ends_hurt = admitted // _NEAR_FUTURE < self.returns.was_paid
            earned = self.make_room(admitted)
            expected = self.returns.held + self.optimistic_value()
            if admitted != reward:
                earned += foreseen(self.worth(reward) - earned, expected)
            self.returns.advance()
            self.returns.add_error(earned - expected, self.schedule.decay)
            self.rehearse(earned, True)
            self.update(True)

    def impose(self, action: "Action") -> None:
        self.imposed = action

    def act(self, observation: Buffer) -> "Action":
        returns = self.returns
        if self.learning:
            at = returns.visit(observation, returns.weights)
            self.choose(at)
        else:
            returns.waiting = 0
            if self.replay:
                self.replay.linked = False
            at = returns.visit(observation, self.weights)
            self.head.pick_best(returns.sums, returns.picks, at)
        if INTERPRETED and self.imposed is not None:
            action, self.imposed = self.imposed, None
            return action
        return self.head.action(returns.picks, at)

    def act_frozen(self, reward: int, observation: Buffer) -> "Action":
        """In a trap that it cannot sense, it gets out as it did while learning: by chance."""
        returns = self.returns
        at = returns.slot * self.head.outputs
        rut = self.rut(reward) if self.continuing else 0
        if rut and returns.exploring and self.holds():
            return self.head.action(returns.picks, at)
        action = self.act(observation)
        returns.exploring = rut > 0 and self.random.below(ONE) < rut * self.schedule.random_share
        if returns.exploring:
            self.head.pick_any(self.random, returns.picks, at)
            return self.head.action(returns.picks, at)
        return action

    def rut(self, reward: int) -> int:
        """By how many halves its recent pay falls short of what it earned while it learned."""
        mean = self.mean_bonus()
        shortfall = mean - self.bonus(self.worth(reward))
        self.shortfall += shortfall - self.shortfall >> _RECENT_BITS
        return clamp(self.shortfall // (mean >> 1), 0, _DEEPEST_RUT) if mean > 1 else 0

    def choose(self, at: int) -> None:
        returns = self.returns
        schedule = self.schedule
        head = self.head
        head.pick_best(returns.sums, returns.picks, at)
        best = returns.value(at)
        if INTERPRETED and self.imposed is not None:
            returns.exploring = True
            head.pick(self.imposed, returns.picks, at)
        elif returns.exploring and self.holds():
            returns.repeat(at)  # a slow plant hardly answers to a single step
        else:
            returns.exploring = self.random.below(ONE) < schedule.random_share
            if returns.exploring:
                head.pick_any(self.random, returns.picks, at)
        returns.held = returns.value(at) if returns.exploring else best
        returns.shortfall = best - returns.held
        # Advantage learning: a wider gap keeps coarse tiles from blurring which is the best.
        returns.targets[returns.slot] = returns.held - scale(returns.shortfall, schedule.gap)

    def holds(self) -> bool:
        """Whether a random action goes on. Where an end is a failure, that would bring many."""
        chance = self.schedule.hold
        return chance > 0 and not self.ends_hurt and self.random.below(ONE) < chance

    def rehearse(self, earned: int, ended: bool) -> None:
        """Keep this step, replay earlier ones, and let the saved weights follow."""
        if self.replay and self.settings.effort:
            self.replay.keep(earned, ended)
            self.replay.run(self.settings.effort, self.optimistic_value())
        elif self.replay:
            self.replay.linked = False
        if self.average:
            self.average.follow(self.metadata(_SEEN) >> self.schedule.mean_bits)

    def update(self, every: bool) -> None:
        self.returns.update(self.schedule.rate, self.schedule.online_own, every)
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
        if self.average:
            self.returns.halve_weights(self.weights, times)
        if self.replay:
            self.replay.halve(times)
        self.set_metadata(_HALVINGS, self.metadata(_HALVINGS) + times)
        self.set_mean_bonus(self.mean_bonus() >> times)

    def optimistic_value(self) -> int:
        """The value of an untried action. While every reward is 0, it is half of a reward of 1."""
        least = (1 << _VALUE_BITS - 1) >> min(self.metadata(_HALVINGS), _MOST_HALVINGS)
        return least + scale(self.mean_bonus(), self.schedule.horizon << 15 - _BONUS_BITS)

    def update_bonus(self, earned: int) -> None:
        window = _WINDOW
        # The horizon must stop growing while the agent can still learn fast enough to follow it.
        if self.schedule.young:
            self.set_metadata(_SEEN, self.metadata(_SEEN) + 1)
            window = min(self.metadata(_SEEN), _WINDOW)
        mean = self.mean_bonus()
        self.set_mean_bonus(mean + (self.bonus(earned) - mean + (window >> 1)) // window)

    def bonus(self, earned: int) -> int:
        schedule = self.schedule
        bonus = scale(abs(earned), schedule.bonus_rate)
        bonus += scale(earned, schedule.gain_bonus if earned > 0 else schedule.loss_bonus)
        return clamp(bonus, -_LARGEST_BONUS, _LARGEST_BONUS) << _BONUS_BITS

    def mean_bonus(self) -> int:
        high = max(self.weights[self.returns.count + _BONUS_HIGH] - ZERO, -16384)
        return (high << 14) + self.metadata(_BONUS_LOW)

    def set_mean_bonus(self, mean: int) -> None:
        self.set_metadata(_BONUS_HIGH, mean >> 14)
        self.set_metadata(_BONUS_LOW, mean & 16383)
