"""A continuous servo turns as it is driven. Like a stepper, it is still after every stop."""

from types import SimpleNamespace

import pytest

from learnling_tools.sim.chips.continuousservo import SpinningServo
from learnling_tools.sim.circuit import Circuit, plain_wiring
from support.avr import Bench, Firmware
from support.boards import on_each_board, on_each_runtime, on_pico
from support.pulses import logged, recipe_with

PARTS = 'ContinuousServo("left"), ContinuousServo("right"), Stepper("lift"), Analog("dial")'
STEP = """
    motor_limit_ms = 300

    def step(self, action):
        self.drive[0] = 1024
        self.drive[1] = -512
        self.drive[2] = -2000
        self.tick()
        if self.sense[3] > 500:
            {trouble}
        return 0
"""
STOPS = {
    "pause": ("pass", b"ok"),
    "fault": ("raise Fault('trouble')", b"trouble"),
    "motor limit": ("self.wait(60000)", b"motor_limit_ms"),
    "watchdog": ("while self.sense[3]: pass", b"watchdog"),
}


@pytest.fixture
def widths(monkeypatch):
    """The time and the microseconds of each width that reaches the left servo."""
    found, output = [], SpinningServo.output

    def noted(chip, channel, high_ns, period_ns):
        if chip.part.name == "left":
            found.append((chip.circuit.microseconds / 1e6, round(high_ns / 1000)))
        output(chip, channel, high_ns, period_ns)

    monkeypatch.setattr(SpinningServo, "output", noted)
    return found


def troubled(folder, trouble):
    recipe = recipe_with(folder, PARTS, STEP.format(trouble=trouble))
    recipe.task_file.write_text("from learnling import Fault" + recipe.task_file.read_text())
    return recipe


def assert_stops(board, seconds):
    inputs = board.rig.inputs
    assert board.run(seconds, lambda: inputs["left"] == inputs["right"] == 0)
    position = inputs["lift"]
    board.run(0.4)
    assert (inputs["left"], inputs["right"], inputs["lift"]) == (0, 0, position)


@on_each_runtime
def test_it_turns_as_it_is_driven_but_for_its_dead_band(tmp_path, runtime):
    members = """
    period_ms = 50
    speeds = (1024, -1024, 20, 512, 0, 0, 0, -5000, -100)
    steps = 0

    def step(self, action):
        self.drive[0] = self.speeds[self.steps]
        self.steps += 1
        self.tick()
        return 0
    """
    rig = logged(recipe_with(tmp_path, 'ContinuousServo("left")', members), runtime, 9)
    assert rig.column("left") == pytest.approx([1, -1, 0, 0.5, 0, 0, 0, -1, -0.097], abs=0.003)


@on_each_board
def test_trimmed_pulses_come_to_neutral_and_then_cease(tmp_path, learning, widths):
    members = """
    def step(self, action):
        self.drive[0] = self.sense[3] // 512 * 1024
        self.wait(400)
        return 0
    """
    (tmp_path / "wiring.toml").write_text("[left]\nneutral_us=1470\nspan_us=-200")
    recipe = recipe_with(tmp_path, PARTS, members)
    with learning(recipe, wiring=tmp_path / "wiring.toml") as board:
        board.rig.readings["dial"] = 1.0
        assert board.run(5, lambda: board.rig.inputs["left"] > 0.99)
        assert widths[-1][1] == pytest.approx(1270, abs=1)
        board.rig.readings["dial"] = 0.0
        assert board.run(1, lambda: board.rig.inputs["left"] == 0)
        began, neutral = widths[-1]
        board.run(1)
    assert neutral == pytest.approx(1470, abs=1)
    assert 0.035 < widths[-1][0] - began < 0.095
    assert learning is not on_pico or widths[-1][1] == 0


@on_each_board
@pytest.mark.parametrize("stop", STOPS)
def test_every_stop_leaves_servos_and_steppers_still(tmp_path, learning, stop):
    trouble, words = STOPS[stop]
    with learning(troubled(tmp_path, trouble)) as board:
        assert board.run(5, lambda: board.rig.inputs["lift"] < -200)
        assert board.rig.inputs["left"] > 0.99
        board.rig.readings["dial"] = 1.0
        if stop == "pause":
            board.send(b"pause\r")
        assert_stops(board, {"motor limit": 1.1, "watchdog": 0.6}.get(stop, 0.1))
        assert board.hears(words)


@pytest.mark.tier("pico")
@pytest.mark.parametrize("presses", [1, 3])
def test_ctrl_c_leaves_them_still_however_often_it_comes(tmp_path, presses):
    with on_pico(troubled(tmp_path, "pass")) as board:
        assert board.run(5, lambda: board.rig.inputs["lift"] < -200)
        for _ in range(presses):
            board.send(b"\x03")
            board.run(0.01)
        assert_stops(board, 0.1)
        assert board.hears(b"KeyboardInterrupt")
        assert not any(board.pico.pins.circuit.duties.values())


@pytest.mark.tier("avr-gcc", "simavr")
def test_an_avr_that_is_reset_stops_a_servo_that_was_turning(tmp_path):
    firmware = Firmware(tmp_path, troubled(tmp_path, "pass"))
    with firmware.power_up(rig=Bench(firmware.session.task, 0)) as chip:
        chip.circuit.output(firmware.wiring["right"]["pin"], 2_000_000, 20_000_000)
        assert chip.rig.inputs["right"] == 1
        assert chip.run(0.2, lambda: chip.rig.inputs["right"] == 0)


def test_an_esp32_sends_neutral_even_if_it_must_hold_that_back(tmp_path, monkeypatch, widths):
    for module in ("board", "board.pwm"):
        monkeypatch.setattr(f"learnling.runtime.{module}.sys", SimpleNamespace(platform="esp32"))
    members = "    def step(self, action):\n        self.wait(200)\n        self.drive[0] = 1024\n"
    members += "        self.wait(1)\n        return 0"
    rig = logged(recipe_with(tmp_path, 'ContinuousServo("left")', members), "cpython", 1)
    assert (rig.column("left"), rig.inputs["left"]) == ([1], 0)
    at = max(index for index, (_, width) in enumerate(widths) if width)
    assert widths[at + 1][0] - widths[at][0] >= 0.04


def test_the_chip_keeps_to_the_last_pulse_that_was_sent(tmp_path):
    rig = Bench(troubled(tmp_path, "pass").build().task, 0)
    circuit = Circuit(rig, plain_wiring(rig.task))
    for neutral_us, speed in ((1000, 1), (25000, 0)):
        for width_ns, lasting_us in ((2_000_000, 50000), (1_500_000, neutral_us), (0, 50000)):
            circuit.output(0, width_ns, 20_000_000)
            circuit.advance(lasting_us)
        assert rig.inputs["left"] == speed
