"""The rates, the exploration and the horizon, as the settings and the agent's age make them."""

from learnling.buffers import Named
from learnling.fixed import ONE, scale
from learnling.native import const
from learnling.parameters import to_fixed

# The regimes.
PLAIN = const(0)  # episodes, and no replay
EPISODIC = const(1)
CONTINUING = const(2)
MANY_MOVES = const(3)  # continuing, with too many actions to hold each for long
TABULAR = const(4)

# Each tuple has a value for every regime, in Q15 unless its comment says otherwise.

# Times alpha
_ONLINE_RATES = (32768, 51000, 12000, 32768, 32768)
# Times alpha, at _USUAL_EFFORT
_REPLAY_RATES = (0, 8000, 3500, 3500, 16384)
# By how much a worse action's shortfall is widened
_GAPS = (13107, 24576, 13107, 13107, 0)
# How far a random action's cost is taken out of a return
_OFF_POLICY = (0, 32768, 23000, 23000, 32768)
# Lambda in replay, at the best action and at any other
_REPLAY_DECAYS = (0, 29500, 32768, 32768, 16384)
_STRAY_DECAYS = (0, 7500, 32768, 32768, 0)
# Q12: the part of a correction that is for the action taken alone
_ONLINE_OWN = (2048, 1536, 256, 1536, 4096)
_REPLAY_OWN = (0, 2048, 1700, 1700, 4096)
# How far advantages are spread: in positions, for each input after the first
_REACHES = (0, 224, 256, 256, 0)
# The parts of a gain and of a cost that are expected to recur
_GAIN_BONUSES = (26214, 36000, 36000, 36000, 36000)
_LOSS_BONUSES = (0, 4096, 22000, 22000, 4096)
# The chance that a random action goes on
_HOLDS = (0, 11500, 21800, 0, 0)
# The horizon grows by a step for every 2 ** this many that are seen, up to so many steps
_HORIZON_BITS = (7, 3, 7, 7, 3)
_HORIZONS = (271, 271, 24, 24, 271)
# The episodes in which a continuing task explores the most
_FIRST_EPISODES = (0, 0, 2, 6, 0)
# The saved weights are a mean over 1 / 2 ** this of the steps so far
_MEAN_BITS = (2, 2, 3, 3, 2)

_USUAL_EFFORT = const(12)
_FIRST_HORIZON = const(16)  # steps
_LONGEST_REACH = const(1536)
_ALL_SEEN = const(32767)
_PLENTY = const(20000)  # steps
_FLOOR = const(1638)  # of settling
_REPLAY_FLOOR = const(4915)
_FIRST_BOOST = const(90000)  # of epsilon, in a continuing task
_LAST_BOOST = const(7500)


def settled(age: int, span: int, floor: int) -> int:
    """1 / (1 + (age / span) ** 4), above a floor. The powers are Q6."""
    ratio = min((age << 6) // span, 256)
    square = ratio * ratio >> 6
    return floor + ((ONE - floor) << 6) // (64 + (square * square >> 6))


class Schedule:
    def __init__(self, settings: Named, tilings: int, inputs: int) -> None:
        self.settings = settings
        self.inputs = inputs
        # The more inputs a grid leaves out, the noisier are the errors that it sees.
        self.parts = tilings * (max(inputs, 2) + 1)

    def update(self, regime: int, age: int, seen: int) -> None:
        """`age` is in episodes, and `seen` in steps."""
        settings = self.settings
        continuing = _FIRST_EPISODES[regime] > 0
        # Far-sighted values take long to settle, and until then their drift hides the best action.
        horizon = min(_FIRST_HORIZON + (seen >> _HORIZON_BITS[regime]), _HORIZONS[regime])
        self.discount = to_fixed(settings.gamma, 15)
        if seen < _ALL_SEEN or continuing:
            self.discount = min(self.discount, ONE - ONE // horizon)
        self.horizon = min(ONE // max(ONE - self.discount, 1), horizon)
        self.decay = scale(self.discount, to_fixed(settings.lam, 15))
        if regime == TABULAR:  # with a random action's whole cost refunded, longer returns diverge
            self.decay = 0
        self.young = 2 * age < settings.settling
        pace = settled(age, settings.settling, _FLOOR)
        self.random_share = scale(to_fixed(settings.epsilon, 15), pace)
        if continuing:
            early = settled(age, _FIRST_EPISODES[regime], 0)
            boost = _LAST_BOOST + scale(_FIRST_BOOST - _LAST_BOOST, early)
            self.random_share = scale(boost, self.random_share)
        rate = 3 * scale(to_fixed(settings.alpha, 15), pace)
        online = _ONLINE_RATES[regime]
        if regime == EPISODIC:  # the more steps the first episodes had, the less is left to learn
            online = scale(online, settled(3 * age, settings.settling, ONE - min(seen, _PLENTY)))
        self.rate = min((scale(rate, online) + self.parts - 1) // self.parts, ONE)
        # More effort makes smaller corrections, so that the kept steps are not learned by heart.
        rate = scale(rate, _REPLAY_RATES[regime]) * 2 * _USUAL_EFFORT
        if regime == EPISODIC:  # in the end, new steps teach more than the few that are kept
            rate = scale(rate, settled(3 * age, settings.settling, _REPLAY_FLOOR))
        self.replay_rate = -(-rate // (self.parts * (_USUAL_EFFORT + settings.effort)))
        self.gap = _GAPS[regime]
        self.refund = scale(_OFF_POLICY[regime], ONE - self.gap)
        self.stray_decay = _STRAY_DECAYS[regime]
        self.replay_decay = _REPLAY_DECAYS[regime]
        self.online_own = _ONLINE_OWN[regime]
        self.replay_own = _REPLAY_OWN[regime]
        self.reach = min(_REACHES[regime] * max(self.inputs - 1, 1), _LONGEST_REACH)
        self.mean_bits = _MEAN_BITS[regime]
        # Holds find what jitter would not. After that, they only spoil fine control.
        self.hold = _HOLDS[regime] if continuing or 3 * age < settings.settling else 0
        self.bonus_rate = to_fixed(settings.optimism, 15)
        self.gain_bonus = _GAIN_BONUSES[regime]
        self.loss_bonus = _LOSS_BONUSES[regime]
