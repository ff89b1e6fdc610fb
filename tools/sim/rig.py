"""A simulated robot: its physics, its score, and the order of its episodes."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from learnling.parameters import Tunable
from learnling.parts import Servo
from learnling.task import Task

if TYPE_CHECKING:
    from matplotlib.axes import Axes


SERVO_DEGREES_PER_SECOND = 600


@dataclass
class Episode:
    learning: bool
    step_limit: int
    steps: int = 0
    total: float = 0
    ended: bool = False  # truly, not at the step limit
    seconds: float = 0.0  # of robot time, with the reset before it
    notes: dict[str, float] = field(default_factory=dict)  # whatever else the rig measures

    def describe(self) -> str:
        phase = "learning" if self.learning else "evaluating"
        return f"{phase}: {self.steps} steps, return {self.total:g}"

    def as_json(self) -> dict[str, Any]:
        phase = "learn" if self.learning else "eval"
        row = {"phase": phase, "steps": self.steps, "return": self.total, "ended": self.ended}
        return row | {"seconds": round(self.seconds, 3)} | self.notes


class Inputs(dict[str, float]):
    """A servo is absent until its first pulse. If asked for even so, it is where `drive` says."""

    def __init__(self, task: Task) -> None:
        super().__init__({part.name: 0.0 for part in task.parts if not part.holds})
        self.unpulsed = {
            part.name: float(min(max(at, part.low), part.high) if isinstance(part, Servo) else at)
            for part, at in zip(task.parts, task.drive, strict=True)
        }

    def __missing__(self, name: str) -> float:
        if name not in self.unpulsed:
            raise KeyError(f"no part is named {name}: choose from {', '.join(self.unpulsed)}")
        return self.unpulsed[name]


class Rig(Tunable):
    """Subclass this with `advance` and `read`. Its PARAMETERS are the `--rig` settings."""

    learning_episodes = 50
    evaluation_episodes = 50
    curve = "return"  # the column that a learning curve shows

    def __init__(self, task: Task, seed: int, **settings: float) -> None:
        super().__init__(**settings)
        self.task = task
        self.random = random.Random(seed)
        # What the pins ask of each output: degrees for a servo, -1 to 1 for a motor, else 0 or 1.
        self.inputs = Inputs(task)
        self.unplugged: set[str] = set()  # the names of parts whose wires have come off
        self.hung: set[str] = set()  # of I2C parts that hold SDA low until they are clocked
        self.shorted: set[str] = set()  # I2C wires that are held low, as "angle.scl"
        self.episodes: list[Episode] = []
        self.on_trace_word: Callable[[int], None] = lambda _: None
        self.setup()

    def setup(self) -> None:
        """Make the rig's own state."""

    def advance(self, seconds: float) -> None:
        """Let time pass, with `inputs` as they stand."""
        raise NotImplementedError

    def read(self, part: str) -> float:
        """A share of full scale (Analog), 1 if pressed (Button), or the whole count (Encoder)."""
        raise NotImplementedError

    def schedule(self) -> Iterator[Episode]:
        """The episodes to run. Each has been scored by the time that the next is asked for."""
        for _ in range(self.learning_episodes):
            yield Episode(True, self.task.step_limit)
        for _ in range(self.evaluation_episodes):
            yield Episode(False, self.task.step_limit)

    def prepare(self, episode: Episode) -> None:
        """The task is about to reset."""

    def begin(self, episode: Episode) -> None:
        """The task has reset, and its first step comes next."""

    def score(self, episode: Episode, reward: int) -> None:
        """A step is done. A rig that knows the truth scores that instead of the task's reward."""
        episode.steps += 1
        episode.total += reward

    def finish(self, episode: Episode, ended: bool) -> None:
        episode.ended = ended

    def best_possible(self) -> float | None:
        """The mean return of the best policy, if it is known."""
        return None

    def results(self) -> dict[str, float]:
        """The figures of a whole run."""
        learned = [episode for episode in self.episodes if episode.learning]
        returns = [episode.total for episode in self.episodes if not episode.learning]
        best = self.best_possible()
        return (_balance(self.episodes) if self.task.balancing else {}) | {
            "score": sum(returns) / max(len(returns), 1),
            **({} if best is None else {"best_possible": best}),
            "learning_steps": sum(episode.steps for episode in learned),
            "learning_seconds": sum(episode.seconds for episode in learned),
        }

    def draw(self, axes: Axes) -> None:
        """Sketch the robot as it stands. A rig that does so gets an animation."""


def _balance(episodes: list[Episode]) -> dict[str, float]:
    """What matters to a robot that must put off a failure. At best, its score is 0."""
    trials = [episode for episode in episodes if not episode.learning]
    return {
        "failed_trials": sum(episode.ended for episode in episodes if episode.learning),
        "full_length_share": sum(not trial.ended for trial in trials) / max(len(trials), 1),
        "steps_a_trial": sum(trial.steps for trial in trials) / max(len(trials), 1),
    }


def approach(position: float, target: float, reach: float) -> float:
    """Move towards a target by at most `reach`, as a servo does."""
    return position + max(-reach, min(reach, target - position))
