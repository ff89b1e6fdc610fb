"""Repeat a trial on MicroPython with the heap locked."""

import json
import re
from pathlib import Path

from ..project.board_sources import TASK
from ..project.recipe import Recipe
from ..toolchains import HEAP_BYTES, start_micropython
from .trial import Trial

GUEST = Path(__file__).with_name("allocation_guest.py")
HEAP_PER_CHARACTER = 64  # of the recording, which the guest holds as lists


def allocation_mistake(recipe: Recipe, trial: Trial) -> str | None:
    settings = {each.name: trial.task.get(each.name) for each in trial.task.PARAMETERS}
    tape = trial.drivers
    drivers = [trial.hardware.wiring, tape.answers, tape.calls]
    order = [recipe.portable_task(), settings, trial.calls, trial.readings, drivers]
    line = json.dumps(order, ensure_ascii=False) + "\n"
    with start_micropython(GUEST, heap_bytes=HEAP_BYTES + HEAP_PER_CHARACTER * len(line)) as guest:
        output, _ = guest.communicate(line)
    return guests_mistake(output, recipe.task, TASK, "setup") if guest.returncode else None


def guests_mistake(output: str, own: str | Path, alias: str, maker: str) -> str:
    """From a traceback in which the user's file is `alias`. Its method `maker` may allocate."""
    place = f"{own}: a step"
    for file, line in re.findall(r'File "/beside/(.*)", line (\d+)', output):
        place = f"{own if file == alias else Path(own).parent / file}: line {line}"
    error = output.strip().rpartition("\n")[2]
    if "heap is locked" in error:
        advice = f"Use whole numbers, and make arrays in {maker}."
        return f"{place} allocates, so the board will pause to collect. {advice}"
    return f"{place} fails on MicroPython: {error}"
