"""`--model` as a user meets it, and the robots that come with learnling on their models."""

import os
import re
import shutil
import subprocess
import sys

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image
from pytest import approx

from learnling_tools.gym.rig_env import RigEnv
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate
from learnling_tools.targets.avr.fitting import shrunk
from support.boards import on_each_runtime
from support.commands import ROOT, learnling, learnling_json, refusal
from support.models import rig_for, variant, write_model, write_task

PENDULUM = ROOT / "examples" / "pendulum.py"
MOTOR = '<motor name="motor" joint="shaft" gear="0.001"/>'


def trials(task, model, count, steps, runtime="cpython"):
    recipe = Recipe(str(task), model=model)
    recipe = shrunk(recipe) if runtime == "avr" else recipe
    rig = build_rig(recipe, {})
    rig.schedule = lambda: (Episode(True, steps) for _ in range(count))
    return simulate(recipe, rig, runtime)


def test_the_beam_keeps_its_schedule_and_its_score():
    (run,) = learnling_json("sim", "beam", "--model", "beam")["runs"]
    assert (run["held"], run["full_length_share"]) == (1, 1)
    assert 1 <= run["failed_trials"] <= 2
    assert [episode["steps"] for episode in run["episodes"][-11:]] == [12000] + [1200] * 10
    assert 0.005 < run["rms_position"] < 0.02


def test_a_flick_sets_the_ball_rolling():
    rig = rig_for("beam", "beam")
    rig.advance(0.1)
    rig.flick(-0.1)
    before = rig.position()
    rig.advance(0.1)
    assert rig.position() - before == approx(-0.01, abs=0.001)


def test_a_bounce_between_two_readings_fails_the_trial():
    rig, episode = rig_for("beam", "beam"), Episode(True, 100)
    rig.advance(0.05)
    rig.begin(episode)
    rig.flick(2)
    rig.advance(0.05)
    rig.score(episode, 0)
    assert not episode.ended
    rig.advance(0.07)
    rig.score(episode, 0)
    assert episode.ended
    assert rig.position() < 0.197


def test_the_crawler_is_scored_by_how_far_it_goes(tmp_path):
    (run,) = learnling_json("sim", "crawler", "--model", "crawler", "--episodes", 3)["runs"]
    assert run["score"] > 400
    eager = variant(tmp_path, "crawler", 'user="20"', 'user="40"')  # two counts a millimetre
    last = trials("crawler", str(eager), 4, 100).episodes[-1]
    assert last.total > 300
    assert last.notes["counts"] == approx(2 * last.total, rel=0.1)


def test_mass_and_grip_change_the_physics():
    def lean(**settings):
        rig = rig_for("twowheel", "twowheel", **settings)
        rig.prepare(episode := Episode(True, 1))
        rig.begin(episode)
        rig.inputs.update(left=1, right=1)
        rig.advance(0.1)
        return rig.world.qpos[0]

    assert max(lean(mass=5), lean(grip=0.05)) < 0.7 * lean()


def test_the_pendulums_encoders_keep_count():
    with RigEnv(PENDULUM, model="furuta") as environment:
        environment.reset(seed=0)
        speed, highest = 1, 1024
        for _ in range(300):
            (arm, _, pole, speed), *_ = environment.step([-1 if speed > 0 else 1])
            highest = min(highest, abs(pole))
        assert highest < 700
        assert arm == approx(325.95 * environment.rig.truth("arm"), abs=1)
        assert pole + 1024 == approx(325.95 * environment.rig.truth("pole") % 2048, abs=1)


@on_each_runtime
def test_a_model_runs_in_every_runtime(runtime):
    """The beam calibrates itself, loses the ball, and brings it back to the middle."""
    first, second = trials("beam", "beam", 2, 80, runtime).episodes
    assert first.ended
    assert min(first.steps, second.steps) > 10


@pytest.mark.tier("micropython")
def test_micropython_gives_the_same_run():
    here, there = (trials("twowheel", "twowheel", 2, 100, at) for at in ("cpython", "micropython"))
    assert here == there


def test_a_seed_gives_the_same_run_alone_and_in_a_sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ("sim", "crawler", "--model", variant(tmp_path, "crawler", "0.2", "0.25").name)
    first, second = learnling_json(*words, "--episodes", 1, "--seeds", "0-1")["runs"]
    assert [second] == learnling_json(*words, "--episodes", 1, "--seeds", 1)["runs"]
    assert first["weights_crc"] != second["weights_crc"]


