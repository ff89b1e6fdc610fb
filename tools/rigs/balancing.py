"""The trials and the score of any robot that must put off a failure."""

import math
from collections.abc import Iterator

from ..sim.rig import Episode, Rig

EVALUATION_STEPS = 1200


class BalancingRig(Rig):
    """Learns until a trial lasts the task's whole step limit, the hold, and then evaluates.

    A subclass has a part named "motor", gives `position`, and sets `fallen` at any failure.
    """

    learning_episodes = 1000
    evaluation_episodes = 10
    curve = "steps"

    def setup(self) -> None:
        self.fallen = False
        self.last_command = self.squares = self.changes = 0.0

    def position(self) -> float:
        """In metres from the centre."""
        raise NotImplementedError

    def schedule(self) -> Iterator[Episode]:
        yield from self.learning_trials()
        for _ in range(self.evaluation_episodes):
            yield Episode(False, EVALUATION_STEPS)

    def learning_trials(self) -> Iterator[Episode]:
        for _ in range(self.learning_episodes):
            episode = Episode(True, self.task.step_limit)
            yield episode
            if not episode.ended:
                return

    def begin(self, episode: Episode) -> None:
        self.fallen = False
        self.last_command = self.inputs["motor"]
        self.squares = self.changes = 0.0

    def score(self, episode: Episode, reward: int) -> None:
        """The trial is over at its first failure, even one that the task has missed."""
        if episode.ended:
            return
        episode.ended = self.fallen or reward < 0
        super().score(episode, -1 if episode.ended else 0)
        self.squares += self.position() ** 2
        self.changes += abs(self.inputs["motor"] - self.last_command)
        self.last_command = self.inputs["motor"]

    def finish(self, episode: Episode, ended: bool) -> None:
        episode.ended |= ended
        episode.notes = {
            "rms_position": round(math.sqrt(self.squares / episode.steps), 6),
            "command_change": round(self.changes / episode.steps, 6),
        }

    def failures(self) -> int:
        return sum(episode.ended for episode in self.episodes if episode.learning)

    def hold(self) -> Episode | None:
        held = (episode for episode in self.episodes if episode.learning and not episode.ended)
        return next(held, None)

    def results(self) -> dict[str, float]:
        hold = self.hold()
        learned = [episode for episode in self.episodes if episode.learning]
        failed = learned[: learned.index(hold)] if hold else learned
        seconds = sum(episode.seconds for episode in failed)
        if hold:  # the restart before it counts too
            seconds += hold.seconds - hold.steps * self.task.period_ms / 1000
        evaluated = [episode for episode in self.episodes if not episode.learning]
        steps = max(sum(episode.steps for episode in evaluated), 1)
        squares = sum(trial.steps * trial.notes["rms_position"] ** 2 for trial in evaluated)
        changes = sum(trial.steps * trial.notes["command_change"] for trial in evaluated)
        return {
            "failed_trials": len(failed),
            "held": int(hold is not None),
            "seconds_before_hold": round(seconds, 3),
            "full_length_share": sum(not trial.ended for trial in evaluated)
            / max(len(evaluated), 1),
            "rms_position": math.sqrt(squares / steps),
            "command_change": changes / steps,
        }
