"""Machine code on this computer gives the bits of CPython, and is used where it pays."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from learnling import Box, Discrete, Sarsa
from learnling.buffers import shorts
from learnling.errors import Fault
from learnling.runtime.twin import LEARNER, NOTHING, WHOLE
from learnling_tools.native import accelerator, cache, library, zig
from learnling_tools.native.library import twin_of
from learnling_tools.native.robots import agent_blueprint
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import runtime_type
from support.avr import Bench
from support.boards import one_episode, recipe_for
from support.commands import ROOT, learnling, learnling_json, refusal
from support.pairings import PAIRINGS

CASES = ROOT / "host_tests" / "cases"


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache" / "native"


def run(recipe, runtime, episodes=4, steps=150):
    """The outcome, and how much of the robot was machine code in each episode."""
    rig, levels = build_rig(recipe, {}), []
    with runtime_type(runtime)(recipe, rig) as running:
        for number in range(episodes):
            rig.episodes.append(Episode(number < episodes - 1, steps))
            running.episode(number < episodes - 1, steps)
            twin = runtime != "cpython" and running.accelerator.twin
            levels.append(twin.level if twin else NOTHING)
        return (rig.episodes, running.checkpoint()), levels


@pytest.mark.parametrize(("task", "agent"), PAIRINGS)
def test_every_agent_gives_the_same_bits_with_any_seed(task, agent):
    for seed in (0, 7):
        recipe = Recipe(task, agent, seed=seed)
        assert run(recipe, "native") == (run(recipe, "cpython")[0], [WHOLE] * 4)


@pytest.mark.parametrize("name", ["heater", "line", "rover", "sbeam", "swing", "upright"])
def test_a_users_robot_gives_the_same_bits(name):
    recipe = Recipe(str(CASES / f"{name}.py"))
    assert run(recipe, "native", 3, 80) == (run(recipe, "cpython", 3, 80)[0], [WHOLE] * 3)


def test_settings_and_a_checkpoint_reach_the_machine_code(tmp_path):
    words = ("sim", "arm", "--agent", "sarsa", "--set", "alpha=0.3", "tilings=4", "--episodes", 9)
    learnling_json(*words, "--out", tmp_path, "--runtime", "cpython")
    words += ("--load", tmp_path / "seed-0.ckpt", "--seeds", 5, "--runtime")
    assert learnling_json(*words, "native") == learnling_json(*words, "cpython")


def test_gym_gives_the_same_bits():
    words = ("gym", "Pendulum-v1", "--agent", "general", "--episodes", 12, "--runtime")
    assert learnling_json(*words, "native") == learnling_json(*words, "cpython")
    assert "choose from auto, cpython, native" in refusal(*words, "pico")


STATEFUL = """
    TABLES = ((1, 2, 3), (40, 50))

    def setup(self):
        self.table, self.flag, self.counts = self.TABLES[0], False, [0, 0, 0]
        self.left, self.right = array("b", [1, 1]), array("l", [0])

    def reset(self):
        self.late = 5
        self.tick()

    def step(self, action):
        self.tick()
        self.flag = not self.flag
        self.table = self.TABLES[1] if self.flag else OTHER
        self.counts[action] += 1
        self.late = (self.late * 3 + self.counts[0]) % 1000
        self.left[action] = -self.left[action]
        self.right[0] += self.left[0]
        return self.late + self.table[-1] + self.right[0] + self.random.below(9)

from array import array
OTHER = (7, 8, 9, 10)
"""


def test_every_kind_of_variable_goes_to_machine_code_and_back(tmp_path):
    recipe = recipe_for(tmp_path, STATEFUL)
    ends = []
    for name, changing in (("cpython", False), ("native", True)):
        rig = Bench(recipe.build().task, 0)
        with runtime_type(name)(recipe, rig) as running:
            for number in range(6):
                rig.episodes.append(Episode(True, 5))
                running.episode(True, 5)
                if changing:
                    twin = running.accelerator.twin
                    assert twin.hasten(number % 3) == ""
                    assert twin.level == number % 3
                    running.loop = twin.compiled if twin.level == WHOLE else running.session
            checkpoint, task = running.checkpoint(), running.session.task
            names = ("table", "flag", "counts", "left", "right", "late")
            ends.append((rig.episodes, checkpoint, [repr(getattr(task, at)) for at in names]))
    assert ends[0] == ends[1]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda task: setattr(task, "period_ms", 21), "period_ms"),  # built into the code
        (lambda task: setattr(task, "late", 1 << 40), "late"),  # beyond its variable
        (lambda task: setattr(task, "flag", "yes"), "flag"),
        (lambda task: setattr(task, "table", (0,)), "table"),
        (lambda task: task.counts.append(0), "counts"),
        (lambda task: setattr(task, "step", lambda action: 0), "step"),
    ],
)
def test_machine_code_declines_a_task_that_has_been_changed(tmp_path, change, name):
    recipe = recipe_for(tmp_path, STATEFUL)
    rig = Bench(recipe.build().task, 0)
    with runtime_type("native")(recipe, rig) as running:
        rig.episodes.append(Episode(True, 2))
        running.episode(True, 2)
        twin = running.accelerator.twin
        twin.relax()
        change(running.session.task)
        assert (twin.hasten(WHOLE), twin.level) == (name, LEARNER)


def test_a_task_outside_the_subset_gets_a_native_agent(tmp_path):
    members = """
    def step(self, action):
        self.tick()
        self.observation[0] = int(self.sense.dial / 2.5)
        return action * 3
    """
    recipe = recipe_for(tmp_path, members)
    assert one_episode(recipe, "native", 20).seen == one_episode(recipe, "cpython", 20).seen
    (tmp_path / "subject_rig.py").write_text(
        "from learnling_tools.sim.rig import Rig\n"
        "class Still(Rig):\n    evaluation_episodes = 1\n"
        "    def advance(self, seconds): pass\n    def read(self, part): return 0.5\n"
    )
    status, _, err = learnling("sim", recipe.task, "--episodes", 1, "--runtime", "native")
    assert status == 0
    assert err.startswith("Only the agent is machine code, since")
    assert "subject.py:20: / gives a float" in err


def test_a_fault_keeps_its_message_and_turns_the_outputs_off(tmp_path):
    members = """
    def step(self, action):
        self.drive.motor = 500
        self.tick()
        raise Fault("the belt has come off: 100% sure \\"µ\\"")
