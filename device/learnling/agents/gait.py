"""For robots that step their servos without end: learn what each move pays, then plan a cycle.

It knows where a move leads, so a single try of a move teaches it nearly all about that move.
"""

from learnling.agent import Agent, hasten
from learnling.buffers import fill, longs, table, words
from learnling.errors import Refusal
from learnling.fixed import ONE, clamp, shift_round
from learnling.native import Buffer, const, micropython, ptr8, ptr16, ptr32
from learnling.numeric.reward_filter import RewardFilter
from learnling.parameters import Parameter, to_fixed
from learnling.servo_steps import ServoSteps, require_steps
from learnling.spaces import Box

# A weight is the mean reward of one action from one pose: Q4, with _ZERO added.
_REWARD_BITS = const(4)
_ZERO = const(32768)
_UNTRIED = const(0)
_WORST = const(1)
_BASELINE = const(268435456)  # the first pose's value. The others are relative to it.
_MOST_POSES = const(256)
_MOST_BYTES = const(65536)
_FIRST_REWARD = const(64)  # the usual sizes to start from, Q4
_FIRST_SURPRISE = const(16)
_HEADROOM = const(8)
_SWEEPS_A_STEP = const(3)
_SWEEPS_TO_SETTLE = const(64)


class Gait(Agent):
    name = "gait"
    PARAMETERS = (
        Parameter("alpha", 0.25, 0, 1, "weight of a new reward in a move's mean"),
        Parameter("epsilon", 0.01, 0, 1, "share of random moves, which notice change"),
        Parameter("budget", 8192, 1, _MOST_BYTES, "bytes for all buffers; grows unless set", True),
    )
    actions: ServoSteps

    def __init__(
        self, observations: Box, actions: ServoSteps, seed: int = 0, **settings: float
    ) -> None:
        super().__init__(observations, actions, seed, **settings)
        require_steps(self.name, observations, actions)
        box = actions.joints
        self.notches = tuple(
            (high - low + actions.step - 1) // actions.step + 1
            for low, high in zip(box.low, box.high)
        )
        self.poses = 1
        for notches in self.notches:
            self.poses *= notches
        if self.poses > _MOST_POSES:
            raise Refusal(f"gait takes {_MOST_POSES} poses, not {self.poses}: use larger steps")
        self.count = actions.count
        needed = self.size() + self.poses * (3 * self.count + 8)
        if needed > _MOST_BYTES:
            raise Refusal(
                f"gait would take {needed} bytes for {self.poses} poses: use larger steps"
            )
        if "budget" not in settings:
            self.settings.budget = max(self.settings.budget, needed)
        if needed > self.get("budget"):
            raise Refusal(f"gait needs a budget of {needed} bytes for {self.poses} poses")
        self.weights = words(self.poses * self.count)
        self.successors = table("B", [self.successor(slot) for slot in range(len(self.weights))])
        self.values = longs(self.poses)
        self.backups = longs(self.poses)
        self.optimistic = 0  # the reward that planning grants an untried move
        self.taken = 0  # the slot of the move under way
        self.first_tries = RewardFilter(_FIRST_REWARD, _HEADROOM, sparse=True)
        self.surprises = RewardFilter(_FIRST_SURPRISE, _HEADROOM)
        hasten(self, "back_up")
        self.forget()
        self.retune()

    def retune(self) -> None:
        self.rate = to_fixed(self.settings.alpha, 12)
        self.random_share = to_fixed(self.settings.epsilon, 15)

    def successor(self, slot: int) -> int:
        pose = successor = slot // self.count
        stride = 1
        for joint in range(len(self.notches)):
            notch = pose // stride % self.notches[joint]
            turn = self.actions.direction(slot % self.count, joint)
            successor += (clamp(notch + turn, 0, self.notches[joint] - 1) - notch) * stride
            stride *= self.notches[joint]
        return successor

    def forget(self) -> None:
        # A move into a stop does no more than another move does, so it is not worth a try.
        for slot in range(len(self.weights)):
            pose = slot // self.count
            blocked = False
            for joint in range(len(self.notches)):
                notch = pose % self.notches[joint] + self.actions.direction(
                    slot % self.count, joint
                )
                blocked = blocked or notch < 0 or notch == self.notches[joint]
                pose //= self.notches[joint]
            self.weights[slot] = _WORST if blocked else _UNTRIED
        self.restore()

    def restore(self) -> None:
        fill(self.values, _BASELINE)
        self.optimistic = _WORST
        for _ in range(_SWEEPS_TO_SETTLE):
            self.sweep()

    def start(self, observation: Buffer) -> int:
        return self.choose(self.check(observation))

    def step(self, reward: int, observation: Buffer) -> int:
        if not self.accepts(reward, observation):
            reward, observation = self.convert(reward, observation)
        self.learn(reward)
        return self.choose(observation)

    def end(self, reward: int) -> None:
        self.learn(self.check_end(reward))

    def learn(self, reward: int) -> None:
        if not self.learning:
            return
        reward = clamp(reward, -2047, 2047) << _REWARD_BITS
        mean = self.weights[self.taken]
        if mean > _WORST:
            surprise = self.surprises.admit(reward + _ZERO - mean)
            self.weights[self.taken] = mean + shift_round(surprise * self.rate, 12)
        elif self.first_tries.admit(reward) == reward:  # else it stays untried, and is tried again
            self.weights[self.taken] = reward + _ZERO

    def choose(self, observation: Buffer) -> int:
        # An untried move may be better than any so far. That hope draws the robot to try each.
        self.optimistic = self.best_reward() + (2 << _REWARD_BITS) if self.learning else _WORST
        for _ in range(_SWEEPS_A_STEP):
            self.sweep()
        pose = 0
        for joint in range(len(self.notches) - 1, -1, -1):
            angle = observation[joint] - self.actions.joints.low[joint]
            notch = (angle + self.actions.step // 2) // self.actions.step
            if observation[joint] >= self.actions.joints.high[joint]:
                notch = self.notches[joint]
            pose = pose * self.notches[joint] + clamp(notch, 0, self.notches[joint] - 1)
        action = self.back_up(pose)
        if self.learning and self.random.below(ONE) < self.random_share:
            action = self.random.below(self.count)
        self.taken = pose * self.count + action
        return action

    @micropython.viper
    def best_reward(self) -> int:
        weights = ptr16(self.weights)
        best = _WORST
        for slot in range(int(self.poses) * int(self.count)):
            if weights[slot] > best:
                best = weights[slot]
        return best

    @micropython.viper
    def back_up(self, pose: int) -> int:
        """The best action from a pose. Its worth is left in `backups`."""
        weights = ptr16(self.weights)
        successors = ptr8(self.successors)
        values = ptr32(self.values)
        optimistic = int(self.optimistic)
        count = int(self.count)
        first = pose * count
        best = 0
        chosen = 0
        for action in range(count):
            reward = weights[first + action]
            worth = (reward if reward != _UNTRIED else optimistic) + values[
                successors[first + action]
            ]
            if worth > best:
                best = worth
                chosen = action
        backups = ptr32(self.backups)
        backups[pose] = best
        return chosen

    def sweep(self) -> None:
        """One round of relative value iteration, which seeks the best mean reward a step."""
        for pose in range(self.poses):
            self.back_up(pose)
        # Going only halfway keeps the values from circling with the gait.
        for pose in range(self.poses):
            relative = self.backups[pose] - self.backups[0] + _BASELINE
            self.values[pose] = (self.values[pose] + relative) >> 1
