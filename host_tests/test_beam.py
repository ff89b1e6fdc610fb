"""The ball and beam: the rig's physics and score, and the task through its pins."""

import math

import pytest
from matplotlib.figure import Figure

from learnling.errors import Fault
from learnling.tasks.beam import Beam
from learnling.tasks.outlier_filter import END
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.rigs.beam import BeamRig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate
from support.beams import bench, ready, still_rig
from support.commands import learnling_json

FAULTS = {"delay": 50, "polarity": -1, "dropout": 0.02, "spikes": 0.005, "tilt_error": 0.04}
SLOW = {"speed": 0.9, "lag": 0.12}
VARIANTS = [{}, SLOW, {"speed": 2.5, "lag": 0.05}, FAULTS, FAULTS | SLOW | {"half_length": 0.3}]


def misread(rig, part, *readings):
    """The next readings of this part are these."""
    read, queue = rig.read, list(readings)
    rig.read = lambda name: queue.pop(0) if name == part and queue else read(name)


def test_the_ball_rolls_as_a_solid_sphere_and_stops_dead_at_the_bumper():
    rig = still_rig(load=0, friction=0)
    rig.angle = 0.1
    rig.advance(0.5)
    assert rig.velocity == pytest.approx(-5 / 7 * 9.81 * math.sin(0.1) * 0.5)
    assert not rig.fallen
    rig.advance(0.5)
    assert (rig.x, rig.velocity, rig.fallen) == (-0.2, 0, True)


def test_a_sticky_ball_needs_its_tilt_to_start_and_then_meets_70_percent_of_that_friction():
    rig = still_rig(load=0, friction=0, stick=3)
    rig.angle = math.radians(2.9)
    rig.advance(1)
    assert (rig.x, rig.velocity) == (0, 0)
    rig.angle = math.radians(3.1)
    rig.advance(1)
    slope = math.sin(rig.angle) - 0.7 * math.sin(math.radians(3))
    assert rig.velocity == pytest.approx(-5 / 7 * 9.81 * slope)
    rig.angle = 0.0
    rig.advance(1)
    assert (rig.velocity, rig.fallen) == (0, False)


def test_the_motor_has_a_dead_band_a_delay_a_lag_and_stops():
    rig = still_rig(delay=50, load=0, polarity=-1)
    rig.inputs["motor"] = 0.04
    rig.advance(1)
    rig.inputs["motor"] = 1.0
    rig.advance(0.05)
    assert rig.angle == 0
    rig.advance(0.08)
    assert rig.turning == pytest.approx(-1.5 * (1 - 1 / math.e), rel=0.03)
    rig.advance(1)
    assert rig.angle == -0.35


def test_wear_slows_the_motor_from_its_time_on():
    rig = still_rig(wear=0.5, wear_at=1, load=0)
    rig.advance(1)
    rig.inputs["motor"] = 0.2
    rig.advance(1)
    assert rig.turning == pytest.approx(0.15, rel=0.01)


def test_a_contact_that_the_task_misses_still_fails_the_trial():
    rig, episode = still_rig(), Episode(True, 100)
    rig.begin(episode)
    rig.score(episode, 0)
    rig.velocity = 5.0
    rig.advance(0.05)
    for _ in range(3):
        rig.score(episode, 0)
    rig.finish(episode, False)
    assert (episode.steps, episode.total, episode.ended) == (2, -1, True)


@pytest.mark.parametrize(("learning", "flicks"), [(True, []), (False, [100, 200])])
def test_only_evaluation_is_flicked_every_five_seconds(learning, flicks):
    rig, episode = still_rig(), Episode(learning, 250)
    kicks = {}
    for step in range(1, 251):
        rig.velocity = 0.0
        rig.score(episode, 0)
        if rig.velocity:
            kicks[step] = abs(rig.velocity)
    assert kicks == dict.fromkeys(flicks, 0.1)


def test_the_sketch_shows_the_ball_where_it_is():
    rig, axes = BeamRig(Beam(fence=-0.03), 0), Figure().subplots()
    rig.draw(axes)
    assert axes.patches[-1].center[0] == pytest.approx(rig.x)


@pytest.mark.parametrize("variant", VARIANTS)
def test_calibration_finds_polarity_and_travel(variant):
    with bench(**variant) as (task, rig):
        task.calibrate()
    level = rig.tilt_error / 0.35 * END
    assert (task.polarity, task.downhill) == (variant.get("polarity", 1), -1)
    assert (task.low_bumper, task.high_bumper) == pytest.approx((-END, END), abs=12)
    assert (task.low_stop - level, task.high_stop - level) == pytest.approx((-END, END), abs=35)


