"""Learning again from kept steps, in backward sweeps that recompute each step's lambda-return."""

from learnling.agents.general.memory import Memory
from learnling.agents.general.returns import LARGEST_ERROR, SPARE_SLOT, WHOLE, ReturnBuffer
from learnling.agents.general.schedule import Schedule
from learnling.fixed import ONE, clamp, scale
from learnling.native import const
from learnling.numeric.rng import Random

_LAST_POSITION = const(4095)
_LARGEST_RETURN = const(134217727)


class Replay:
    """A sweep goes on from one call to the next, so every unit of effort costs about the same.

    Memory holds a reward divided by the tilings, which brings it within 16 bits.
    """

    def __init__(
        self, memory: Memory, returns: ReturnBuffer, schedule: Schedule, random: Random
    ) -> None:
        self.memory = memory
        self.returns = returns
        self.schedule = schedule
        self.random = random
        self.at = SPARE_SLOT * returns.head.outputs
        self.mean_share = WHOLE * returns.head.outputs // returns.columns  # of a column, in `own`
        self.segment = 0
        self.left = 0  # steps of the sweep
        self.future = 0  # the return from the step that was last swept
        self.linked = False  # the last visit that was kept is the one before this

    def clear(self) -> None:
        self.memory.used = 0
        self.left = 0
        self.linked = False

    def halve(self, times: int) -> None:
        self.memory.halve(times)
        self.left = 0

    def open(self) -> None:
        """Begin a segment with the visit in hand."""
        self.memory.open()
        if self.memory.newest == self.segment:
            self.left = 0
        self.keep_visit()
        self.linked = True

    def keep_visit(self) -> None:
        returns = self.returns
        at = returns.slot * returns.head.outputs
        self.memory.keep_visit(returns.coder.positions, returns.picks, at)

    def keep(self, earned: int, ended: bool) -> None:
        """Keep the step that has led to the visit in hand, or to the end."""
        tilings = self.returns.tilings
        if self.linked:
            self.memory.keep_reward((earned + (tilings >> 1)) // tilings, ended)
            self.keep_visit()
        if ended:
            self.linked = False
        elif self.memory.is_full() or not self.linked:
            self.open()

    def run(self, effort: int, optimistic_value: int) -> None:
        upkeep = scale(optimistic_value, ONE - self.schedule.discount)
        for _ in range(effort):
            if self.left > 0:
                self.left -= 1
                self.sweep(self.memory.row(self.segment, self.left), upkeep)
            elif self.memory.used:
                self.choose_segment(optimistic_value)

    def choose_segment(self, optimistic_value: int) -> None:
        memory = self.memory
        self.segment = self.random.below(memory.used)
        self.left = memory.lengths[self.segment]
        if memory.endings[self.segment]:
            self.future = -optimistic_value
        else:
            self.future = self.revisit(memory.row(self.segment, self.left))

    def revisit(self, row: int) -> int:
        """Bring a kept step into the spare slot, and return the value of the best action there."""
        returns = self.returns
        self.memory.recall_positions(row, returns.coder.positions)
        returns.coder.locate(returns.active, SPARE_SLOT * returns.tilings)
        returns.add_up(returns.weights, SPARE_SLOT)
        returns.head.pick_best(returns.sums, returns.picks, self.at)
        return returns.value(self.at)

    def sweep(self, row: int, upkeep: int) -> None:
        returns = self.returns
        schedule = self.schedule
        best = self.revisit(row)
        self.memory.recall_picks(row, returns.picks, self.at)
        shortfall = max(best - returns.value(self.at), 0)
        earned = self.memory.reward(row) * returns.tilings - upkeep
        # What the step brought beyond the action's value, with the gap's widening taken out.
        error = earned + scale(self.future, schedule.discount) - best
        error += scale(shortfall, ONE - schedule.gap)
        error = clamp(error, -LARGEST_ERROR, LARGEST_ERROR)
        decay = schedule.stray_decay if shortfall else schedule.replay_decay
        self.future = clamp(best + scale(error, decay), -_LARGEST_RETURN, _LARGEST_RETURN)
        self.correct(returns.change_for(error, schedule.replay_rate))

    def correct(self, change: int) -> None:
        """The state's part is learned where it happened, and the action's at a random place near.

        Which action is best changes more slowly than a value does, so it can be shared further.
        """
        returns = self.returns
        own = self.schedule.replay_own
        reach = self.schedule.reach
        returns.head.share(returns.picks, self.at)
        if not reach:
            returns.correct(SPARE_SLOT, change, own, WHOLE - own)
            return
        mean = own * self.mean_share // WHOLE
        returns.correct(SPARE_SLOT, change, 0, WHOLE - own + mean)
        positions = returns.coder.positions
        for axis in range(self.memory.inputs):
            moved = positions[axis] + self.random.below(2 * reach + 1) - reach
            positions[axis] = clamp(moved, 0, _LAST_POSITION)
        returns.coder.locate(returns.active, SPARE_SLOT * returns.tilings)
        returns.correct(SPARE_SLOT, change, own, -mean)
