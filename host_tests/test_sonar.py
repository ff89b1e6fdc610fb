"""The HC-SR04's driver against its simulated chip, on every target."""

from itertools import pairwise

import pytest

from learnling import HCSR04, Fault, Refusal
from learnling_tools.sim.chips.hcsr04 import Sonar
from support.boards import on_each_board, on_each_runtime, on_pico
from support.pulses import logged, recipe_with

# The reward is the reading, or -1 if that was wild.
REPORT = """
    period_ms = {period}

    def step(self, action):
        self.tick()
        return -1 if self.doubtful else self.sense[0]
"""
DRIVE = """
    def step(self, action):
        self.drive[0] = 800
        self.tick()
        return 0
"""
ROVER = 'Motor("motor"), Switch("lamp"), HCSR04("front")'


@pytest.fixture
def exact(monkeypatch):
    monkeypatch.setattr(Sonar, "noise", 0)
    monkeypatch.setattr(Sonar, "dropouts", 0)


def readings(folder, runtime, metres, period=50, part='HCSR04("front")'):
    """With the wall at each of these distances for a step."""
    recipe = recipe_with(folder, part, REPORT.format(period=period))
    script = [*metres, metres[-1]]
    return logged(recipe, runtime, len(metres), lambda at: {"front": script[at]}).column("reward")


def readings_in_step(folder, runtime, metres):
    """The pings gain 2 ms on each tick, so they have found its beat within 25 steps."""
    return readings(folder, runtime, [0.5] * 25 + metres)[25:]


@on_each_runtime
def test_each_step_at_20_hz_gets_a_new_distance_to_the_millimetre(tmp_path, exact, runtime):
    millimetres = [20, 21, 100, 350, 3999, 40, 1000, 2500, *range(200, 300, 7)]
    found = readings_in_step(tmp_path, runtime, [each / 1000 for each in millimetres])
    assert found == pytest.approx(millimetres, abs=1)


@on_each_runtime
def test_a_lost_echo_is_wild_and_an_open_room_reads_as_the_reach(tmp_path, exact, runtime):
    metres = [0.5, -1, 0.5, -1, -1, 0.5, -1, 9, -1, -1, -1, 0.5]
    found = readings_in_step(tmp_path, runtime, metres)
    assert found == pytest.approx([500, -1, 500, -1, -1, 500, -1, -1, 4000, 4000, 4000, 500], abs=1)


