"""Learns to balance in a few trials: a linear model from its steps, a goal from its failures."""

from learnling.agent import Agent
from learnling.agents import fits_balancer
from learnling.agents.balancer.limits import INPUT_WORDS, Limits
from learnling.agents.balancer.regulator import UNIT, Regulator, regulator_words
from learnling.agents.balancer.tracker import Tracker
from learnling.buffers import ZERO, fill, shorts, table, words
from learnling.errors import Refusal
from learnling.fixed import clamp, rescale
from learnling.native import TYPE_CHECKING, Buffer, const
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box

if TYPE_CHECKING:
    from learnling.agent import Action

_UNIT_BITS = const(10)
_WEIGHT = const(384)  # of an input that may use all of its bounds
_TRACKED_WEIGHT = const(896)  # of one that has a set point
_EFFORT_WEIGHT = const(192)  # at a setting of 1
_SMOOTHNESS_WEIGHT = const(490)
_FADE_BITS = const(7)  # the probe loses 1/128 a step
_QUIET = const(48)  # a weaker probe is lost in the noise, so probing and learning stop
_REVIVED = const(100)
_UNREST_BITS = const(4)  # unrest is a sum over about 16 steps
# Inputs that stay (_RESTLESS + practice) / 512 of the reach from their means revive the probe.
_RESTLESS = const(272)
_RESTLESS_BITS = const(5)  # 512, less the bits of unrest
_MOST_PRACTICE = const(16000)  # no unrest is enough by then

_FIRST_TRIAL = const(200)  # steps, after which a set point is reason enough to plan
_LEAST_REACH = const(96)
_MOST_REACH = const(320)
_SWAY_AFTER = const(24)  # steps of practice, in which the plan takes shape
_SWAY_TURN = const(16)  # this bit of the practice is the sway's sign
_SWAY_RISE = const(12)
_SWAY_FALL = const(48)


