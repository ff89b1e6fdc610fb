"""A stand-in for a model that the user has not written."""

from typing import Any

from learnling.task import Task

from ..project.recipe import Recipe
from ..rigs import has_rig, rig_type
from ..sim.chips import chip_type
from ..sim.rig import Rig


class WanderingRig(Rig):
    """Each sensor drifts over its range, as its chip says that it may, whatever the outputs do."""

    def setup(self) -> None:
        self.chips = {part: chip_type(part) for part in self.task.parts}
        self.walks = dict.fromkeys(self.chips, 0.0)
        self.seconds = 0.0
        self.readings: dict[str, Any] = {}

    def advance(self, seconds: float) -> None:
        if self.episodes:
            self.seconds += seconds
        for part in self.walks:
            self.walks[part] += self.random.gauss(0, 1)
        self.readings.clear()

    def read(self, part: str) -> Any:
        if not self.readings:
            for each, chip in self.chips.items():
                self.readings |= chip.made_up(each, self.walks[each], self.seconds)
        return self.readings[part]


def stand_in_rig(recipe: Recipe, task: Task) -> Rig:
    """The robot's own model, if it has one."""
    return (rig_type(recipe) if has_rig(recipe) else WanderingRig)(task, 0)
