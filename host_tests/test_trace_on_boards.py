"""`monitor --trace` and `pull --trace`, on the emulated Pico and AVR."""

import json
import subprocess
import sys
from itertools import groupby

import numpy as np
import pytest

from learnling.errors import Refusal
from learnling_tools.deploy.bundle import bundle
from learnling_tools.link.link import Link
from learnling_tools.link.tracing import Follower, columns_of, page, recall
from learnling_tools.project.recipe import Recipe
from learnling_tools.rigs import build_rig
from learnling_tools.sim.circuit import Circuit
from learnling_tools.sim.rig import Episode
from learnling_tools.targets.avr.firmware import build_firmware
from learnling_tools.targets.avr.wired import WiredEmulator
from learnling_tools.targets.pico.emulator import END, Pico
from learnling_tools.targets.pico.wired import WiredPins
from learnling_tools.trace.reading import read_trace
from learnling_tools.trace.writing import trace_to
from learnling_tools.wiring.board import board_named
from learnling_tools.wiring.plan import plan_wiring
from support.avr import Bench, Firmware, SerialChip
from support.commands import learnling, refusal
from support.serial_pico import SerialPico
from support.traces import require_same_actions
from support.unix_board import MAKE_ROBOT, UnixBoard

on_the_pico = pytest.mark.tier("pico")
on_the_avr = pytest.mark.tier("avr-gcc", "simavr")

PICO = board_named("pico", "micropython")
RAM = range(0x100, 0x900)
# It fails at its 12th step, and has a fault at the 5th step of a later episode.
CLIMBER = """
from learnling import Box, Discrete, Fault, Motor, Parameter, Task

class Climber(Task):
    name = "climber"
    parts = (Motor("motor"),)
    observations = Box((-100,), (100,), names=("slope",), units=("°",))
    actions = Discrete(2, names=("rest", "climb"))
    period_ms = 20
    PARAMETERS = (Parameter("lives", 2, 0, 100, "before the fault"),)

    def setup(self):
        self.falls = 0

    def reset(self):
        self.wait(20)
        if not self.settings.lives:
            raise Fault("there is no rope")
        self.observation[0] = -self.falls

    def step(self, action):
        self.drive.motor = 300
        self.tick()
        self.observation[0] += 1
        if self.falls == self.settings.lives and self.observation[0] == 5 - self.falls:
            raise Fault("the rope has snapped")
        self.ended = self.observation[0] == 12 - self.falls
        self.falls = min(self.falls + self.ended, 100)
        return -1 if self.ended else 0
"""


@pytest.fixture
def climber(tmp_path):
    (tmp_path / "climber.py").write_text(CLIMBER)
    return Recipe(str(tmp_path / "climber.py"), "general", {"budget": 600})


def circuit_of(recipe, board, rig=None):
    rig = rig or build_rig(recipe, {})
    rig.episodes.append(Episode(True, 1))
    prepare = rig.prepare
    rig.prepare = lambda _: (rig.episodes.append(Episode(True, 1)), prepare(rig.episodes[-1]))
    return Circuit(rig, plan_wiring(board, rig.task))


def bench(recipe):
    return Bench(recipe.build().task, 0)


def pico_for(recipe, native=True, rig=None):
    circuit = circuit_of(recipe, PICO, rig)
    return bundle(recipe, circuit.wiring, "armv6m", native), WiredPins(circuit)


class Served(Pico):
    """A stream for a Link, in the chip's own time."""

    def serve(self, preparation="pass"):
        self.execute(f"from learnling import Robot; robot = Robot(); {preparation}")
        self.typed += b"robot.serve()" + END
        self.read_until(b"OK", 5)
        return Link(self)

    def write(self, data):
        self.typed += data

    def readline(self):
        return self.read_until(b"\n", 30) + b"\n"

    def run(self, seconds):
        until = self.microseconds + 1e6 * seconds
        while self.microseconds < until:
            self.turn()


def followed(link, chip, path, order, episodes, rest_seconds=0.05):
    """As the monitor does it, but at the chip's pace."""
    reports = []
    link.on_report = reports.append
    with trace_to(path, columns_of(link)) as writer:
        follower = Follower(link, writer)
        link.ask(order)
        while len(reports) < episodes:
            if follower.fetch() <= 1 or rest_seconds > 0.1:
                chip.run(rest_seconds)
        while follower.fetch():
            pass
    assert link.ask("status")[0].endswith(" overruns 0")
    return read_trace(path), sum(report.steps + 1 for report in reports)


