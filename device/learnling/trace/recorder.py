"""Writes each call of the agent down as a row of 16-bit words."""

from learnling.buffers import words
from learnling.native import TYPE_CHECKING, const
from learnling.spaces import Box

if TYPE_CHECKING:
    from typing import Any

    from learnling.agent import Action
    from learnling.task import Task
    from learnling.trace.tracer import Tracer

WORD = const(6)  # the mark that carries one, after those of the session

# A row's first words. The readings, the observation and the action follow.
TIME = const(0)  # its low 16 bits
FLAGS = const(1)  # with the rest of the time above them
STEP = const(2)
REWARD = const(3)
SIGNALS = const(4)

TIME_SHIFT = const(4)  # a row's time is in units of 16 us
LAST_US = const(536870911)  # then it wraps, so that a sum stays a small integer
MASK = const(65535)

FIRST = const(1)  # an episode's first observation, which has no reward
LEARNING = const(2)
ENDED = const(4)  # it has no action
DOUBTFUL = const(8)
LATE = const(16)
FLAG_BITS = const(5)


def sensed_slots(task: "Task") -> bytes:
    """Of `sense`. An output's own stays 0."""
    parts = task.parts
    return bytes(
        at for at in range(len(task.sense)) if at >= len(parts) or hasattr(parts[at], "read")
    )


class Recorder:
    def __init__(self, task: "Task") -> None:
        self.task = task
        self.slots = sensed_slots(task)
        self.outputs = task.actions.size if isinstance(task.actions, Box) else 1
        self.row = words(SIGNALS + len(self.slots) + len(task.observation) + self.outputs)
        self.marking = False  # a simulator follows the marks
        self.tracer: Tracer | None = None
        self.overruns = self.woke = self.microseconds = 0

    def note(self, flags: int, reward: int, action: "Action") -> None:
        task = self.task
        io = task.io
        row = self.row
        if io.overruns != self.overruns:
            self.overruns = io.overruns
            flags |= LATE
        if flags & FIRST:
            row[STEP] = 0
        else:
            row[STEP] = (row[STEP] + 1) & MASK
            flags |= (ENDED if task.ended else 0) | (DOUBTFUL if task.doubtful else 0)
        elapsed = io.clock.ticks_diff(io.woke, self.woke) & LAST_US
        self.woke = io.woke
        self.microseconds = time = (self.microseconds + elapsed) & LAST_US
        row[TIME] = time >> TIME_SHIFT & MASK
        row[FLAGS] = time >> (TIME_SHIFT + 16) << FLAG_BITS | flags
        row[REWARD] = reward & MASK
        at = SIGNALS
        sense = task.sense
        for slot in self.slots:
            row[at] = sense[slot] & MASK
            at += 1
        observation = task.observation
        for axis in range(len(observation)):
            row[at] = observation[axis] & MASK
            at += 1
        for output in range(self.outputs):
            row[at + output] = (action[output] if self.outputs > 1 else action) & MASK
        if self.tracer:
            self.tracer.add()
        if self.marking:
            for at in range(len(row)):
                io.mark(WORD, row[at] - 32768)  # an AVR's marks are signed

    def shows_failure(self) -> bool:
        """Whether the last row is an end with a negative reward."""
        return self.task.ended and self.row[REWARD] > 32767


def recorder_of(session: "Any") -> Recorder:
    """It is given one if it has none."""
    recorder: Recorder = session.recorder or Recorder(session.task)
    session.recorder = recorder
    return recorder
