"""What a whole step costs on the emulated Pico: task, drivers, loop and agent."""

import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from ..check.wandering import WanderingRig
from ..project.recipe import Recipe
from ..sim.rig import Episode
from ..targets.pico.runtime import Pico

STEPS = 60
# The outputs, then the sensors, of robots that nothing was tuned on.
ROBOTS = {
    "1 motor, 1 analog": (["Motor"], ["Analog"]),
    "2 motors, 2 encoders, MPU6050": (["Motor"] * 2, ["Encoder", "Encoder", "MPU6050"]),
    "6 servos, 3 analogs": (["Servo"] * 6, ["Analog"] * 3),
    "4 motors, 4 encoders, 3 analogs, 4 buttons": (
        ["Motor"] * 4,
        ["Encoder"] * 4 + ["Analog"] * 3 + ["Button"] * 4,
    ),
}
# It never sleeps, so each step lasts as long as its work.
_TASK = """\
from learnling import Box, Task, {kinds}

class Busy(Task):
    name = "busy"
    parts = ({parts},)
    observations = Box((-1024,) * {inputs}, (1024,) * {inputs})
    actions = Box((-1024,), (1024,))
    period_ms = 10

    def reset(self):
        self.wait(0)

    def step(self, action):
        for slot in range({outputs}):
            self.drive[slot] = (action >> 4) + self.random.below(160) - 40
        self.wait(0)
        for index in range({inputs}):
            self.observation[index] = self.sense[{outputs} + index]
        return -(abs(self.observation[0]) >> 6)
"""


class _ViperPico(Pico):
    native = False


def whole_step_us(outputs: list[str], sensors: list[str], native: bool) -> dict[str, float]:
    kinds = outputs + sensors
    source = _TASK.format(
        kinds=", ".join(sorted(set(kinds))),
        parts=", ".join(f'{kind}("part{slot}")' for slot, kind in enumerate(kinds)),
        inputs=len(sensors),
        outputs=len(outputs),
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "busy.py")).write_text(source)
        recipe = Recipe(str(path))
        rig = WanderingRig(recipe.build().task, 0)
        rig.episodes.append(Episode(True, STEPS))
        with (Pico if native else _ViperPico)(recipe, rig) as runtime:
            runtime.episode(True, STEPS)
            pins = runtime.pins
    steps_us = [after - before for before, after in pairwise(pins.chosen_at[1:])]
    return {"agent_us": fmean(pins.steps_us), "step_us": fmean(steps_us), "worst_us": max(steps_us)}
