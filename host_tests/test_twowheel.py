"""The two-wheeled robot's task, on its model."""

import pytest
from pytest import approx

from learnling.errors import Fault
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.rigs.models import shipped
from learnling_tools.sim.rig import Episode
from learnling_tools.targets import simulate
from learnling_tools.targets.host.runtime import CPython
from support import robots

IMU = 'euler="0 0.026 0"'


def variant(folder, *changes):
    text = shipped("twowheel").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "variant.xml").write_text(text)
    return str(folder / "variant.xml")


def run(model=None, rig=None, runtime="cpython", **settings):
    recipe = Recipe("twowheel", "balancer", settings, model=model)
    built = build_rig(recipe, rig or {}, 4)
    built.hold_seconds, built.trial_seconds, built.evaluation_episodes = 5, 10, 1
    return simulate(recipe, built, runtime).results


def assert_follows(results, speed, turn):
    assert results["failed_trials"] <= 2 and results["full_length_share"] == 1
    assert results["speed_mm_s"] == approx(speed, rel=0.1)
    assert results["turn_degrees_s"] == approx(turn, rel=0.1)


def test_it_learns_to_stand_and_follows_a_speed_and_a_turn():
    assert_follows(run(speed=-300, turn=60), -300, 60)


def test_wires_and_the_imu_may_go_either_way_round(tmp_path):
    model = variant(
        tmp_path,
        ('gainprm="0.08"', 'gainprm="-0.08"'),
        ('"left_wheel" joint="left" user="', '"right_wheel" joint="left" user="'),
        ('"right_wheel" joint="right" user="', '"left_wheel" joint="right" user="-'),
        (IMU, 'euler="3.1416 0.026 0"'),
    )
    assert_follows(run(model, speed=200, turn=-45), 200, -45)


def test_the_imu_may_stand_on_edge(tmp_path):
    model = variant(tmp_path, (IMU, 'euler="0 1.59 0"'))
    assert_follows(run(model, speed=200, turn=45, on_edge=1), 200, 45)


def test_each_fault_names_its_cause(tmp_path):
    with pytest.raises(Fault, match="a wheel does not turn"):
        run(rig={"polarity": 0})
    with pytest.raises(Fault, match="y axis along the axle"):
        run(variant(tmp_path, (IMU, 'euler="0 0 1.57"')))


class Bench:
    """A robot that has learned to stand, and the top duty of its motors at each moment."""

    def __init__(self, runtime):
        self.rig, self.runtime, self.duties = runtime.rig, runtime, []
        self.meddle = lambda: None
        advance = self.rig.advance

        def watched(seconds):
            self.meddle()
            duty = max(abs(self.rig.inputs[side]) for side in ("left", "right"))
            self.duties.append((self.rig.world.seconds, duty))
            advance(seconds)

        self.rig.advance = watched
        assert self.trial(500).ended and not self.trial(500).ended

    def trial(self, steps):
        self.rig.episodes.append(episode := Episode(True, steps))
        self.runtime.episode(True, steps)
        return episode

    def last_driven(self):
        return max(at for at, duty in self.duties if duty)


@pytest.fixture
def bench():
    recipe = Recipe("twowheel", "balancer")
    with CPython(recipe, build_rig(recipe, {})) as runtime:
        yield Bench(runtime)


def test_a_new_speed_takes_effect_while_it_runs(bench):
    for speed in (300, -150):
        bench.runtime.session.task.set("speed", speed)
        assert bench.trial(700).notes["speed_mm_s"] == approx(speed, rel=0.1)


def test_a_fall_cuts_the_motors_until_a_hand_has_stood_it_up(bench):
    world = bench.rig.world
    world.qvel[4] += 25
    assert bench.trial(100).total == -1
    fell, bench.rig.prepare = world.seconds, lambda _: None
    bench.rig.hand_due = fell + 4
    assert not bench.trial(300).ended
    assert not any(duty for at, duty in bench.duties if fell <= at < fell + 5)


@pytest.mark.parametrize(("metres_a_second", "seconds"), [(0.4, 0.3), (0.03, 2)])
def test_lifting_cuts_the_motors_for_good_and_spoils_nothing(bench, metres_a_second, seconds):
    rig, world = bench.rig, bench.rig.world
    began, floor = world.seconds, world.qpos[2]
    rig.begin = rig.prepare = lambda _: None
    rig.hand.grasp(0.06)  # no hand keeps it at its very point of balance

    def lift():
        height = floor + min(metres_a_second * (world.seconds - began), 0.1)
        pull = 9.81 + 900 * (height - world.qpos[2]) - 50 * world.qvel[2]
        world.data.xfrc_applied[rig.body, 2] = rig.hand.mass * pull

    bench.meddle = lift
    episode = bench.trial(500)
    assert episode.ended and episode.total == 0
    bench.runtime.session.task.io.renew()
    lifted = world.seconds
    assert lifted < began + seconds

    def put_back():
        if world.seconds < lifted + 3:
            lift()
        elif world.seconds < lifted + 5:
            rig.hand.let_go()
        elif rig.hand.pose is None and not rig.episodes[-1].steps and rig.fallen is None:
            rig.hand.grasp(0)
            rig.fallen = False

    del rig.begin
    bench.meddle, rig.fallen = put_back, None
    assert not bench.trial(500).ended
    assert not any(duty for at, duty in bench.duties if lifted <= at < lifted + 5)


@pytest.fixture
def robot_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda **rig: robots.power_up(monkeypatch, "twowheel", "balancer", rig)


def test_the_selftest_passes(robot_on, capsys):
    robot = robot_on()
    assert robot.selftest()
    print(out := capsys.readouterr().out)
    assert out.endswith("\nPassed.\n")
    assert robots.outputs_are_off(robot)


@pytest.mark.parametrize("dead", ["left_wheel", "right_wheel"])
def test_the_selftest_names_a_dead_encoder(robot_on, capsys, dead):
    robot = robot_on()
    rig = robot.circuit.rig
    read = rig.read
    rig.read = lambda part: 0 if part == dead else read(part)
    assert not robot.selftest()
    assert f"{dead} never changes" in capsys.readouterr().out
    assert robots.outputs_are_off(robot)


def test_it_does_not_drive_off_after_a_restart(robot_on):
    robot_on().set(speed=300, turn=20, wheel=80)
    assert [robot_on().get(name) for name in ("speed", "turn", "wheel")] == [0, 0, 80]
