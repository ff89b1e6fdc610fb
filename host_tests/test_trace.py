"""`sim --trace` writes what the agent was given, and `plot` tells a task's mistakes from it."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from learnling import Box, Discrete, Refusal
from learnling.tasks import NAMES
from learnling.trace.columns import columns_of
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate
from learnling_tools.trace.findings import findings
from learnling_tools.trace.reading import read_trace
from learnling_tools.trace.writing import trace_to
from support.commands import learnling, learnling_json, refusal
from support.traces import require_same_actions

CART = """\
from learnling import Analog, Box, Motor, Task

class Cart(Task):
    name = "cart"
    parts = (Motor("motor"), Analog("place"), Analog("speed"))
    observations = Box((-500, -500), (500, 500), names=("place", "speed"), units=("mm", ""))
    actions = Box(-1024, 1024, names="push")
    period_ms = 50
    step_limit = 100

    def reset(self):
        self.step(0)

    def step(self, action):
        self.drive.motor = action
        self.tick()
        self.observation[0] = self.sense.place - 512
        self.observation[1] = self.sense.speed - 512
        return -abs(self.sense.place - 512) // 8
"""
CART_RIG = """\
from learnling_tools.sim.rig import Rig

class CartRig(Rig):
    learning_episodes, evaluation_episodes = 8, 2

    def setup(self):
        self.place = self.speed = 0
        self.pushes = [0] * 1

    def prepare(self, episode):
        self.place, self.speed = self.random.uniform(-0.3, 0.3), self.random.uniform(-0.2, 0.2)

    def advance(self, seconds):
        self.due = getattr(self, "due", 0) + seconds
        if self.due > 0.049:
            self.due = 0
            self.pushes.append(self.inputs["motor"])
            self.speed += 0.06 * self.pushes[-1] - 0.1 * self.speed - 0.03 * self.place
            self.place += 0.15 * self.speed

    def read(self, part):
        return 0.5 + getattr(self, part) + self.random.gauss(0, 0.003)
