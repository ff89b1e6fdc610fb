"""The slips of a first task, and whether the messages lead out of them."""

import pytest

from support.commands import ROOT, learnling

TASK = """\
from learnling import Analog, Box, Discrete, Motor, Task

class Lift(Task):
    name = "lift"
    parts = (Motor("winch"), Analog("height"))
    observations = Box(0, 1023)
    actions = Discrete(2)
    period_ms = 50
    step_limit = 20

    def reset(self):
        self.wait(50)
        while self.sense.height > 100:
            self.wait(60)

    def step(self, action):
        self.drive.winch = 500 * action
        self.tick()
        self.observation[0] = self.sense.height
        self.ended = self.sense.height > 300
        return self.sense.height // 10
"""
RIG = """\
from learnling_tools.sim.rig import Rig

class LiftRig(Rig):
    learning_episodes = evaluation_episodes = 3

    def setup(self):
        self.height = 0.5

    def prepare(self, episode):
        self.height = 0.0

    def advance(self, seconds):
        self.height += seconds * self.inputs["winch"]

    def read(self, part):
        return self.height
"""


@pytest.fixture
def lift(tmp_path, monkeypatch):
    def run(command, old="", new="", *words):
        assert old in TASK + RIG
        (tmp_path / "lift.py").write_text(TASK.replace(old, new, 1))
        (tmp_path / "lift_rig.py").write_text(RIG.replace(old, new, 1))
        status, out, err = learnling(command, "lift.py", *words)
        return status, out + err

    monkeypatch.chdir(tmp_path)
    return run


def test_the_sound_task_passes_and_its_score_is_explained(lift):
    assert lift("check")[0] == 0
    assert "The first episode made" in lift("sim")[1]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("self.tick()", "import time; time.sleep_ms(50)", "step only sleeps"),
        ("period_ms", "period", "lift.py:8: nothing reads `period`. Did you mean `period_ms`?"),
        ("self.ended", "self.done", "Did you mean `ended`?"),
        ("def prepare", "def prepair", "lift_rig.py:9: nothing reads `prepair`"),
        ("def prepare(self, episode)", "def prepare(self)", "lift_rig.py:9: prepare must take"),
        ("    def reset", "    def __init__(self): pass\n    def reset", "`setup(self)`"),
        ('inputs["winch"]', 'inputs["motor"]', "choose from winch"),
    ],
)
def test_check_names_the_slip(lift, old, new, said):
    status, text = lift("check", old, new)
    assert status
    assert said in text
    assert "may say more" not in text


@pytest.mark.parametrize("command", ["check", "sim"])
def test_a_reset_that_waits_for_a_hand_that_never_comes_is_ended(lift, command):
    status, text = lift(command, "self.height = 0.0", "pass")
    assert status
    assert "lift.py:14: the robot stopped: reset was still waiting after 20 minutes" in text


def test_deploy_ends_with_a_warning_if_the_steps_failed_when_tried(lift):
    words = ("--board", "pico", "--to", "files")
    last = lift("deploy", "drive.winch", "drive.wench", *words)[1].splitlines()[-1]
    assert last.startswith("WARNING") and "lift.py:17" in last
    assert "WARNING" not in lift("deploy", "", "", *words)[1]
    assert "use `learnling avr`" in lift("deploy", "", "", "--board", "uno", "--to", "files")[1]


def test_the_examples_are_copied_out_but_never_over_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "`learnling examples`" in learnling("check", "examples/dimmer.py")[2]
    assert learnling("examples")[0] == 0
    copy = tmp_path / "examples" / "dimmer.py"
    assert copy.read_bytes() == (ROOT / "examples" / "dimmer.py").read_bytes()
    copy.write_text("mine")
    assert "stays as it is" in learnling("examples")[1]
    assert copy.read_text() == "mine"
