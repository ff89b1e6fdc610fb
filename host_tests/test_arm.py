"""The arm's task and rig, and `pointer` on them."""

import math
from statistics import fmean

import pytest

from learnling.errors import Fault
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.rigs.arm import survey
from learnling_tools.targets import simulate

LAYOUTS = {
    "corner": ((-70, 170), 0.068, 49.03),
    "north": ((0, 230), 0.110, 49.30),
    "east": ((190, 110), 0.066, 48.64),
    "west": ((-220, 40), 0.052, 48.14),
    "behind": ((-150, -90), 0.008, 46.10),
}


def run_arm(seed=0, episodes=None, tamper=None, **settings):
    recipe = Recipe("arm", seed=seed)
    rig = build_rig(recipe, settings, episodes)
    if tamper:
        tamper(rig)
    return simulate(recipe, rig)


def mean_results(layout):
    x, y = LAYOUTS[layout][0]
    runs = [run_arm(seed, cell_x=x, cell_y=y) for seed in range(4)]
    assert runs[0].agent_bytes <= 1024
    assert runs[0].saved_bytes <= 480
    return {name: fmean(run.results[name] for run in runs) for name in runs[0].results}


@pytest.mark.parametrize(("cell", "lit_share", "best"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_geometry_is_the_reference_rigs(cell, lit_share, best):
    found_share, found_best = survey(cell, 20, 200)
    assert (round(found_share, 3), round(found_best, 2)) == (lit_share, best)


@pytest.mark.parametrize("layout", ["corner", "north", "east", "west"])
def test_auto_comes_near_the_best_possible_and_spares_the_led(layout):
    results = mean_results(layout)
    assert results["score"] >= results["best_possible"] - 1.5
    assert results["learning_steps"] <= 250
    assert results["led_steps"] <= 1.5
    assert results["step_limits"] == results["false_hits"] == 0


def test_auto_finds_a_cell_that_few_poses_light():
    assert mean_results("behind")["score"] >= 40


@pytest.mark.parametrize("seed", range(3))
def test_auto_follows_a_cell_that_moves(seed):
    results = run_arm(seed, move_at=30, move_x=190, move_y=110).results
    assert results["best_possible"] == pytest.approx(48.64, abs=0.01)
    assert results["score"] >= results["best_possible"] - 3


@pytest.mark.parametrize("room", [{"drift": 0.3}, {"ambient": 0.5, "drift": -0.5}, {"ambient": 0}])
def test_changing_room_light_causes_no_false_hit(room):
    results = run_arm(**room).results
    assert results["false_hits"] == 0
    assert results["score"] > 47


def test_a_lamp_switched_on_in_mid_episode_is_no_hit():
    def flicker(rig):
        score = rig.score

        def score_and_switch(episode, reward):
            score(episode, reward)
            rig.ambient = 0.55 if episode.steps % 2 else 0.2

        rig.score = score_and_switch

    assert run_arm(tamper=flicker).results["false_hits"] == 0


def test_the_rig_counts_a_hit_that_was_none():
    def dazzle(rig):
        rig.read = lambda _: 0.2 + 0.5 * rig.inputs["led"]

    results = run_arm(tamper=dazzle).results
    assert results["false_hits"] == 100
    assert results["score"] < 0


@pytest.mark.parametrize("room", [{"ambient": 0.9}, {"ambient": 0.6, "drift": 0.4}])
def test_a_room_too_bright_is_an_error(room):
    with pytest.raises(Fault, match="too bright"):
        run_arm(**room)


def test_a_dead_photocell_is_an_error():
    with pytest.raises(Fault, match="always reads 0"):
        run_arm(tamper=lambda rig: setattr(rig, "read", lambda _: 0))


FLICKER = {"ambient": 0.14, "flicker": 0.032}
WORN = [
    FLICKER,
    FLICKER | {"flicker": 0.14, "flicker_hz": 120.118},
    {"cell_rise": 3, "cell_fall": 330},
    {"cell_rise": 200, "cell_fall": 500},
    {"servo_speed": 150},
    {"elbow_share": 0.2},
    FLICKER | {"cell_rise": 3, "cell_fall": 330, "servo_speed": 150},
]


@pytest.mark.parametrize("worn", WORN, ids=str)
def test_it_works_with_worn_parts(worn):
    results = run_arm(**worn).results
    assert results["score"] >= results["best_possible"] - 1.5
    assert results["false_hits"] == 0


def test_measuring_costs_sound_parts_little_time():
    results = run_arm().results
    with_fixed_waits = 0.24 + 50 * 0.52 + 0.1 * results["learning_steps"]
    assert results["learning_seconds"] < 1.05 * with_fixed_waits


def test_servos_that_slow_down_in_mid_run_are_timed_again():
    def tire(rig):
        prepare = rig.prepare

        def prepare_and_tire(episode):
            prepare(episode)
            if len(rig.episodes) == 10:
                rig.base_speed = rig.elbow_speed = 120

        rig.prepare = prepare_and_tire

    results = run_arm(tamper=tire).results
    assert results["score"] >= results["best_possible"] - 1.5
    assert results["false_hits"] == 0


def jam(rig):
    """A base that jams if it is left at its lower stop, until the next episode."""
    advance, begin = rig.advance, rig.begin

    def stick(seconds):
        advance(seconds)
        rig.base_speed *= seconds < 0.5 or rig.base > 0

    def free(episode):
        begin(episode)
        rig.base_speed = 600

    rig.advance, rig.begin = stick, free


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"noise": 0.15}, "too noisy"),
        ({"light": 0}, "never sees the LED"),
        ({"cell_y": 500}, "never sees the LED"),
        ({"servo_speed": 15}, "too slow"),
        ({"tamper": jam}, "does not return"),
    ],
)
def test_an_arm_that_cannot_work_says_why(settings, cause):
    with pytest.raises(Fault, match=cause):
        run_arm(episodes=20, **settings)


def test_the_rig_has_the_worn_parts_that_it_is_given():
    worn = {"cell_rise": 3, "cell_fall": 330, "servo_speed": 150, "elbow_share": 0.5}
    rig = build_rig(Recipe("arm"), FLICKER | worn | {"noise": 0, "cone": 180})
    readings = [rig.advance(0.0001) or rig.read("cell") for _ in range(100)]
    assert (min(readings), max(readings)) == pytest.approx((0.108, 0.172), abs=0.0001)
    rig.inputs["led"] = 1
    rig.advance(0.003)
    assert rig.level == pytest.approx(0.14 + 0.35 * (1 - 1 / math.e))
    rig.advance(1)
    rig.inputs.update(led=0, base=0, elbow=155)
    rig.advance(0.33)
    assert rig.level == pytest.approx(0.14 + 0.35 / math.e)
    assert (rig.base, rig.elbow) == pytest.approx((77.5 - 49.5, 77.5 + 24.75))


def test_the_buzzer_sounds_once_at_each_hit():
    beeps = []

    def listen(rig):
        advance = rig.advance

        def advance_and_listen(seconds):
            beeps.append(rig.inputs["buzzer"])
            advance(seconds)

        rig.advance = advance_and_listen

    run = run_arm(episodes=5, tamper=listen)
    assert sum(beeps) == sum(episode.ended for episode in run.episodes) > 0
