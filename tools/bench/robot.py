"""What a deployment costs on the emulated Pico: its heap, code included, and its REPL calls."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..deploy.bundle import bundle
from ..project.recipe import Recipe
from ..rigs import build_rig
from ..sim.circuit import Circuit
from ..targets.pico.emulator import Pico
from ..targets.pico.wired import WiredPins
from ..wiring.board import board_named
from ..wiring.plan import plan_wiring

WAKE = "from learnling import Robot; robot = Robot()"
CALLS = (
    "robot.help()",
    "robot.list()",
    "robot.learn(1, steps=1)",
    "robot.set(learning_bar=0.2)",
    "robot.policy()",
    "robot.save()",
    "robot.load()",
    "robot.forget()",
)


@dataclass
class Heap:
    """All are of a whole Robot: task, agent, drivers, saving, the protocol and the REPL's calls."""

    first: int  # after the first Robot() of a deployment, which replays the known run
    robot: int  # after a later one
    running: int  # once that has taken steps, with all that its drivers load


def proved(files: dict[str, bytes]) -> dict[str, bytes]:
    """The files after the first Robot(), which alone replays the known runs."""
    with Pico(files) as pico:
        pico.execute(WAKE)
        return pico.files()


def heap_use(recipe: Recipe, native: bool = True) -> Heap:
    rig = build_rig(recipe, {})
    wiring = plan_wiring(board_named("pico", "micropython"), rig.task)
    with Pico(bundle(recipe, wiring, "armv6m", native)) as pico:
        first, files = pico.heap_taken_by(WAKE), pico.files()
    with Pico(files, WiredPins(Circuit(rig, wiring))) as pico:
        robot = pico.heap_taken_by(WAKE)
        return Heap(first, robot, robot + pico.heap_taken_by("robot.learn(1, steps=3)"))


def repl_seconds() -> Iterator[tuple[str, float]]:
    """Each call on the arm, by the chip's own clock."""
    recipe = Recipe("arm")
    rig = build_rig(recipe, {})
    wiring = plan_wiring(board_named("pico", "micropython"), rig.task)
    files = proved(bundle(recipe, wiring, "armv6m"))
    with Pico(files, WiredPins(Circuit(rig, wiring))) as pico:
        pico.execute("from time import ticks_diff, ticks_us")
        for call in (WAKE, *CALLS):
            timed = f"began = ticks_us(); {call}; print(ticks_diff(ticks_us(), began))"
            yield call.rpartition("; ")[2], int(pico.execute(timed).split()[-1]) / 1e6
