"""Plain reasons why a robot may be slow to learn, from its trace alone."""

from collections.abc import Iterator

import numpy as np

from learnling.trace.columns import COMMANDED, SET_POINT

from .columns import Signal
from .effects import LATE_STEPS, Effects
from .reading import Floats, Trace

FEWEST_STEPS = 100
_STUCK_SHARE = 0.99  # of the rows, at one value
_CLIPPED_SHARE = 0.15  # at a bound or past it, or at the input's own end
_FEW_LEVELS = 16  # an input with no more is a switch or a count, and lives at its ends
_SLIVER = 0.1  # of the bounds
_MISS = 0.1  # the same
_LEAST_NOISE = 0.06  # of its bounds: one standard deviation


def findings(trace: Trace) -> Iterator[str]:
    if late := int((trace["late"] == 1).sum()):
        yield (
            f"Late steps: {late:,} of {len(trace['late']):,}. Raise period_ms, or do less in a "
            "step; `learnling check` says what fits."
        )
    if len(trace["time"]) < FEWEST_STEPS:
        yield f"Too short to say more: that takes {FEWEST_STEPS} steps."
        return
    effects = Effects(trace)
    inputs = trace.of_kind("input")
    for signal, values in inputs.items():
        measured = signal.bounds and signal.role not in (SET_POINT, COMMANDED)
        if measured and (finding := _of_input(signal, values, effects)):
            yield finding
    rewards = trace["reward"][trace["step"] > 0]
    # With a set point there is a goal even so, and a robot that has learned need never fail.
    has_goal = any(signal.role == SET_POINT for signal in inputs)
    if np.ptp(rewards) == 0 and effects.explored and not has_goal:
        yield (
            f"The reward never changes: it is always {rewards[0]:g}. Pay for getting nearer to "
            "the goal, and check that a division does not round it away."
        )
    yield from _missed_set_points(trace)
    for signal in trace.of_kind("action"):
        match effects.delay_of(signal):
            case None:
                yield (
                    f"No effect: {signal.label} changes no input, and not the reward. Check its "
                    "wires and its supply, and that an input can tell what it does."
                )
            case steps if steps >= LATE_STEPS:
                yield (
                    f"Late effect: {signal.label} shows {steps} steps after it should. Raise "
                    "period_ms, smooth the readings less, or observe the last actions."
                )


def _missed_set_points(trace: Trace) -> Iterator[str]:
    """In the last steps, if the robot has had as many before them to get there."""
    if trace["step"][-1] < 2 * FEWEST_STEPS:
        return
    inputs, last = trace.of_kind("input"), slice(-FEWEST_STEPS, None)
    for wanted, targets in inputs.items():
        name = wanted.name.removeprefix("set ")
        for signal in (
            at for at in inputs if wanted.role == SET_POINT and at.name == name != wanted.name
        ):
            assert signal.bounds
            value, target = inputs[signal][last].mean(), targets[last].mean()
            if abs(value - target) > _MISS * (signal.bounds[1] - signal.bounds[0]):
                yield (
                    f"Set point missed: {signal.label} ends at about {value:.0f}, and not at "
                    f"{target:.0f}. If an action stays at its bound, the robot is too weak."
                )


def _of_input(signal: Signal, values: Floats, effects: Effects) -> str | None:
    """The first that applies, since one mistake can look like several."""
    assert signal.bounds
    (low, high), least, most = signal.bounds, values.min(), values.max()
    levels, counts = np.unique(values, return_counts=True)
    many_levels = high - low >= _FEW_LEVELS
    if len(levels) == 1 or (
        many_levels and effects.explored and counts.max() > _STUCK_SHARE * len(values)
    ):
        return (
            f"Stuck: {signal.label} stays at {levels[counts.argmax()]:g}. Check its sensor's "
            "wires, and that `step` fills it."
        )
    outside = np.mean((values < low) | (values > high))
    # A pile at an end of its own, such as an ADC's, is one only if it dwarfs the next level.
    piles = [counts[end] for end, near in ((0, 1), (-1, -2)) if counts[end] > 8 * counts[near]]
    piled = sum(piles) / len(values) if many_levels and len(levels) > _FEW_LEVELS else 0
    if (share := max(outside, piled)) > _CLIPPED_SHARE and not effects.is_echo(signal):
        return (
            f"Clipped: {signal.label} is at or past an end of its range in {share:.0%} of steps. "
            f"It runs from {least:g} to {most:g}, and its bounds are {low} to {high}. Widen them, "
            "or the sensor's range."
        )
    if most - least < _SLIVER * (high - low) and effects.explored:
        return (
            f"Sliver: {signal.label} uses only {least:g} to {most:g} of its bounds, {low} to "
            f"{high}. Tighten them, or scale it up."
        )
    if many_levels and (noise := effects.noise_in(signal)) > _LEAST_NOISE * (high - low):
        return (
            f"Noisy: {signal.label} jumps by about {noise:.0f} either way, within bounds of {low} "
            f"to {high}. Average some readings, or check its wires."
        )
    return None
