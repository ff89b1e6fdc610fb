"""The self-test on users' robots: what each rig goes through, and that none is blamed."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from learnling_tools.choice.fitting import Fitter
from learnling_tools.deploy.bundle import bundle
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import Circuit
from learnling_tools.targets.pico.emulator import Pico
from learnling_tools.targets.pico.wired import WiredPins
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support import robots
from support.commands import ROOT

SEEDS = range(3)
# For each robot, the most seconds that its test may take.
SOUND = {
    "swing": 15,
    "heater": 150,
    "rover": 30,
    "sbeam": 15,
    "line": 20,
    "walker": 20,
    "odometer": 20,
    "cartpole": 10,
    "dimmer": 15,
    "segway": 10,
}
WINCH = """
from learnling import Analog, Box, Discrete, Motor, Task

class Winch(Task):
    name = "winch"
    parts = (Motor("motor"), Analog("height", 0.1, 0.9))
    observations = Box((0,), (1023,))
    actions = Discrete(2)

    def calibrate(self):
        self.go(1024, {top})
        self.go(-1024, 400)

    def go(self, command, goal):
        self.drive[0] = command
        self.wait(20)
        while (goal - self.sense[1]) * command > 0:
            self.wait(20)
        self.drive[0] = 0
        self.wait(500)

    def reset(self):
        self.tick()

    def step(self, action):
        self.drive[0] = 600 * action - 300
        self.tick()
        return 0
"""
WINCH_RIG = """
from learnling_tools.sim.rig import Rig

class WinchRig(Rig):
    height = 0.5

    def advance(self, seconds):
        self.height = min(max(self.height + seconds * self.inputs["motor"], 0.1), 0.9)

    def read(self, part):
        return self.height + self.random.gauss(0, 0.001)
"""
# Garbage then brings a collection soon, and cannot go unnoticed by luck.
NEARLY_FULL_HEAP = """
import gc
import learnling.repl.selftest
gc.collect()
ballast = [bytes(500) for _ in range((gc.mem_free() - 30000) // 532)]
"""


def file_of(name):
    folders = (Path(), ROOT / "examples", ROOT / "host_tests" / "cases")
    return next(path for folder in folders if (path := folder / f"{name}.py").exists())


def record(rig):
    """The list that this returns gets the rig's state and inputs after each stretch of time."""
    history = []
    advance = rig.advance

    def recorded(seconds):
        advance(seconds)
        history.append(SimpleNamespace(**vars(rig) | {"inputs": dict(rig.inputs)}))

    rig.advance = recorded
    return history


@pytest.fixture
def tested(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(name, seed=0, helped=True, readings=None):
        """A helping hand follows the marks. `readings` are those of sensors that are stuck."""
        monkeypatch.setattr(robots, "Recipe", lambda task: Recipe(task, seed=seed))
        robot = robots.power_up(monkeypatch, file_of(name))
        rig, weights = robot.circuit.rig, list(robot.agent.weights)
        if helped:
            robot.hardware.mark = robot.circuit.mark
        read = rig.read
        rig.read = lambda part: (readings or {}).get(part, read(part))
        history = record(rig)
        passed = robot.selftest()
        out = capsys.readouterr().out
        assert passed == ("FAULT" not in out)
        assert robots.outputs_are_off(robot)
        assert list(robot.agent.weights) == weights
        assert robot.task.io is robot.hardware
        seconds = robot.circuit.microseconds / 1e6
        return SimpleNamespace(passed=passed, out=out, history=history, seconds=seconds)

    return run


def inputs_of(run, part):
    return [state.inputs[part] for state in run.history if part in state.inputs]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "seconds"), SOUND.items())
def test_a_sound_robot_passes_in_good_time(tested, name, seconds, seed):
    run = tested(name, seed)
    assert run.passed, run.out
    assert run.seconds < seconds
    unconfirmed = [line for line in run.out.splitlines() if line.startswith("Not confirmed")]
    # Nothing need touch the bumper, and the pole falls before its cart has gone far.
    assert all(" bump " in line or name == "cartpole" for line in unconfirmed)
    assert not Path("learnling_saves").exists()


@pytest.mark.parametrize("name", SOUND)
def test_a_robot_is_not_blamed_if_nobody_helps_it(tested, name):
    assert tested(name, helped=False).passed


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("readings", [{}, {"pole": 0}, {"cart": 0}, {"cart": 0, "pole": 0}])
def test_the_cart_stays_well_within_its_rail(tested, readings, seed):
    run = tested("swing", seed, readings=readings)
    assert 0.01 < max(abs(state.x) for state in run.history) < 0.15
    if len(readings) == 2:
        assert "FAULT: cart is dead, or motor does not move it" in run.out
    else:
        assert run.passed
        assert all(f"could not move {name}" in run.out for name in readings)
        assert ("motor raises cart" in run.out) == ("cart" not in readings)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "part", "low", "high"),
    [
        ("sbeam", "tilt", 48, 108),
        ("dimmer", "blind", 20, 70),
        ("walker", "lhip", 60, 120),
        ("walker", "rlift", 60, 90),
        ("line", "left", 0, 1),
        ("odometer", "motor", 0, 1),
    ],
)
def test_an_output_keeps_to_the_values_that_its_task_uses(tested, name, part, low, high, seed):
    values = inputs_of(tested(name, seed), part)
    assert low - 0.01 <= min(values) < max(values) <= high + 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rovers_wheels_turn_only_in_its_own_combinations(tested, seed):
    run = tested("rover", seed)
    pairs = zip(inputs_of(run, "left"), inputs_of(run, "right"), strict=True)
    seen = {(round(1024 * left), round(1024 * right)) for left, right in pairs}
    assert seen == {(0, 0), (800, 800), (-600, 600), (600, -600), (-700, -700)}


