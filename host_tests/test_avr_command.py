"""`learnling avr`, as a user meets it."""

import re
import subprocess

import pytest
import serial

from support.avr import Bootloader
from support.commands import ROOT, learnling, learnling_json, refusal

pytestmark = pytest.mark.tier("avr-gcc")

PAPER = ("avr", "arm", "--agent", "paper")
LAMP = """\
from learnling import Box, Discrete, Switch, Task
class Lamp(Task):
    name, parts = "lamp", (Switch("lamp"),)
    observations, actions = Box((0, 0, 0), (999, 999, 999)), Discrete(3)
    def reset(self): self.wait(1)
    def step(self, action): return int(action * 0.5)
"""


def test_the_paper_agent_fits_half_the_ram_of_the_papers_own_firmware(tmp_path):
    built = learnling_json(*PAPER, "--board", "uno", "--out", tmp_path / "new folder")
    assert built["ram_bytes"] == built["data_bytes"] + built["stack_bytes"] <= 727
    pins = {"base": "D10", "elbow": "D9", "led": "D11", "buzzer": "D5", "cell": "A0"}
    assert built["pins"] == pins
    listing = subprocess.check_output(["avr-nm", tmp_path / "new folder/firmware.elf"], text=True)
    assert not any(name in listing for name in ("malloc", "sf3", "sisf"))  # no heap, no float


@pytest.mark.parametrize(("task", "board"), [("arm", "nano"), ("beam", "pro-mini")])
def test_auto_fits_the_smaller_boards(tmp_path, task, board):
    status, out, _ = learnling("avr", task, "--board", board, "--out", tmp_path)
    assert status == 0
    assert "worst stack" in out
    assert "of 30,720" in out
    assert (tmp_path / "firmware.hex").read_text().startswith(":")


def test_a_wiring_file_moves_pins_and_ranges(tmp_path):
    wiring = tmp_path / "wiring.toml"
    wiring.write_text('[base]\npin = "d4"\nmin_us = 700\n[cell]\npin = "A7"\n')
    built = learnling_json(*PAPER, "--board", "nano", "--wiring", wiring, "--out", tmp_path)
    assert (built["pins"]["base"], built["pins"]["cell"]) == ("D4", "A7")
    assert "_MIN_US 700" in (tmp_path / "firmware-source/robot.c").read_text()
    assert "A7" in refusal(*PAPER, "--board", "uno", "--wiring", wiring, "--out", tmp_path)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--agent", "sarsa"], "the RAM holds 2,048: lower tilings"),
        (["--agent", "sarsa", "--set", "budget=2100", "--no-save"], "of stack"),
        (["--agent", "sarsa", "--set", "budget=1200", "tilings=2"], "--no-save"),
        (["--board", "unno"], "Did you mean 'uno'"),
        (["--board", "pico"], "unknown board"),
        (["--library", "--flash", "port"], "not flashed"),
    ],
)
def test_a_refusal_says_why_and_leaves_nothing_to_flash(tmp_path, words, cause):
    assert cause in refusal("avr", "arm", *words, "--out", tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("task", "agent"),
    [("beam", "general"), ("beam", "reinforce"), ("beam", "srv"), ("beam", "ssr")],
)
def test_an_agent_that_is_too_large_fits_with_the_budget_that_is_suggested(tmp_path, task, agent):
    words = ("avr", task, "--agent", agent, "--board", "nano", "--out", tmp_path)
    setting = re.search(r"--set (budget=\d+)", refusal(*words))[1]
    assert 0 < learnling_json(*words, "--set", setting)["saved_bytes"] <= 480


def test_auto_shrinks_to_fit_a_users_task(tmp_path):
    task = tmp_path / "lamp.py"
    task.write_text(LAMP.replace("int(action * 0.5)", "action"))
    built = learnling_json("avr", task, "--out", tmp_path)
    assert 0 < built["saved_bytes"] <= 480
    assert built["settings"]["budget"] < 2048


def test_more_weights_fit_without_saving(tmp_path):
    words = ("--agent", "sarsa", "--set", "budget=1200", "tilings=2", "--no-save")
    assert learnling_json("avr", "arm", *words, "--out", tmp_path)["saved_bytes"] == 0


def test_code_outside_the_subset_is_refused_with_its_place(tmp_path):
    task = tmp_path / "lamp.py"
    task.write_text(LAMP)
    assert "lamp.py:6" in refusal("avr", task, "--out", tmp_path)


def test_the_agent_alone_becomes_a_library(tmp_path):
    learnling_json(*PAPER, "--library", "--out", tmp_path)
    assert list(tmp_path.rglob("library.properties"))


@pytest.mark.tier("avrdude")
def test_avrdude_writes_the_image_through_a_bootloader(tmp_path, monkeypatch):
    monkeypatch.setattr("learnling_tools.targets.avr.flash.GREETINGS", 1)
    out = tmp_path / "a: b"
    with Bootloader() as bootloader:
        built = learnling_json(*PAPER, "--out", out, "--flash", bootloader.port)
    subprocess.run(["avr-objcopy", "-Obinary", "firmware.elf", "image"], cwd=out, check=True)
    image = (out / "image").read_bytes()
    assert len(image) == built["flash_bytes"]
    assert bootloader.flash.startswith(image)


@pytest.mark.tier("avrdude")
def test_a_board_that_a_monitor_holds_is_not_flashed(tmp_path):
    with Bootloader() as bootloader, serial.Serial(bootloader.port, exclusive=True):
        blank = bytes(bootloader.flash)
        assert "it is busy" in refusal(*PAPER, "--out", tmp_path, "--flash", bootloader.port)
    assert bootloader.flash == blank


@pytest.mark.tier("avrdude")
def test_a_port_without_a_board_gets_advice(tmp_path):
    message = refusal(*PAPER, "--out", tmp_path, "--flash", tmp_path / "unplugged")
    assert "not flashed" in message
    assert "cable" in message


def test_a_robot_that_cannot_fit_is_not_sent_to_try_settings(tmp_path):
    line = refusal("avr", ROOT / "host_tests" / "cases" / "walker.py", "--out", tmp_path)
    assert "no setting helps" in line
    assert "--set" not in line
