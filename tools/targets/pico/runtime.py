"""The files that deploy would copy, on real firmware in an emulated Pico with default wiring."""

import json
import math
from pathlib import Path
from statistics import fmean

from ...deploy.bundle import bundle
from ...deploy.modules import compile_module
from ...deploy.pins import plan_around
from ...sim.circuit import Circuit
from ...sim.runtime import Runtime
from ...wiring.board import board_named
from . import emulator
from .wired import WiredPins

GUEST = Path(emulator.__file__).with_name("session_guest.py")


class Pico(Runtime):
    native = True

    def open(self) -> None:
        recipe = self.recipe
        wiring = plan_around(board_named("pico", "micropython"), recipe)
        files = bundle(recipe, wiring, "armv6m", self.native)
        files["guest.mpy"] = compile_module(GUEST, "armv6m")
        self.pins = WiredPins(Circuit(self.rig, wiring))
        self.pico = self.enter_context(emulator.Pico(files, self.pins))
        self.pico.execute(f"import guest; guest = guest.Guest({recipe.seed}, {bool(recipe.load)})")

    def episode(self, learning: bool, step_limit: int) -> None:
        self.pico.execute(f"guest.episode({learning}, {step_limit})", math.inf)

    def checkpoint(self) -> bytes:
        self.pico.execute("guest.checkpoint()")
        return self.pico.files()["checkpoint"]

    def measurements(self) -> dict[str, float]:
        steps_us = self.pins.steps_us or [0]
        counts: dict[str, float] = json.loads(self.pico.execute("guest.measurements()"))
        return {"mean_step_us": fmean(steps_us), "max_step_us": max(steps_us)} | counts


RUNTIME = Pico
