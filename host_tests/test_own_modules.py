"""The modules and packages beside a task, and MicroPython's `time`."""

import json
from pathlib import Path

import pytest

from learnling_tools.deploy.bundle import BESIDE, bundle
from learnling_tools.deploy.origins import source_version
from learnling_tools.project.recipe import Recipe
from learnling_tools.targets.pico.emulator import Pico
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.boards import on_each_runtime, one_episode
from support.commands import learnling, learnling_json, refusal
from support.folders import contents, put

TASK = """\
from learnling import Box, Discrete, Switch, Task
import gains
from kit.deep import law

class Mine(Task):
    name = "mine"
    parts = (Switch("lamp"),)
    observations = Box((0,), (9,))
    actions = Discrete(2)
    period_ms = 20
    step_limit = 2

    def reset(self):
        self.tick()

    def step(self, action):
        self.tick()
        return law.pay(gains.GAIN)
"""
RIG = """
from learnling_tools.sim.rig import Rig
class Model(Rig):
    learning_episodes = evaluation_episodes = 1
    def advance(self, seconds): pass
"""
LAW = "from .. import BASE\nfrom ..standin import BONUS\n\ndef pay(gain):\n    return {}\n"
FILES = {
    "mine.py": TASK,
    "mine_rig.py": RIG,
    "gains.py": "from standin import GAIN\n",
    "standin.py": "GAIN = 3\n",  # as one of the simulator's modules is named
    "kit/__init__.py": "BASE = 100\n",
    "kit/standin.py": "BONUS = 20\n",
    "kit/deep/law.py": LAW.format("BASE + BONUS + gain"),  # in a plain folder
    "kit/unused.py": "import numpy\n",
}
DEPLOY = ("deploy", "mine.py", "--board", "pico", "--to", "board")


def write(files, folder="."):
    put(Path(folder), {name: text.encode() for name, text in files.items()})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learnling_tools.check.trial.STEPS", 10)
    write(FILES)


def rewards(runtime, task="mine.py"):
    rig = one_episode(Recipe(task, "sarsa", {"budget": 400}), runtime, 2)
    return [step["reward"] for step in rig.seen]


def beside():
    return set(contents(Path("board", BESIDE)))


@on_each_runtime
def test_modules_and_packages_work_to_any_depth(runtime):
    assert rewards(runtime) == [123, 123]


@on_each_runtime
def test_a_module_may_import_the_tasks_file_in_turn(runtime):
    write({"mine.py": "GAIN = 4\n" + TASK, "gains.py": "from mine import GAIN"})
    assert rewards(runtime) == [124, 124]


@pytest.mark.parametrize("runtime", on_each_runtime.args[1][:3])
def test_an_import_may_come_in_the_middle_of_a_run(runtime):
    write({"gains.py": "def gain():\n    import late\n    return late.GAIN", "late.py": "GAIN = 5"})
    write({"mine.py": TASK.replace("gains.GAIN", "gains.gain()")})
    assert rewards(runtime) == [125, 125]


def test_two_folders_do_not_mix_even_in_worker_processes():
    write(FILES | {"standin.py": "GAIN = 7"}, "other")
    for task, score in [("mine.py", 246), ("other/mine.py", 254), ("mine.py", 246)]:
        runs = learnling_json("sim", task, "--seeds", "0-1")["runs"]
        assert [run["score"] for run in runs] == [score, score]
    write({"standin.py": "GAIN = 0"})
    assert rewards("cpython") == [120, 120]


def test_a_task_may_extend_one_beside_it():
    write({"next.py": "from mine import Mine\nclass Next(Mine):\n    name = 'next'"})
    assert rewards("cpython", "next.py") == [123, 123]
    write({"mine.py": TASK + "    def wait(self, ms): pass"})
    assert "mine.py:19: Task already has `wait`" in refusal("check", "next.py")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"\nBONUS = 1 // 0", "standin.py:2: ZeroDivisionError"),
        (b"\nBONUS = (", "standin.py:2: '(' was never closed"),
        (b"\nreturn", "standin.py:2: 'return' outside function"),
        (b"\nimport vl53", "standin.py:2: ModuleNotFoundError: No module named 'vl53'. If it is"),
        (b"\nfrom ... import up", "standin.py:2: ImportError"),
        (b"\nopen('gone')", "standin.py:2: FileNotFoundError"),
        (b"BONUS = 1  # \xb0", "standin.py is not UTF-8"),
        (b"\nBONUS = 0" + b" + 0" * 300, "standin.py:2: this nests more than 200"),
    ],
)
def test_a_mistake_in_a_module_gets_its_file_and_line(text, words):
    Path("kit/standin.py").write_bytes(text)
    for command in (("sim", "mine.py"), ("check", "mine.py"), ("avr", "mine.py"), DEPLOY):
        assert f"kit/{words}" in refusal(*command)


@pytest.mark.parametrize("runtime", on_each_runtime.args[1][:3])
def test_an_error_in_a_step_gets_its_file_and_line(runtime):
    write({"kit/deep/law.py": LAW.format("gain.nothing")})
    line = refusal("sim", "mine.py", "--runtime", runtime)
    assert "kit/deep/law.py:5: " in line and "AttributeError" in line


