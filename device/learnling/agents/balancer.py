"""Learns to balance in a few trials: a linear model from its steps, a goal from its failures."""

from learnling.agent import Agent
from learnling.buffers import ZERO, shorts, words
from learnling.errors import Refusal
from learnling.fixed import clamp, rescale
from learnling.kernels.limits import INPUT_WORDS, Limits
from learnling.kernels.regulator import UNIT, Regulator, regulator_words
from learnling.native import Buffer, const
from learnling.parameters import Parameter, to_fixed
from learnling.spaces import Box

_UNIT_BITS = const(10)
_WEIGHT = const(384)  # of an input that may use all of its bounds
_CLEARANCE = const(448)
_FADE_BITS = const(7)  # the probe loses 1/128 a step
_QUIET = const(48)  # a weaker probe is lost in the noise, so probing and learning stop
_RESTLESS = const(176)  # inputs that stay this far from the usual start them again
_REVIVED = const(100)
_UNREST_BITS = const(4)  # unrest is a mean over 16 steps

_PROBE = const(0)
_EFFORT = const(1)
_SMOOTHNESS = const(2)


class Balancer(Agent):
    name = "balancer"
    PARAMETERS = (
        Parameter("probe", 0.22, 0.1, 1, "random push after a failure, as a share of full command"),
        Parameter("effort", 0.4, 0.01, 10, "weight of the command, where an input's is 1"),
        Parameter("smoothness", 0.9, 0.01, 10, "weight of the command's change in a step"),
    )

    def __init__(self, observations: Box, actions: Box, seed: int = 0, **settings: float) -> None:
        super().__init__(observations, actions, seed, **settings)
        inputs = self.inputs = observations.size
        if not (isinstance(actions, Box) and actions.size == 1 and 2 <= inputs <= 6):
            raise Refusal("balancer needs 2 to 6 inputs and a Box of one action: try agent general")
        self.low = actions.low[0]
        self.high = actions.high[0]
        limits_at = regulator_words(inputs)
        self.probe_at = limits_at + INPUT_WORDS * inputs  # this word is zero until a failure
        self.weights = words(self.probe_at + 1)
        self.regulator = Regulator(self.weights, inputs, self.random)
        self.limits = Limits(self.weights, limits_at)
        self.state = shorts(inputs)  # the observation, from -UNIT to UNIT
        self.guessed = False
        self.unrest = 0
        self.push = 1  # the probe's sign
        self.forget()
        self.retune()

    def retune(self) -> None:
        self.full_probe = to_fixed(self.settings[_PROBE], _UNIT_BITS)
        self.effort = to_fixed(self.settings[_EFFORT], _UNIT_BITS) * _WEIGHT >> _UNIT_BITS
        self.smoothness = to_fixed(self.settings[_SMOOTHNESS], _UNIT_BITS) * _WEIGHT >> _UNIT_BITS

    def start(self, observation: Buffer) -> int:
        self.check(observation)
        self.regulator.rest()
        self.unrest = 0
        self.observe(observation)
        if self.learning:
            self.limits.survive(self.state)
        return self.act(False)

    def step(self, reward: int, observation: Buffer) -> int:
        self.observe(observation)
        if self.learning:
            self.limits.survive(self.state)
            self.adjust_probe()
            if self.probe() and not self.guessed:
                self.regulator.fit(self.state)
                self.plan()
        return self.act(False)

    def skip(self, observation: Buffer) -> int:
        self.observe(observation)
        return self.act(True)

    def end(self, reward: int) -> None:
        """Blame a failure on the inputs that had strayed furthest into new ground."""
        if not self.learning or reward >= 0:
            return
        if self.has_failed():  # so this time the plan was in charge
            self.regulator.doubt()
        self.weights[self.probe_at] = ZERO + self.full_probe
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
                self.limits.blame(index, suspicion > 0)

    def observe(self, observation: Buffer) -> None:
        box = self.observations
        for index in range(self.inputs):
            value = observation[index]
            self.state[index] = rescale(value, box.low[index], box.high[index], -UNIT, UNIT)

    def stray(self, index: int) -> int:
        return self.state[index] - self.regulator.usual(index)

    def suspicion(self, index: int) -> int:
        stray = self.stray(index)
        return stray if self.limits.could_explain(index, stray > 0, self.state[index]) else 0

    def has_failed(self) -> bool:
        return self.weights[self.probe_at] != ZERO

    def probe(self) -> int:
        if not self.has_failed():
            return 3 * self.full_probe >> 1
        probe = self.weights[self.probe_at] - ZERO
        return probe if probe >= _QUIET else 0

    def adjust_probe(self) -> None:
        """A calm robot shows only noise, which would spoil the model, so the probe dies away."""
        if not self.has_failed():
            return
        furthest = 0
        for index in range(self.inputs):
            furthest = max(furthest, abs(self.stray(index)))
        self.unrest += furthest - (self.unrest >> _UNREST_BITS)
        probe = self.probe()
        if self.unrest > _RESTLESS << _UNREST_BITS and probe <= _REVIVED:
            self.weights[self.probe_at] = ZERO + _REVIVED
        elif probe:
            self.weights[self.probe_at] -= 1 + (probe >> _FADE_BITS)

    def plan(self) -> None:
        regulator = self.regulator
        regulator.charge_command(self.effort, self.smoothness)
        for index in range(self.inputs):
            low = self.limits.low(index)
            high = self.limits.high(index)
            # The goal is as near the middle of the bounds as is clear of both limits.
            clearance = min((high - low) >> 1, _CLEARANCE)
            goal = clamp(0, low + clearance, high - clearance)
            regulator.charge_input(index, _WEIGHT * 2 * UNIT // max(high - low, UNIT), goal)
        regulator.back_up()

    def act(self, guessed: bool) -> int:
        regulator = self.regulator
        self.guessed = guessed
        regulator.advance(self.state)
        # Until something has gone wrong, no place is better than another.
        command = regulator.best_command() if self.has_failed() else 0
        if self.learning:
            if self.random.below(8) < 3:
                self.push = -self.push
            command = clamp(command + self.push * self.probe(), -UNIT, UNIT)
        regulator.issue(command)
        return rescale(command, -UNIT, UNIT, self.low, self.high)
