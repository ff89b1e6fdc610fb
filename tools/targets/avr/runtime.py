"""The real firmware under simavr, with its pins on the rig and orders on its serial port."""

import statistics
import tempfile
from pathlib import Path

from learnling.runtime.session import CHOSEN, OVER, REWARDED

from ...link.link import Link
from ...sim.circuit import Circuit
from ...sim.runtime import Runtime
from ...wiring.board import board_named
from ...wiring.plan import plan_wiring
from .firmware import build_firmware
from .fitting import can_save
from .wired import WiredEmulator


class Avr(Runtime):
    board = ("uno", "avr")

    def open(self) -> None:
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        twin = self.recipe.build()
        board = board_named(*self.board)
        wiring = plan_wiring(board, twin.task)
        self.image = build_firmware(self.recipe, board, wiring, folder, can_save(twin))
        self.learning_at = self.image.address("agent_learning")
        self.chip = self.enter_context(WiredEmulator(self.image.elf, Circuit(self.rig, wiring)))
        self.chip.listeners.append(self.follow)
        self.link = Link(self.chip)
        self.learning_cycles: list[int] = []
        self.over = self.learns = False

    def follow(self, event: int, value: int) -> None:
        if event == CHOSEN and self.learns:
            self.learning_cycles.append(self.chip.step_cycles[-1])
        # During a save the agent only acts. Those steps are quick, and would flatter the mean.
        self.learns = event == REWARDED and bool(self.chip.data[self.learning_at])
        self.over |= event == OVER

    def episode(self, learning: bool, step_limit: int) -> None:
        chip = self.chip
        self.over = False
        self.link.ask(f"{'learn' if learning else 'evaluate'} 1 {step_limit}")
        while not chip.run(1, lambda: self.over):
            if chip.received:
                self.link.ask("status")  # which raises any fault that the firmware has reported

    def checkpoint(self) -> bytes:
        self.link.ask("pause")
        return self.link.pull()

    def measurements(self) -> dict[str, float]:
        chip = self.chip
        status = self.link.ask("status")[0].split()
        return {
            "mean_step_cycles": statistics.fmean(self.learning_cycles or chip.step_cycles or [0]),
            "max_step_cycles": max(chip.step_cycles + chip.start_cycles, default=0),
            "overruns": int(status[status.index("overruns") + 1]),
            "ram_bytes": self.image.data_bytes + chip.stack_bytes,
            "flash_bytes": self.image.flash_bytes,
        }


RUNTIME = Avr
