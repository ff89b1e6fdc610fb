"""monitor, pull and push, against real MicroPython."""

import csv
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from learnling_tools.link.link import Report
from learnling_tools.link.view import View
from learnling_tools.project.recipe import Recipe, checkpoint_of
from support.commands import learnling, on_micropython, refusal
from support.unix_board import BOOT, MAKE_ROBOT, UnixBoard

STORED = Path(__file__).parent / "data" / "version-1.ckpt"
MONITOR = [sys.executable, "-m", "learnling_tools", "monitor", "--port"]
needs_micropython = pytest.mark.tier("micropython")


@pytest.fixture
def board(tmp_path):
    with UnixBoard(tmp_path) as board:
        board.enter(MAKE_ROBOT)
        yield board


def succeeds(*words):
    status, out, err = learnling(*words)
    assert status == 0, err
    return out


@needs_micropython
def test_push_and_pull_at_the_repl_leave_it_as_it_was(board, tmp_path):
    board.enter("mine = 6 * 7")
    board.type("robot.forget(", until="forget(")
    assert "paper on arm" in succeeds("push", STORED, "--port", board.port)
    board.type("\x01", until="exit\r\n>")  # the raw REPL, as mpremote can leave it
    succeeds("pull", tmp_path / "back.ckpt", "--port", board.port)
    assert (tmp_path / "back.ckpt").read_bytes() == STORED.read_bytes()
    assert "42 16453" in board.enter(f"{MAKE_ROBOT}; print(mine, robot.agent.weights[0])")


