"""What deploy writes, keeps and refuses, with a folder in place of the board."""

import json
import tomllib
from types import SimpleNamespace

import mpy_cross
import pytest

from learnling.errors import Fault, Refusal
from learnling.tasks import NAMES
from learnling_tools.deploy import port
from learnling_tools.deploy.file_system import FileSystem
from learnling_tools.deploy.firmware import ARCHITECTURES, Firmware
from learnling_tools.deploy.install import Changes, apply_changes, scan
from learnling_tools.deploy.modules import OLDEST_MPY_CROSS, require_sound_compiler
from learnling_tools.project.recipe import Recipe, checkpoint_of
from learnling_tools.toolchains import DEVICE_PACKAGE
from learnling_tools.wiring.board import boards
from support.commands import ROOT, learnling, learnling_json, refusal
from support.folders import contents, put

BOARDS = boards("micropython")
PACKAGE = "lib/learnling"

MACHINE_CODE = [
    f"{PACKAGE}/machine_code/{name}" for name in ("layout", "messages", "run", "state", "table")
]


def deploy(folder, *words, task="arm", board="pico"):
    return learnling_json("deploy", task, "--board", board, "--to", folder, *words)


@pytest.mark.parametrize(
    ("board", "task"),
    [(board, task) for board in BOARDS for task in NAMES if task in BOARDS[board].wiring],
)
def test_modules_are_precompiled_for_the_board(tmp_path, board, task):
    report = deploy(tmp_path, task=task, board=board)
    files = contents(tmp_path)
    assert sorted(files) == report["files"]
    assert [name for name in report["files"] if not name.endswith(".mpy")] == [
        *(MACHINE_CODE if report["native"] == "robot" else ()),
        f"{PACKAGE}/origins.json",
        f"{PACKAGE}/setup.json",
    ]
    native = {ARCHITECTURES[data[2] >> 2 & 15] for data in files.values() if data[:1] == b"M"}
    assert native == {"none", BOARDS[board].architectures[0]}


def test_only_the_needed_modules_are_copied(tmp_path):
    files = {name.removeprefix(PACKAGE) for name in deploy(tmp_path, "--agent", "paper")["files"]}
    assert {"/agents/paper.mpy", "/tasks/arm.mpy", "/parts/servo.mpy", "/robot.mpy"} <= files
    assert not {"/agents/sarsa/__init__.mpy", "/tasks/beam.mpy", "/parts/motor.mpy"} & files


def test_a_second_deploy_changes_only_what_differs(tmp_path):
    deploy(tmp_path, "--agent", "sarsa")
    assert deploy(tmp_path, "--agent", "sarsa", "--set", "lam=0.5")["written"] == [
        f"{PACKAGE}/machine_code/run",
        f"{PACKAGE}/machine_code/state",
        f"{PACKAGE}/runtime/known_runs.mpy",
        f"{PACKAGE}/setup.json",
    ]
    assert json.loads(contents(tmp_path)[f"{PACKAGE}/setup.json"])["agent_settings"] == {"lam": 0.5}
    assert f"{PACKAGE}/agents/sarsa/__init__.mpy" in deploy(tmp_path, "--agent", "paper")["removed"]


def test_own_files_and_saved_weights_stay(tmp_path):
    own = {
        "main.py": b"print('mine')",
        "boot.py": b"print('boot')",
        "lib/other.py": b"other",
        f"{PACKAGE}/tasks/mine.py": b"mine",
        f"{PACKAGE}/extra.mpy": b"extra",
        "learnling_saves/paper-arm.0": b"weights",
    }
    board, weights = tmp_path / "board", tmp_path / "trained.ckpt"
    weights.write_bytes(checkpoint_of(Recipe("arm", "paper").build()).dump())
    put(board, own)
    deploy(board, "--agent", "paper", "--load", weights)
    deploy(board, task="beam")
    assert own.items() <= contents(board).items()
    assert weights.read_bytes() not in contents(board).values()  # no Robot() had used them


def test_a_link_in_the_package_costs_nothing_that_it_points_to(tmp_path):
    board, notes = tmp_path / "board", tmp_path / "notes"
    put(notes, {"a.txt": b"mine"})
    deploy(board)
    (board / PACKAGE / "notes").symlink_to(notes)
    deploy(board, task="beam")
    assert contents(notes) == contents(board / PACKAGE / "notes") == {"a.txt": b"mine"}


def test_source_files_stop_shadowing_and_edited_ones_are_kept(tmp_path):
    edited = f"{PACKAGE}/tasks/arm.py"
    put(tmp_path, {f"{PACKAGE}/task.py": (DEVICE_PACKAGE / "task.py").read_bytes()})
    put(tmp_path, {edited: b"# edited", edited + ".old": b"# earlier"})
    assert deploy(tmp_path)["set_aside"] == {edited: edited + ".old1"}
    files = contents(tmp_path)
    assert not [name for name in files if name.endswith(".py")]
    assert (files[edited + ".old"], files[edited + ".old1"]) == (b"# earlier", b"# edited")


