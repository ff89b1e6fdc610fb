"""The estimate of a step's time, and what `check`, `avr` and `deploy` make of it."""

import json
import re
import shutil
import sys
from itertools import product
from typing import get_args

import pytest

from learnling_tools.check.counting import Operation
from learnling_tools.check.operations import listing_of
from learnling_tools.check.timing import COSTS, Form, charges, estimate
from learnling_tools.check.workload import workload_of
from learnling_tools.project.recipe import Recipe
from learnling_tools.targets.avr.compiler import HERTZ
from learnling_tools.wiring.board import board_named
from support.commands import ROOT, learnling, learnling_json

CASES = ROOT / "host_tests" / "cases"
UNO, PICO = board_named("uno", "avr"), board_named("pico", "micropython")
TASK = """
from learnling import Analog, Box, Discrete, Task

class Busy(Task):
    name = "busy"
    parts = (Analog("dial"),)
    observations = Box((0,), (1023,))
    actions = Discrete(2)
    period_ms = {period}

    def setup(self):
        self.count = 0

    def reset(self):
        self.tick()

    def work(self, turns):
        x = self.sense[0] & 1023
        for i in range(turns):
            x = (x * 999 + 5) // (i + 3) & 1023
        self.observation[0] = x

    def step(self, action):
        self.count = (self.count + 1) & 63
        {body}
        return 0
"""


@pytest.fixture
def busy(tmp_path):
    def write(body, period=20):
        path = tmp_path / f"busy{len(list(tmp_path.iterdir()))}.py"
        path.write_text(TASK.format(body=body, period=period))
        return path

    return write


@pytest.fixture
def segway(tmp_path):
    def write(period):
        shutil.copy(CASES / "segway_rig.py", tmp_path)
        source = (CASES / "segway.py").read_text()
        (tmp_path / "segway.py").write_text(source.replace("_ms = 10", f"_ms = {period}"))
        return tmp_path / "segway.py"

    return write


@pytest.fixture(autouse=True)
def short_trial(monkeypatch):
    monkeypatch.setattr("learnling_tools.check.trial.STEPS", 5)


def timing(path, board=UNO, form="avr"):
    return estimate(workload_of(Recipe(str(path), "sarsa", {"budget": 400})), board, form)


def test_operations_are_told_apart_by_what_they_cost():
    source = b"self.a[i * w] += x * y // z + (x // 8) * (LOW + 1) + abs(b[0]) / 2"
    assert listing_of(source).operations[1] - listing_of(b"self,i,w,x,y,z,x,LOW,b").operations[
        1
    ] == {
        **{"add": 3, "multiply": 1, "scale": 2, "divide": 1, "shift": 1, "float": 1},
        **{"index": 2, "guarded store": 1, "slot": 1, "attribute": 1, "builtin": 1},
    }


def test_every_operation_has_a_cost_in_every_form():
    source = b"for i in r: s.a = b[0] = max(s.b[i] * b[0], 3 * i // n << 1) + 0.5 * i < f(i)"
    kinds = [*listing_of(source).operations[1], "call"]
    edges = ("call", "firmware", "conversion", "bus byte", "guard", "pause", "waking")
    edges += ("encoder", "special method", "collection")
    places = ("agent", "loop", "channel")
    operations = [*product(places, ("plain", "viper", "own", "python"), kinds)]
    operations += product(places, ["edge"], edges)
    cases = product(operations, get_args(Form))
    needed = {name for each, form in cases for name in charges(Operation(*each), form)}
    assert needed == set(json.loads(COSTS.read_bytes()))


def test_work_that_comes_seldom_shows_in_the_worst_step_and_hardly_in_the_mean(busy):
    idle = timing(busy("self.tick()"))
    always = timing(busy("self.tick(); self.work(300)"))
    seldom = timing(busy("self.tick(); self.work(300 if self.count == 50 else 0)"))
    assert seldom.worst_us == pytest.approx(always.worst_us, rel=0.05)
    assert always.mean_us > 5 * seldom.mean_us > 5 * idle.mean_us
    assert always.agent_us <= idle.worst_us


def test_each_tick_has_its_own_period_but_a_steps_waits_share_one(busy):
    once = timing(busy("self.work(300); self.tick()"))
    ticking = timing(busy("self.work(300); self.tick(); self.work(300); self.tick()"))
    waiting = timing(busy("self.work(300); self.wait(5); self.work(300); self.wait(5)"))
    assert (ticking.ticks, waiting.ticks) == (True, False)
    assert ticking.worst_us == pytest.approx(once.worst_us, rel=0.05)
    assert waiting.worst_us == pytest.approx(2 * once.worst_us, rel=0.1)


def test_a_period_that_the_task_shortens_is_the_one_that_counts(busy):
    found = timing(
        busy("self.period_ms = 2 if self.count & 8 else 20; self.work(200); self.tick()")
    )
    assert (found.period_us, found.verdict) == (2000, "late")


