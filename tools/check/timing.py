"""How long a robot's steps take on a board, from its workload and what each operation costs."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Literal

from ..wiring.board import Board
from .counting import Operation, Work
from .workload import Span

# How a robot runs: as the AVR's firmware or, under MicroPython, with the whole loop in machine
# code, with only its agent so, or with none of it.
Form = Literal["avr", "native", "agent", "viper"]

COSTS = Path(__file__).with_name("costs.json")  # benchmarks/timing.py writes it
COMFORTABLE = 0.7  # of the period: the rest is for the estimate's error, polls and interrupts
_MEASURED_MEGAHERTZ = {"avr": 16, "micropython": 125}
_MEASURED_CHIP = "RP2040"
_UNHURRIED = ("bus byte", "pause")  # by a faster processor


@dataclass(frozen=True)
class Timing:
    """A step is all the work of one period: the task's, its parts', the loop's and the agent's."""

    worst_us: int
    mean_us: int  # while it learns its first steps
    agent_us: int  # of the worst
    period_us: int
    ticks: bool  # if not, the task only waits, and its work stretches the period
    scaled: bool  # from another chip's costs, by the clock

    @property
    def share(self) -> float:
        return self.worst_us / self.period_us

    @property
    def verdict(self) -> str:
        return "late" if self.share > 1 else "close" if self.share > COMFORTABLE else "fits"


def estimate(workload: list[Span], board: Board, form: Form) -> Timing:
    """The workload comes from `workload_of`, and serves every board and form."""
    speed = board.megahertz / _MEASURED_MEGAHERTZ[board.family]
    costs = {
        name: cost if name.endswith(_UNHURRIED) else cost / speed
        for name, cost in json.loads(COSTS.read_bytes()).items()
    }
    times = [(microseconds(period.work, form, costs), period) for period in workload]
    worst_us, worst = max(times, key=lambda each: each[0] / each[1].period_ms)
    return Timing(
        round(worst_us),
        round(fmean(us for us, period in times if period.step is not None)),
        round(microseconds(agents_part(worst.work), form, costs)),
        1000 * worst.period_ms,
        worst.ticks,
        board.family != "avr" and _MEASURED_CHIP not in board.chips,
    )


def agents_part(work: Work) -> Work:
    return Counter({each: count for each, count in work.items() if each.place == "agent"})


def microseconds(work: Work, form: Form, costs: Mapping[str, float]) -> float:
    return sum(count * costs[name] for each, count in work.items() for name in charges(each, form))


@cache
def charges(operation: Operation, form: Form) -> tuple[str, ...]:
    """The names of the costs that an operation brings in this form."""
    place, style, kind = operation
    in_c = {"avr": True, "native": place != "channel", "agent": place == "agent", "viper": False}
    engine = "avr" if form == "avr" else "arm" if in_c[form] else "python"
    if style == "edge":
        return _edge_charges(place, kind, form, engine)
    if kind == "guarded store":  # only a user's Python has that guard
        return (f"python {kind}",) if (engine, style) == ("python", "own") else ()
    if engine == "python":
        return (f"{'viper' if style == 'viper' else 'python'} {kind}",)
    if style == "python" or place == "channel" or kind in ("name", "float"):
        return ()
    # A user's C has checks, and wider numbers.
    checked = style == "own" and kind not in ("attribute", "call", "turn")
    return (f"{engine} {kind}", f"{engine} check")[: 1 + checked]


def _edge_charges(place: str, kind: str, form: Form, engine: str) -> tuple[str, ...]:
    chip = "avr" if form == "avr" else "pico"
    if kind == "pause":
        return ("pause",)
    if kind in ("waking", "guard"):
        return (f"{engine} {kind}",)
    if kind in ("conversion", "bus byte", "encoder"):
        return (f"{chip} {kind}",)
    if kind in ("special method", "collection"):
        return (f"python {kind}",) if engine == "python" else ()
    if kind == "firmware":
        return () if form == "avr" else (f"{engine} firmware",)
    # What is left is a call of the agent or of a channel, which may cross between C and Python.
    crossings = {("agent", "agent"): "arm", ("channel", "native"): "arm", ("channel", "avr"): "avr"}
    return (f"{crossings[place, form]} {place}",) if (place, form) in crossings else ()
