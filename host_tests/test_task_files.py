"""Files that no command, or no board, can take: each gets one clear line."""

import re
from pathlib import Path

import pytest

from learnling.agents import agent_class
from learnling_tools.project.agents import agent_names
from learnling_tools.project.beside import Modules
from learnling_tools.project.declarations import MOST_SETTINGS
from learnling_tools.project.imports import CUT_DOWN
from learnling_tools.project.nesting import DEEPEST
from learnling_tools.targets.pico.emulator import Pico
from support.commands import ROOT, learnling, learnling_json, refusal
from support.robots import power_up

TASK = (ROOT / "examples" / "dimmer.py").read_text().replace("Discrete, ", "Discrete, Parameter, ")
RIG = (ROOT / "examples" / "dimmer_rig.py").read_text().replace("episodes = 10", "episodes = 1")

SIM = "sim mine.py --episodes 0"
DEPLOY = "deploy mine.py --board pico --to out"
READ_THE_RIG = [SIM, "check mine.py", "settings mine.py"]
EVERY_COMMAND = [
    *READ_THE_RIG,
    *(f"{SIM} --runtime {runtime}" for runtime in ("micropython", "pico", "avr")),
    DEPLOY,
    "avr mine.py --out out",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learnling_tools.check.trial.STEPS", 10)
    write(TASK)
    write(RIG, "mine_rig.py")


def write(text, name="mine.py", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


def with_lines(lines):
    """The task, with these from line 28 on, inside a method that every step calls."""
    indented = "".join(f"        {line}\n" for line in lines.split("\n"))
    return TASK.replace("        return error\n", indented + "        return error\n")


def with_settings(names):
    settings = "".join(f"Parameter({name!r}, 1, 0, 9, ''), " for name in names)
    return TASK.replace("    period_ms", f"    PARAMETERS = ({settings})\n    period_ms")


def missing_imports(source):
    write(source)
    return [(line, name) for _, line, name in Modules(Path("mine.py")).missing_imports()]


def refused_by(commands, words):
    for command in commands:
        line = refusal(*command.split())
        assert words in line, command
        assert len(line.replace(str(Path.cwd()), "")) < 220
        assert not Path("out").exists()


def accepted_by(commands):
    for command in commands:
        status, out, err = learnling(*command.split())
        assert status == 0, (command, out, err)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shape", ["# 20 °C\n{}", "{}# 20 °C\n", "{}UNIT = '°C'\n"])
def test_a_file_in_another_encoding_is_refused(encoding, shape):
    write(shape.format(RIG), "mine_rig.py", encoding)
    refused_by(READ_THE_RIG, "mine_rig.py is not UTF-8")
    write(shape.format(TASK), encoding=encoding)
    refused_by(EVERY_COMMAND, "mine.py is not UTF-8")


@pytest.mark.tier("micropython", "avr-gcc")
@pytest.mark.parametrize(
    ("top", "encoding"), [("", "utf-8-sig"), ("# coding: latin-1\n", "latin-1")]
)
def test_a_file_that_names_its_encoding_works(top, encoding):
    plain = learnling_json(*SIM.split())["runs"]
    for name, text in (("mine.py", TASK), ("mine_rig.py", RIG)):
        write(f"{top}{text}UNIT = '°C'\n".replace("\n", "\r\n"), name, encoding)
    assert learnling_json(*SIM.split(), "--runtime", "micropython")["runs"] == plain
    accepted_by([*READ_THE_RIG, DEPLOY, "avr mine.py --out out"])


NESTS = {
    "sum": lambda depth: "error = error" + " + 0" * depth,
    "signs": lambda depth: "error = " + "-" * depth + "error",
    "choices": lambda depth: "error = " + "0 if error == 999 else " * depth + "error",
    "elif": lambda depth: "if error == 999: pass" + "\nelif error == 998: pass" * depth,
}


@pytest.mark.parametrize("nest", NESTS.values(), ids=NESTS)
def test_a_task_that_nests_too_deeply_is_refused(nest):
    write(with_lines(nest(DEEPEST)))
    refused_by(EVERY_COMMAND, "nests more than 200 levels deep")
    for depth in (1500, 4000, 20_000):
        write(with_lines(nest(depth)))
        refused_by([SIM], " nests ")


@pytest.mark.tier("micropython")
@pytest.mark.parametrize("nest", NESTS.values(), ids=NESTS)
def test_every_tool_can_walk_the_deepest_task(monkeypatch, nest):
    monkeypatch.setattr("learnling_tools.commands.check.check_subset", id)  # it has its own limit
    write(with_lines(nest(DEEPEST - 6)))
    accepted_by([*READ_THE_RIG, f"{SIM} --runtime micropython", DEPLOY])


def test_the_line_that_nests_is_named():
    write(with_lines(NESTS["sum"](300)))
    refused_by([SIM], "mine.py:28: ")
    write(with_lines("error = " + "(" * 300 + "error" + ")" * 300))
    refused_by(EVERY_COMMAND, "mine.py:28: too many nested parentheses")


def test_a_rig_may_nest_as_deeply_as_python_allows():
    write(RIG + "ZERO = 0" + " + 0" * 500, "mine_rig.py")
    accepted_by([SIM])
    write(RIG + "ZERO = 0" + " + 0" * 200_000, "mine_rig.py")
    refused_by(READ_THE_RIG, "mine_rig.py nests too deeply")


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("from typing import Final", "typing"),
        ("import math, enum", "enum"),
        ("from dataclasses import dataclass", "dataclasses"),
        ("import numpy as np", "numpy"),
        ("from __future__ import annotations", "__future__"),
        ("from collections.abc import Sequence", "collections.abc"),
        ("from collections import deque, defaultdict", "collections.defaultdict"),
    ],
)
def test_an_import_that_a_board_lacks_is_refused_only_for_a_board(statement, name):
    write(TASK.replace("\n\n", f"\n{statement}\n", 1))
    words = f"mine.py: line 2: a MicroPython board has no {name}."
    refused_by([f"{SIM} --runtime micropython", f"{SIM} --runtime pico", DEPLOY], words)
    status, out, _ = learnling("check", "mine.py")
    assert status and words in out and "keeps to the integer subset" in out
    accepted_by([SIM, "settings mine.py"])


