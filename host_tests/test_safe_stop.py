"""However a run is broken off, the outputs end up off and the agent can go on."""

import sys
import traceback
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

import learnling
from learnling.errors import Fault
from learnling.trace import board
from learnling_tools.sim import standin
from support.robots import outputs_are_off, power_up

DEVICE = str(Path(learnling.__file__).parent)
STEPS = 3


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def watching_calls(watch):
    """`watch` sees each call that device code makes. If it raises, so does that call."""

    def trace(frame, event, _):
        caller = frame.f_back
        # The collector's hooks run in the midst of anything, and cannot raise.
        ours = frame.f_code.co_filename.startswith((DEVICE, standin.__file__))
        if ours and caller.f_code.co_filename.startswith(DEVICE):
            watch(frame, caller)

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)


def break_off(action, error, chosen):
    """Raise the error at the first call that is chosen. False if none was."""
    raised, excused = [], []

    def watch(frame, caller):
        if chosen(frame, caller):
            raised.append(error)
            # A trace makes do with the memory that there is.
            if error is MemoryError:
                files = (each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
                excused.extend(file for file in files if file == board.__file__)
            raise error

    try:
        with watching_calls(watch):
            action()
    except error:
        assert raised
        return True
    assert not raised or excused, "the error was swallowed"
    return bool(raised)


def new_places(times):
    """Chooses each place in the code once, at this passing of it in a run."""
    tried = set()
    while True:
        passings = {}

        def chosen(frame, caller, passings=passings):
            place = (frame.f_code, caller.f_code, caller.f_lasti)
            passings[place] = passings.get(place, 0) + 1
            if passings[place] != times or place in tried:
                return False
            tried.add(place)
            return True

        yield chosen


def robot_for(monkeypatch, task):
    """Its idle polling is left out, which would only repeat the same sleep many times."""
    monkeypatch.setattr("learnling.runtime.board._NAP_MS", 1000)
    monkeypatch.setattr("learnling.runtime.runner._LINGER_RESTS", 1)
    return power_up(monkeypatch, task)


def assert_fit(robot, monkeypatch):
    """It saved what it holds, and goes on to learn its task."""
    assert power_up(monkeypatch, robot.task.name).agent.weights == robot.agent.weights
    robot.learn(*((30,) if robot.task.name == "arm" else (6, 200)))
    robot.port.outgoing.clear()
    robot.evaluate(3, 200 if robot.task.balancing else 15)
    ending = "limit" if robot.task.balancing else "ended"
    assert [line.split()[-1] for line in robot.port.lines()] == [ending] * 3


@pytest.mark.parametrize("task", ["arm", "beam"])
def test_a_break_at_every_hardware_call_of_an_episode(task, monkeypatch):
    robot = robot_for(monkeypatch, task)
    calls_left = 0

    def breaking(call):
        def broken(*given):
            nonlocal calls_left
            calls_left -= 1
            if calls_left == -1:
                raise OSError if number % 2 else KeyboardInterrupt
            return call(*given)

        return broken

    for name in ("output", "analog", "advance"):
        setattr(robot.circuit, name, breaking(getattr(robot.circuit, name)))
    for number in count():
        calls_left = number
        with suppress(OSError, KeyboardInterrupt):
            robot.learn(1, STEPS)
            assert calls_left >= 0, "the error was swallowed"
            break
        assert outputs_are_off(robot), number
    calls_left = -1
    assert number > 150
    assert_fit(robot, monkeypatch)


@pytest.mark.parametrize("task", ["arm", "beam"])
@pytest.mark.parametrize(("error", "times"), [(KeyboardInterrupt, 1), (MemoryError, 2)])
def test_a_break_at_every_call_in_the_loop_the_agent_and_the_save(task, error, times, monkeypatch):
    robot = robot_for(monkeypatch, task)
    robot.learn(2, 40)
    for breaks, chosen in enumerate(new_places(times)):  # noqa: B007
        if not break_off(lambda: robot.learn(1, 30 if task == "arm" else STEPS), error, chosen):
            break
        assert outputs_are_off(robot)
        store = robot.runner.store
        assert store.spare != store.current and not store.refused
        assert store.checkpoint.dump() in Path(store.medium.path(store.current)).read_bytes()
    assert breaks > 60
    assert_fit(robot, monkeypatch)


@pytest.mark.parametrize("command", ["forget", "load", "save"])
def test_a_break_while_weights_are_replaced_leaves_no_mixture(command, monkeypatch):
    robot = power_up(monkeypatch, "arm", "paper")
    weights = robot.agent.weights
    for breaks, chosen in enumerate(new_places(40)):  # noqa: B007
        for value in (1000, 2000):
            robot.save()
            weights[:] = type(weights)("H", [value] * len(weights))
        if not break_off(getattr(robot, command), KeyboardInterrupt, chosen):
            break
        assert len(set(weights)) == 1
        assert len(set(power_up(monkeypatch, "arm", "paper").agent.weights)) == 1
    assert breaks > 2


def test_a_second_ctrl_c_during_the_stop_leaves_nothing_on(monkeypatch):
    robot = robot_for(monkeypatch, "beam")
    output = robot.circuit.output
    for second in range(1, 8):
        calls = count(-21)

        def flaky(*given, calls=calls, second=second):
            if next(calls) in (0, second):
                raise KeyboardInterrupt
            output(*given)

        robot.circuit.output = flaky
        with pytest.raises(KeyboardInterrupt):
            robot.learn()
        assert outputs_are_off(robot)


@pytest.mark.parametrize(
    ("task", "sensor", "level"),
    [
        ("arm", "cell", 0),
        ("arm", "cell", 1),
        ("beam", "position", 0),
        ("beam", "position", 1),
        ("beam", "angle", 0),
        ("beam", "angle", 1),
        ("beam", "angle", 0.6),
    ],
)
def test_a_sensor_that_stays_invalid_stops_the_robot(task, sensor, level, monkeypatch):
    robot = robot_for(monkeypatch, task)
    rig = robot.circuit.rig
    read = rig.read
    rig.read = lambda part: (
        level if part == sensor and robot.circuit.microseconds > 8e6 else read(part)
    )
    with pytest.raises(Fault):
        robot.learn(30)
    assert outputs_are_off(robot)
    rig.read = read
    assert_fit(robot, monkeypatch)


def test_any_task_is_stopped_when_all_that_it_has_is_guesses(monkeypatch):
    robot = robot_for(monkeypatch, "crawler")
    step, steps = robot.task.step, count(1)

    def guessing(action):
        robot.task.doubtful = next(steps) not in (49, 98)
        return step(action)

    robot.task.step = guessing
    with pytest.raises(Fault, match="wild readings"):
        robot.learn()
    assert next(steps) == 149
    assert outputs_are_off(robot)


@pytest.mark.parametrize("activity", ["selftest", "learn"])
def test_the_motor_is_not_held_against_its_stop(activity, monkeypatch):
    robot = power_up(monkeypatch, "beam", "reinforce")
    rig = robot.circuit.rig
    advance = rig.advance
    held = [0.0]

    def timed(seconds):
        advance(seconds)
        pressing = abs(rig.angle) > 0.349 and rig.angle * rig.inputs["motor"] > 0
        held.append(held[-1] + seconds if pressing else 0.0)

    rig.advance = timed
    robot.selftest() if activity == "selftest" else robot.learn(10, 100)
    assert 0 < max(held) < 0.6