from learnling import Fault
    """
    recipe = recipe_for(tmp_path, members)
    rig = Bench(recipe.build().task, 0)
    rig.episodes.append(Episode(True, 2))
    with pytest.raises(Fault) as caught, runtime_type("native")(recipe, rig) as running:
        running.episode(True, 2)
    assert str(caught.value) == 'the belt has come off: 100% sure "µ"'
    assert rig.inputs["motor"] == 0


def test_a_native_agent_takes_and_refuses_what_python_does():
    def make():
        return Sarsa(Box((0, 0), (9, 9)), Discrete(3), 1)

    plain, native = make(), make()
    twin_of(agent_blueprint(make()), SimpleNamespace(agent=native)).hasten(LEARNER)
    for agent in (plain, native):
        agent.start(shorts(2))
        for reward, observation in ((True, np.array([1, 2])), (np.int64(-7), np.ones(2, "h"))):
            agent.step(reward, observation)
        for reward, observation in ((0.5, shorts(2)), (1, shorts(3)), (1, [1, 2]), (1, None)):
            with pytest.raises(Fault, match=r"^an? (reward|observation) is"):
                agent.step(reward, observation)
        agent.end(-3)
    assert bytes(native.weights) == bytes(plain.weights) != bytes(make().weights)


def test_calls_leave_no_references_behind():
    agent = Recipe(str(CASES / "rover.py")).build().agent
    twin_of(agent_blueprint(agent), SimpleNamespace(agent=agent)).hasten(LEARNER)
    observation = shorts(agent.observations.size)
    action = agent.start(observation)
    counts = [sys.getrefcount(each) for each in (observation, action, agent)]
    for _ in range(100):
        agent.step(1, observation)
    assert [sys.getrefcount(each) for each in (observation, action, agent)] == counts


@pytest.mark.parametrize(
    ("task", "level"), [("crawler", WHOLE), (str(CASES / "swing.py"), LEARNER)]
)
def test_auto_changes_over_in_mid_run_and_then_uses_the_cache(
    empty_cache, monkeypatch, task, level
):
    clock = iter(range(1000))
    monkeypatch.setattr(accelerator, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    monkeypatch.setattr(accelerator, "BUILD_SECONDS", 2.5)
    recipe = Recipe(task)
    expected = run(recipe, "cpython")[0]
    assert run(recipe, "auto") == (expected, [NOTHING, NOTHING, level, level])
    accelerator._seconds_in_python.clear()
    monkeypatch.setattr(library, "build", None)
    assert run(recipe, "auto") == (expected, [level] * 4)


def test_an_edit_is_built_anew(tmp_path):
    for reward in (1, 2):
        (folder := tmp_path / str(reward)).mkdir()
        recipe = recipe_for(folder, f"\n    def step(self, action):\n        return {reward}\n")
        assert one_episode(recipe, "native").seen[0]["reward"] == reward


def test_without_a_compiler_only_native_fails(empty_cache, monkeypatch):
    monkeypatch.setattr(zig, "_FLAGS", ("--no-such-flag",))
    monkeypatch.setattr(accelerator, "BUILD_SECONDS", 0)
    words = ("sim", "crawler", "--episodes", 2)
    assert learnling_json(*words) == learnling_json(*words, "--runtime", "cpython")
    assert "the C compiler failed" in refusal(*words, "--runtime", "native")


def test_the_cache_keeps_only_its_newest_builds(empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BUILDS", 2)
    folders = [cache.built(cache.folder_for(number), lambda _: None) for number in range(4)]
    assert len(list(empty_cache.iterdir())) == 2
    assert folders[-1].exists()


@pytest.mark.parametrize(
    ("target", "magic"), [("aarch64-macos", b"\xcf\xfa\xed\xfe"), ("x86_64-windows-gnu", b"MZ")]
)
def test_the_library_compiles_for_other_systems(tmp_path, target, magic):
    source = agent_blueprint(Recipe("crawler").build().agent).source
    zig.build(source, path := tmp_path / "robot.library", "-target", target, *library.FLAGS)
    assert path.read_bytes().startswith(magic)


def test_defaults_that_were_given_by_name_have_their_own_build(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path)
    plain = Recipe("arm", "sarsa").build().agent
    defaults = {each.name: plain.get(each.name) for each in plain.PARAMETERS}
    named = Recipe("arm", "sarsa", defaults).build().agent
    assert list(named.settings) == list(plain.settings)
    for agent in (named, plain):
        twin = twin_of(agent_blueprint(agent), SimpleNamespace(agent=agent))
        assert twin.hasten(LEARNER) == ""