"""


def cart(folder, old="", new=""):
    assert old in CART + CART_RIG
    (folder / "cart.py").write_text(CART.replace(old, new, 1))
    (folder / "cart_rig.py").write_text(CART_RIG.replace(old, new, 1))
    return folder / "cart.py"


def traced(recipe, path, runtime="auto", episodes=None):
    recipe = replace(recipe, traced=True)
    rig = build_rig(recipe, {})
    if episodes:
        rig.schedule = lambda: (Episode(*each) for each in episodes)
    with trace_to(path, columns_of(rig.task)) as writer:
        rig.on_trace_word = writer.add_mark
        run = simulate(recipe, rig, runtime)
    return run, read_trace(path)


@pytest.mark.parametrize(
    ("task", "runtime"),
    [
        ("line", "cpython"),
        ("beam", "native"),
        pytest.param("arm", "micropython", marks=pytest.mark.tier("micropython")),
        pytest.param("twowheel", "pico", marks=pytest.mark.tier("pico")),
        pytest.param("beam", "avr", marks=pytest.mark.tier("avr-gcc", "simavr")),
    ],
)
def test_a_trace_is_what_the_agent_was_given(tmp_path, task, runtime):
    episodes = [(True, 60), (True, 60), (False, 20)]
    run, trace = traced(Recipe(task), tmp_path / "t.csv", runtime, episodes)
    require_same_actions(Recipe(task), trace)
    assert len(trace["step"]) == sum(episode.steps + 1 for episode in run.episodes)
    assert not trace["late"].any()
    gaps = np.diff(trace["time"])[trace["step"][1:] > 0]
    assert np.median(gaps) == pytest.approx(Recipe(task).task_type().period_ms / 1000, rel=0.05)
    assert not run.results.get("overruns")


def test_tracing_changes_no_result_and_the_file_is_a_plain_csv(tmp_path):
    path, task = tmp_path / "new" / "t.csv", cart(tmp_path)
    assert learnling_json("sim", task, "--trace", path) == learnling_json("sim", task)
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 10 * 101
    assert float(rows[100]["time"]) == 5
    assert int(rows[7]["reading place"]) - 512 == int(rows[7]["input place (mm) [-500 to 500]"])


def test_the_steps_before_a_fault_are_kept(tmp_path):
    task = cart(tmp_path, "self.tick()", "self.tick(); assert self.random.below(60)")
    assert "AssertionError" in refusal("sim", task, "--trace", tmp_path / "t.csv")
    assert len(read_trace(tmp_path / "t.csv")["time"]) > 1


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("", "", None),
        ("self.sense.speed - 512", "7", "Stuck: input speed stays at 7"),
        (
            "self.sense.speed - 512",
            "self.sense.speed - 912 + self.random.below(800)",
            "Noisy: input speed",
        ),
        ("0, 0.003", "0, 0.1", "Noisy: input place"),
        ("(-500, -500), (500, 500)", "(-20, -500), (20, 500)", "Clipped: input place (mm)"),
        ("self.sense.place - 512\n", "min(self.sense.place - 512, 0)\n", "Clipped: input place"),
        ("(-500, -500), (500, 500)", "(-500, -30000), (500, 30000)", "Sliver: input speed"),
        ("-abs(self.sense.place - 512) // 8", "abs(self.sense.place) // 2000", "The reward never"),
        ("self.drive.motor = action", "pass", "No effect: action push"),
        (
            "self.pushes[-1]",
            "self.pushes[max(len(self.pushes) - 6, 0)]",
            "Late effect: action push shows 5",
        ),
        ("self.tick()", "self.wait(60); self.io.woke -= 60000; self.tick()", "Late steps"),
    ],
)
def test_each_mistake_is_told(tmp_path, old, new, told, seed):
    recipe = Recipe(str(cart(tmp_path, old, new)), "general", seed=seed)
    found = list(findings(traced(recipe, tmp_path / "t.csv")[1]))
    assert any(each.startswith(told) for each in found) if told else not found


@pytest.mark.parametrize(("target", "told"), [(100, False), (480, True)])
def test_a_set_point_out_of_reach_is_told(tmp_path, target, told):
    task = cart(tmp_path, "(500, 500), ", "(500, 500), (0,), ")
    weak = f"self.drive.motor = action // 10; self.observation[2] = {target}"
    task.write_text(task.read_text().replace("self.drive.motor = action", weak))
    _, trace = traced(Recipe(str(task)), tmp_path / "t.csv", episodes=[(True, 1200)])
    assert any(each.startswith("Set point missed") for each in findings(trace)) == told


def test_check_names_a_set_point_that_is_never_given(tmp_path):
    _, out, _ = learnling("check", cart(tmp_path, "(500, 500), ", "(500, 500), (0,), "))
    assert "set point never given: put it in self.observation[2]" in out


@pytest.mark.parametrize("task", NAMES)
def test_no_built_in_robot_is_told_of_one(tmp_path, task):
    recipe = Recipe(task, "mpc" if task == "furuta" else "auto")
    limit = min(recipe.task_type().step_limit, 300)
    episodes = [(True, limit)] * (40 if task == "arm" else 4) + [(False, limit)]
    assert not list(findings(traced(recipe, tmp_path / "t.csv", "auto", episodes)[1]))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace("\n", ",note\n"),
    ],
    ids=["plain", "windows", "semicolons", "another column"],
)
def test_plot_draws_a_trace_as_a_spreadsheet_saves_it(tmp_path, saved):
    path = tmp_path / "t.csv"
    traced(
        Recipe(str(cart(tmp_path, '"place", "speed"', '"$\\\\a$", "é"')), "general"),
        path,
        episodes=[(True, 9)],
    )
    path.write_text(saved(path.read_text()), newline="")
    status, out, err = learnling("plot", path, "--out", tmp_path / "out")
    assert (status, err) == (0, "")
    assert "steps 9, seconds 0.5" in out
    assert len(list((tmp_path / "out").glob("*.png"))) == 3


def test_bad_files_take_one_line_and_none_is_lost(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("mine")
    assert "not a trace" in refusal("plot", path)
    assert "not a trace" in refusal("sim", "arm", "--trace", path)
    assert path.read_text() == "mine"
    assert "one seed" in refusal("sim", "arm", "--trace", tmp_path / "u.csv", "--seeds", "0-1")
    traced(Recipe("arm"), path, episodes=[(True, 3)])
    path.write_text(path.read_text() + "1,2,x\n")
    assert "t.csv:6: a number" in refusal("plot", path)


def test_names_are_checked_and_spoil_no_checkpoint():
    named = Box((0, 0), (5, 9), (1,), names=("a", "b"), units=("", "mm"))
    assert [named.label(at) for at in range(3)] == ["a", "b (mm)", "set b (mm)"]
    assert named.layout() == Box((0, 0), (5, 9), (1,)).layout()
    assert Box(0, 1).label(0) == "input 0"
    for wrong in (lambda: Box((0, 0), (1, 1), names="a"), lambda: Discrete(2, names=(1, 2))):
        with pytest.raises(Refusal, match="2 strings"):
            wrong()


def test_a_perfect_balancers_summary_leads_with_its_failures(tmp_path):
    task = cart(
        tmp_path, "return -abs(self.sense.place - 512) // 8", "return 0\n    balancing = True"
    )
    _, out, _ = learnling("sim", task)
    assert out.splitlines()[2].split() == ["failed", "trials", "0"]
    assert "score" not in out
    assert learnling_json("sim", task)["runs"][0]["score"] == 0


def test_maps_show_every_output(tmp_path, monkeypatch):
    from learnling_tools.report import maps

    titles = []
    monkeypatch.setattr(
        maps.Figure,
        "savefig",
        lambda figure, *_, **__: titles.extend(at.get_title() for at in figure.axes),
    )
    maps.plot_maps(tmp_path / "m.png", "", Recipe("line").build().agent)
    assert titles[:3] == ["policy: ahead", "policy: towards the line", "value"]