@pytest.mark.parametrize("fence", [1.0, -0.03])
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_failure_is_seen_and_the_motor_brings_the_ball_back(variant, fence):
    with bench(fence, **variant) as (task, rig):
        task.calibrate()
        low, high = -rig.half_length, min(fence / 0.2, 1) * rig.half_length
        for command in (700, -700, 300, -300):
            began, task.ended = rig.now, False
            task.reset()
            assert rig.now - began < 5
            assert abs(rig.x - (low + high) / 2) < (high - low) / 4 + 0.003
            assert abs(rig.velocity) < 0.1 * rig.half_length / 0.2
            rewards = [task.step(command) for _ in range(100) if not task.ended]
            assert rewards == [0] * (len(rewards) - 1) + [-1]
            assert rig.x < low + 0.008 or rig.x > high - 0.008
            assert rig.inputs["motor"] == 0


@pytest.mark.parametrize(
    "wiring",
    [
        {"motor": {"pwm": 8, "direction": 9}},
        {"position": {"pin": 8, "low": 0.9, "high": 0.1}},
        {"angle": {"pin": 8, "low": 0.9, "high": 0.1}},
    ],
)
def test_any_kind_of_bridge_and_either_sense_of_a_sensor_will_do(wiring):
    with bench(wiring=wiring) as (task, rig):
        ready(task)
    assert abs(rig.x) < 0.103


def test_the_agent_gets_no_help_from_the_calibration():
    with bench(polarity=-1, tilt_error=0.04) as (task, rig):
        ready(task)
        began = rig.now
        for _ in range(3):
            task.step(1024)
    assert rig.now - began == pytest.approx(3 / 20)
    assert task.observation[2] == pytest.approx((rig.angle + 0.04) / 0.35 * END, abs=35)
    assert task.observation[3] < -500


@pytest.mark.parametrize(
    ("part", "reading"), [("position", 1.0), ("position", 0.9), ("position", 0.1), ("angle", 0.0)]
)
def test_a_wild_reading_is_doubted_and_replaced(part, reading):
    with bench() as (task, rig):
        ready(task)
        misread(rig, part, reading)
        for doubtful in (True, False):
            assert (task.step(0), task.ended, task.doubtful) == (0, False, doubtful)
            assert task.observation[0] == pytest.approx(rig.x / 0.2 * END, abs=40)
            assert task.observation[2] == pytest.approx(rig.angle / 0.35 * END, abs=120)


def test_a_wild_reading_that_looks_likely_does_not_end_the_trial():
    with bench(load=0) as (task, rig):
        ready(task)
        rig.x, rig.velocity, rig.angle, rig.turning = 0.19, 0.0, 0.0, 0.0
        task.ball.restart()
        for _ in range(8):
            task.step(0)
        assert not task.doubtful
        misread(rig, "position", 0.896)
        assert (task.step(0), task.ended, task.doubtful) == (0, False, True)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"polarity": 0}, "does not swing"),
        ({"dropout": 1}, "position sensor keeps reading outside its travel"),
        ({"wander": 500}, "angle reading is too noisy"),
        ({"sharp": 1, "wander": 120}, "position reading is too noisy"),
        ({"sharp": 1, "sharp_gap": 0.1}, "covers under half"),
        ({"backlash": 25}, "gears"),
        ({"bounce": 1}, "pad the bumpers"),
        ({"delay": 300}, "would not calm down"),
        ({"fence": -0.19}, "no room"),
    ],
)
def test_a_rig_that_cannot_work_is_named_and_switched_off(settings, cause):
    with pytest.raises(Fault, match=cause), bench(**settings) as (task, rig):
        ready(task)
    assert rig.inputs["motor"] == 0


def test_a_missing_ball_is_named():
    with pytest.raises(Fault, match="does not roll"), bench() as (task, rig):
        misread(rig, "position", *[0.5] * 20_000)
        task.calibrate()


def test_a_restart_that_cannot_succeed_times_out():
    with bench() as (task, rig):
        task.calibrate()
        began = rig.now
        misread(rig, "position", *[rig.read("position")] * 1000)
        with pytest.raises(Fault, match="would not come back"):
            task.reset()
    assert rig.now - began == pytest.approx(20)


def test_a_sound_beam_that_is_held_level_by_rough_pushes_is_not_taken_for_jammed():
    recipe = Recipe("beam", "ssr", {"alpha": 0.09}, 26)
    rig = build_rig(recipe, {})
    rig.evaluation_episodes = 0
    assert simulate(recipe, rig, "native").results["held"]


def test_a_jammed_beam_is_not_driven_for_long():
    with bench(load=0) as (task, rig):
        task.calibrate()
        began, rig.top_speed = rig.now, 0
        with pytest.raises(Fault, match="jammed"):
            task.reset()
    assert rig.now - began < 2


@pytest.mark.parametrize("cap", [0, 1])
def test_episodes_caps_the_learning_trials(cap):
    (run,) = learnling_json("sim", "beam", "--episodes", cap)["runs"]
    assert [episode["phase"] for episode in run["episodes"]] == ["learn"] * cap + ["eval"] * 10
    assert (run["failed_trials"], run["held"]) == (cap, 0)
