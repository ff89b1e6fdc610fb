"""The steps that the model is fitted to. Once it is full, a new step replaces a similar one."""

from learnling.agents.mpc.inputs import Inputs
from learnling.agents.mpc.memory import Memory
from learnling.fixed import clamp
from learnling.native import Buffer, const
from learnling.numeric.rng import Random

COMMANDS = const(4)  # that may still act on a step: its own, and those before it

# The kinds of step.
ORDINARY = const(0)
AT_WALL = const(1)  # an ending that one input's limit explains
ENDING = const(2)  # any other

_KEPT = const(0)
_SEEN = const(1)
_ENDINGS = const(2)
_END_REWARD = const(3)
_TALLIES = const(4)

_END_WINDOW = const(8)
_OTHER_KIND = const(1000000)  # a distance beyond any other
_FEWEST_PROBES = const(4)
_MOST_PROBES = const(32)


def smoothed(mean: int, command: int) -> int:
    """The running mean spans eight steps, for a plant that answers slowly."""
    return mean + (command - mean + 4 >> 3)


class Experience:
    """A step is its situation, and what followed.

    A situation is the inputs, the commands from the newest back, and a running mean of older ones.
    """

    def __init__(self, inputs: Inputs, outputs: int, memory: Memory) -> None:
        self.inputs = inputs
        self.situation = inputs.count + (COMMANDS + 1) * outputs
        self.width = self.situation + inputs.count + 2
        self.tallies = memory.region(_TALLIES)

    def make_room(self, capacity: int, memory: Memory) -> None:
        self.capacity = capacity
        self.steps = memory.region(capacity * self.width)

    def kept(self) -> int:
        return clamp(self.tallies[_KEPT], 0, self.capacity)

    def seen(self) -> int:
        """Ordinary steps, up to 32,767."""
        return max(self.tallies[_SEEN], 0)

    def endings(self) -> int:
        return self.tallies[_ENDINGS]

    def end_reward(self) -> int:
        return self.tallies[_END_REWARD]

    def before(self, step: int, variable: int) -> int:
        return self.steps[step * self.width + variable]

    def after(self, step: int, axis: int) -> int:
        return self.steps[step * self.width + self.situation + axis]

    def set_after(self, step: int, axis: int, value: int) -> None:
        self.steps[step * self.width + self.situation + axis] = value

    def change(self, step: int, axis: int) -> int:
        change = self.inputs.change(axis, self.before(step, axis), self.after(step, axis))
        return clamp(change, -32767, 32767)

    def reward(self, step: int) -> int:
        return self.steps[(step + 1) * self.width - 2]

    def kind(self, step: int) -> int:
        return self.steps[(step + 1) * self.width - 1]

    def set_kind(self, step: int, kind: int) -> None:
        self.steps[(step + 1) * self.width - 1] = kind

    def keep(
        self, situation: Buffer, after: Buffer, reward: int, kind: int, random: Random
    ) -> None:
        kept = self.kept()
        step = kept if kept < self.capacity else self.likest(situation, kind, random)
        for variable in range(self.situation):
            self.steps[step * self.width + variable] = situation[variable]
        for axis in range(self.inputs.count):
            self.set_after(step, axis, after[axis])
        self.steps[(step + 1) * self.width - 2] = reward
        self.set_kind(step, kind)
        self.tallies[_KEPT] = max(kept, step + 1)
        if kind == ORDINARY:
            self.tallies[_SEEN] += 1
        else:
            self.tallies[_ENDINGS] = window = clamp(self.endings() + 1, 1, _END_WINDOW)
            gap = clamp(reward, -32767, 32767) - self.end_reward()
            self.tallies[_END_REWARD] += (gap + (window >> 1)) // window

    def probes(self) -> int:
        """More with age, so that hours spent in one place do not crowd out all the others."""
        return min(_FEWEST_PROBES + (self.seen() >> 9), _MOST_PROBES)

    def likest(self, situation: Buffer, kind: int, random: Random) -> int:
        found = 0
        nearest = 2 * _OTHER_KIND
        for _ in range(self.probes()):
            step = random.below(self.capacity)
            distance = 0 if (self.kind(step) == ORDINARY) == (kind == ORDINARY) else _OTHER_KIND
            for axis in range(self.inputs.count):
                distance += abs(self.inputs.change(axis, self.before(step, axis), situation[axis]))
            if distance < nearest:
                nearest = distance
                found = step
        return found

    def rescale(self, axis: int, halvings: int) -> None:
        for step in range(self.kept()):
            self.steps[step * self.width + axis] >>= halvings
            self.steps[step * self.width + self.situation + axis] >>= halvings
