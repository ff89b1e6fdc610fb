"""Real MicroPython firmware on the emulated Pico: the same bits, and what a step costs."""

import pytest

from learnling_tools.bench.robot import heap_use
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import runtime_type
from learnling_tools.targets.host.tape import record
from support.commands import learnling_json, refusal
from support.pairings import PAIRINGS
from support.pico_replay import replay

pytestmark = pytest.mark.tier("pico")

BUTTON_TASK = """
from learnling import Box, Button, Discrete, Switch, Task

class Lamp(Task):
    name = "lamp"
    parts = (Switch("lamp"), Button("key"))
    observations = Box((0,), (1,))
    actions = Discrete(2)
    step_limit = 10

    def reset(self):
        pass

    def step(self, action):
        self.drive[0] = action
        self.wait(50)
        return self.sense[1]
"""
BUTTON_RIG = """
from learnling_tools.sim.rig import Rig

class Loop(Rig):
    evaluation_episodes = 1

    def advance(self, seconds):
        pass

    def read(self, part):
        return self.inputs["lamp"]
"""


def on_both(*words):
    runs = (learnling_json("sim", *words, "--runtime", name) for name in ("pico", "cpython"))
    return [run["runs"][0] for run in runs]


@pytest.mark.parametrize(("native", "steps"), [(False, 150), (True, 1000)], ids=["viper", "native"])
@pytest.mark.parametrize(("task", "agent"), PAIRINGS)
def test_a_recorded_run_gives_the_same_bits_without_allocating(task, agent, native, steps):
    recorder = record(Recipe(task, agent), steps)
    played = replay(recorder.agent, 0, recorder.tape, native)
    assert played.mismatches == 0
    assert played.weights == bytes(recorder.agent.weights)
    assert played.allocated_bytes == 0
    session = Recipe(task).build()
    if agent == session.agent.name:
        assert 0 < played.worst_step_us <= 1000 * session.task.period_ms / 5


def test_a_robot_in_viper_leaves_over_half_of_the_heap():
    assert 50_000 < heap_use(Recipe("beam"), native=False).running <= 112 * 1024


def test_a_replay_notices_another_seed():
    recorder = record(Recipe("arm", "sarsa"), 50)
    assert replay(recorder.agent, 1, recorder.tape).mismatches


def test_the_arm_learns_through_its_pins_as_on_cpython():
    pico, cpython = on_both("arm")
    assert pico["score"] >= cpython["score"] - 0.5
    assert pico["allocated_bytes"] == 0


@pytest.mark.parametrize(("task", "agent"), [("beam", "balancer"), ("crawler", "sarsa")])
def test_a_motor_and_an_encoder_work_through_the_pins(task, agent):
    recipe = Recipe(task, agent)
    outcomes = []
    for name in ("pico", "cpython"):
        rig = build_rig(recipe, {})
        rig.episodes.append(episode := Episode(True, 40))
        with runtime_type(name)(recipe, rig) as runtime:
            runtime.episode(True, episode.step_limit)
            assert not runtime.measurements().get("allocated_bytes")
        outcomes.append(episode)
    pico, cpython = outcomes
    assert pico.total == cpython.total
    # On CPython the agent takes no time, so the ball's path differs a little.
    assert pico.seconds == pytest.approx(cpython.seconds, abs=1)


def test_a_task_file_runs_on_pins_chosen_for_it_and_takes_a_checkpoint(tmp_path):
    task = tmp_path / "lamp.py"
    task.write_text(BUTTON_TASK)
    (tmp_path / "lamp_rig.py").write_text(BUTTON_RIG)
    words = (task, "--agent", "sarsa", "--set", "epsilon=0.2")
    pico, cpython = on_both(*words, "--episodes", 3, "--out", tmp_path)
    assert pico["weights_crc"] == cpython["weights_crc"]
    loaded, _ = on_both(*words, "--episodes", 0, "--load", tmp_path / "seed-0.ckpt")
    assert (loaded["weights_crc"], loaded["score"]) == (pico["weights_crc"], 10)


@pytest.mark.parametrize("image", ["", __file__])
def test_missing_firmware_gets_advice(monkeypatch, image):
    monkeypatch.setenv("LEARNLING_PICO_UF2", image)
    assert "set LEARNLING_PICO_UF2" in refusal("sim", "arm", "--runtime", "pico")
