"""`--agent FILE.py`: a user's own agent, in every command and on every target."""

import io
import sys
from dataclasses import replace

import pytest

from learnling_tools.deploy.bundle import bundle
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import Circuit
from learnling_tools.targets import simulate
from learnling_tools.targets.pico.emulator import Pico
from learnling_tools.targets.pico.wired import WiredPins
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.avr import Bench
from support.boards import recipe_for
from support.commands import ROOT, learnling, learnling_json, refusal

EXAMPLES = ROOT / "examples"
DIMMER = EXAMPLES / "dimmer.py"
Q_LEARNING, POLICY_GRADIENT = EXAMPLES / "q_learning.py", EXAMPLES / "policy_gradient.py"
# Its readings play no part, since each target takes them at slightly other times.
GUESSING = """
    step_limit = 15

    def step(self, action):
        self.tick()
        right = action == self.observation[0] // 512
        self.observation[0] = self.random.below(1024)
        return 9 if right else -3
"""
COUNTER = """\
from learnling import Agent, Parameter
from learnling.buffers import words


class Counter(Agent):
    PARAMETERS = (Parameter("stride", 1, 1, 9, "added at each step"),)

    def __init__(self, observations, actions, seed=0, **settings):
        super().__init__(observations, actions, seed, **settings)
        self.weights = words(2)

    def start(self, observation):
        return 1

    def step(self, reward, observation):
        if self.learning:
            self.weights[0] += self.settings.stride
        return 1

    def end(self, reward):
        pass
"""


def written(folder, old="", new="", name="counter.py"):
    assert old in COUNTER
    (folder / name).write_text(COUNTER.replace(old, new, 1))
    return folder / name


def short_run(agent, runtime, **settings):
    recipe = Recipe(str(DIMMER), str(agent), settings)
    rig = build_rig(recipe, {}, 2)
    rig.evaluation_episodes, rig.task.step_limit = 1, 15
    return simulate(recipe, rig, runtime)


def count_in(run):
    return int.from_bytes(run.checkpoint[26:28], "little")


@pytest.mark.parametrize(
    "runtime",
    [
        "native",
        pytest.param("micropython", marks=pytest.mark.tier("micropython")),
        pytest.param("pico", marks=pytest.mark.tier("pico")),
        pytest.param("avr", marks=pytest.mark.tier("avr-gcc", "simavr")),
    ],
)
@pytest.mark.parametrize(
    ("agent", "settings"), [(Q_LEARNING, {"budget": 120}), (POLICY_GRADIENT, {})], ids=["q", "pg"]
)
def test_the_examples_learn_the_same_weights_on_every_target(tmp_path, agent, settings, runtime):
    recipe = replace(recipe_for(tmp_path, GUESSING), agent=str(agent), settings=settings)
    runs = []
    for at in ("cpython", runtime):
        rig = Bench(recipe.build().task, 0)
        rig.learning_episodes, rig.evaluation_episodes = 2, 1
        runs.append(simulate(recipe, rig, at).checkpoint)
    assert bytes(recipe.build().agent.weights) not in runs[0]
    assert runs[0] == runs[1]


def test_q_learning_finds_the_shortest_way_along_the_cliff():
    (run,) = learnling_json("gym", "CliffWalking-v1", "--agent", Q_LEARNING)["runs"]
    assert (run["agent"], run["score"]) == ("q_learning", -13)


def test_policy_gradient_learns():
    before, after = (
        learnling_json("sim", DIMMER, "--agent", POLICY_GRADIENT, "--episodes", count)["runs"][0]
        for count in (0, 50)
    )
    assert after["score"] > before["score"] / 3


def test_it_is_compared_with_ours_and_its_checkpoint_loads(tmp_path):
    both = f"{Q_LEARNING},pointer"
    first, _ = learnling_json("sim", "arm", "--agent", both, "--episodes", 3, "--out", tmp_path)[
        "runs"
    ]
    assert (tmp_path / "q_learning" / "maps.png").exists()
    saved = tmp_path / "q_learning" / "seed-0.ckpt"
    assert learnling("sim", "arm", "--agent", Q_LEARNING, "--load", saved, "--episodes", 0)[0] == 0
    assert first["agent"] == "q_learning"
    assert "q_learning" in refusal("sim", "arm", "--load", saved)


@pytest.mark.parametrize("runtime", ["auto", "native"])
def test_an_edit_takes_effect_although_builds_are_kept(tmp_path, runtime):
    assert count_in(short_run(written(tmp_path), runtime, stride=2)) == 60
    path = written(tmp_path, "+= self", "+= 3 * self")
    assert count_in(short_run(path, runtime, stride=2)) == 180


