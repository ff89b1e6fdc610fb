"""Measure a robot's periods on an emulator, for `timing.py`.

The scheduler must say when its work is done. So that no real board pays for that, this runs in a
process of its own, on a copy of the device's package to which two marks have been added.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

from learnling.errors import Refusal
from learnling.runtime.session import CHOSEN, RESETTING, REWARDED, STARTED
from learnling_tools.check.timing import Form
from learnling_tools.check.wandering import stand_in_rig
from learnling_tools.check.workload import EPISODE_STEPS, Span, periods_of
from learnling_tools.deploy import machine_code
from learnling_tools.project.recipe import Recipe
from learnling_tools.sim.circuit import Circuit
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import runtime_type
from learnling_tools.targets.pico import runtime as pico
from learnling_tools.toolchains import DEVICE_PACKAGE

TICKING, WAITING = 6, 7
UNIT_BITS = 3  # a mark's value has 16 bits
MARK = (
    "        self.mark({}, min(self.clock.ticks_diff(self.clock.ticks_us(), self.woke)"
    f" >> {UNIT_BITS}, 32767))\n"
)
BEFORE = {
    TICKING: "        if clock.ticks_diff(due, now) < 0:\n",
    WAITING: "        self.sleep(ms)\n        self.read()\n",
}


def measure(recipe: Recipe, form: Form, steps: int) -> list[Span]:
    """Each period's `work` has the microseconds of "all" of it and of the "agent"."""
    with tempfile.TemporaryDirectory() as folder:
        package = Path(shutil.copytree(DEVICE_PACKAGE, Path(folder, "learnling")))
        scheduler = package / "runtime" / "scheduler.py"
        source = scheduler.read_text()
        for event, line in BEFORE.items():
            assert source.count(line) == 1, f"the scheduler no longer has {line!r}"
            source = source.replace(line, MARK.format(event) + line)
        scheduler.write_text(source)
        done = subprocess.run(
            [sys.executable, __file__],
            input=pickle.dumps((recipe, form, steps)),
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": folder},
            check=True,
        )
    periods: list[Span] = pickle.loads(done.stdout)
    return periods


def _runtime(form: Form, stack: ExitStack) -> Any:
    if form == "avr":
        return runtime_type("avr")
    # The guest's count of allocations scans the heap, which takes as long as many a step.
    guest = Path(stack.enter_context(tempfile.TemporaryDirectory()), pico.GUEST.name)
    guest.write_text(pico.GUEST.read_text().replace("gc.mem_alloc()", "0"))
    stack.enter_context(patch.object(pico, "GUEST", guest))
    stack.enter_context(patch.object(pico.Pico, "native", form != "viper"))
    if form == "agent":
        stack.enter_context(patch.object(machine_code, "whole_robot", _outside_the_subset))
    return pico.Pico


def _outside_the_subset(*_: object) -> NoReturn:
    raise Refusal("only the agent is to be compiled")


def _run(recipe: Recipe, form: Form, steps: int) -> list[Span]:
    task = recipe.build().task
    rig = stand_in_rig(recipe, task)
    spans: list[Span] = []
    follow = Circuit.mark
    done = began = agent_us = 0
    stepping = False

    def mark(circuit: Circuit, event: int, value: int) -> None:
        nonlocal done, began, agent_us, stepping
        if event in BEFORE:
            work = Counter(all=value << UNIT_BITS, agent=agent_us)
            spans.append(Span(work, event == TICKING, done if stepping else None, task.period_ms))
            agent_us = 0
            return
        follow(circuit, event, value)
        stepping = event != RESETTING
        done += event == REWARDED
        if event in (STARTED, REWARDED):
            began = circuit.microseconds
        elif event == CHOSEN:
            agent_us += circuit.microseconds - began

    with ExitStack() as stack:
        stack.enter_context(patch.object(Circuit, "mark", mark))
        runtime = stack.enter_context(_runtime(form, stack)(recipe, rig))
        while done < steps:
            limit = min(task.step_limit, EPISODE_STEPS, steps - done)
            rig.episodes.append(Episode(True, limit))
            first = len(spans)
            runtime.episode(True, limit)
            del spans[first]  # it holds the time that the order took to arrive
    return list(periods_of(spans))


if __name__ == "__main__":
    try:
        found = _run(*pickle.load(sys.stdin.buffer))
    except Refusal as reason:  # as when it does not fit the chip
        print(reason, file=sys.stderr)
        found = []
    pickle.dump(found, sys.stdout.buffer)