@pytest.mark.tier("avr-gcc")
def test_the_avr_needs_none_of_a_tasks_imports():
    write(TASK.replace("class D", "from typing import Final\nOPEN: Final = 90\nclass D"))
    accepted_by(["avr mine.py --out out"])


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("class A:\n def setup(self):\n  import enum", [3]),
        ("def make():\n import enum\nclass A:\n def step(self, action):\n  return make()", [2]),
        ("class A:\n def reset(self):\n  self.go()\n def go(self):\n  import enum", [5]),
        ("try:\n import enum\nexcept ValueError:\n pass", [2]),
        ("try:\n import enum\nexcept ModuleNotFoundError:\n pass", [2]),  # unknown on a board
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n import enum", [1]),
        ("try:\n import enum\nexcept (OSError, ImportError):\n pass", []),
        ("try:\n import enum\nexcept:\n pass", []),
        ("try:\n import ujson\nexcept ImportError:\n import enum", []),
        ("import sys\nif sys.implementation.name == 'cpython':\n import enum", []),
        ("def plot():\n import matplotlib\nif __name__ == '__main__':\n plot()", []),
        ("class A:\n def setup(self):\n  if ON_BOARD:\n   return\n  import enum", []),
        ("from math import *\nfrom micropython import const\nimport learnling.fixed", []),
    ],
)
def test_only_an_import_that_is_sure_to_run_counts(source, lines):
    assert [line for line, _ in missing_imports(source)] == lines


@pytest.mark.tier("micropython")
def test_a_guarded_import_works_everywhere():
    write(TASK + "try:\n    import enum\nexcept ImportError:\n    pass\n")
    accepted_by([*READ_THE_RIG, f"{SIM} --runtime micropython", DEPLOY])


@pytest.mark.tier("pico")
def test_nothing_that_a_pico_has_is_refused():
    with Pico({}) as pico:
        listed = pico.execute("help('modules')").partition("Plus")[0].split()
        modules = [name for name in listed if name[0] != "_" and "/" not in name]
        assert len(modules) > 20
        assert missing_imports(f"import {', '.join(modules)}") == []
        for module, members in CUT_DOWN.items():
            names = pico.execute(f"print(*dir(__import__('{module}')))").split()
            assert {name for name in names if name[0] != "_"} == set(members.split())


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["top speed"], "cannot carry a setting named 'top speed'"),
        (["größe"], "named 'größe'"),
        (["a\nb"], r"named 'a\nb'"),
        (["a\x01"], r"named 'a\x01'"),
        (["a=b"], "named 'a=b'"),
        ([""], "named ''"),
        ([7], "named 7"),
        (["k" * 60_000], "1 to 64 characters"),
        (["gain", "gain"], "two settings are named gain"),
        ([f"k{index}" for index in range(MOST_SETTINGS + 1)], "up to 100 settings"),
    ],
)
def test_settings_that_the_protocol_cannot_carry_are_refused(names, words):
    write(with_settings(names))
    refused_by(EVERY_COMMAND, words)


def test_settings_need_their_comma():
    write(with_settings(["gain"]).replace("''), )", "''))"))
    refused_by(EVERY_COMMAND, "PARAMETERS must be a tuple")


def test_the_protocol_carries_the_most_and_oddest_settings(monkeypatch):
    odd = "".join(map(chr, range(ord("!"), ord("~") + 1))).replace("=", "")
    names = [odd[:64], odd[64:], *(f"k{index}" for index in range(MOST_SETTINGS - 2))]
    agent = max(agent_names(), key=lambda name: len(agent_class(name).PARAMETERS))
    write(re.sub(r"Discrete\(.*", "Box((0,), (2,))", with_settings(names)))
    robot = power_up(monkeypatch, "mine.py", agent)
    robot.port.incoming += f"set {names[0]} 7\nset {names[1]} 8\nlist\n".encode()
    while robot.protocol.poll():
        pass
    told = [line.split() for line in robot.port.lines() if line.startswith("setting")][2:]
    values = {name: float(value) for _, name, value, *_ in told}
    assert (values[names[0]], values[names[1]]) == (7, 8)
    assert values == {name: robot.get(name) for name in values}
    assert len(values) == MOST_SETTINGS + len(robot.agent.PARAMETERS)
