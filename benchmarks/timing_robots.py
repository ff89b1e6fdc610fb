"""The robots on which `timing.py` fits its costs, and those that it holds out."""

from pathlib import Path
from textwrap import indent

from learnling_tools.project.recipe import Recipe

ROOT = Path(__file__).parents[1]

# A made-up task spends its time on one kind of work, which sets that kind's cost apart.
TASK = """\
from array import array

from learnling import MPU6050, Analog, Box, Discrete, Motor, Servo, Task
from learnling.fixed import scale


class Load(Task):
    name = "load"
    parts = (Analog("dial"), {parts})
    observations = Box((0,), (1023,))
    actions = Discrete(2)
    period_ms = 50

    def setup(self):
        self.cells = array("h", range(64))
        self.level = self.total = 0

    def reset(self):
        self.tick()

    def mix(self, a, b):
        return a ^ b

    def step(self, action):
        self.tick()
        cells = self.cells
        x = y = self.sense[0] & 1023
        for i in range({turns}):
{body}
        self.observation[0] = x & 1023
        return action - 1
"""
# The parts, the turns of the loop, and its body.
LOADS = {
    "adding": ("", 400, "x = ((x + i) ^ (y - i)) & 4095"),
    "shifting": ("", 300, "x = ((x << 9 ^ i << 3) >> 5 ^ y >> 2) & 4095"),
    "multiplying": ("", 200, "x = (x * y + i * x >> 8) & 32767"),
    "scaling": ("", 100, "x = scale(x + 9000 * i, 32 * y) & 32767"),
    "dividing": ("", 100, "x = (x * 999 + y) // (i + 3) & 4095"),
    "indexing": ("", 200, "cells[i & 63] = cells[x & 63] ^ y\nx = cells[y & 63]"),
    "storing": ("", 200, "self.level = (self.level + x) & 4095\nx = self.level ^ i"),
    "calling": ("", 100, "x = max(min(self.mix(x, i), 900), abs(y - i))"),
    "summing": ("", 60, "self.total += x * i\nx = self.total & 1023"),
    "floats": ("", 40, "x = int(x * 0.5 + y / 3)"),
    "dials": ('Analog("a"), Analog("b")', 1, "x = self.sense.a + self.sense.b"),
    "motors": (
        'Motor("a"), Motor("b"), Servo("c")',
        1,
        "self.level ^= 64\nself.drive.a = self.drive.b = self.drive.c = self.level + 9",
    ),
    "imu": ('MPU6050("imu")', 1, "x = self.sense.imu_gx"),
}
HELD_OUT_LOADS = {
    "controller": (
        'Motor("wheel"), Analog("speed")',
        30,
        "error = self.sense.speed - x\nself.total = max(-99999, min(self.total + error, 99999))\n"
        "x = (7 * x + (error * 300 + self.total) // 700 >> 3) & 1023\nself.drive.wheel = x",
    ),
    "variance": (
        "",
        128,
        "gap = cells[i >> 1] - y\nself.level = (self.level + (gap * gap >> 6)) & 32767\n"
        "if self.level > x:\n    x = self.level",
    ),
    "filter": (
        "",
        63,
        "cells[i] = cells[i + 1]\ncells[63] = y\nx = (x + cells[i] * (i - 30) // 50) % 9973",
    ),
    "sorting": (
        'Servo("arm")',
        252,
        "at = i % 63\ncells[0] = y\nif cells[at] > cells[at + 1]:\n"
        "    cells[at], cells[at + 1] = cells[at + 1], cells[at]",
    ),
}

SIX_INPUTS = """\
from learnling import MPU6050, Box, Encoder, Motor, Task


class Six(Task):
    name = "six"
    parts = (Motor("left"), Motor("right"), Encoder("a"), Encoder("b"), MPU6050("imu"))
    observations = Box((-3000,) * 6, (3000,) * 6)
    actions = Box((-1024,), (1024,))
    period_ms = 10
    balancing = True

    def reset(self):
        self.tick()

    def step(self, action):
        self.drive.left = self.drive.right = action
        self.tick()
        seen = self.observation
        seen[0] = self.sense.imu
        seen[1] = self.sense.imu_gy
        seen[2] = (seen[2] * 7 >> 3) + self.sense.a
        seen[3] = (seen[3] * 7 >> 3) + self.sense.b
        seen[4] = self.sense.imu_ax
        seen[5] = self.sense.imu_gz
        return 0
"""


def _loads(folder: Path, loads: dict[str, tuple[str, int, str]]) -> dict[str, Recipe]:
    recipes = {}
    for name, (parts, turns, body) in loads.items():
        path = folder / f"{name}.py"
        path.write_text(TASK.format(parts=parts, turns=turns, body=indent(body, " " * 12)))
        recipes[name] = Recipe(str(path), "sarsa", {"budget": 400})
    return recipes


def _case(name: str, **settings: float) -> Recipe:
    return Recipe(str(ROOT / "host_tests" / "cases" / f"{name}.py"), settings=settings)


def fitted_robots(folder: Path) -> dict[str, Recipe]:
    return _loads(folder, LOADS) | {
        "arm": Recipe("arm"),
        "arm, paper": Recipe("arm", "paper"),
        "arm, sarsa": Recipe("arm", "sarsa", {"budget": 1100}),
        "beam": Recipe("beam"),
        "beam, ssr": Recipe("beam", "ssr", {"budget": 784}),
        "crawler": Recipe("crawler"),
        "dimmer": Recipe(str(ROOT / "examples" / "dimmer.py")),
        "odometer": _case("odometer"),
    }


def held_out_robots(folder: Path) -> dict[str, Recipe]:
    cases = {name: _case(name) for name in ("segway", "upright", "sbeam", "line", "rover", "swing")}
    (folder / "six.py").write_text(SIX_INPUTS)
    return cases | {
        "six inputs": Recipe(str(folder / "six.py")),
        "crawler, sarsa": Recipe("crawler", "sarsa", {"budget": 1100}),
        "cartpole": Recipe(str(ROOT / "examples" / "cartpole.py")),
        "walker": _case("walker"),
        "beam, srv": Recipe("beam", "srv", {"budget": 784}),
        "arm, general": Recipe("arm", "general", {"budget": 1100}),
        **_loads(folder, HELD_OUT_LOADS),
    }
