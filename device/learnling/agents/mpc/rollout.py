"""Runs the model forward, and pays each imagined step.

The pay is the learned reward, with small nudges: away from a bad ending or towards a good one,
back inside the Box, and towards rest. While no input seems to affect the reward, it is curious
instead, and pays for leaving the usual places.
"""

from learnling.agents.mpc.commands import Commands
from learnling.agents.mpc.experience import Experience
from learnling.agents.mpc.identification import Identification
from learnling.agents.mpc.inputs import FULL
from learnling.agents.mpc.model import (
    COUNT,
    NOISE,
    SHAPES,
    TERM,
    UNIT,
    Model,
    wrapped,
)
from learnling.agents.mpc.walls import ABOVE, BELOW
from learnling.buffers import longs
from learnling.fixed import clamp
from learnling.native import Buffer, const, ptr8, ptr16, ptr32

# Rewards are Q16 in their scale, and a state is Q22.
STATE_BITS = const(8)  # beyond those of a scaled input
_HALF_TURN = const(4194304)
_FURTHEST = const(6291456)
_LARGEST_END = const(4194303)
_NARROWEST = const(1024)  # a smaller spread of rewards is no spread
_FUTURE = const(20)  # steps of pay that an ending is taken to forgo
_HAZARD = const(33)  # beside a wall, one step in this many is taken to end
_AT_WALL = const(4014)  # Q12 of the way there
_NUDGE = const(3)  # Q8 of the rewards' spread, for an input or a command at full scale
_CURIOSITY = const(-256)  # the same
_OUTSIDE = const(256)  # the same, for a full scale beyond the Box
_FIRST_STEPS = const(150)  # it is curious for so many in any case
_RESTLESS_STEPS = const(1000)  # and for so many if it earns nothing, although endings hurt

# An input's row in `terrain`. Places are Q12.
_HOME = const(0)
_PULL = const(1)
_LOW = const(2)  # the edges of the known
_HIGH = const(3)
_MIDDLE = const(4)
_BELOW = const(5)  # Q10 of one over the distance to a wall, or 0 for none
_ABOVE = const(6)
_SET_POINT = const(7)
_ROW = const(8)