def test_a_sleep_of_the_tasks_own_uses_the_period_up_on_any_board(busy):
    path = busy("time.sleep_ms(30); self.tick()")
    path.write_text("import time" + path.read_text())
    assert 30_000 < timing(path, board_named("pico2", "micropython"), "agent").worst_us < 32_000


def test_a_task_with_floats_is_charged_a_collection_in_its_worst_step(busy):
    whole, floating = (
        timing(busy(f"self.tick(); self.work(int(self.count * {factor}))"), PICO, "agent")
        for factor in (1, 1.0)
    )
    assert floating.mean_us - whole.mean_us < 500 < 5000 < floating.worst_us - whole.worst_us


def test_more_machine_code_and_a_faster_clock_shorten_a_step():
    workload = workload_of(Recipe(str(CASES / "segway.py")))
    viper, agent, native = (estimate(workload, PICO, form) for form in ("viper", "agent", "native"))
    assert viper.worst_us > 2 * agent.worst_us > 2 * native.worst_us
    esp32 = estimate(workload, board_named("esp32", "micropython"), "viper")
    assert (viper.scaled, esp32.scaled) == (False, True)
    assert esp32.worst_us == pytest.approx(viper.worst_us * 125 / 160, rel=0.01)


def test_the_trial_leaves_a_debuggers_trace_in_place(busy):
    before = sys.gettrace()
    timing(busy("self.tick()"))
    assert sys.gettrace() is before


@pytest.mark.tier("avr-gcc", "simavr")
@pytest.mark.parametrize(("period", "late"), [(10, False), (5, True)])
def test_avr_foretells_whether_the_emulated_chip_comes_late(segway, tmp_path, period, late):
    path = segway(period)
    told = learnling_json("avr", path, "--out", tmp_path)["timing"]
    (run,) = learnling_json("sim", path, "--runtime", "avr", "--episodes", 1)["runs"]
    assert (told["verdict"] == "late", run["overruns"] > 0) == (late, late)
    assert told["agent_us"] == pytest.approx(run["max_step_cycles"] * 1e6 / HERTZ, rel=0.2)
    assert ("Uno it would come late" in learnling("avr", path, "--out", tmp_path)[1]) == late


def test_check_has_one_line_for_a_robot_that_fits():
    status, out, _ = learnling("check", "beam")
    assert status == 0
    assert re.findall(r"(?m)^.* ms .*$", out) == re.findall(r"On the slowest .* of its 50\.", out)
    assert "slowest" in out


def test_check_names_the_late_boards_and_its_advice_mends_them(segway):
    status, out, _ = learnling("check", segway(5))
    assert status == 0
    assert "On nano, pro-mini and uno it would come late" in out
    assert re.search(r"On esp32\S* and esp32\S* it would come late: .* not measured", out)
    assert "it fits on esp32-c3, pico and pico2." in out
    advised = int(re.search(r"raise period_ms to (\d+)", out)[1])
    assert "late" not in learnling("check", segway(advised))[1].replace(str(segway(advised)), "")


def test_a_robot_that_is_late_on_every_board_is_a_mistake(busy):
    status, out, _ = learnling("check", busy("self.work(30000); self.tick()", 2))
    assert status != 0
    assert "fits its period on no board" in out
    assert "do less in the task's step" in out


def test_a_task_that_only_waits_is_told_by_how_much_its_steps_stretch(busy):
    out = learnling("check", busy("self.work(1500); self.wait(20)"))[1]
    assert re.search(r"and uno its steps would last up to \d+% longer than it waits", out)


def test_a_task_outside_the_subset_is_judged_as_python_and_not_for_the_avr(busy):
    out = learnling("check", busy("self.work(int(3000.0 + self.count)); self.tick()"))[1]
    assert "On pico it would come late" in out
    assert "keep the task to the subset" in out
    assert "uno" not in out


@pytest.mark.tier("avr-gcc")
def test_a_task_that_faults_on_made_up_readings_is_still_built(busy, tmp_path):
    path = busy("self.tick(); self.observation[0] = 5 // (self.count - 9)")
    status, out, _ = learnling("avr", path, "--out", tmp_path / "build")
    assert status == 0
    assert out.splitlines()[-1].startswith("WARNING: its steps failed when tried here")


def test_deploy_judges_the_form_that_it_has_built(segway, tmp_path):
    words = ("deploy", segway(5), "--board", "pico", "--to", tmp_path / "board")
    native = learnling_json(*words)
    assert (native["timing"]["verdict"], len(native["timing_notes"])) == ("fits", 1)
    status, out, _ = learnling(*words, "--no-native")
    assert status == 0
    assert "On the Raspberry Pi Pico it would come late" in out
    assert "raise period_ms to" in out


def test_deploy_runs_no_step_that_could_touch_this_computer(busy, tmp_path):
    log = tmp_path / "log"
    path = busy(f"open({str(log)!r}, 'w').close(); self.tick()")
    report = learnling_json("deploy", path, "--board", "esp32", "--to", tmp_path / "board")
    assert (report["timing"], log.exists()) == (None, False)