@pytest.mark.tier("micropython")
def test_it_may_import_the_modules_beside_it(tmp_path):
    (tmp_path / "sizes.py").write_text("STRIDE = 7\n")
    path = written(tmp_path, "self.settings.stride", "STRIDE")
    path.write_text("from sizes import STRIDE\n" + path.read_text())
    assert count_in(short_run(path, "micropython")) == 210


@pytest.mark.parametrize(
    ("file", "line", "name"),
    [
        ("My Agent.py", "", "my_agent"),
        ("a.py", "name = 'q-1'", "q_1"),
        ("sarsa.py", "", "my_sarsa"),
    ],
)
def test_its_name_suits_a_board_and_is_none_of_ours(tmp_path, file, line, name):
    path = written(tmp_path, "    PARAMETERS", f"    {line}\n    PARAMETERS", file)
    assert Recipe("arm", str(path)).build().agent.name == name


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(Agent)", "", "must define one subclass of Agent"),
        ("def end", "def finish", "needs the method end"),
        ('step"),)', 'step"))', "needs a comma"),
        ("words(2)", "[0, 0]", "self.weights = words(N)"),
        ("words(2)", "words(70000)", "1 to 65,535 weights"),
        ("super().__init__(observations, actions, seed, **settings)", "", "super().__init__"),
        ("+= self.settings.stride", "+= 1 // 0", "counter.py:17: ZeroDivisionError"),
    ],
)
@pytest.mark.parametrize("command", [("sim", DIMMER), ("gym", "CartPole-v1")], ids=["sim", "gym"])
def test_a_mistake_takes_one_line(tmp_path, command, old, new, words):
    assert words in refusal(*command, "--agent", written(tmp_path, old, new))


@pytest.mark.parametrize("new", ["return 3", "pass"])
def test_an_action_out_of_range_is_refused_before_a_robot_gets_it(tmp_path, new):
    path = written(tmp_path, "return 1", new)
    for command in (("sim",), ("deploy", "--board", "pico", "--to", tmp_path / "to")):
        assert "counter.py: start must return" in refusal(*command, DIMMER, "--agent", path)


@pytest.mark.tier("micropython")
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("", "", "No mistakes found"),
        ("return 1", "return 3", "start must return a whole number from 0 to 2, not 3"),
        ("if self.learning", "if True", "changes the weights while self.learning is false"),
        ("return 1", "return [reward for reward in observation][0] & 1", "line 13 allocates"),
        ("from learnling import", "import numpy\nfrom learnling import", "has no numpy"),
    ],
)
def test_check_finds_its_mistakes(tmp_path, old, new, words):
    status, out, _ = learnling("check", DIMMER, "--agent", written(tmp_path, old, new))
    assert words in out
    assert bool(status) == bool(old)


@pytest.mark.tier("avr-gcc")
def test_one_with_floats_runs_as_python_and_the_avr_names_its_line(tmp_path):
    path = written(tmp_path, "+= self.settings.stride", "+= int(reward * 0.0 + 1.5)")
    assert count_in(short_run(path, "auto")) == 30
    report = learnling_json(
        "deploy", DIMMER, "--agent", path, "--board", "pico", "--to", tmp_path / "to"
    )
    assert (report["native"], "counter.py:17" in report["native_obstacle"]) == ("none", True)
    assert "counter.py:17" in refusal("avr", DIMMER, "--agent", path, "--out", tmp_path)


@pytest.mark.tier("pico")
@pytest.mark.parametrize("native", [True, False])
def test_a_board_proves_tunes_saves_and_resumes_it(tmp_path, native):
    recipe = Recipe(str(DIMMER), str(written(tmp_path)))
    rig = Bench(recipe.build().task, 0)
    wiring = plan_wiring(board_named("pico", "micropython"), rig.task)
    with Pico(bundle(recipe, wiring, "armv6m", native), WiredPins(Circuit(rig, wiring))) as pico:
        out = pico.execute(
            "from learnling import Robot\nr = Robot()\nr.set(stride=5)\nr.learn(1, 4)"
        )
        assert "checking counter" in out
        out = pico.execute("del r\nr = Robot()\nprint(r, r.get('stride'), r.agent.weights[0])")
        assert out.split()[-2:] == ["5", "20"]


def test_the_simulated_prompt_takes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = b"r = Robot(stride=3)\nr.learn(1, 4)\nRobot(stride=3).agent.weights[0]"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(script)))
    status, out, err = learnling("repl", DIMMER, "--agent", written(tmp_path))
    assert (status, err, out.split()[-1]) == (0, "", "12")
