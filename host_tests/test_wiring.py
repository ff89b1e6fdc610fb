"""Boards, default wiring, and users' wiring files."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnling import Analog, Box, Button, Buzzer, Discrete, Encoder, Motor, Servo, Switch, Task
from learnling.errors import Refusal
from learnling.tasks import NAMES, task_class
from learnling_tools.wiring.board import board_named, boards
from learnling_tools.wiring.diagram import diagram
from learnling_tools.wiring.plan import leads, plan_wiring
from support.commands import learnling_json, refusal

BOARDS = boards("micropython") | boards("avr")
CLEAN = '[base]\npin = "GP2"\nmin_us = 500\nmax_us = 2400\n\n[cell]\npin = "GP27"\nlow = 0.1\n'


def task_with(*kinds):
    parts = tuple(kind(f"part{index}") for index, kind in enumerate(kinds))
    spaces = {"observations": Box((0,), (1,)), "actions": Discrete(2)}
    return type("Own", (Task,), {"name": "own", "parts": parts} | spaces)


def planned(folder, text, board="pico", task="arm"):
    path = folder / "wiring.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return plan_wiring(BOARDS[board], task_class(task), path)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_each_board_names_sound_pins_for_each_task(board, name):
    task = task_class(name)
    if (board.name, name) == ("esp32-c3", "twowheel"):
        with pytest.raises(Refusal, match="ESP32-C3"):
            plan_wiring(board, task)
        return
    wiring = plan_wiring(board, task)
    drawn = diagram(board, task, wiring)
    for lead, pin in leads(task, wiring).items():
        assert pin == board.pin(board.wiring[name][lead.part.name][lead.key])
        assert f">{board.label(pin)}<" in drawn


@pytest.mark.parametrize("name", ["esp32", "esp32-s3", "esp32-c3"])
def test_the_divider_keeps_an_esp32_in_its_linear_range(name):
    task = task_class("beam")
    wiring = plan_wiring(BOARDS[name], task)
    assert 150 <= wiring["angle"]["low_mv"] < 200
    assert 2400 < wiring["angle"]["high_mv"] <= 2450
    assert "3.9 kΩ" in diagram(BOARDS[name], task, wiring)


def test_a_file_changes_only_what_it_names(tmp_path):
    assert planned(tmp_path, CLEAN) == {
        "base": {"pin": 2, "min_us": 500, "max_us": 2400},
        "elbow": {"pin": 17},
        "led": {"pin": 18},
        "buzzer": {"pin": 20},
        "cell": {"pin": 27, "low": 0.1},
    }


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.lower(),
        pytest.param(CLEAN.replace("500", "500  # " + 'it\'s a "long" note. ' * 999), id="comment"),
        CLEAN.upper(),
        CLEAN.replace("GP", "gpio "),
        CLEAN.replace('"GP2"', "2").rstrip(),
    ],
)
def test_a_file_reads_the_same_as_people_save_it(tmp_path, saved):
    assert planned(tmp_path, saved) == planned(tmp_path, CLEAN)


def test_two_parts_can_trade_pins(tmp_path):
    wiring = planned(tmp_path, "base = 17\nelbow = 16")
    assert (wiring["base"], wiring["elbow"]) == ({"pin": 17}, {"pin": 16})


def test_a_motor_can_take_pwm_and_direction(tmp_path):
    wiring = planned(tmp_path, "[motor]\npwm = 2\ndirection = 18", task="beam")
    assert wiring["motor"] == {"pwm": 2, "direction": 18}


@pytest.mark.parametrize(
    ("board", "task", "text", "cause"),
    [
        ("pico", "arm", "[bsae]\npin = 2", "Did you mean 'base'"),
        ("pico", "arm", "[base]\nminus = 500", "Did you mean 'min_us'"),
        ("pico", "arm", "[led]\nlow = 0.1", "unknown key for led"),
        ("pico", "arm", "led = 16", "GP16 is used twice: base"),
        ("pico", "arm", "cell = 15", "GP15 has no usable ADC: choose from GP26, GP27, GP28"),
        ("pico", "arm", "cell = 29", "GP29 is wired inside the board"),
        ("pico", "arm", "elbow = 0", "GP0 and GP16 (base) are one PWM channel"),
        ("pico", "arm", "buzzer = 1\nelbow = 2", "share a PWM timer"),
        ("pico", "arm", "led = 40", "no pin 40"),
        ("pico", "arm", "led = true", "no pin True"),
        ("pico", "arm", "led = 1.5", "no pin 1.5"),
        ("pico", "arm", "led = 2\nLED = 3", "given twice"),
        ("pico", "arm", "led = GP2", "line 1"),
        ("pico", "arm", "led\xa0= 2", r"led\xa0= 2"),
        ("pico", "arm", "", "names no part"),
        ("pico", "arm", "led = 2".encode("utf-16"), "not UTF-8"),
        ("pico", "arm", "base.min_us = 2200", "not 2200 and 2150"),
        ("pico", "arm", "base.max_us = 2.4", "whole microseconds"),
        ("pico", "arm", 'cell.low = "0.1"', "without quotes"),
        ("pico", "arm", "cell.high = nan", "shares of full scale"),
        ("pico", "beam", "angle.high = 900", "shares of full scale"),
        ("pico", "beam", "motor.pwm = 2", "forward and reverse, or pwm and direction"),
        ("pico", "beam", "motor = {forward = 2, pwm = 3}", "forward and reverse, or pwm"),
        ("esp32", "arm", "led = 12", "GPIO12 is a boot pin"),
        ("esp32", "arm", "led = 6", "flash memory"),
        ("esp32", "arm", "led = 35", "GPIO35 cannot be an output"),
        ("esp32", "arm", "cell = 4", "GPIO4 has no usable ADC"),
        ("esp32-s3", "arm", "led = 45", "boot pin"),
        ("esp32-c3", "arm", "led = 9", "boot pin"),
        ("pico", "arm", '"led\\n" = 2', r"a name like 'led\n'"),
        ("pico", "arm", "led = [2]", "led.pin must be one number"),
        pytest.param("pico", "arm", "#" * 70_000, "too large", id="huge"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_copied(tmp_path, board, task, text, cause):
    path, out = tmp_path / "wiring.toml", tmp_path / "out"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    line = refusal("deploy", task, "--board", board, "--wiring", path, "--to", out)
    assert cause in line
    assert "wiring.toml" in line
    assert not out.exists()


LONG = {
    "key": "a" * 60_000 + " = 1",
    "dotted": "a." * 30_000 + "a = 1",
    "quoted": '"#".' * 15_000 + "a = 1",
    "escaped": r'"\"#".' * 10_000 + "a = 1",
    "table": "[" + "a." * 30_000 + "a]",
    "inline": "led = {" + "a." * 30_000 + "a = 1}",
    "number": "led = " + "9" * 60_000,
}


@pytest.mark.parametrize("command", [("deploy", "--board", "pico", "--to"), ("avr", "--out")])
@pytest.mark.parametrize("text", LONG.values(), ids=LONG)
def test_a_long_line_is_refused_before_it_is_parsed(tmp_path, monkeypatch, command, text):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learnling_tools.wiring.file.tomllib", None)
    Path("wiring.toml").write_text(f"base = 2\n{text}")
    line = refusal(*command, "out", "arm", "--wiring", "wiring.toml")
    assert "wiring.toml:2: this line is too long" in line
    assert len(line) < 120


@pytest.mark.parametrize(
    "text",
    ["a" * 190 + " = 1", 'led = """' + "GP2\n" * 9999 + '"""', "led = " + "[\n" * 9999],
    ids=["key", "string", "array"],
)
def test_a_refusal_stays_short(tmp_path, text):
    with pytest.raises(Refusal) as refused:
        planned(tmp_path, text)
    assert len(str(refused.value).replace(str(tmp_path), "")) < 160


def test_deploy_lists_the_pins_of_a_file(tmp_path):
    (path := tmp_path / "wiring.toml").write_text(CLEAN)
    report = learnling_json("deploy", "arm", "--board", "Pico", "--wiring", path, "--to", tmp_path)
    assert (report["pins"]["base"], report["pins"]["cell"]) == ("GP2", "GP27")


KINDS = st.lists(st.sampled_from([Servo, Motor, Switch, Buzzer, Button, Encoder]), max_size=6)


@given(KINDS, st.integers(0, 3))
def test_pins_chosen_on_a_pico_never_clash(kinds, analogs):
    task = task_with(*kinds, *[Analog] * analogs)
    placed = leads(task, plan_wiring(BOARDS["pico"], task))
    assert len(set(placed.values())) == len(placed)
    assert all(pin in (26, 27, 28) for lead, pin in placed.items() if lead.signal == "analog")
    pulsed = [(lead.signal, pin) for lead, pin in placed.items()]
    pulsed = [(kind, pin) for kind, pin in pulsed if kind in ("servo", "motor", "buzzer")]
    # The RP2040's datasheet: a pin's channel is its number modulo 16, and two make a slice.
    assert len({pin % 16 for _, pin in pulsed}) == len(pulsed)
    slices = {(kind, pin % 16 // 2) for kind, pin in pulsed}
    assert len(slices) == len({number for _, number in slices})


@pytest.mark.parametrize(("board", "kinds"), [("pico", [Analog] * 4), ("esp32-c3", [Servo] * 7)])
def test_too_many_parts_are_refused(board, kinds):
    with pytest.raises(Refusal, match="no pin left for part"):
        plan_wiring(BOARDS[board], task_with(*kinds))


def declaring(*parts):
    return type("Mine", (), {"name": "mine", "parts": parts})


def test_when_pins_run_out_the_message_says_why_and_what_to_do():
    sensors = declaring(*(Analog(f"s{number}") for number in range(5)))
    with pytest.raises(Refusal, match=r"left for s3: it has 3 ADC pins.*GP26 by s0.*over I2C"):
        plan_wiring(board_named("pico", "micropython"), sensors)
    motors = declaring(*(Motor(f"m{number}") for number in range(3)))
    with pytest.raises(Refusal, match=r"it has 4 pwm pins.*as pwm and direction"):
        plan_wiring(board_named("uno", "avr"), motors)


def test_a_diagram_shows_what_each_part_declares():
    task, board = declaring(Button("stop"), Motor("left")), board_named("pico", "micropython")
    wiring = {"stop": {"pin": 2}, "left": {"pwm": 15, "forward": 13, "reverse": 12}}
    drawn = diagram(board, task, wiring)
    assert all(words in drawn for words in ("stop: button", "pwm input", "reverse input", "GP12"))
    assert "potentiometer" not in drawn and "direction" not in drawn
