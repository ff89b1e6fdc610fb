"""Tell the user on which boards a robot would come late, and what to do about it."""

import math
from collections import defaultdict
from dataclasses import asdict
from typing import Any, NamedTuple

from learnling.errors import Fault, Refusal

from ..native.mpy import PROCESSORS
from ..project.recipe import Recipe
from ..project.user_files import TRY_CHECK
from ..wiring.board import Board
from .effort import effort_of, least_effort, workload_at_its_effort
from .timing import COMFORTABLE, Form, Timing, estimate
from .workload import Span


class Plan(NamedTuple):
    """A robot as it would be deployed to one board."""

    recipe: Recipe
    board: Board
    form: Form


class Forecast(NamedTuple):
    lines: list[str]
    timing: Timing | None = None
    failure: str | None = None  # of its steps, to be said last, where it is seen

    def as_json(self) -> dict[str, Any] | None:
        return asdict(self.timing) | {"verdict": self.timing.verdict} if self.timing else None


def forecast(recipe: Recipe, board: Board, form: Form) -> Forecast:
    """For one board. A task that cannot run here may still run there, so this refuses nothing."""
    try:
        timing = estimate(workload_at_its_effort(recipe), board, form)
    except (Fault, Refusal) as reason:
        warning = "WARNING: its steps failed when tried here, and may fail on the board: "
        return Forecast([], failure=f"{warning}{str(reason).removesuffix(TRY_CHECK)}{TRY_CHECK}.")
    if timing.verdict == "fits":
        return Forecast([f"{_figures(timing).capitalize()}{_doubt(timing)}."], timing)
    lines = [_warning(f"the {board.title}", timing), _advice(recipe, {form: timing})]
    if form == "viper" and board.architectures[0] in PROCESSORS:
        lines.append("As machine code, without --no-native, it is far quicker.")
    return Forecast(lines, timing)


def survey(plans: list[Plan]) -> tuple[list[str], bool]:
    """Lines on these boards, and whether all of them would be late."""
    try:
        timings = _timings(plans)
    except (Fault, Refusal) as reason:
        return [_unknown(reason)], False
    tight = {place: each for place, each in timings.items() if each.verdict != "fits"}
    slowest = max(timings.values(), key=lambda timing: timing.share)
    if not tight:
        return [f"On the slowest board, {_figures(slowest)}."], False
    names = defaultdict(list)
    for (name, _), timing in tight.items():
        names[timing].append(name)
    lines = [_warning(listed(alike), timing) for timing, alike in names.items()]
    rising = sorted(tight.items(), key=lambda each: each[1].share)
    recipe = next(plan.recipe for plan in plans if plan.board.name == rising[-1][0][0])
    lines.append(_advice(recipe, {form: timing for (_, form), timing in rising}))
    if roomy := [place[0] for place in timings if place not in tight]:
        lines.append(f"As it is, it fits on {listed(roomy)}.")
    return lines, all(timing.verdict == "late" for timing in timings.values())


def _timings(plans: list[Plan]) -> dict[tuple[str, Form], Timing]:
    workloads: dict[str, list[Span]] = {}
    timings = {}
    for recipe, board, form in plans:
        if repr(recipe) not in workloads:
            workloads[repr(recipe)] = workload_at_its_effort(recipe)
        timings[board.name, form] = estimate(workloads[repr(recipe)], board, form)
    return timings


def _unknown(reason: Exception) -> str:
    return f"Its steps failed when tried here, so they were not timed: {reason}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _ms(microseconds: int) -> str:
    return f"{microseconds / 1000:,.{1 if microseconds < 20_000 else 0}f}"


def _figures(timing: Timing) -> str:
    return (
        f"a step's work is up to about {_ms(timing.worst_us)} ms of its {timing.period_us // 1000}"
    )


def _doubt(timing: Timing) -> str:
    return " (scaled from the Pico, not measured)" if timing.scaled else ""


def _warning(where: str, timing: Timing) -> str:
    if not timing.ticks:
        verdict = f"its steps would last up to {timing.share:.0%} longer than it waits"
    else:
        verdict = "it would come late" if timing.verdict == "late" else "it is close to coming late"
    return (
        f"On {where} {verdict}: {_figures(timing)}{_doubt(timing)}. "
        f"The agent takes {_ms(timing.agent_us)} of that, and the mean is {_ms(timing.mean_us)}."
    )


def _advice(recipe: Recipe, timings: dict[Form, Timing]) -> str:
    worst = max(timings.values(), key=lambda timing: timing.share)
    ways = [f"raise period_ms to {math.ceil(worst.worst_us / COMFORTABLE / 1000)}"]
    agent = recipe.build().agent
    if 2 * worst.agent_us < worst.worst_us:
        ways.append("do less in the task's step and its parts")
        if "agent" in timings:
            ways.append("keep the task to the subset, so that it becomes machine code too")
    elif effort_of(type(agent)) and agent.settings.effort > least_effort(type(agent)):
        ways.append("lower effort with --set")
    elif any(each.name == "tilings" for each in agent.PARAMETERS):
        ways.append("lower tilings with --set")
    elif agent.name == "pointer":
        ways.append("lower budget with --set")
    elif agent.name == "gait":
        ways.append("give the servos larger steps")
    return f"To leave room, {', or '.join(ways)}."