def test_out_animates_it(tmp_path, monkeypatch):
    monkeypatch.setattr("learnling_tools.report.animation.FRAMES", 6)
    learnling_json("sim", "crawler", "--model", "crawler", "--episodes", 1, "--out", tmp_path)
    film = Image.open(tmp_path / "robot.gif")
    assert film.n_frames == 6
    assert len(film.convert("RGB").getcolors()) > 10


def test_the_view_follows_the_robot_unless_the_model_has_a_camera(tmp_path):
    def blue(model, x):
        rig = rig_for("crawler", model)
        rig.world.qpos[0], rig.world.stale = x, True
        red, _, blue = rig.view.picture([]).astype(int).T
        return (blue > red + 60).sum()

    camera = '<worldbody><camera pos="0 -0.5 0.05" xyaxes="1 0 0 0 0 1"/>'
    fixed = variant(tmp_path, "crawler", "<worldbody>", camera)
    assert blue("crawler", 5) == approx(blue("crawler", 0), abs=5)
    assert min(blue("crawler", 0), blue(fixed, 0)) > 500
    assert blue(fixed, 5) == 0


@pytest.mark.filterwarnings("error")
def test_it_is_a_gymnasium_environment():
    name = "learnling_tools.gym:learnling/Beam-v0"
    with gymnasium.make(name, model="beam", rig={"noise": 2}) as environment:
        check_env(environment.unwrapped)
    (run,) = learnling_json("gym", "learnling/Beam-v0", "--model", "beam", "--episodes", 0)["runs"]
    assert run["score"] == -1
    assert "no actuator" in refusal("gym", "learnling/Crawler-v0", "--model", "beam")
    assert "our own rigs" in refusal("gym", "CartPole-v1", "--model", "beam")


def test_check_and_settings_find_the_model_beside_the_task(tmp_path):
    task = write_task(tmp_path, 'Motor("motor")')
    write_model(tmp_path, MOTOR)
    assert "steps on its rig" in learnling("check", task)[1]
    assert "grip" in learnling("settings", task)[1]
    assert "grip" in learnling("settings", "beam", "--model", "beam")[1]
    write_model(tmp_path)
    assert "add <motor" in refusal("check", task)


def test_a_rigs_file_serves_a_built_in_task(tmp_path):
    rig = tmp_path / "treadmill.py"
    rig.write_text(
        "from learnling_tools.sim.rig import Rig\n"
        "class Treadmill(Rig):\n"
        "    evaluation_episodes, seconds = 2, 0\n"
        "    def advance(self, seconds):\n"
        "        self.seconds += seconds\n"
        "    def read(self, part):\n"
        "        print('aside')\n"
        "        return 10 * self.seconds\n"
    )
    (run,) = learnling_json("sim", "crawler", "--model", rig, "--episodes", 0)["runs"]
    assert run["score"] == 200
    rig.write_text(rig.read_text().replace("10 * self.seconds", "1 / 0").replace("print", "str"))
    assert f"{rig}:8: ZeroDivisionError" in refusal("sim", "crawler", "--model", rig)


def own_rig(folder, members, keys=""):
    write_model(folder, MOTOR, '<jointpos name="angle" joint="shaft" user="9"/>', keys)
    (folder / "robot_rig.py").write_text(
        "from learnling import Parameter\n"
        "from learnling_tools.sim.model.rig import ModelRig\n"
        f"class Mine(ModelRig):\n    learning_episodes, evaluation_episodes = 0, 1\n{members}"
    )
    parts = 'Motor("motor"), Encoder("angle"), Analog("light")'
    return write_task(folder, parts, "self.drive.motor = 1024", "self.sense.light")


def test_a_subclass_adds_its_own_score_settings_and_sensors(tmp_path):
    members = """
    PARAMETERS = (Parameter("glow", 0.0, 0, 1, ""),)
    unmodelled = ("light",)
    def read(self, part):
        return self.get("glow") if part == "light" else super().read(part)
    def results(self):
        return super().results() | {"angle": self.truth("angle")}
"""
    task = own_rig(tmp_path, members)
    (run,) = learnling_json("sim", task, "--rig", "glow=1", "supply=0.5")["runs"]
    assert (run["score"], run["angle"]) == (10230, approx(0.5 * 0.5 * 0.5**2, rel=0.01))
    assert "no sensor 'light'" in refusal("sim", task, "--model", tmp_path / "robot.xml")


