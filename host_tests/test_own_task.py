"""A user's own task file: `learnling check`, `learnling sim`, and what goes wrong."""

import shutil

import pytest

from support.commands import ROOT, learnling, learnling_json, refusal

EXAMPLE = ROOT / "examples" / "dimmer.py"


@pytest.fixture
def edited(tmp_path):
    def edit(old, new, rig=True):
        source = EXAMPLE.read_text()
        assert old in source
        if rig:
            shutil.copy(EXAMPLE.with_name("dimmer_rig.py"), tmp_path / "mine_rig.py")
        (tmp_path / "mine.py").write_text(source.replace(old, new), encoding="utf-8")
        return tmp_path / "mine.py"

    return edit


@pytest.mark.tier("micropython")
def test_a_task_file_learns_alike_on_cpython_and_micropython():
    here = learnling_json("sim", EXAMPLE)
    assert here == learnling_json("sim", EXAMPLE, "--runtime", "micropython")
    (untrained,) = learnling_json("sim", EXAMPLE, "--episodes", 0)["runs"]
    assert here["runs"][0]["score"] > untrained["score"] / 3


@pytest.mark.tier("micropython")
def test_a_file_saved_on_windows_works(tmp_path, edited):
    path = edited("Dimmer", "Dimmer")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    words = ("--episodes", 2, "--runtime", "micropython")
    assert learnling_json("sim", path, *words) == learnling_json("sim", EXAMPLE, *words)
    assert learnling("check", path)[0] == 0


@pytest.mark.tier("micropython")
@pytest.mark.parametrize(
    "task", ["arm", "beam", "crawler", EXAMPLE, EXAMPLE.with_name("cartpole.py")]
)
def test_the_projects_own_tasks_have_no_mistakes(task):
    status, out, _ = learnling("check", task)
    assert status == 0, out
    assert "keeps to the integer subset" in out


@pytest.mark.tier("micropython")
@pytest.mark.parametrize("rig", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("= error", "= error + 2000", "observation out of range: excess light"),
        ("// 16", "* 50", "reward too large"),
        ("self.tick()", "self.wait(900)", "step too slow: it waits 900 ms"),
        ("-(abs(self.measure()) // 16)", "int(abs(self.measure()) / 16)", "allocates"),
        ("// 16", "/ 16", "step must return a whole number"),
        ("self.tick()", "pass", "step takes no time"),
        ("0, 90)\n        return", "0, 400) + 200\n        return", "drive out of range: blind"),
    ],
)
def test_check_names_the_usual_mistakes(edited, monkeypatch, rig, old, new, expected):
    monkeypatch.setattr("learnling_tools.check.trial.STEPS", 30)
    status, out, _ = learnling("check", edited(old, new, rig))
    assert status != 0
    assert expected in out


def test_check_names_a_product_too_large_for_a_board(edited):
    path = edited("- 400\n", "* 9999999 // 9999999 - 400\n")
    assert "mine.py:26: OverflowError" in refusal("check", path)


def test_check_gives_up_on_an_endless_step(edited):
    path = edited(
        "        return -", "        while action > -9:\n            pass\n        return -"
    )
    assert "still running" in refusal("check", path)


@pytest.mark.parametrize("command", ["sim", "check"])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("from learnling import", "from learnlnig import", "mine.py:3: ModuleNotFoundError"),
        ("(Task):", "(Task)", "mine.py:7: expected ':'"),
        ("(Task):", ":", "must define one subclass of Task"),
        ('name = "dimmer"', "", "give the task a name"),
        ("observations =", "observation =", "declare the observations"),
        ('Analog("light")', 'Analog("blind")', "each part needs its own name"),
        ("def step", "def stpe", "needs a step method"),
        ("period_ms = 50", "period_ms = 0.05", "period_ms must be a whole number"),
        ("// 16", "// 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_file_gets_one_line(edited, command, old, new, expected):
    assert expected in refusal(command, edited(old, new))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "self.tick()",
            "self.wait(0.2)",
            "mine.py:25: TypeError: a board waits for a whole number",
        ),
        ("// 16", "/ 16", "step must return a whole number"),
        (
            "self.observation[0] = error",
            "self.observation = [error]",
            "mine.py:27: Task already has",
        ),
        ("def measure", "def get", "already has `get`"),
        ("self.tick()", "raise Fault('lost')", "mine.py:25: the robot stopped: lost"),
        ("period_ms = 50", "PARAMETERS = (Parameter('alpha', 1, 0, 2, ''),)", "rename the task's"),
    ],
)
def test_sim_explains_what_a_board_would_trip_over(edited, old, new, expected):
    path = edited(old, new)
    path.write_text(path.read_text().replace("Discrete, ", "Discrete, Fault, Parameter, "))
    assert expected in refusal("sim", path)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return daylight", "return 1023 * daylight", "give a share, from 0 to 1"),
        ("return daylight", "daylight", "read gave None for light"),
        ("self.seconds = 0.0", "self.score = self.seconds = 0", "mine_rig.py:14: Rig already has"),
    ],
)
def test_a_mistake_in_the_rig_is_named(edited, old, new, expected):
    path = edited("Dimmer", "Dimmer")
    rig = path.with_name("mine_rig.py")
    rig.write_text(rig.read_text().replace(old, new))
    assert expected in refusal("sim", path)


@pytest.mark.tier("micropython")
@pytest.mark.parametrize("runtime", ["cpython", "micropython"])
def test_const_prints_and_a_rigs_own_modules_work_beside_json(edited, runtime):
    path = edited("class ", "from micropython import const\nprint(const(0))\nclass ")
    path.write_text(path.read_text().replace("self.tick()", "self.tick(); print('step')"))
    path.with_name(f"weather_{runtime}.py").write_text("")
    rig = path.with_name("mine_rig.py")
    rig.write_text(rig.read_text().replace("import math", f"import math, weather_{runtime}"))
    words = ("--episodes", 1, "--runtime", runtime)
    assert learnling_json("sim", path, *words) == learnling_json("sim", EXAMPLE, *words)


def test_sim_asks_for_a_model(edited):
    assert "mine_rig.py" in refusal("sim", edited("Dimmer", "Dimmer", rig=False))


MANY_READINGS = """
from learnling import Analog, Box, Discrete, Task

class Many(Task):
    name = "many"
    parts = tuple(Analog(f"dial{number}") for number in range(12))
    observations = Box((0,), (1023,))
    actions = Discrete(2)

    def reset(self):
        pass

    def step(self, action):
        for _ in range(15):
            self.wait(1)
        return 0
"""


@pytest.mark.tier("micropython")
def test_a_long_recording_is_not_taken_for_a_step_that_allocates(tmp_path):
    (tmp_path / "many.py").write_text(MANY_READINGS)
    status, out, _ = learnling("check", tmp_path / "many.py")
    assert status == 0, out
    assert "allocat" not in out and "MemoryError" not in out
