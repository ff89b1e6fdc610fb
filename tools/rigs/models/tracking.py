"""The trials of a robot that must put off a failure, and follow set points."""

from collections.abc import Iterator
from statistics import fmean

from ...sim.rig import Episode, Rig


class TrackingTrials(Rig):
    """Learns until a trial lasts `hold_seconds`, and then evaluates.

    A subclass gives `measure`, and sets `fallen` at any failure.
    """

    learning_episodes = 20
    evaluation_episodes = 10
    hold_seconds = 60.0
    trial_seconds = 30.0
    settling_seconds = 5.0  # at the start of a trial, which its figures leave out
    curve = "steps"

    def setup(self) -> None:
        self.fallen = False
        self.samples: list[dict[str, float]] = []

    def measure(self) -> dict[str, float]:
        """The truth at this step. The figures are its means over the evaluation."""
        raise NotImplementedError

    def steps_in(self, seconds: float) -> int:
        return round(1000 * seconds / self.task.period_ms)

    def schedule(self) -> Iterator[Episode]:
        for _ in range(self.learning_episodes):
            yield (episode := Episode(True, self.steps_in(self.hold_seconds)))
            if not episode.ended:
                break
        for _ in range(self.evaluation_episodes):
            yield Episode(False, self.steps_in(self.trial_seconds))

    def begin(self, episode: Episode) -> None:
        self.fallen = False
        self.samples = []

    def score(self, episode: Episode, reward: int) -> None:
        """The trial is over at its first failure, even one that the task has missed."""
        if not episode.ended:
            episode.ended = self.fallen or reward < 0
            super().score(episode, -1 if episode.ended else 0)
            self.samples.append(self.measure())

    def finish(self, episode: Episode, ended: bool) -> None:
        episode.ended |= ended
        samples = self.samples[self.steps_in(self.settling_seconds) :] or self.samples
        episode.notes = {name: round(fmean(at[name] for at in samples), 3) for name in samples[0]}

    def results(self) -> dict[str, float]:
        learned = [episode for episode in self.episodes if episode.learning]
        trials = [episode for episode in self.episodes if not episode.learning]
        figures: dict[str, float] = {
            "failed_trials": sum(episode.ended for episode in learned),
            "held": int(any(not episode.ended for episode in learned)),
            "seconds_before_hold": sum(
                episode.seconds - (not episode.ended) * episode.steps * self.task.period_ms / 1000
                for episode in learned
            ),
            "full_length_share": sum(not trial.ended for trial in trials) / max(len(trials), 1),
        }
        for name in trials[0].notes if trials else ():
            figures[name] = fmean(trial.notes[name] for trial in trials)
        return figures