def test_the_manuals_subclass_keeps_the_score(tmp_path):
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/models.md").read_text(), re.S)
    (tmp_path / "robot_rig.py").write_text(source)
    shutil.copy(PENDULUM, tmp_path / "robot.py")
    upright = '<keyframe><key name="start" qpos="0 3.1"/></keyframe></mujoco>'
    variant(tmp_path, "furuta", "</mujoco>", upright).rename(tmp_path / "robot.xml")
    (run,) = learnling_json("sim", tmp_path / "robot.py", "--episodes", 0)["runs"]
    assert len(run["episodes"]) == 5
    assert 0 < run["score"] < 100  # the steps until it falls, where the task pays thousands


@pytest.mark.parametrize(
    ("member", "advice"),
    [
        ("def setup(self): pass", "Mine.setup must call super().setup"),
        ("def prepare(self, episode): pass", "must call super().prepare"),
        ("def begin(self, episode): pass", "must call super().begin"),
        ("def setup(self): self.world = 1", "ModelRig already has `world`"),
        ("file = 'other.xml'", "other.xml: No such file"),
    ],
)
def test_a_subclass_that_would_break_the_model_is_refused(tmp_path, member, advice):
    members = f"    unmodelled = ('light',)\n    read = lambda *_: 0\n    {member}"
    assert advice in refusal("sim", own_rig(tmp_path, members, '<key name="start"/>'))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"", "empty file"),
        (b"<mujoco><worldbody>", "XML parse error"),
        (b'<mujoco>\n<option timstep="1"/></mujoco>', "'timstep'. Element 'option', line 2"),
        (b'<mujoco><include file="legs.xml"/></mujoco>', "legs.xml"),
        (b'<mujoco><asset><mesh file="leg.stl"/></asset></mujoco>', "leg.stl"),
        (b'<mujoco><option \xff="1"/></mujoco>', "not UTF-8"),
        (b'<mujoco><option timestep="0"/></mujoco>', "timestep must be"),
        (b'<mujoco><option><flag sensor="disable"/></option></mujoco>', "sensors turned off"),
        (b'<mujoco><option><flag actuation="disable"/></option></mujoco>', "actuators turned off"),
    ],
)
def test_a_broken_model_gets_one_line(tmp_path, text, expected):
    (tmp_path / "robot.xml").write_bytes(text)
    assert expected in refusal("sim", "beam", "--model", tmp_path / "robot.xml")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("beam --model nowhere.xml", "nowhere.xml: No such file"),
        ("beam --model nowhere.py", "nowhere.py: No such file"),
        ("beam --model robot.stl", "neither a MuJoCo model (.xml) nor"),
        ("beam --model baem", "Did you mean 'beam'?"),
        ("arm --model crawler", "no actuator for the Servo 'base'"),
        ("beam --model beam --rig half_length=0.3", "unknown setting 'half_length'"),
    ],
)
def test_a_wrong_model_gets_one_line(words, expected):
    assert expected in refusal("sim", *words.split())


def test_a_beam_with_no_ball_says_what_to_name(tmp_path):
    model = variant(tmp_path, "beam", '<body name="ball"', "<body")
    assert 'give name="ball"' in refusal("sim", "beam", "--model", model)


@pytest.mark.parametrize("kp", ["1.1e3", "1e12"], ids=["slowly", "at once"])
def test_unstable_physics_stops_the_run_and_leaves_no_file(tmp_path, monkeypatch, capfd, kp):
    monkeypatch.chdir(tmp_path)
    servo = f'<position name="arm" joint="shaft" kp="{kp}" ctrlrange="-1 1"/>'
    write_model(tmp_path, servo, option='integrator="Euler"')
    task = write_task(tmp_path, 'Servo("arm")', "self.drive.arm = 20")
    assert "the physics is unstable" in refusal("sim", task)
    assert sorted(os.listdir()) == ["robot.py", "robot.xml"]
    assert capfd.readouterr() == ("", "")


def test_without_mujoco_only_a_model_needs_it():
    source = (
        "import sys; sys.modules['mujoco'] = None; from learnling_tools.cli import main;"
        "main('sim crawler --episodes 0'.split()); main('sim beam --model beam'.split())"
    )
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert "score" in done.stdout
    assert done.stderr == "learnling: a MuJoCo model needs MuJoCo: pip install mujoco-core\n"
