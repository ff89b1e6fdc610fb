"""The task, its drivers and the agent as machine code in this process, on simulated pins."""

import sys
from functools import cache
from typing import TYPE_CHECKING, Any

from learnling.runtime.linking import MARK, connect, give
from learnling.runtime.twin import WHOLE, Twin

from ...native.accelerator import Accelerator
from ...native.blueprint import Blueprint, loop_alone
from ...native.library import build_library, twin_of, warming_for_library
from ...native.robots import blueprint_folder, blueprint_of
from ...project.recipe import Recipe
from ...sim.circuit import plain_wiring
from ..host.runtime import CPython

if TYPE_CHECKING:
    from learnling.parts import Wiring


@cache
def _say_once(line: str) -> None:
    print(line, file=sys.stderr)


def _loop_of(recipe: Recipe, wiring: Wiring) -> Blueprint:
    return blueprint_of(recipe, wiring, loop_alone, warming_for_library)


class Native(CPython):
    @staticmethod
    def prepare(recipe: Recipe) -> None:
        """Build it now, or each of a sweep's processes would."""
        blueprint = _loop_of(recipe, plain_wiring(recipe.build().task))
        build_library(blueprint)
        if reason := blueprint.layout.get("reason"):
            _say_once(f"Only the agent is machine code, since {reason}")

    def open(self) -> None:
        super().open()
        self.loop: Any = self.session
        self.accelerator = self.new_accelerator()
        self.callback(self.accelerator.finish)  # it is Python that turns the outputs off

    def new_accelerator(self) -> Accelerator:
        folder = blueprint_folder(self.recipe, self.circuit.wiring, loop_alone)
        return Accelerator(self.session.agent, folder, self.hand_over, insist=True)

    def hand_over(self) -> Twin:
        twin = twin_of(_loop_of(self.recipe, self.circuit.wiring), self.session)
        if twin.most == WHOLE:
            connect(twin.compiled, twin.layout, self.hardware.board)
            give(twin.compiled, MARK, self.circuit.mark)
        if obstacle := twin.hasten(WHOLE):
            rest = "only the agent is" if twin.level else "nothing is"
            _say_once(f"{obstacle} differs from one run to the next, so {rest} machine code")
        if twin.level == WHOLE:
            self.loop = twin.compiled
        return twin

    def episode(self, learning: bool, step_limit: int) -> None:
        self.accelerator.before_episode()
        self.loop.run_episode(learning, step_limit)

    def checkpoint(self) -> bytes:
        self.accelerator.finish()
        self.loop = self.session
        return super().checkpoint()


RUNTIME = Native
