"""Run a task with random actions, and note what it does wrong."""

import inspect
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any

from learnling.buffers import table
from learnling.errors import Fault
from learnling.spaces import Box
from learnling.task import Task

from ..project.absent import Absent, Unanswered
from ..sim.circuit import Circuit, plain_wiring
from ..sim.rig import Episode, Rig
from ..sim.standin import simulated_hardware
from .driver_tape import DriverTape
from .overflow import board_integers
from .wandering import WanderingRig

STEPS = 1000
LARGEST_REWARD = 1000  # the range that every agent's values cover
MOST_LINES = 2_000_000  # in one step, before it counts as endless
STRAY_SHARE = 0.1  # agents take an input past its bound as the edge, so a few do no harm


class Trial:
    """`mistakes` holds the first of each kind. `calls` and `readings` can repeat the trial."""

    def __init__(self, task: Task, rig: Rig, modules: list[ModuleType]) -> None:
        self.task = task
        self.modules = modules  # those whose lines are counted, and whose integers are watched
        self.rig = rig
        self.random = random.Random(0)
        self.mistakes: dict[str, str] = {}
        self.calls: list[list[int] | None] = []  # an action's values, or None for a reset
        self.readings: list[list[int]] = []
        self.strays: dict[int, list[int]] = {}
        self.lines = 0
        self.rewards_are_whole = True
        wiring = plain_wiring(task)
        self.circuit = Circuit(rig, wiring)
        self.hardware = simulated_hardware(task, wiring, self.circuit)
        self.drivers = DriverTape(self.hardware)
        read = self.hardware.read

        def read_and_note() -> None:
            read()
            self.readings.append(list(task.sense))
            self.inspect_drive()

        self.hardware.read = read_and_note  # type: ignore[method-assign]

    def run(self) -> None:
        task = self.task
        with self.hardware, board_integers(*self.modules):
            self.circuit.vigil.watch("calibrate")
            task.calibrate()
            for step in range(STEPS):
                if step == 0 or task.ended or (step % task.step_limit == 0 and not task.continuing):
                    self.reset()
                self.step()
        box = task.observations
        filled: Any = task.observation
        for axis in range(box.size - len(box.set_points), box.size):
            if not (filled.written[axis] or filled[axis]):
                self.mistakes["set point"] = (
                    f"set point never given: put it in self.observation[{axis}], after the inputs."
                )
        for axis, values in self.strays.items():
            if len(values) > STRAY_SHARE * STEPS:
                self.mistakes[f"input {axis}"] = (
                    f"observation out of range: {box.label(axis)} was outside "
                    f"{box.low[axis]} to {box.high[axis]} in {len(values) / STEPS:.0%} of steps, "
                    f"as far as {max(values, key=abs)}. {self.advice_on_strays(len(values))}"
                )

    def advice_on_strays(self, count: int) -> str:
        if isinstance(self.rig, WanderingRig):
            return (
                "The readings were made up, over each sensor's whole range. If yours can go so "
                "far, widen the Box; if not, clamp the input."
            )
        if count > (1 - STRAY_SHARE) * STEPS:
            return "See that the task and the rig use the same units, or else widen the Box."
        return "Widen the Box."

    def reset(self) -> None:
        episode = Episode(True, self.task.step_limit)
        self.rig.episodes.append(episode)
        self.rig.prepare(episode)
        self.calls.append(None)
        self.task.ended = False
        self.hardware.renew()
        self.circuit.vigil.watch("reset")
        self.task.reset()
        self.rig.begin(episode)

    def step(self) -> None:
        task = self.task
        values = self.random_action()
        self.calls.append(values)
        began, readings = self.circuit.microseconds, len(self.readings)
        self.circuit.vigil.watch("step")
        self.hardware.renew()
        with self.counting_lines():
            reward = task.step(values[0] if len(values) == 1 else table("h", values))
        self.inspect_reward(reward)
        self.inspect_time(self.circuit.microseconds - began, len(self.readings) > readings)
        box = task.observations
        for axis, value in enumerate(task.observation):
            if not box.low[axis] <= value <= box.high[axis]:
                self.strays.setdefault(axis, []).append(value)

    def random_action(self) -> list[int]:
        actions = self.task.actions
        if isinstance(actions, Box):
            return list(map(self.random.randint, actions.low, actions.high, strict=False))
        return [self.random.randrange(actions.count)]

    @contextmanager
    def counting_lines(self) -> Iterator[None]:
        """Lines are counted, not timed, so that the verdict is the same on every computer."""
        files = set(map(inspect.getfile, self.modules))
        self.lines = 0

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            self.lines += event == "line"
            if self.lines > MOST_LINES:
                raise Fault(f"step too slow: it was still running after {MOST_LINES:,} lines")
            return trace if frame.f_code.co_filename in files else None

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            yield
        finally:
            sys.settrace(previous)

    def inspect_reward(self, reward: object) -> None:
        if isinstance(reward, Absent):
            raise Unanswered
        if not isinstance(reward, int):
            self.rewards_are_whole = False
            self.mistakes.setdefault("reward", f"step must return a whole number, not {reward!r}.")
        elif abs(reward) > LARGEST_REWARD:
            advice = f"Divide it, to stay within {LARGEST_REWARD} either way."
            self.mistakes.setdefault("reward", f"reward too large: {reward}. {advice}")

    def inspect_time(self, slept_us: int, waited: bool) -> None:
        period = self.task.period_ms
        if slept_us > 1000 * period and not self.task.ended:
            self.mistakes.setdefault(
                "sleep",
                f"step too slow: it waits {slept_us // 1000} ms, and period_ms is {period}.",
            )
        if not (slept_us and waited):
            what = "step only sleeps" if slept_us else "step takes no time"
            advice = "Call self.wait or self.tick, or no pin ever changes."
            self.mistakes.setdefault("idle", f"{what}. {advice}")

    def inspect_drive(self) -> None:
        for part, value in zip(self.task.parts, self.task.drive, strict=True):
            if self.calls and part.drive_range:
                low, high = part.drive_range
                if not low <= value <= high:
                    message = f"drive out of range: {part.name} got {value}, not {low} to {high}."
                    self.mistakes.setdefault(part.name, message)
