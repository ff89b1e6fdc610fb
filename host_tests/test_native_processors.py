"""The machine code of a Pico 2 and of an ESP32-C3, under an instruction-set emulator."""

from functools import partial
from types import SimpleNamespace

import pytest

from learnling.errors import Fault
from learnling.runtime.twin import LEARNER, WHOLE
from learnling_tools.native.robots import agent_blueprint
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.player import Player
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import runtime_type
from learnling_tools.targets.host.tape import record
from learnling_tools.targets.native import runtime
from support.boards import one_episode, recipe_for
from support.commands import ROOT
from support.pairings import PAIRINGS
from support.processor import emulated_twin

pytestmark = pytest.mark.parametrize("architecture", ["armv7m", "rv32imc"])

CASES = ROOT / "host_tests" / "cases"


@pytest.fixture
def twin_of(architecture, tmp_path, monkeypatch):
    """`--runtime native` then runs on that processor too."""
    emulated = partial(emulated_twin, architecture, tmp_path)
    monkeypatch.setattr(runtime, "twin_of", emulated)
    return emulated


@pytest.mark.parametrize(("task", "agent"), [*PAIRINGS, (str(CASES / "rover.py"), "general")])
def test_every_agent_gives_the_same_bits(twin_of, task, agent):
    recipe = Recipe(task, agent, seed=3)
    recorder, fresh = record(recipe, 1500), recipe.build().agent
    twin = twin_of(agent_blueprint(Recipe(task, agent).build().agent), SimpleNamespace(agent=fresh))
    assert (twin.hasten(LEARNER), twin.level) == ("", LEARNER)
    player = Player(fresh)
    assert all(player.play(recorder.tape, row) for row in range(recorder.rows))
    assert bytes(fresh.weights) == bytes(recorder.agent.weights)


@pytest.mark.parametrize("task", ["arm", "beam", str(CASES / "segway.py")])
def test_a_whole_robot_learns_as_on_cpython(twin_of, task):
    outcomes = []
    for name in ("cpython", "native"):
        rig = build_rig(Recipe(task), {})
        with runtime_type(name)(Recipe(task), rig) as running:
            for _ in range(2):
                rig.episodes.append(Episode(True, 60))
                running.episode(True, 60)
            assert name == "cpython" or running.accelerator.twin.level == WHOLE
            outcomes.append((rig.episodes, running.checkpoint()))
    assert outcomes[0] == outcomes[1]


def test_numbers_of_64_bits_and_a_fault(twin_of, tmp_path):
    members = """
    def setup(self):
        self.big = 3

    def step(self, action):
        self.tick()
        self.big = self.big * 1000003 + (self.big << self.sense.dial % 7)
        return (self.big // 7919 >> self.sense.dial % 5) % 1000
    """
    recipe = recipe_for(tmp_path, members)
    assert one_episode(recipe, "native").seen == one_episode(recipe, "cpython").seen
    with pytest.raises(Fault, match=r"^a number is too large$"):
        one_episode(recipe, "native", 4)
