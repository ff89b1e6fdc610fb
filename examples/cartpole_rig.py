"""The cart and pole of Barto, Sutton and Anderson (1983), with a continuous force."""

import math

from learnling.parameters import Parameter
from learnling_tools.rigs.balancing import BalancingRig
from learnling_tools.sim.rig import Episode

GRAVITY = 9.8
RAIL = 2.4  # m, each way
LEAN = math.radians(12)  # any more is a fall
HALF_TRAVEL = 0.4  # of a sensor between those limits, as a share of full scale
NOISE = 0.0005  # likewise
SLICE_SECONDS = 0.005


class CartPoleRig(BalancingRig):
    PARAMETERS = (
        Parameter("force", 10.0, -100, 100, "at full command, in N"),
        Parameter("cart_mass", 1.0, 0.1, 10, "in kg"),
        Parameter("pole_mass", 0.1, 0.01, 10, "in kg"),
        Parameter("pole_length", 1.0, 0.1, 10, "in m"),
    )

    def setup(self) -> None:
        super().setup()
        self.x = self.velocity = self.angle = self.turning = 0.0

    def prepare(self, episode: Episode) -> None:
        """A hand stands the pole up, nearly."""
        self.x, self.velocity, self.angle, self.turning = (
            self.random.uniform(-0.04, 0.04) for _ in range(4)
        )

    def advance(self, seconds: float) -> None:
        mass = self.get("cart_mass") + self.get("pole_mass")
        share, arm = self.get("pole_mass") / mass, self.get("pole_length") / 2
        drive = self.get("force") * self.inputs["motor"] / mass
        slices = math.ceil(seconds / SLICE_SECONDS)
        span = seconds / slices
        for _ in range(slices):
            sin, cos = math.sin(self.angle), math.cos(self.angle)
            push = drive + share * arm * self.turning**2 * sin
            toppling = (GRAVITY * sin - cos * push) / (arm * (4 / 3 - share * cos**2))
            self.velocity += span * (push - share * arm * toppling * cos)
            self.turning += span * toppling
            self.x += span * self.velocity
            self.angle += span * self.turning
            self.fallen |= abs(self.x) > RAIL or abs(self.angle) > LEAN

    def read(self, part: str) -> float:
        place = self.x / RAIL if part == "cart" else self.angle / LEAN
        return 0.5 + HALF_TRAVEL * place + self.random.gauss(0, NOISE)

    def position(self) -> float:
        return self.x