def require_whole(recipe, trace, rows):
    assert len(trace["step"]) == rows
    assert not trace["late"].any()
    assert not trace["dropped"].any()
    require_same_actions(recipe, trace)
    gaps = np.diff(trace["time"])[((trace["step"] > 1) & (trace["ended"] == 0))[1:]]
    assert abs(gaps - recipe.task_type().period_ms / 1000).max() < 0.0002


@on_the_pico
def test_a_pico_sends_every_step_of_twowheel_and_none_is_late(tmp_path):
    recipe = Recipe("twowheel")
    with Served(*pico_for(recipe)) as pico:
        require_whole(recipe, *followed(pico.serve(), pico, tmp_path / "t.csv", "learn 2 400", 2))


@on_the_pico
@pytest.mark.parametrize("native", [True, False])
def test_being_traced_allocates_nothing(tmp_path, climber, native):
    """A timer notes the heap before and after most of an episode."""
    watch = (
        "import gc, machine; used = [0] * 50; at = [0]\n"
        "def look(_): used[at[0]] = gc.mem_alloc(); at[0] = min(at[0] + 1, 49)\n"
        "timer = machine.Timer(period=100, callback=look)"
    )
    climber.task_file.write_text(CLIMBER.replace("12 - self", "90 - self"))
    with Served(*pico_for(climber, native, bench(climber))) as pico:
        link = pico.serve(watch)
        with trace_to(tmp_path / "t.csv", columns_of(link)) as writer:
            follower = Follower(link, writer)
            link.ask("learn 1")
            while follower.rows < 80:
                follower.fetch()
        pico.typed += b"\x03"
        pico.read_until(END + b">", 5)
        used, (last,) = json.loads(pico.execute("timer.deinit(); print([used, at])"))
    level = max((list(looks) for _, looks in groupby(used[: last + 1])), key=len)
    assert len(level) >= 14
    assert level[0] > used[0]  # so it is within the run, which holds a reserve


@on_the_avr
@pytest.mark.parametrize("task", ["beam", "twowheel"])
def test_an_avr_sends_what_it_can_and_no_step_is_late(tmp_path, task):
    recipe, uno = Recipe(task), board_named("uno", "avr")
    circuit = circuit_of(recipe, uno)
    image = build_firmware(recipe, uno, circuit.wiring, tmp_path)
    assert image.trace_rows and not image.warnings
    with WiredEmulator(image.elf, circuit) as chip:
        trace, rows = followed(Link(chip), chip, tmp_path / "t.csv", "learn 2 400", 2)
        assert chip.stack_bytes <= image.stack_bytes
    if task == "beam":
        require_whole(recipe, trace, rows)
        assert trace.failures().any()
    else:  # 100 of its rows a second are too many for the port
        assert len(trace["step"]) + trace["dropped"].sum() == rows
        assert 0 < trace["dropped"].sum() < 0.7 * rows


@on_the_avr
def test_rows_that_were_not_fetched_in_time_are_marked(tmp_path, climber):
    climber = climber.having(lives=100)
    with Firmware(tmp_path, climber).power_up(rig=bench(climber)) as chip:
        trace, rows = followed(Link(chip), chip, tmp_path / "t.csv", "learn 20", 20, 1.5)
    assert trace["dropped"].any()
    (slopes,) = trace.of_kind("input").values()
    falls = trace["step"] - slopes
    places = 13 * falls + trace["step"]
    assert (np.diff(places) == 1 + trace["dropped"][1:]).all()
    assert places[-1] == rows - 1


def require_fault_kept(port, path):
    status, out, err = learnling("pull", "--trace", path, "--port", port)
    assert status == 0, err
    assert "before a fault: the rope has snapped" in out
    assert "input slope (°) [-100 to 100]" in path.read_text()
    trace = read_trace(path)
    assert list(trace["step"][-7:]) == [11, 12, 0, 1, 2, 3, 4]
    assert trace.failures()[-6]
    assert learnling("plot", path)[0] == 0


