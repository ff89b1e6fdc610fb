"""A model of the room, for `learnling sim examples/dimmer.py`."""

import math

from learnling import Parameter
from learnling_tools.sim.rig import Rig


class Room(Rig):
    PARAMETERS = (Parameter("clouds", 0.2, 0, 0.3, "how much the daylight varies"),)
    evaluation_episodes = 10

    def setup(self) -> None:
        self.seconds = 0.0

    def advance(self, seconds: float) -> None:
        self.seconds += seconds

    def read(self, part: str) -> float:
        daylight = 0.7 + self.get("clouds") * math.sin(self.seconds / 3)
        return daylight * self.inputs["blind"] / 90 + self.random.gauss(0, 0.002)
