"""The line follower's task and rig, and `auto` on them."""

import pytest
from pytest import approx

from learnling.errors import Fault
from learnling_tools.deploy.machine_code import layout_in, machine_code
from learnling_tools.gym.rig_env import RigEnv
from learnling_tools.project.recipe import Recipe
from learnling_tools.report import animation
from learnling_tools.rigs import build_rig
from learnling_tools.targets import simulate
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support import robots
from support.commands import ROOT

RULE_SPEED = 0.648
FLOORS = [
    {},
    {"floor": 0.82, "line": 0.12},
    {"floor": 0.4, "line": 0.65, "uneven": 0.3, "dead_band": 0.5},
]


def run_line(seed=0, episodes=None, tamper=None, runtime="cpython", **settings):
    recipe = Recipe("line", seed=seed)
    rig = build_rig(recipe, settings, episodes)
    rig.evaluation_episodes = 2
    if tamper:
        tamper(rig)
    return simulate(recipe, rig, runtime)


def test_auto_learns_it_in_three_minutes():
    results = run_line(runtime="native").results
    assert results["learning_steps"] == 9000
    assert results["speed"] >= 0.85 * RULE_SPEED > 1.5 * run_line(minutes=0).results["speed"]
    assert results["rescues"] <= 25 and results["lost_trials"] == 0


@pytest.mark.parametrize("floor", FLOORS, ids=str)
def test_it_sees_the_same_line_on_any_floor(floor):
    with RigEnv("line", rig=floor | {"noise": 0.002}) as environment:
        environment.reset(seed=0)
        rig = environment.rig
        for aside, place in ((0, 0), (0.007, -70), (0.016, -160), (-0.016, 160), (-0.04, 240)):
            rig.aside, rig.heading, rig.left, rig.right = aside, 0, 0, 0
            (distance, _), *_ = environment.step([-1, -1 / 3])
            assert distance == approx(abs(place), abs=20)


def lose_the_line(rig):
    """After five steps the robot is pushed aside. Returns what follows, as it happens."""
    score, advance, log = rig.score, rig.advance, []

    def score_and_push(episode, reward):
        score(episode, reward)
        if len(rig.episodes) == 1 and episode.steps == 5:
            rig.aside = 0.3

    def advance_and_log(seconds):
        if rig.episodes[0].ended and not rig.episodes[1].steps:
            log.append((seconds, abs(rig.inputs["left"]) + abs(rig.inputs["right"])))
        advance(seconds)

    rig.score, rig.advance = score_and_push, advance_and_log
    return log


def test_a_lost_robot_stands_still_until_a_second_after_its_rescue():
    logs = []
    run = run_line(episodes=2, hand=7, tamper=lambda rig: logs.append(lose_the_line(rig)))
    assert run.episodes[0].ended and run.episodes[0].steps == 16
    assert sum(seconds for seconds, power in logs[0] if not power) == approx(8, abs=0.1)
    assert not any(power for _, power in logs[0][:-1])


def test_a_lost_robot_that_nobody_rescues_says_so():
    with pytest.raises(Fault, match="the line is lost"):
        run_line(episodes=2, hand=100, tamper=lose_the_line)


@pytest.mark.parametrize(("steps", "ends"), [(4, False), (11, True)], ids=["crossing", "lifted"])
def test_it_drives_over_a_crossing_but_stops_in_the_air(steps, ends):
    with RigEnv("line") as environment:
        environment.reset(seed=0)
        rig = environment.rig
        rig.read = lambda _: 0.9
        for _ in range(steps):
            _, reward, ended, *_ = environment.step([0, -1 / 3])
        assert ended == ends and reward <= 0
        assert any(rig.inputs.values()) != ends


def stick(eye):
    def tamper(rig):
        read = rig.read
        rig.read = lambda part: 0 if part == eye else read(part)

    return tamper


def stall_right(rig):
    speed = rig.wheel_speed
    rig.wheel_speed = lambda motor: speed(motor) * (motor == "left")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"line": 0.12}, "no line stands out"),
        ({"tape": 0.06}, "no line stands out"),
        ({"left_share": 0}, "the left motor does not"),
        ({"tamper": stall_right}, "the right motor does not"),
        ({"left_share": -1}, "direction"),
        ({"spacing": -0.014}, "turns the wrong way"),
        ({"tamper": stick("left-eye")}, "the left eye"),
        ({"tamper": stick("middle-eye")}, "the middle eye"),
        ({"tamper": stick("right-eye")}, "the right eye"),
    ],
)
def test_each_fault_names_its_cause(settings, cause):
    with pytest.raises(Fault, match=cause):
        run_line(episodes=1, **settings)


@pytest.fixture
def robot_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def power_up(rig):
        return robots.power_up(monkeypatch, "line", "general", rig)

    return power_up


@pytest.mark.parametrize("floor", FLOORS, ids=str)
def test_the_selftest_passes_soon(robot_on, capsys, floor):
    robot = robot_on(floor)
    assert robot.selftest()
    assert capsys.readouterr().out.endswith("\nPassed.\n")
    assert robot.circuit.microseconds < 30e6 and robots.outputs_are_off(robot)


@pytest.mark.parametrize("aside", [-0.018, 0.018, 0.3])
def test_a_run_starts_from_wherever_the_last_one_stopped(robot_on, aside):
    robot = robot_on({})
    rig = robot.circuit.rig
    robot.learn(1, 3)
    rig.prepare = lambda _: None
    rig.aside, rig.left, rig.right = aside, 0, 0
    if aside == 0.3:
        rig.until_rescue = 5
    robot.learn(1, 3)
    assert robot.runner.session.episodes == 2 and abs(rig.aside) < 0.01


def test_the_selftest_names_a_dead_eye(robot_on, capsys):
    robot = robot_on({})
    stick("right-eye")(robot.circuit.rig)
    assert not robot.selftest()
    assert "right-eye never changes" in capsys.readouterr().out
    assert robots.outputs_are_off(robot)


def test_the_rig_has_the_physics_of_the_case_that_it_comes_from():
    ours = build_rig(Recipe("line"), {"spacing": 0.012})
    case = build_rig(Recipe(str(ROOT / "host_tests/cases/line.py")), {})
    for rig in (ours, case):
        rig.along = rig.aside = rig.heading = 0.001
        rig.inputs.update(left=0.8, right=0.77)
        rig.advance(1.3)
    assert (ours.along, ours.aside, ours.heading) == approx((case.along, case.aside, case.heading))
    assert ours.along > 0.5  # into the first bend
    ours.aside = case.aside = 0.004
    assert ours.read("right-eye") == approx(case.read("eye1"))


def test_a_pico_holds_its_agent_only_once_so_that_a_selftest_fits():
    recipe = Recipe("line", "general")
    wiring = plan_wiring(board_named("pico", "micropython"), recipe.task_type())
    assert "shell" in layout_in(machine_code(recipe, wiring, "armv6m"))


def test_it_can_be_animated(monkeypatch):
    monkeypatch.setattr(animation, "FRAMES", 3)
    recipe = Recipe("line")
    first, _, last = animation.film(recipe, build_rig(recipe, {}), True, "")
    assert first.tobytes() != last.tobytes()