@on_the_pico
@pytest.mark.parametrize("native", [True, False])
def test_a_pico_keeps_the_steps_before_a_fault_through_a_power_cut(tmp_path, climber, native):
    files, pins = pico_for(climber, native, bench(climber))
    with Pico(files, pins) as pico:
        with pytest.raises(Exception, match="rope"):
            pico.execute("from learnling import Robot; Robot().learn()")
        files = pico.files()
    with Pico(files, pico_for(climber, native, bench(climber))[1]) as pico:
        with pytest.raises(Exception, match="no rope"):  # before any step
            pico.execute("from learnling import Robot; Robot(lives=0).learn()")
        files = pico.files()
    with SerialPico(files) as pico:
        require_fault_kept(pico.port, tmp_path / "t.csv")


@on_the_pico
def test_a_failure_is_on_the_flash_before_the_run_ends(climber):
    with Served(*pico_for(climber, rig=bench(climber))) as pico:
        link = pico.serve()
        assert recall(link).rows == []
        link.ask("learn")
        pico.read_until(b"episode 1 ", 5)
        files = pico.files()
    with Served(files) as pico:
        kept = recall(pico.serve())
    assert ([row[2] for row in kept.rows], kept.cause) == (list(range(13)), "")


@on_the_avr
def test_an_avr_keeps_them_through_a_reset_but_not_a_power_cut(tmp_path, climber):
    firmware = Firmware(tmp_path, climber)
    with firmware.power_up(rig=bench(climber)) as chip:
        assert chip.run(5, lambda: b"snapped\r\n" in chip.received)
        ram = [chip.data[at] for at in RAM]
    with firmware.power_up(rig=bench(climber)) as chip:
        for at, byte in zip(RAM, ram, strict=True):
            chip.data[at] = byte
        Link(chip).ask("pause")
        with SerialChip(chip) as cable:
            require_fault_kept(cable.port, tmp_path / "t.csv")
    with firmware.power_up(rig=bench(climber)) as chip:
        for at, byte in zip(RAM, reversed(ram), strict=True):
            chip.data[at] = byte
        Link(chip).ask("pause")
        with SerialChip(chip) as cable:
            said = refusal("pull", "--trace", tmp_path / "t.csv", "--port", cable.port)
    assert "no failure or fault" in said
    assert len(read_trace(tmp_path / "t.csv")["step"]) > 7


@on_the_avr
def test_the_monitor_has_the_rows_up_to_a_fault(tmp_path, climber):
    notices = []
    with Firmware(tmp_path, climber).power_up(rig=bench(climber)) as chip:
        link = Link(chip)
        link.on_notice = notices.append
        with trace_to(tmp_path / "t.csv", columns_of(link)) as writer:
            follower = Follower(link, writer)
            while follower.fetch() or not notices:
                pass
        with pytest.raises(Refusal, match="whole numbers"):
            link.ask("trace x")
        assert page(link, "columns", 9999) == page(link, "cause", 65535) == []
    assert notices == ["fault the rope has snapped"]
    assert list(read_trace(tmp_path / "t.csv")["step"]) == [*range(13), *range(13), *range(5)]


@on_the_avr
def test_a_robot_that_leaves_no_room_is_built_without_and_says_so(tmp_path):
    status, out, err = learnling("avr", "twowheel", "--board", "nano", "--out", tmp_path)
    assert status == 0, err
    assert "no room for a trace" in out
    circuit = circuit_of(Recipe("twowheel"), board_named("nano", "avr"))
    with WiredEmulator(tmp_path / "firmware.elf", circuit) as chip:
        link = Link(chip)
        with pytest.raises(Refusal, match="has no trace"):
            columns_of(link)


@pytest.mark.tier("micropython")
def test_the_monitor_writes_a_trace_that_can_be_plotted(tmp_path):
    path = tmp_path / "t.csv"
    with UnixBoard(tmp_path) as board:
        board.enter(MAKE_ROBOT)
        board.type("robot.learn()\r", "episode")
        words = ("monitor", "--port", board.port, "--trace", path, "--episodes", "9")
        command = [sys.executable, "-m", "learnling_tools", *words]
        out = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    assert f"{path} has {len(read_trace(path)['step']):,} steps" in out
    assert learnling("plot", path)[0] == 0


def test_files_are_checked_before_the_port_is_touched(tmp_path):
    notes = tmp_path / "notes.csv"
    notes.write_text("a,b\n")
    for command in ("monitor", "pull"):
        assert "is not a trace" in refusal(command, "--trace", notes)
    assert "a file each" in refusal("pull", tmp_path / "x", "--trace", tmp_path / "x")
    assert "a file each" in refusal("monitor", "--csv", tmp_path / "x", "--trace", tmp_path / "x")
    assert "--trace FILE" in refusal("pull")
