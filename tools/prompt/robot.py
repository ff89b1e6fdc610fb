"""The board's own Robot, with its pins on a rig and its files in the current folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from learnling.agent import Agent
from learnling.errors import Refusal
from learnling.robot import Robot
from learnling.runtime.board import Board
from learnling.runtime.choosing import makers
from learnling.runtime.session import RESETTING
from learnling.task import Task

from ..check.effort import effort_of
from ..choice.fitting import Choice, Fitter
from ..native.accelerator import Accelerator
from ..project.recipe import Recipe
from ..project.user_files import blaming
from ..rigs import build_rig
from ..sim.circuit import Circuit, plain_wiring
from ..sim.own_code import attend
from ..sim.rig import Episode
from ..sim.standin import Microcontroller, edge_pins
from ..translate import guard
from ..wiring.board import board_named

if TYPE_CHECKING:
    from learnling.parts import Wiring

_CARRIAGE_RETURN = 13


class Terminal:
    """Takes the robot's reports. It hears nothing, since the next line is for the prompt."""

    def __init__(self) -> None:
        self.line = bytearray()

    def prepare(self) -> None:
        self.line.clear()

    def read(self) -> int:
        return -1

    def room(self) -> int:
        return 1

    def write(self, byte: int) -> None:
        if byte != _CARRIAGE_RETURN:
            self.line.append(byte)
        if self.line.endswith(b"\n"):
            line, self.line = self.line, bytearray()
            print(line.decode(), end="", flush=True)


def chosen(recipe: Recipe) -> Choice:
    """What `deploy` would put on a Pico that had these saves."""
    with blaming(recipe.own_file):
        return Fitter(recipe).choose(
            board_named("pico", "micropython"), saved=makers(recipe.task_type().name)
        )


@contextmanager
def _among_ours(agent: type[Agent]) -> Iterator[str]:
    """A Robot finds an agent by its name, where deploy would have put a user's own."""
    module = f"learnling.agents.{agent.name}"
    link: Any = SimpleNamespace(**{agent.name.capitalize(): agent})
    try:
        sys.modules.setdefault(module, link)
        yield agent.name
    finally:
        if sys.modules[module] is link:
            del sys.modules[module]


class SimulatedRobot(Robot):
    """Each has a rig of its own. A subclass says what the command line has deployed."""

    deployed: Recipe
    rig_settings: dict[str, float]

    def __init__(
        self,
        task: str | type[Task] | None = None,
        agent: str | None = None,
        seed: int = 0,
        wiring: Wiring | None = None,
        **settings: float,
    ) -> None:
        if wiring:
            raise Refusal("a simulated robot is wired by name: leave out `wiring`")
        recipe = self.overridden(task, agent, seed, settings)
        choice = chosen(recipe)
        for line in choice.lines():
            print(line)
        recipe = choice.recipe
        self.rig = build_rig(recipe, self.rig_settings if recipe.task == self.deployed.task else {})
        self.rig.episodes.append(Episode(False, 0))  # the self-test's
        pins = plain_wiring(self.rig.task)
        self.circuit = Circuit(self.rig, pins)
        chip: Any = Microcontroller(self.circuit, edge_pins(self.rig.task, pins))
        self.board = Board(pins, chip, chip)
        self.console = Terminal()  # type: ignore[assignment]
        with _among_ours(recipe.agent_type()) as name:
            super().__init__(recipe.task_type(), name, seed, pins, **recipe.settings)
        guard(self.task)
        guard(self.agent)
        self.hardware.mark = self.mark
        attend(self.hardware)
        if effort_of(type(self.agent)):  # CPython would be slower than the robot
            fresh = replace(recipe, load=None)
            Accelerator.of_agent(self.agent, lambda: fresh.build().agent, True).before_episode()
        if recipe.load:
            self.load(str(recipe.load))
            type(self).deployed = replace(self.deployed, load=None)  # its saves have them now

    def overridden(
        self, task: object, agent: str | None, seed: int, settings: dict[str, float]
    ) -> Recipe:
        recipe = self.deployed
        own = recipe.task_type()
        if task not in (None, own, own.name, recipe.task):
            if not isinstance(task, str):
                raise Refusal("a task needs a rig: give its file to `learnling repl`")
            recipe = Recipe(task)
        deployed = recipe.agent_type().name if recipe.agent_file else recipe.agent
        if agent not in (None, "auto", deployed):
            recipe = replace(recipe, agent=str(agent), settings=recipe.task_settings(), load=None)
        return replace(recipe.having(**settings), seed=seed)

    def mark(self, event: int, value: int) -> None:
        if event == RESETTING:
            runner = self.controller().runner
            if len(self.rig.episodes) == 1 and not self.rig.episodes[0].step_limit:
                self.rig.episodes.clear()
            self.rig.episodes.append(Episode(runner.learning, runner.session.step_limit))
        self.circuit.mark(event, value)

    def serve(self) -> None:
        raise Refusal("a simulated robot has no serial port: call learn() or evaluate()")
