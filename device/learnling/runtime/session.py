"""The loop between a task and an agent. Every target runs this one."""

from learnling.agent import Agent
from learnling.buffers import shorts
from learnling.errors import Fault
from learnling.fixed import clamp
from learnling.native import TYPE_CHECKING, const
from learnling.spaces import Box
from learnling.task import Task
from learnling.trace.recorder import FIRST, LEARNING

if TYPE_CHECKING:
    from learnling.agent import Action
    from learnling.trace.recorder import Recorder

# Marks tell a simulator or a profiler where the loop is. A real board ignores them.
RESETTING = const(1)
STARTED = const(2)  # the reset is done, and the agent is about to think
REWARDED = const(3)  # with the reward: a step is done, and the agent is about to think
CHOSEN = const(4)  # the agent has finished
OVER = const(5)  # with 1 for a true end, 0 for the step limit

_LARGEST_REWARD = const(32767)
_MOST_GUESSES = const(50)  # doubtful steps in a row
_LARGEST_TOTAL = const(1000000000)


class Session:
    def __init__(self, task: Task, agent: Agent) -> None:
        self.task = task
        self.agent = agent
        self.step_limit = task.step_limit
        self.calibrated = False
        self.underway = False  # a continuing task needs no reset while this holds
        self.superseded = False  # the episode under way is to be dropped
        self.learning = True
        self.frozen = False  # the weights are being copied out, so they must not change
        several = isinstance(task.actions, Box) and task.actions.size > 1
        self.action: Action = shorts(0) if several else 0
        self.recorder: Recorder | None = None
        self.guesses = 0
        self.episodes = 0
        self.steps = 0
        self.total = 0

    def interrupt(self) -> None:
        """Note that the robot has stopped, so the next episode starts a new run."""
        self.calibrated = False
        self.underway = False
        self.guesses = 0

    def abandon(self) -> None:
        """Drop the episode under way. The next one starts with a reset."""
        self.superseded = True
        self.underway = False

    def begin(self, learning: bool) -> None:
        task = self.task
        agent = self.agent
        task.io.mark(RESETTING, 0)
        if not self.calibrated:
            task.io.renew()
            task.calibrate()
            self.calibrated = True
        self.learning = learning
        learning = learning and not self.frozen
        carry_on = self.underway and learning == agent.learning
        if not self.underway:
            task.ended = False
            task.io.renew()
            task.reset()
        agent.learning = learning
        self.steps = 0
        self.total = 0
        task.io.mark(STARTED, 0)
        if not carry_on:
            self.action = agent.start(task.observation)
        task.io.mark(CHOSEN, 0)
        if self.recorder and not carry_on:
            self.recorder.note(FIRST | (LEARNING if learning else 0), 0, self.action)

    def advance(self) -> bool:
        """Take one step, and say whether the episode goes on."""
        task = self.task
        agent = self.agent
        task.doubtful = False
        task.io.renew()
        # Not clamp: viper would keep only a machine word of a huge reward.
        reward = max(min(task.step(self.action), _LARGEST_REWARD), -_LARGEST_REWARD)
        self.guesses = min(self.guesses + 1, _MOST_GUESSES) if task.doubtful else 0
        if self.guesses == _MOST_GUESSES:
            raise Fault("a sensor keeps giving wild readings: check its wires")
        # After a frozen spell the agent's traces are stale, so it learns nothing from this step.
        thawed = self.learning and not self.frozen and not agent.learning
        if self.frozen:
            agent.learning = False
        task.io.mark(REWARDED, reward)
        if task.ended:
            agent.end(reward)
        elif thawed:
            agent.learning = True
            self.action = agent.start(task.observation)
        elif task.doubtful:
            self.action = agent.skip(task.observation)
        else:
            self.action = agent.step(reward, task.observation)
        task.io.mark(CHOSEN, 0)
        if self.recorder:
            self.recorder.note(LEARNING if agent.learning else 0, reward, self.action)
        self.steps += 1
        self.total = clamp(self.total + reward, -_LARGEST_TOTAL, _LARGEST_TOTAL)
        if not task.ended and self.steps < self.step_limit:
            return True
        self.episodes += 1
        self.underway = task.continuing and not task.ended
        task.io.mark(OVER, 1 if task.ended else 0)
        return False

    def run_episode(self, learning: bool, step_limit: int) -> None:
        self.step_limit = step_limit
        self.begin(learning)
        while self.advance():
            pass
