"""Tells each call of the agent, as a row of words, to whoever follows the session's marks."""

from learnling.native import TYPE_CHECKING, const
from learnling.spaces import Box

if TYPE_CHECKING:
    from learnling.agent import Action
    from learnling.task import Task

WORD = const(6)  # the mark that carries one, after those of the session

# A row is the microseconds since the last in two halves, the flags,
# the reward, `sense`, the observation and the action.
TIME_BITS = const(15)  # of each half
_HALF = const(32767)

# The flags.
STARTED = const(1)  # an episode's first observation, which has no reward
LEARNING = const(2)
ENDED = const(4)  # it has no action
DOUBTFUL = const(8)
LATE = const(16)


class Recorder:
    def __init__(self, task: "Task") -> None:
        self.task = task
        self.outputs = task.actions.size if isinstance(task.actions, Box) else 1
        self.overruns = self.woke = 0

    def note(self, started: bool, learning: bool, reward: int, action: "Action") -> None:
        task = self.task
        io = task.io
        flags = (STARTED if started else 0) | (LEARNING if learning else 0)
        if not started:
            flags |= (ENDED if task.ended else 0) | (DOUBTFUL if task.doubtful else 0)
        flags |= LATE if io.overruns != self.overruns else 0
        self.overruns = io.overruns
        elapsed = max(io.clock.ticks_diff(io.woke, self.woke), 0)
        self.woke = io.woke
        io.mark(WORD, elapsed >> TIME_BITS & _HALF)
        io.mark(WORD, elapsed & _HALF)
        io.mark(WORD, flags)
        io.mark(WORD, reward)
        for slot in range(len(task.sense)):
            io.mark(WORD, task.sense[slot])
        for axis in range(len(task.observation)):
            io.mark(WORD, task.observation[axis])
        for output in range(self.outputs):
            io.mark(WORD, action[output] if self.outputs > 1 else action)