class Balancer(Agent):
    name = "balancer"
    PARAMETERS = (
        Parameter("probe", 0.22, 0.1, 1, "size of its trial pushes, as a share of full command"),
        Parameter("effort", 0.4, 0.01, 10, "weight of the command, where an input's is 2"),
        Parameter("smoothness", 0.9, 0.01, 10, "weight of the command's change in a step"),
    )

    def __init__(self, observations: Box, actions: Box, seed: int = 0, **settings: float) -> None:
        super().__init__(observations, actions, seed, **settings)
        if not fits_balancer(observations, actions):
            raise Refusal(
                "balancer needs 2 to 6 inputs and a Box of one action, "
                "or up to 8 inputs and 2 to 4 actions: try agent general"
            )
        inputs = self.inputs = observations.size - len(observations.set_points)
        commands = self.commands = actions.size
        self.bounds = actions
        limits_at = regulator_words(inputs, commands)
        self.probe_at = limits_at + INPUT_WORDS * inputs  # this word is zero until a failure
        self.weights = words(self.probe_at + 1)
        self.regulator = Regulator(self.weights, inputs, self.random, commands)
        self.limits = Limits(self.weights, limits_at)
        self.state = shorts(inputs)  # the observation, from -UNIT to UNIT
        self.tracker = Tracker(observations, self.regulator) if observations.set_points else None
        self.action = shorts(commands)
        self.guessed = False
        self.unrest = 0
        self.pushes = table("b", [1] * commands)  # the signs of the probe's random part
        self.forget()
        self.retune()

    def retune(self) -> None:
        self.full_probe = to_fixed(self.settings.probe, _UNIT_BITS)
        self.effort_cost = to_fixed(self.settings.effort, _UNIT_BITS) * _EFFORT_WEIGHT >> _UNIT_BITS
        self.smoothness_cost = (
            to_fixed(self.settings.smoothness, _UNIT_BITS) * _SMOOTHNESS_WEIGHT >> _UNIT_BITS
        )

    def restore(self) -> None:
        self.regulator.drop_round()
        fill(self.regulator.smoothed, 0)  # or steps from before would seep into the new model
        self.practice = 0  # steps of probing since the last failure
        self.sway = 0  # the size of the probe's slow part
        self.reach = _MOST_REACH  # how far from their means the sway takes the inputs
        if self.tracker:
            self.tracker.drop()

    def start(self, observation: Buffer) -> "Action":
        observation = self.check(observation)
        self.regulator.rest()
        self.regulator.drop_round()
        self.unrest = 0
        self.sway = 0
        self.observe(observation)
        if self.tracker:
            self.tracker.interrupted = True
        if self.learning:
            self.limits.survive(self.state)
        return self.act(False)

    def step(self, reward: int, observation: Buffer) -> "Action":
        if not self.accepts(reward, observation):
            reward, observation = self.convert(reward, observation)
        self.observe(observation)
        if self.learning:
            self.limits.survive(self.state)
            if self.still_probing() and not self.guessed:
                if self.regulator.slice == 0:
                    self.charge()
                self.regulator.learn(self.state)
        if self.tracker:
            self.track(self.tracker)
        return self.act(False)

    def skip(self, observation: Buffer) -> "Action":
        observation = self.check(observation)
        self.observe(observation)
        return self.act(True)

    def end(self, reward: int) -> None:
        """Blame a failure on the inputs that had strayed furthest into new ground."""
        reward = self.check_end(reward)
        if self.tracker:
            self.tracker.drop()
        if not self.learning or reward >= 0:
            return
        self.start_practice()
        if self.guessed:
            return
        furthest = 0
        for index in range(self.inputs):
            furthest = max(furthest, abs(self.suspicion(index)))
        if furthest == 0:  # what was safe is no longer so
            self.limits.clear_records(self.inputs)
            return
        for index in range(self.inputs):
            suspicion = self.suspicion(index)
            if 3 * abs(suspicion) > furthest:
                goal = self.limits.goal(index)
                self.limits.blame(index, suspicion > 0)
                self.regulator.move_goal(index, self.limits.goal(index) - goal)

    def start_practice(self) -> None:
        self.regulator.catch_up()
        if self.weights[self.probe_at] == ZERO:  # the first trial is too short for many backups
            self.regulator.stiffen()
        else:  # this time the plan was in charge
            self.regulator.doubt()
        self.weights[self.probe_at] = ZERO + self.full_probe
        self.practice = 0
        halfway = self.regulator.furthest_stray(self.state) >> 1
        self.reach = clamp(halfway, _LEAST_REACH, _MOST_REACH)

    def observe(self, observation: Buffer) -> None:
        box = self.observations
        for index in range(self.inputs):
            value = observation[index]
            self.state[index] = rescale(value, box.low[index], box.high[index], -UNIT, UNIT)
        if self.tracker:
            self.tracker.observe(observation)

    def suspicion(self, index: int) -> int:
        stray = self.regulator.stray(self.state, index)
        return stray if self.limits.could_explain(index, stray > 0, self.state[index]) else 0

    def still_probing(self) -> bool:
        """Move the probe on by a step, and say whether the robot is worth learning from.

        Small motions show only noise, friction and backlash, and would spoil the model. So the
        probe sways the robot widely, and then dies away. Worn gears never stop rattling, so each
        step of practice makes it harder to revive.
        """
        probe = self.weights[self.probe_at] - ZERO
        if probe == 0:
            if self.tracker:  # the robot may be one that never fails
                self.practice = min(self.practice + 1, _FIRST_TRIAL)
                if self.practice == _FIRST_TRIAL:
                    self.start_practice()
            return True
        if self.tracker and self.tracker.engaged:
            furthest = self.tracker.furthest_stray(self.state)
        else:
            furthest = self.regulator.furthest_stray(self.state)
        self.unrest += furthest - (self.unrest >> _UNREST_BITS)
        if probe < _QUIET:
            self.sway = 0
        else:
            self.practice = min(self.practice + 1, _MOST_PRACTICE)
            rising = furthest < self.reach and self.practice > _SWAY_AFTER
            change = _SWAY_RISE if rising else -_SWAY_FALL
            self.sway = clamp(self.sway + change, 0, 5 * self.full_probe >> 1)
            probe -= 1 + (probe >> _FADE_BITS)
        if self.unrest > self.reach * (_RESTLESS + self.practice) >> _RESTLESS_BITS:
            probe = max(probe, _REVIVED)
        self.weights[self.probe_at] = ZERO + probe
        return probe >= _QUIET

    def charge(self) -> None:
        regulator = self.regulator
        regulator.charge_command(self.effort_cost, self.smoothness_cost)
        for index in range(self.inputs):
            regulator.charge_input(index, self.weight(index), self.limits.goal(index))

    def weight(self, index: int) -> int:
        weight = _TRACKED_WEIGHT if self.tracker and self.tracker.follows(index) else _WEIGHT
        return weight * 2 * UNIT // max(self.limits.room(index), UNIT)

    def act(self, guessed: bool) -> "Action":
        self.guessed = guessed
        self.regulator.advance(self.state)
        if self.tracker:
            self.tracker.shift(self.state)
        if self.commands == 1:
            action: Action = self.command(0)
        else:
            action = self.action
            for index in range(self.commands):
                action[index] = self.command(index)
        if self.tracker:
            self.tracker.withdraw(self.state)
        return action

    def track(self, tracker: Tracker) -> None:
        """Practice comes first, in the middle of the room. The set points apply from its end."""
        probe = self.weights[self.probe_at] - ZERO
        if probe and not tracker.engaged and (probe < _QUIET or not self.learning):
            tracker.engage(self.state)
        if tracker.engaged:
            if tracker.interrupted:
                tracker.resume(self.state)
            for slot in range(len(tracker.inputs)):
                index = tracker.inputs[slot]
                tracker.lead(slot, self.state[index], self.weight(index), self.limits.goal(index))

    def command(self, index: int) -> int:
        regulator = self.regulator
        probe = self.weights[self.probe_at] - ZERO
        # Until something has gone wrong, no place is better than another.
        command = regulator.best_command(index) if probe else 0
        if self.learning:
            if self.random.below(8) < 3:
                self.pushes[index] = -self.pushes[index]
            push = self.pushes[index]
            if probe == 0:
                command = push * (3 * self.full_probe >> 1)
            elif probe >= _QUIET:
                command += push * (5 * probe >> 3)
                # Each command sways at its own rate, so that their effects can be told apart.
                phase = self.practice + (self.practice * index >> 1)
                command += self.sway if phase & _SWAY_TURN else -self.sway
            command = clamp(command, -UNIT, UNIT)
        regulator.issue(command, index)
        return rescale(command, -UNIT, UNIT, self.bounds.low[index], self.bounds.high[index])
