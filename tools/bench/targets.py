"""The cost of a subject's step on each target that is installed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from learnling.errors import Fault, Refusal

from ..deploy.machine_code import files_of
from ..deploy.modules import compile_module, imports, package_files
from ..native.library import twin_of
from ..native.robots import agent_blueprint
from ..sim.player import Player
from ..toolchains import DEVICE_PACKAGE, program
from .subjects import Subject
lazy from ..targets.avr.replay import replay
lazy from ..targets.pico.emulator import Pico
lazy from .bare import bare_calls_us

GUESTS = [Path(__file__).with_name(name) for name in ("stopwatch.py", "float_sarsa.py")]
ROUNDS = 5  # on a shared processor; an emulator needs just one
AVR_MHZ = 16

# Each defines `make`, which gives an agent that is machine code.
_HOST_CODE = """
from types import SimpleNamespace
from learnling.runtime.twin import LEARNER
from learnling_tools.native.library import twin_of
from learnling_tools.native.robots import agent_blueprint
def make(make=make):
    agent = make()
    assert not twin_of(agent_blueprint(agent), SimpleNamespace(agent=agent)).hasten(LEARNER)
    return agent
"""
BOARD_CODE = """
from learnling.runtime.installation import FOLDER, MACHINE_CODE, import_from, read
from learnling.runtime.linking import link, stand_in
def make():
    layout = read(MACHINE_CODE + "layout")
    with open(FOLDER + MACHINE_CODE + "state", "rb") as state:
        agent = link(import_from(MACHINE_CODE, "learnling_code"), layout, state)
    for name, value in stand_in(agent, layout, agent).items():
        setattr(agent, name, value)
    agent.learning = True
    return agent
"""

Cost = dict[str, float]  # mean_us, worst_us, and memory where the target knows it


def timing_source(subject: Subject, rounds: int) -> str:
    shape = f"{Player(subject.agent).width}, {subject.agent.observations.size}"
    measure = f"stopwatch.measure(make, open('tape', 'rb').read(), {shape}, {rounds})"
    return f"{subject.source}\nimport stopwatch\nprint({measure})"


def cost_from(output: str) -> Cost:
    return dict(zip(("mean_us", "worst_us"), json.loads(output), strict=True))


def on_interpreter(command: str, subject: Subject) -> Cost:
    path = os.pathsep.join(map(str, (DEVICE_PACKAGE.parent, GUESTS[0].parent)))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tape").write_bytes(subject.tape)
        done = subprocess.run(
            [command, "-c", timing_source(subject, ROUNDS)],
            cwd=folder,
            env=os.environ | {"MICROPYPATH": path, "PYTHONPATH": path},
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise Fault(f"{subject.label} failed on {command}: {done.stderr or done.stdout}")
    return cost_from(done.stdout)


def on_this_computer(subject: Subject) -> Cost:
    twin_of(agent_blueprint(subject.agent), subject)  # so that building it is not timed
    return on_interpreter(sys.executable, replace(subject, source=subject.source + _HOST_CODE))


def _on_pico(subject: Subject, files: dict[str, bytes]) -> Cost:
    source = timing_source(subject, 1)
    files |= package_files(["learnling.buffers", *imports(source)]) | {"tape": bytes(subject.tape)}
    files |= {f"{path.stem}.mpy": compile_module(path, "armv6m") for path in GUESTS}
    with Pico(files) as pico:
        memory = pico.heap_taken_by(f"{subject.source}\nagent = make()")
    with Pico(files) as pico:  # afresh, since a large agent may not fit twice
        return cost_from(pico.execute(source)) | {"bytes": memory}


def on_pico(subject: Subject) -> Cost:
    """The agent's machine code, called from MicroPython."""
    files = files_of(agent_blueprint(subject.agent), "armv6m")
    return _on_pico(replace(subject, source=BOARD_CODE), files)


def on_bare_pico(subject: Subject) -> Cost:
    calls_us = bare_calls_us(subject)
    return {"mean_us": fmean(calls_us), "worst_us": max(calls_us)}


def on_avr(subject: Subject) -> Cost:
    try:
        played = replay(subject.agent, subject.tape)
    except Refusal:
        return {}  # too large for the chip
    return {
        "mean_us": played.mean_step_cycles / AVR_MHZ,
        "worst_us": played.max_step_cycles / AVR_MHZ,
        "bytes": played.ram_bytes,
    }


TARGETS: dict[str, Callable[[Subject], Cost]] = {
    "cpython": lambda subject: on_interpreter(sys.executable, subject),
    "native": on_this_computer,
    "micropython": lambda subject: on_interpreter(program("micropython"), subject),
    "pico": on_pico,
    "pico-viper": lambda subject: _on_pico(subject, {}),
    "pico-bare": on_bare_pico,
    "avr": on_avr,
}
INTERPRETERS = {"native": "cpython", "pico": "pico-viper"}  # where the plain Python of each runs


def installed() -> list[str]:
    present = {
        "cpython": True,
        "native": True,
        "micropython": shutil.which("micropython"),
        "pico": os.environ.get("LEARNLING_PICO_UF2"),
        "avr": shutil.which("avr-gcc") and shutil.which("simavr"),
    }
    return [name for name in TARGETS if present[name.partition("-")[0]]]
