"""What explains each step of a trace, by least squares: the steps before it, and the actions."""

import numpy as np

from learnling.trace.columns import CHOICE, SET_POINT

from .columns import Signal
from .reading import Floats, Trace

LATE_STEPS = 3  # the agents cope with a delay of fewer
_LONGEST_DELAY = 12
_HISTORY = 3  # observations that stand for the state
_MOST_ROWS = 4000  # the first ones, in which an agent explores the most
_ECHO = 1e-4  # of an input's variance: what the action alone leaves unexplained
_DEVIATION = 1.48  # of normal noise, in medians of its size
_ZIGZAG = 0.55  # noise turns back at two steps in three, and even a jerky motion at only half
_ROWS_A_TERM = 4
_SURE = 6  # standard deviations beyond what chance would explain
_FAINT = 0.2  # of the strongest effect, below which an earlier one does not count


class Effects:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        # A robot that was joined in mid-episode may long since have settled.
        self.explored = bool(((trace["learning"] == 1) & (trace["step"] == 0)).any())
        rows = np.arange(len(trace["step"]))
        self.unbroken = rows - np.maximum.accumulate(rows * trace.breaks())
        self.inputs = {
            at: values for at, values in trace.of_kind("input").items() if at.role != SET_POINT
        }
        self.terms = {at: _terms_of(at, values) for at, values in trace.of_kind("action").items()}
        self.state = np.column_stack(list(self.inputs.values()))
        self.actions = np.hstack(list(self.terms.values()))

    def rows(self, history: int, learning: bool = False) -> np.ndarray:
        """Those with so many steps of their own episode before them, and none dropped."""
        usable = (self.unbroken >= history) & ((self.trace["learning"] == 1) | (not learning))
        return np.flatnonzero(usable)[:_MOST_ROWS]

    def is_echo(self, signal: Signal) -> bool:
        """Whether this input only repeats the action before."""
        rows = self.rows(1)
        values = self.inputs[signal][rows]
        left = _residuals(self.actions[rows - 1], values)
        enough = len(rows) > _ROWS_A_TERM * self.actions.shape[1]
        return enough and bool(left.var() <= _ECHO * values.var())

    def noise_in(self, signal: Signal) -> float:
        """The standard deviation of what nothing explains, if that looks like noise. Else 0."""
        rows = self.rows(_HISTORY)
        ages = range(1, _HISTORY + 1)
        known = np.hstack([each[rows - age] for age in ages for each in (self.state, self.actions)])
        if len(rows) < _ROWS_A_TERM * known.shape[1]:
            return 0
        values = self.inputs[signal]
        turns = (values[rows] - values[rows - 1]) * (values[rows - 1] - values[rows - 2])
        if (turns < 0).sum() <= _ZIGZAG * len(turns):
            return 0
        left = _residuals(known, values[rows])
        return _DEVIATION * float(np.median(abs(left)))  # a rare leap is an event, and not noise

    def delay_of(self, action: Signal) -> int | None:
        """The steps by which its effect is late; None if it has none; 0 if that is unknown."""
        moved = [values for at, values in self.inputs.items() if not self.is_echo(at)]
        outcomes = np.column_stack([*(moved or self.inputs.values()), self.trace["reward"]])
        strengths = []
        for delay in range(_LONGEST_DELAY + 1):
            strength = self.strength(action, delay, outcomes)
            if strength is None:
                return 0
            strengths.append(strength)
        least = max(_SURE, _FAINT * max(strengths))
        return next((delay for delay, each in enumerate(strengths) if each >= least), None)

    def strength(self, action: Signal, delay: int, outcomes: Floats) -> float | None:
        """How much better an outcome is foreseen with this action of `delay` steps before."""
        rows = self.rows(delay + _HISTORY, learning=True)
        then = rows - 1 - delay
        # What the agent knew then is held fixed, so only its own trials count, and not its habits.
        known = [self.state[then - age] for age in range(_HISTORY)]
        known += [self.actions[then - age] for age in range(1, _HISTORY)]
        known += [terms[then] for other, terms in self.terms.items() if other != action]
        given, tried = np.hstack(known), self.terms[action][then]
        spare = len(rows) - given.shape[1] - tried.shape[1]
        if spare < _ROWS_A_TERM * given.shape[1]:
            return None
        trials, left = _residuals(given, tried), _residuals(given, outcomes[rows])
        if trials.var(axis=0).sum() <= 0.01 * tried.var(axis=0).sum():
            return None
        before, after = left.var(axis=0), _residuals(trials, left).var(axis=0)
        varies = before > 1e-9
        chi_squared = spare * (before - after)[varies] / np.maximum(after[varies], 1e-9)
        freedom = max(int(np.linalg.matrix_rank(trials)), 1)
        return float(np.sqrt(2 * chi_squared.max(initial=0).clip(0)) - np.sqrt(2 * freedom - 1))


def _terms_of(action: Signal, values: Floats) -> Floats:
    """A column for each choice, or one for the level."""
    values = np.nan_to_num(values)
    if action.role == CHOICE:
        return (values[:, None] == np.unique(values)).astype(float)
    return values[:, None]


def _residuals(terms: Floats, values: Floats) -> Floats:
    terms = np.column_stack([terms, np.ones(len(terms))])
    left: Floats = values - terms @ np.linalg.lstsq(terms, values)[0]
    return left