class Rollout:
    def __init__(self, identification: Identification, commands: Commands) -> None:
        self.identification = identification
        self.model: Model = identification.model
        self.experience: Experience = identification.experience
        self.inputs = self.model.inputs
        self.commands = commands
        self.state = longs(self.inputs.count)
        self.terrain = longs(_ROW * self.inputs.count)
        self.least = self.most = self.spread = 0  # of a step's reward
        self.end_reward = 0
        self.risk = 0  # what a step beside a wall gains by the chance of ending, Q12
        self.curious = False
        self.thrift = _NUDGE  # for a command
        self.fence = _OUTSIDE
        self.ended = False
        self.shake = 0  # the state of the noise's generator, or 0 for no noise
        self.step_cost = 0

    def prepare(self, learning: bool, stuck: bool) -> None:
        """Take in what is now known."""
        model = self.model
        experience = self.experience
        self.least = 4 * self.identification.least_reward()
        self.most = 4 * self.identification.most_reward()
        spread = self.most - self.least
        self.spread = min(spread if spread > _NARROWEST else max(abs(self.most), FULL), 163840)
        end = model.in_scale(model.reward, experience.end_reward())
        self.end_reward = 4 * clamp(end, -_LARGEST_END // 4, _LARGEST_END // 4)
        gain = self.end_reward - (self.least + self.most) * _FUTURE // 2
        self.risk = gain // _HAZARD >> 4
        hurts = experience.endings() > 0 and gain <= 0
        restless = learning and self.most <= 0 and experience.seen() < _RESTLESS_STEPS
        hopeful = restless if hurts else learning or experience.endings() > 0
        young = learning and experience.seen() < _FIRST_STEPS
        self.curious = young or (hopeful and self.is_flat())
        self.fence = 6 * _OUTSIDE if self.curious else _OUTSIDE  # which must outweigh it
        self.thrift = 0 if stuck else _NUDGE  # the first push of a swing earns next to nothing
        for axis in range(self.inputs.count):
            self.map_axis(axis, hurts)
        self.step_cost = (
            380 + 210 * self.inputs.count + 260 * self.commands.count + 18 * model.factors
        )

    def is_flat(self) -> bool:
        """Whether the reward has little to do with the inputs."""
        model = self.model
        rows = model.rows
        total = 0
        for rank in range(model.get(model.reward, COUNT)):
            term = model.term(model.reward, rank)
            sensed = False
            for at in range(term + 1, term + TERM):
                if 0 < rows[at] <= SHAPES * self.inputs.count or rows[at] >= model.changes_at:
                    sensed = True
            total += abs(rows[term]) if sensed else 0
        return 10 * 32 * total <= self.spread

    def map_axis(self, axis: int, hurts: bool) -> None:
        inputs = self.inputs
        terrain = self.terrain
        row = _ROW * axis
        least = inputs.least[axis] >> 2
        most = inputs.most[axis] >> 2
        terrain[row + _HOME] = inputs.mean[axis] >> 2 if self.curious else 0
        terrain[row + _PULL] = _CURIOSITY if self.curious else 0 if inputs.angles[axis] else _NUDGE
        terrain[row + _SET_POINT] = inputs.set_points[axis] >> 2
        terrain[row + _LOW] = min(least, inputs.scaled(axis, inputs.box.low[axis]) >> 2)
        terrain[row + _HIGH] = max(most, inputs.scaled(axis, inputs.box.high[axis]) >> 2)
        sides = self.identification.walls.sides[axis]
        # A robot is likely to end alike on both sides, and need not try.
        if hurts and sides == BELOW:
            most = max(most, -least)
        elif hurts and sides == ABOVE:
            least = min(least, -most)
        middle = 0 if least < 0 < most else (least + most) >> 1
        terrain[row + _MIDDLE] = middle
        below = sides and (hurts or sides & BELOW)
        above = sides and (hurts or sides & ABOVE)
        terrain[row + _BELOW] = -((1 << 22) // max(middle - least, 128)) if below else 0
        terrain[row + _ABOVE] = (1 << 22) // max(most - middle, 128) if above else 0

    def begin(self, situation: Buffer, shake: int) -> None:
        """An odd `shake` seeds noise like the fit's own, and 0 means none."""
        for variable in range(self.model.variables):
            self.model.set_scaled(variable, situation[variable])
        for axis in range(self.inputs.count):
            self.state[axis] = situation[axis] << STATE_BITS
        self.shake = shake
        self.ended = False

    def advance(self, levels: Buffer, at: int) -> int:
        """Take a step with these commands, and return its pay."""
        model = self.model
        bases = ptr16(model.bases)
        state = ptr32(self.state)
        terrain = ptr32(self.terrain)
        angles = ptr8(self.inputs.angles)
        given = ptr16(levels)
        count = self.inputs.count
        cost = hazard = 0  # Q20 of the spread, and Q12
        model.age_commands()
        for output in range(self.commands.count):
            level = self.commands.possible(output, given[at + output])
            model.set(count + output, level)
            if self.commands.continuous:
                level -= self.commands.rest[output]
                cost += self.thrift * (level * level >> 12)
        for axis in range(count):
            change = model.predict(axis)
            bases[model.changes_at + axis] = clamp(change >> 7, -UNIT, UNIT)
            bases[model.origins_at + axis] = model.plain(axis)
            if self.shake:
                self.shake = (self.shake * 2053 + 13850) & 65535
                change += (self.shake - 32768) * min(model.get(axis, NOISE), 4096) * 7 >> 12
            state[axis] += model.in_fine_counts(axis, change)
        for axis in range(count):
            row = _ROW * axis
            if angles[axis]:
                state[axis] = ((state[axis] + _HALF_TURN) & (2 * _HALF_TURN - 1)) - _HALF_TURN
                place = state[axis] >> 10
                away = wrapped(place - terrain[row + _HOME])
            else:
                state[axis] = clamp(state[axis], -_FURTHEST, _FURTHEST)
                place = state[axis] >> 10
                away = place - terrain[row + _HOME]
                cost += (
                    max(place - terrain[row + _HIGH], terrain[row + _LOW] - place, 0) * self.fence
                )
                offset = place - terrain[row + _MIDDLE]
                nearness = offset * terrain[row + (_ABOVE if offset > 0 else _BELOW)] >> 10
                if nearness:
                    self.ended = self.ended or nearness >= _AT_WALL
                    nearness = min(nearness, 2 * UNIT)
                    nearness = nearness * nearness >> 12
                    hazard += nearness * nearness >> 12
            cost += terrain[row + _PULL] * (away * away >> 12)
            model.set(axis, place)
            bases[model.distances_at + axis] = model.distance(
                axis, place - terrain[row + _SET_POINT]
            )
        if model.get(model.ending, COUNT):
            chance = clamp(model.predict(model.ending) >> 6, 0, 2 * UNIT)  # 1 at even odds
            self.ended = self.ended or chance >= UNIT
            hazard += chance * chance >> 12
        # It goes on growing past a wall, so that a robot that cannot stop in time still brakes.
        pay = min(hazard, 49152) * self.risk >> 8
        if self.ended:
            return clamp(pay + self.end_reward, -_LARGEST_END, _LARGEST_END)
        margin = self.spread >> 2
        pay += clamp(model.predict(model.reward) >> 3, self.least - margin, self.most + margin)
        pay -= (clamp(cost, -4194304, 4194304) >> 4) * (self.spread >> 6) >> 10
        return clamp(pay, -_LARGEST_END, _LARGEST_END)


def discounted(pay: int, weight: int) -> int:
    """The weight is Q11, and the result Q19."""
    return ((pay >> 8) * weight) + ((pay & 255) * weight >> 8)
