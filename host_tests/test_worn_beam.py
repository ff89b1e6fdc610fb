"""The ball and beam with worn and cheap parts: the rig's faults, and what the task measures."""

import math
from statistics import pstdev

import pytest

from learnling.errors import Fault
from learnling.tasks.outlier_filter import END
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import runtime_type
from support.beams import bench, ready, still_rig
from support.robots import power_up

WORN = [
    *({"wander": 20}, {"wander": 40}, {"sharp": 1}, {"stick": 3}, {"dead": 0.55}),
    *({"backlash": 4.6}, {"bounce": 0.53}, {"sharp": 1, "bounce": 0.53, "polarity": -1}),
]


def test_both_readings_wander_evenly():
    rig = still_rig(wander=40)
    for part in ("position", "angle"):
        counts = [1023 * (rig.read(part) - 0.5) for _ in range(2000)]
        assert 38 < max(map(abs, counts)) < 55
        assert pstdev(counts) == pytest.approx(40 / math.sqrt(3), rel=0.05)


@pytest.mark.parametrize(("x", "volts"), [(0.13, 2.59), (0, 0.651), (-0.13, 0.392)])
def test_a_sharp_ranger_sees_from_4_to_30_centimetres(x, volts):
    rig = still_rig(sharp=1)
    rig.x = x
    assert rig.half_length == 0.13
    assert sum(rig.read("position") for _ in range(100)) * 0.033 == pytest.approx(volts, rel=0.01)


def test_a_stiff_motor_needs_its_duty_and_a_sagging_supply_slows_it():
    rig = still_rig(dead=0.55, sag=0.25, load=0, speed=0.4)
    rig.inputs["motor"] = 0.54
    rig.advance(1)
    assert rig.angle == 0
    rig.now = rig.wires.now = 600
    rig.inputs["motor"] = 1.0
    rig.advance(0.6)
    assert rig.turning == pytest.approx(0.3, rel=0.01)


def test_a_reversing_motor_crosses_the_backlash_before_the_beam_follows():
    swings = []
    for backlash in (0, 4.6):
        rig, angles = still_rig(backlash=backlash, load=0), []
        for command in (0.5, 0, -0.5, 0):
            rig.inputs["motor"] = command
            rig.advance(0.3 if command else 1)
            angles.append(rig.angle)
        swings.append(angles[1] - angles[3])
    assert math.degrees(swings[0] - swings[1]) == pytest.approx(4.6, abs=0.05)


def test_the_ball_rebounds_with_its_share_of_energy():
    rig = still_rig(bounce=0.53, load=0, friction=0)
    rig.velocity = 1.0
    rig.advance(0.3)
    assert rig.fallen
    assert rig.velocity == pytest.approx(-math.sqrt(0.53))


@pytest.mark.parametrize(("rewards", "missed"), [([-1], 0), ([0, -1], 1), ([0, 0, 0, -1], 1)])
def test_a_contact_is_missed_unless_its_own_step_reports_it(rewards, missed):
    rig, episode = still_rig(), Episode(True, 100)
    rig.begin(episode)
    rig.fallen = True
    for reward in rewards:
        rig.score(episode, reward)
    assert rig.missed_contacts == missed


@pytest.mark.parametrize(
    "variant",
    [{}, {"speed": 2.5, "lag": 0.05, "stick": 3}, {"speed": 0.6, "tilt_error": 0.04, "delay": 50}],
)
def test_sound_sensors_are_taken_as_they_are(variant):
    with bench(**variant) as (task, rig):
        task.calibrate()
    assert (task.sensors.samples, task.sensors.curve.bend) == (1, 0)
    assert rig.now < 5