@needs_micropython
def test_a_learning_robot_is_watched_tuned_and_copied_and_goes_on(board, tmp_path):
    board.type("robot.learn()\r", until="episode 1 ")
    log = tmp_path / "log.csv"
    for _ in range(2):
        options = [board.port, "--csv", log, "--episodes", "2", "--set", "alpha=0.0001"]
        typed = "set gamma 0.5\nset gamma 7\n"
        done = subprocess.run([*MONITOR, *options], input=typed, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert "arm paper: learning" in done.stdout
    assert "not a value in that setting's range" in done.stdout
    rows = list(csv.DictReader(log.read_text().splitlines()))
    assert len(rows) >= 4 and all(int(row["return"]) <= 50 for row in rows)
    succeeds("pull", tmp_path / "live.ckpt", "--port", board.port)
    assert len(set(Recipe("arm", "paper", load=tmp_path / "live.ckpt").build().agent.weights)) > 1
    succeeds("push", STORED, "--port", board.port)
    board.type("", until="episode ")
    assert "Paused" in board.type("\x03")
    assert "0.0001 0.5" in board.enter("print(robot.get('alpha'), robot.get('gamma'))")


@needs_micropython
def test_the_live_view_takes_typed_commands_and_stops_what_it_started(board):
    keyboard, terminal = os.openpty()
    screen = b""
    with subprocess.Popen(
        [*MONITOR, board.port], stdin=terminal, stdout=terminal, env=os.environ | {"TERM": "xterm"}
    ) as monitor:
        try:
            for awaited, keys in (
                ("paused", b"lea\x1b[A\x1b[3~rx\x7fn\r"),
                ("episode 2 learn", b"\x03"),
            ):
                while awaited.encode() not in screen:
                    assert select.select([keyboard], [], [], 60)[0], screen
                    screen += os.read(keyboard, 4096)
                os.write(keyboard, keys)
            while monitor.poll() is None:
                if select.select([keyboard], [], [], 0.1)[0]:
                    os.read(keyboard, 4096)
        finally:
            monitor.kill()
            os.close(keyboard)
            os.close(terminal)
    assert monitor.returncode == 0
    assert "False" in board.enter("print(robot.hardware.started)")


@needs_micropython
def test_the_monitor_outlasts_the_boards_own_learn(board):
    board.type("robot.learn(2)\r", until="episode 1 ")
    with subprocess.Popen(
        [*MONITOR, board.port], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as monitor:
        assert monitor.stdout.readline()
        out, _ = monitor.communicate("pause\nget alpha\nlist\nget gamma\nquit\n", timeout=60)
    assert monitor.returncode == 0
    assert out.count("setting gamma 0.99") == 2


@needs_micropython
def test_refusals_say_what_to_do_and_change_nothing(board, tmp_path):
    other = tmp_path / "other.ckpt"
    other.write_bytes(checkpoint_of(Recipe("beam").build()).dump())
    assert "for balancer on beam" in refusal("push", other, "--port", board.port)
    assert "Did you mean 'alpha'" in refusal("monitor", "--port", board.port, "--set", "alpah=1")
    assert not list(tmp_path.glob("learnling_saves/paper-*"))
    for mistake in ("alpah=1", "gamma=7"):
        refusal("monitor", "--port", board.port, "--set", "alpha=0.5", mistake)
        assert "is 0.2" in board.enter("print('is', robot.get('alpha'))")
    board.enter("Robot.latest = None")
    assert "learnling deploy" in refusal("pull", other, "--port", board.port)


def test_files_are_checked_before_the_port_is_touched(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    port = ("--port", tmp_path / "no-port")
    assert "not a learnling checkpoint" in refusal("push", notes, *port)
    assert "choose another name" in refusal("pull", notes, *port)
    assert "choose another name" in refusal("monitor", "--csv", notes, *port)
    assert notes.read_text() == "mine"
    notes.write_text("one long line " * 20_000)
    assert "choose another name" in refusal("monitor", "--csv", notes, *port)
    assert "no board is there" in refusal("pull", tmp_path / "new.ckpt", *port)


def test_a_silent_port_is_given_up(monkeypatch):
    monkeypatch.setattr("learnling_tools.link.connection.GREETING_SECONDS", 0.01)
    master, slave = os.openpty()
    assert "no robot answers" in refusal("push", STORED, "--port", os.ttyname(slave))
    assert b"\x03" not in os.read(master, 4096)  # whatever runs there is left to run
    os.close(master)
    os.close(slave)


def test_the_curve_rises_with_the_return_and_fits_the_screen():
    view = View()
    view.reports.extend(Report(at, "learn", 1, at - 200, True) for at in range(250))
    console = Console(width=60, record=True)
    console.print(view)
    rows = [line.partition("│")[2] for line in console.export_text().splitlines() if "│" in line]
    heights = [sum(cell != " " for cell in column) for column in zip(*rows, strict=True)]
    assert heights == sorted(heights)
    assert (len(heights), heights[0], heights[-1]) == (50, 1, 10)


@pytest.mark.parametrize(("width", "height"), [(80, 12), (36, 16), (20, 5)])
def test_a_small_window_still_shows_the_typed_line(width, height):
    view = View()
    view.status, view.typed = "arm paper: learning, 250 episodes, 0 late steps", "pau"
    view.reports.extend(Report(at, "learn", 1, at, True) for at in range(250))
    console = Console(width=width, height=height, record=True)
    console.print(view)
    lines = console.export_text().splitlines()
    assert len(lines) <= height and lines[-1] == "> pau█"
    assert any("│" in line for line in lines) == (height > 5)


@needs_micropython
def test_serving_the_protocol_allocates_nothing_and_a_full_terminal_delays_nothing(tmp_path):
    script = f"""{BOOT}
import micropython, os, select, time
os.chdir({str(tmp_path)!r})
{MAKE_ROBOT}
console = robot.protocol.port
console.input = open("commands", "rb")
console.output = open("answers", "wb")
console.readable = select.poll()
console.readable.register(console.input, select.POLLIN)
robot.hardware.poll = robot.protocol.poll
robot.hardware.start()
robot.runner.order(True, 9, 1)

def episodes():
    for _ in range(2):
        robot.runner.episode()

console.room()
console.readable.ipoll(0)
micropython.heap_lock()
episodes()
micropython.heap_unlock()
console.output.close()

class Stuck:
    writes = 0

    def write(self, *_):
        self.writes += 1
        time.sleep_ms(30)

console.output = Stuck()
console.readable = select.poll()
episodes()
print(console.output.writes)
"""
    (tmp_path / "commands").write_bytes(b"list\rset alpha 0.5\rstatus\r\xff junk\rpull\r")
    assert on_micropython(tmp_path, script).splitlines()[1:] == ["1"]
    answers = (tmp_path / "answers").read_text()
    assert all(words in answers for words in ("alpha 0.5", "garbled", "data 4c4c43", "episode 1"))
