"""The built wheel, used from outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from support.commands import ROOT

FOLDERS = {
    "device/learnling": "learnling",
    "tools": "learnling_tools",
    "boards": "learnling_boards",
    "examples": "learnling_examples",
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", source]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = (source / "dist").iterdir()
    zipfile.ZipFile(wheel).extractall(site)
    return site


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in files}


def test_it_holds_all_four_folders_and_takes_no_other_name(installed):
    tops = {path.name for path in installed.iterdir() if path.suffix != ".dist-info"}
    assert tops == set(FOLDERS.values())
    for folder, package in FOLDERS.items():
        assert files_in(installed / package) == files_in(ROOT / folder)


@pytest.mark.parametrize(
    ("line", "product"),
    [
        ("sim crawler --episodes 1 --out out", "out/episodes.csv"),
        ("sim crawler --model crawler --episodes 0 --out out", "out/robot.gif"),
        ("examples", "examples/dimmer_rig.py"),
        ("deploy arm --board pico --to out", "out/lib/learnling/robot.mpy"),
        pytest.param(
            "avr arm --board uno --out out", "out/firmware.hex", marks=pytest.mark.tier("avr-gcc")
        ),
    ],
)
def test_its_commands_work_anywhere(installed, tmp_path, line, product):
    # Without `site`, the checkout's editable install is out of reach, but the dependencies are not.
    path = os.pathsep.join([str(installed), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", "-m", "learnling_tools", *line.split()]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True)
    assert (tmp_path / product).exists()