@pytest.mark.parametrize(
    ("readings", "words", "hottest"),
    [
        ({}, "probe: moved from", 25),
        ({"probe": 0.2}, "Not confirmed: the test could not move probe", 35),
        ({"probe": 0}, "FAULT: probe is dead", 35),
    ],
)
def test_the_bath_is_only_warmed(tested, readings, words, hottest):
    run = tested("heater", readings=readings)
    assert words in run.out
    assert 21 < max(state.celsius for state in run.history) < hottest
    assert run.seconds < 330


def test_a_sonar_with_nothing_in_range_is_no_fault(tested):
    run = tested("rover", readings={"sonar": 1})
    assert run.passed
    assert "could not move sonar from 1023" in run.out
    assert run.out.endswith("Passed, but for what is not confirmed.\n")


@pytest.mark.parametrize("seed", SEEDS)
def test_no_motor_runs_after_a_fall(tested, seed):
    run = tested("cartpole", seed)
    fall = next(at for at, state in enumerate(run.history) if state.fallen)
    assert not any(inputs_of(run, "motor")[fall + 2 :])


def test_no_travel_is_stored_where_the_task_stops_short_of_the_ends(tested):
    Path("winch.py").write_text(WINCH.format(top=700))
    Path("winch_rig.py").write_text(WINCH_RIG)
    run = tested("winch")
    assert run.passed
    assert not Path("learnling_saves").exists()
    assert all(0.1 < state.height < 0.9 for state in run.history if hasattr(state, "height"))


def test_a_calibrate_without_end_is_a_fault(tested):
    Path("winch.py").write_text(WINCH.format(top=2000))
    Path("winch_rig.py").write_text(WINCH_RIG)
    run = tested("winch")
    assert "FAULT: a motor ran on and on" in run.out
    assert run.seconds < 40


@pytest.mark.tier("pico")
@pytest.mark.parametrize(
    ("task", "words"),
    [("beam", ("motor raises angle", "is stored")), (file_of("swing"), ("motor raises cart",))],
    ids=["beam", "swing"],
)
@pytest.mark.parametrize("native", [False, True], ids=["viper", "native"])
def test_it_passes_on_a_pico_and_keeps_its_beat(task, words, native):
    agent = "auto" if task == "beam" else "general"
    recipe = (
        Fitter(Recipe(str(task), agent)).choose(board_named("pico", "micropython"), native).recipe
    )
    rig = build_rig(recipe, {})
    rig.held = False
    wiring = plan_wiring(board_named("pico", "micropython"), rig.task)
    history = record(rig)
    files = bundle(recipe, wiring, "armv6m", native)
    with Pico(files, WiredPins(Circuit(rig, wiring))) as pico:
        pico.execute("from learnling import Robot; robot = Robot()")
        if not native:  # whose hand-over needs large blocks
            pico.execute(NEARLY_FULL_HEAP)
        out = pico.execute("robot.selftest()")
        assert int(pico.execute("print(robot.hardware.overruns)")) == 0
    assert all(each in out for each in (*words, "Passed.")), out
    assert max(abs(state.x) for state in history) <= 0.2
    assert rig.inputs["motor"] == 0