@pytest.mark.parametrize(("burst_us", "no_echo_us"), [(460, 38_000), (2300, 200_000)])
@pytest.mark.parametrize("period", [10, 50, 130, 3000])
@pytest.mark.parametrize("reach", [300, 4000])
def test_any_module_can_face_an_open_room_for_a_minute(
    tmp_path, monkeypatch, exact, burst_us, no_echo_us, period, reach
):
    monkeypatch.setattr(Sonar, "burst_us", burst_us)
    monkeypatch.setattr(Sonar, "no_echo_us", no_echo_us)
    second = -(-1000 // period)
    metres = [0.29] * second + [-1] * (60000 // period) + [0.1] * second
    found = readings(tmp_path, "cpython", metres, period, f'HCSR04("front", {reach})')
    assert found[second - 1] == 290
    assert set(found[2 * second : -second]) == {reach}
    assert found[-1] == 100


def test_the_first_reading_is_there_when_the_task_starts(tmp_path, exact):
    members = "    def reset(self): pass\n    def step(self, action):\n        self.wait(0)\n"
    recipe = recipe_with(tmp_path, 'HCSR04("front")', members + "        return self.sense[0]")
    for metres, wanted in ((0.3, 300), (-1, 4000)):
        rig = logged(recipe, "cpython", 1, lambda _, metres=metres: {"front": metres})
        assert rig.column("reward") == [wanted]


@pytest.mark.parametrize(
    ("period", "gap_ms"), [(10, 60), (20, 60), (50, 50), (60, 60), (100, 100), (2000, 60)]
)
def test_it_pings_no_faster_than_it_may_and_just_before_a_reading(
    tmp_path, monkeypatch, exact, period, gap_ms
):
    pings, ping = [], Sonar.ping
    monkeypatch.setattr(Sonar, "ping", lambda *given: pings.append(given[1]) or ping(*given))
    recipe = recipe_with(tmp_path, 'HCSR04("front", 500)', REPORT.format(period=period))
    rig = logged(recipe, "cpython", 8000 // period, lambda _: {"front": 0.4})
    gaps = sorted((later - earlier) / 1000 for earlier, later in pairwise(pings))
    assert gaps[0] >= (48 if period in (50, 60) else 60) - 0.1
    assert gaps[len(gaps) // 2] == pytest.approx(gap_ms, abs=1)
    if period >= 50:
        ages = [
            min(at - each / 1e6 for each in pings if each / 1e6 < at) for at in rig.column("at")
        ]
        assert ages == pytest.approx([0.008] * len(ages), abs=0.0002)


def test_the_chip_has_noise_and_dropouts_and_none_is_taken_for_a_distance(tmp_path):
    found = readings(tmp_path, "cpython", [0.3] * 3000)
    assert 15 < found.count(-1) < 50
    assert {299, 300, 301} <= set(found) - {-1} <= set(range(295, 306))


@on_each_runtime
def test_three_sonars_take_turns_beside_servos_steppers_and_an_encoder(tmp_path, exact, runtime):
    parts = 'HCSR04("a"), HCSR04("b"), HCSR04("c"), Encoder("wheel"), ContinuousServo("spin"), '
    parts += 'Stepper("left"), Stepper("right")'
    members = """
    period_ms = 30
    turn = 0

    def step(self, action):
        self.drive[4] = 500
        self.drive[5] = self.drive[6] = 1500
        self.tick()
        self.turn = (self.turn + 1) % 3
        return self.sense[self.turn]
    """
    world = {"a": 3.9, "b": 0.05, "c": 2.0}
    recipe = recipe_with(tmp_path, parts, members)
    rig = logged(recipe, runtime, 30, lambda step: world | {"wheel": 60 * step})
    # On the AVR, an edge can wait some 30 µs for the other interrupts.
    assert rig.column("reward") == pytest.approx(
        [50, 2000, 3900] * 10, abs=1 + 6 * (runtime == "avr")
    )


@on_each_board
@pytest.mark.parametrize("metres", [0.5, -1])
def test_unplugged_in_mid_run_it_is_named_and_the_robot_stops(tmp_path, learning, metres):
    with learning(recipe_with(tmp_path, ROVER, DRIVE)) as board:
        board.rig.readings["front"] = metres
        assert board.run(5, board.is_on)
        assert not board.run(0.7, lambda: not board.is_on())
        board.rig.unplugged.add("front")
        assert board.run(0.6, lambda: not board.is_on())
        assert board.hears(b"front keeps giving no reading")


def test_an_echo_line_that_sticks_high_is_a_fault(tmp_path, monkeypatch, exact):
    monkeypatch.setattr(Sonar, "no_echo_us", 10**9)
    with pytest.raises(Fault, match="front keeps giving no reading"):
        readings(tmp_path, "cpython", [0.3] * 3 + [-1] * 11)


@on_each_board
def test_a_robot_whose_sonar_never_answers_does_not_start(tmp_path, learning):
    with learning(recipe_with(tmp_path, ROVER, DRIVE)) as board:
        board.rig.unplugged.add("front")
        assert board.hears(b"front keeps giving no reading", 5)
        assert not any(inputs["motor"] for _, inputs in board.history)


@pytest.mark.tier("pico")
def test_with_no_state_machine_left_hard_interrupts_time_the_echo(tmp_path, exact):
    statement = """
import rp2
@rp2.asm_pio()
def idle():
    nop()
for number in range(8):
    rp2.StateMachine(number, idle).active(1)
with robot.hardware as hardware:
    robot.task.wait(100)
    print(hardware.parts[2].echo.timer, robot.task.sense[2], "mm")
"""
    with on_pico(recipe_with(tmp_path, ROVER), statement) as board:
        board.rig.readings["front"] = 0.7
        timer, millimetres = board.pico.read_until(b"mm", 15).split()[-2:]
    assert (timer, int(millimetres)) == (b"None", pytest.approx(700, abs=5))


@pytest.mark.parametrize("reach", [0, 4001, 0.5, "far"])
def test_a_reach_that_it_cannot_have_is_refused(reach):
    with pytest.raises(Refusal, match="reach of front"):
        HCSR04("front", reach)