def test_starting_at_power_up_is_opt_in(tmp_path):
    deploy(tmp_path, "--start")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lib", "main.py"]
    deploy(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["lib"]


@pytest.mark.parametrize(
    ("present", "words", "cause"),
    [
        ("main.py", ["--start"], "your own main.py"),
        ("learnling.py", [], "would be imported instead"),
        ("learnling/task.py", [], "would be imported instead"),
        ("other.py", ["--set", "alpah=1"], "unknown setting"),
        ("other.py", ["--load", __file__], "not a learnling checkpoint"),
        ("other.py", ["--board", "pcio"], "Did you mean 'pico'"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, present, words, cause):
    put(tmp_path, {present: b"mine"})
    assert cause in refusal("deploy", "arm", "--board", "pico", "--to", tmp_path, *words)
    assert contents(tmp_path) == {present: b"mine"}


def test_a_task_that_micropython_cannot_compile_is_named(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from learnling.tasks.arm import Arm\n"
        "class Mine(Arm):\n"
        "    def note(self):\n"
        "        match self:\n"
        "            case _: pass\n"
    )
    line = refusal("deploy", path, "--board", "pico", "--to", tmp_path / "board")
    assert "mine.py" in line
    assert "line 4" in line


@pytest.mark.parametrize("trouble", ["interrupted", "garbled"])
def test_a_broken_transfer_changes_nothing(tmp_path, trouble):
    old = {f"{PACKAGE}/a": b"old", f"{PACKAGE}/b": b"old"}
    put(tmp_path, old)
    folder = FileSystem(f"{tmp_path}/")

    def on_files(method, *given):
        if method == "append" and given[0].endswith("/b"):
            if trouble == "interrupted":
                raise KeyboardInterrupt
            given = (given[0], b"AAAA")
        return getattr(folder, method)(*given)

    with pytest.raises((KeyboardInterrupt, Fault)):
        apply_changes(on_files, Changes(scan(on_files), dict.fromkeys(old, b"new")))
    assert contents(tmp_path) == old


def firmware(machine, architecture, version=(1, 25, 0), mpy=0x306):
    return Firmware("micropython", version, machine, ARCHITECTURES.index(architecture) << 10 | mpy)


@pytest.mark.parametrize(
    ("machine", "architecture", "board"),
    [
        ("Raspberry Pi Pico W with RP2040", "armv6m", "pico"),
        ("Raspberry Pi Pico2 with RP2350", "armv7emsp", "pico2"),
        ("Raspberry Pi Pico2 with RP2350-RISCV", "rv32imc", "pico2"),
        ("Generic ESP32 module with ESP32", "xtensawin", "esp32"),
        ("TinyS3 with ESP32-S3", "xtensawin", "esp32-s3"),
        ("ESP32C3 module with ESP32C3", "rv32imc", "esp32-c3"),
    ],
)
def test_a_board_is_known_by_its_own_account(machine, architecture, board):
    assert firmware(machine, architecture).check(None).name == board


@pytest.mark.parametrize(
    ("found", "board", "advice"),
    [
        (firmware("x with ESP32S3", "xtensawin"), "esp32", "use --board esp32-s3"),
        (firmware("x with STM32F405RG", "armv7emsp"), None, "--board"),
        (firmware("x with STM32F405RG", "armv7emsp"), "pico", "armv7emsp"),
        (firmware("x with RP2040", "armv6m", (2, 0, 0), 7), "pico", "mpy-cross==2.0"),
        (firmware("x with RP2040", "armv6m", (1, 25, 0), 0x206), "pico", "writes: install the"),
        (firmware("x with ESP32-S3", "xtensawin", (1, 24, 0)), None, "PWM is broken"),
        (firmware("x with ESP32C3", "rv32imc", (1, 24, 0)), None, "PWM is broken"),
    ],
)
def test_unsuitable_firmware_gets_advice(found, board, advice):
    with pytest.raises(Refusal, match=advice):
        found.check(BOARDS.get(board))


@pytest.mark.parametrize(
    ("version", "sound"), [("1.25.0", False), ("1.27.0", False), ("2.0", True)]
)
def test_the_installed_mpy_cross_is_asked_for_its_version(tmp_path, monkeypatch, version, sound):
    program = tmp_path / "mpy-cross"
    program.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo "MicroPython v{version}; emitting mpy v6.3"'
        f' || exec "{mpy_cross.mpy_cross}" "$@"\n'
    )
    monkeypatch.setattr(mpy_cross, "mpy_cross", str(program))
    require_sound_compiler.cache_clear()
    status, _, err = learnling("deploy", "arm", "--board", "esp32", "--to", tmp_path / "board")
    assert (status == 0, (tmp_path / "board").exists()) == (sound, sound)
    assert sound or "pip install 'mpy-cross>=1.28'" in err


def test_pip_installs_a_sound_mpy_cross():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (needed,) = (each for each in project["dependencies"] if each.startswith("mpy-cross>="))
    assert tuple(map(int, needed.partition(">=")[2].split("."))) >= OLDEST_MPY_CROSS


def test_the_port_is_found_only_when_there_is_no_doubt(monkeypatch):
    ports = [SimpleNamespace(device="built-in", vid=None)]
    monkeypatch.setattr(port, "comports", lambda: ports)
    assert "no board found: plug it in" in refusal("deploy", "arm", "--board", "pico")
    ports.append(SimpleNamespace(device="first", vid=0x2E8A))
    assert port.find_port(None) == "first"
    ports.append(SimpleNamespace(device="second", vid=0x303A))
    assert "(first, second): choose one with --port" in refusal("deploy", "arm")


def test_a_missing_port_gets_advice(tmp_path):
    assert "Check the cable" in refusal("deploy", "arm", "--port", tmp_path / "ttyACM0")