@pytest.mark.parametrize("variant", [{}, {"polarity": -1, "stick": 3}, {"half_length": 0.2}])
@pytest.mark.parametrize("falling", [False, True])
def test_a_bent_sensor_is_straightened(variant, falling):
    with bench(sharp=1, **variant) as (task, rig):
        if falling:
            rising = rig.read_position
            rig.read_position = lambda: 1 - rising()
        task.calibrate()
        for share in (0.1, 0.3, 0.5, 0.7, 0.9):
            rig.x = (2 * share - 1) * rig.half_length
            task.wait(0)
            task.sensors.read()
            seen = (task.sensors.position - task.low_bumper) / (task.high_bumper - task.low_bumper)
            assert seen == pytest.approx(1 - share if falling else share, abs=0.04)


def test_noise_is_averaged_away_without_slowing_the_beat():
    with bench(wander=40, load=0) as (task, rig):
        ready(task)
        began, errors = rig.now, []
        for _ in range(10):
            task.step(0)
            errors.append(task.observation[0] - rig.x / 0.2 * END)
    assert rig.now - began == pytest.approx(0.5)
    assert pstdev(errors) < 20  # one sample has 58


def test_noise_that_comes_later_is_measured_at_a_restart():
    with bench() as (task, rig):
        task.calibrate()
        rig.wander = 60
        task.reset()
    assert task.sensors.samples >= 16
    assert abs(rig.x) < 0.11


@pytest.mark.parametrize("worn", [*WORN, {"stick": 8}, {"backlash": 8}, {"wander": 110}])
def test_each_contact_is_seen_and_the_ball_is_brought_back(worn):
    with bench(**worn) as (task, rig):
        task.calibrate()
        for command in (1000, -1000, 600, -600):
            task.ended = False
            task.reset()
            assert abs(rig.x) < 0.55 * rig.half_length
            rig.fallen = False
            while not (task.ended or rig.fallen):
                task.step(command)
            assert task.ended
            assert abs(rig.x) > rig.half_length - 0.04


def test_a_ball_that_rebounds_between_two_readings_still_fails():
    rebounds = 0
    with bench(bounce=0.53) as (task, rig):
        task.calibrate()
        for command in (1000, -1000) * 30:
            task.io.renew()
            task.reset()
            task.ended = rig.fallen = False
            while not (task.ended or rig.fallen):
                task.step(command)
            assert task.ended
            rebounds += rig.fallen and abs(rig.x) < 0.19
    assert rebounds > 10


@pytest.mark.parametrize("seed", range(1000, 1012))
def test_the_top_of_a_bounce_is_not_taken_for_a_bumper(seed):
    with bench(seed=seed, bounce=0.53, wander=20) as (task, _):
        task.calibrate()
    assert (task.low_bumper, task.high_bumper) == pytest.approx((-END, END), abs=60)


def test_a_supply_that_sags_below_the_motors_start_is_named():
    with pytest.raises(Fault, match="short of power"), bench(dead=0.55, sag=0.5) as (task, rig):
        ready(task)
        task.drive.motor = 0
        task.wait(600_000)
        task.reset()
    assert rig.now < 615
    assert rig.inputs["motor"] == 0


@pytest.mark.parametrize("worn", [{"wander": 40}, {"sharp": 1}, {"sharp": 1, "sharp_gap": 0.1}])
def test_it_passes_the_self_test_and_learns_with_the_measured_travel(tmp_path, monkeypatch, worn):
    monkeypatch.chdir(tmp_path)
    robot = power_up(monkeypatch, "beam", rig=worn)
    assert robot.selftest()
    robot.learn(4, 200)
    assert robot.port.lines()[-1].endswith("limit")


@pytest.mark.parametrize("worn", [{"wander": 20}, {"sharp": 1}, {"dead": 0.55, "backlash": 4.6}])
def test_the_default_agent_learns_and_machine_code_agrees(worn):
    outcomes = []
    for name in ("cpython", "native"):
        rig = build_rig(Recipe("beam"), worn)
        with runtime_type(name)(Recipe("beam"), rig) as runtime:
            for _ in range(4):
                rig.episodes.append(Episode(True, 200))
                runtime.episode(True, 200)
            outcomes.append((rig.episodes, runtime.checkpoint()))
        assert not rig.episodes[-1].ended and not rig.missed_contacts
    assert outcomes[0] == outcomes[1]
