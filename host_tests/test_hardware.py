"""The drivers, against the ways in which real ports differ."""

from itertools import pairwise
from types import SimpleNamespace

import pytest

from learnling import Analog, Box, Discrete, Encoder, Fault, Motor, Servo, Task
from learnling.runtime.board import Board
from learnling.runtime.hardware import Hardware
from learnling_tools.sim.standin import Microcontroller


class Recording:
    """A circuit that notes each change of a pin, with its time."""

    def __init__(self):
        self.now = 0
        self.changes = []

    def output(self, pin, high, period):
        self.changes.append((self.now, pin, high / period))

    def advance(self, microseconds):
        self.now += microseconds
        return ()


def hardware_for(parts, wiring, period_ms=50):
    facts = {"parts": parts, "observations": Box((0,), (1,)), "actions": Discrete(2)}
    task = type("Bare", (Task,), facts | {"period_ms": period_ms})()
    chip = Microcontroller(Recording(), [7, 8])
    return Hardware(task, Board(wiring, chip, chip)), task, chip


def motor():
    return hardware_for((Motor("m"),), {"m": {"forward": 0, "reverse": 1}})


@pytest.mark.parametrize("given", [1000, 18000])
def test_a_frequency_that_the_firmware_does_not_give_is_a_fault(given, monkeypatch):
    hardware, _, chip = motor()
    monkeypatch.setattr(chip.PWM, "freq", lambda _: given)
    with pytest.raises(Fault, match=f"m needs PWM at 20000 Hz, and the board gives {given}"):
        hardware.__enter__()
    assert not any(duty for *_, duty in chip.circuit.changes)


@pytest.mark.parametrize(("part", "period_us"), [(Servo("p"), 20000), (Motor("p"), 50)])
def test_an_esp32_gets_one_duty_a_period_and_always_the_last(part, period_us, monkeypatch):
    for module in ("board", "board.pwm"):
        monkeypatch.setattr(f"learnling.runtime.{module}.sys", SimpleNamespace(platform="esp32"))
    hardware, task, chip = hardware_for((part,), {"p": {"pin": 0, "forward": 0, "reverse": 1}})
    with hardware:
        for value, ms in ((10, 0), (20, 1), (30, 0), (155, 50), (155, 50), (155, 50)):
            task.drive[0] = value
            hardware.wait(ms)
        writes = [(now, duty) for now, pin, duty in chip.circuit.changes if pin == 0][1:]
    assert all(later - earlier > period_us for (earlier, _), (later, _) in pairwise(writes))
    assert writes[-1][0] < 50_000
    assert writes[-1][1] == pytest.approx(2150 / 20000 if period_us > 50 else 155 / 1024, 0.001)


def test_no_pwm_starts_at_half_duty_and_no_command_gives_a_duty_out_of_range():
    hardware, task, chip = motor()
    with hardware:
        assert not any(duty for *_, duty in chip.circuit.changes)
        for command in (32767, -32768, 1024, -1):
            task.drive[0] = command
            hardware.wait(1)
    levels = {0: 0, 1: 0}
    for _, pin, levels[pin] in chip.circuit.changes:  # noqa: B007
        assert not all(levels.values())
    assert max(duty for *_, duty in chip.circuit.changes) == 1


def test_both_pins_of_a_slice_are_at_zero_before_it_is_stopped(monkeypatch):
    hardware, task, chip = motor()
    stopped = []
    monkeypatch.setattr(
        chip.PWM,
        "deinit",
        lambda _: stopped.append({pin: duty for _, pin, duty in chip.circuit.changes}),
    )
    for command in (500, -500):
        with hardware:
            task.drive[0] = command
            hardware.wait(1)
    assert stopped == [{0: 0, 1: 0}] * 4


def test_pins_go_low_even_if_their_pwm_keeps_failing(monkeypatch):
    hardware, task, chip = motor()
    with pytest.raises(ZeroDivisionError), hardware:
        task.drive[0] = 500
        hardware.wait(1)
        monkeypatch.setattr(chip.PWM, "duty_u16", lambda *_: 1 / 0)
    assert {pin: duty for _, pin, duty in chip.circuit.changes} == {0: 0, 1: 0}


@pytest.mark.parametrize("busy_polling", [False, True])
def test_the_beat_is_steady_across_the_wrap_of_the_clock(busy_polling):
    hardware, _, chip = motor()
    if busy_polling:
        hardware.poll = lambda: chip.sleep_us(2500) or True
    hardware.start()
    began = chip.now
    for beat in range(1, 61):
        chip.sleep_us(300 * beat)  # thinking
        hardware.tick()
        assert chip.circuit.now == 50_000 * beat
    assert chip.now < began
    assert hardware.overruns == 0


def test_a_late_step_is_counted_and_the_next_is_not_cut_short():
    hardware, _, chip = motor()
    hardware.start()
    chip.sleep_ms(70)
    hardware.tick()
    hardware.tick()
    assert (hardware.overruns, chip.circuit.now) == (1, 120_000)


def test_a_stall_with_the_outputs_released_as_in_a_save_is_not_a_late_step():
    hardware, _, chip = motor()
    hardware.start()
    hardware.release()
    for overruns in (0, 1):
        chip.sleep_ms(70)
        hardware.tick()
        assert hardware.overruns == overruns


def test_a_period_longer_than_the_clock_can_count_is_kept():
    hardware, _, chip = hardware_for((), {}, period_ms=3_600_000)
    hardware.start()
    hardware.tick()
    assert chip.circuit.now == 3_600_000_000


@pytest.mark.parametrize(
    ("millivolts", "reading"), [(75, 0), (1285, 511), (2417, 1023), (3100, 1023)]
)
def test_an_esp32_reads_its_linear_range_as_the_full_scale(millivolts, reading):
    def adc(pin, atten):
        assert atten == "11 dB"
        return SimpleNamespace(read_uv=lambda: 1000 * millivolts)

    wiring = {"a": {"pin": 32, "low_mv": 154, "high_mv": 2417}}
    hardware, task, chip = hardware_for((Analog("a"),), wiring)
    adc.ATTN_11DB, chip.ADC = "11 dB", adc
    with hardware:
        hardware.wait(0)
    assert task.sense[0] == reading


@pytest.mark.parametrize(("platform", "options"), [("rp2", {"hard": True}), ("esp32", {})])
def test_encoder_interrupts_are_hard_where_the_port_has_them(platform, options, monkeypatch):
    hardware, _, chip = hardware_for((Encoder("e"),), {"e": {"a": 7, "b": 8}})
    calls = []
    chip.Pin.irq = lambda _, handler, *edges, **given: calls.append((bool(handler), given))
    monkeypatch.setattr(
        "learnling.runtime.board.interrupts.sys", SimpleNamespace(platform=platform)
    )
    with hardware:
        pass
    assert calls == [(True, options)] * 2 + [(False, {})] * 2