@on_each_runtime
def test_a_modules_arrays_do_not_wrap(runtime):
    grow = "CELL = bytearray([1])\ndef pay(gain):\n    CELL[0] *= 7 * gain\n    return 0"
    write({"kit/deep/law.py": grow})
    line = refusal("sim", "mine.py", "--runtime", runtime)
    assert "too large" in line or "law.py:3: ValueError" in line


def test_check_watches_a_modules_integers():
    write({"kit/deep/law.py": LAW.format("(gain << 29) >> 29")})
    assert "law.py:5: OverflowError" in refusal("check", "mine.py")


def test_an_import_that_a_board_lacks_counts_only_where_it_is_sure_to_run():
    write({"kit/standin.py": "BONUS = 1\nimport enum"})
    assert "kit/standin.py: line 2: a MicroPython board has no enum" in refusal(*DEPLOY)
    write({"gains.py": "GAIN = 1\nimport mine_rig", "kit/standin.py": "BONUS = 1"})
    assert "gains.py: line 2: a MicroPython board has no mine_rig" in refusal(*DEPLOY)
    write({"gains.py": "GAIN = 1\nif __name__ == '__main__':\n    import kit.unused"})
    learnling_json(*DEPLOY)
    assert "kit/unused.mpy" not in beside()


def test_a_module_may_not_be_named_as_one_that_a_board_has_built_in():
    write({"gains.py": "from network import GAIN", "network.py": "GAIN = 1"})
    assert rewards("cpython") == [121, 121]
    assert "network.py: a board has its own module named network" in refusal(*DEPLOY)


def test_deploy_copies_what_is_needed_and_takes_only_that_away_again():
    own = {"gains.py": b"a", "lib/gains.py": b"b", f"{BESIDE}/kit/notes.mpy": b"c"}
    put(Path("board"), own | {f"{BESIDE}/gains.mpy": b"d", f"{BESIDE}/standin.py": b"e"})
    learnling_json(*DEPLOY)
    kept = {"kit/notes.mpy", "gains.mpy.old", "standin.py.old"}
    kit = {f"kit/{name}.mpy" for name in ("__init__", "standin", "deep/__init__", "deep/law")}
    assert beside() == kept | kit | {"gains.mpy", "standin.mpy"}
    assert learnling_json(*DEPLOY)["written"] == []
    write({"gains.py": "GAIN = 1"})
    assert learnling_json(*DEPLOY)["removed"] == [f"{BESIDE}/standin.mpy"]
    learnling_json("deploy", "arm", *DEPLOY[2:])
    assert beside() == kept
    assert not Path("board", BESIDE, "kit/deep").exists()
    own |= {f"{BESIDE}/gains.mpy.old": b"d", f"{BESIDE}/standin.py.old": b"e"}
    assert own.items() <= contents(Path("board")).items()


def test_a_module_that_does_not_compile_changes_nothing_on_the_board():
    learnling_json(*DEPLOY)
    before = contents(Path("board"))
    write({"standin.py": "GAIN = 1", "kit/standin.py": "BONUS = 1\nmatch 1:\n case _: pass"})
    assert "cannot compile kit/standin.py" in refusal(*DEPLOY)
    assert contents(Path("board")) == before


def test_a_modules_code_is_part_of_the_sources_version_but_not_of_a_viper_build():
    def versions():
        learnling_json(*DEPLOY, "--no-native")
        setup = json.loads(Path("board/lib/learnling/setup.json").read_text())
        return source_version(Recipe("mine.py")), setup["build"]

    source, build = versions()
    write({"kit/standin.py": "BONUS = 20  # why", "kit/unused.py": ""})
    assert versions() == (source, build)
    write({"kit/standin.py": "BONUS = 21"})
    assert versions()[0] != source and versions()[1] == build


@pytest.mark.tier("pico")
def test_on_a_board_the_deployed_module_comes_before_another_of_its_name():
    recipe = Recipe("mine.py")
    wiring = plan_wiring(board_named("pico", "micropython"), recipe.build().task)
    with Pico(bundle(recipe, wiring, "armv6m") | {"gains.py": b"GAIN = 0"}) as pico:
        pico.execute("import gains\nfrom learnling import Robot\nRobot().task")
        assert pico.execute("import user_task; print(user_task.gains.GAIN)") == "3\n"


TIMED = """
import time
from utime import sleep_ms, ticks_diff, ticks_ms
from ustruct import calcsize
time.sleep(0.2)

def pay(gain):
    began = ticks_ms()
    sleep_ms(7)
    time.sleep_us(3000)
    return ticks_diff(time.ticks_ms(), began)
"""


@pytest.mark.parametrize("runtime", on_each_runtime.args[1][:3])
def test_time_is_the_robots_own(runtime):
    write({"kit/deep/law.py": TIMED})
    assert rewards(runtime) == pytest.approx([10, 10], abs=runtime == "pico")


def test_a_rig_and_its_modules_keep_the_computers_time():
    write({"mine_rig.py": RIG + "import wall", "wall.py": "import time\nassert time.time() > 1e9"})
    learnling_json("sim", "mine.py")


@pytest.mark.tier("micropython")
def test_time_is_outside_the_subset():
    write({"kit/deep/law.py": TIMED})
    out = learnling("check", "mine.py")[1]
    assert "cannot be built for the AVR" in out and "law.py:8: " in out
    assert "allocates" not in out and "fails" not in out
