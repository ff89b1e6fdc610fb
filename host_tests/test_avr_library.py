import subprocess

import pytest

from learnling import Box
from learnling.agents import agent_class
from learnling_tools.project.recipe import Recipe
from learnling_tools.targets.avr.compiler import CHIP, HERTZ, run_tool
from learnling_tools.targets.avr.emulator import Emulator
from learnling_tools.targets.avr.library import NAME, write_library
from learnling_tools.targets.host.tape import record
from learnling_tools.translate.agent_calls import AgentCalls
from support.tiers import ARDUINO_CORE

CORE = ARDUINO_CORE / "cores/arduino"
CORE_FILES = ["main.cpp", "HardwareSerial.cpp", "HardwareSerial0.cpp", "Print.cpp", "WMath.cpp"]
CORE_FILES += ["abi.cpp", "hooks.c", "wiring.c", "wiring_analog.c", "wiring_digital.c"]
# As the core's platform.txt has them for an Uno.
FLAGS = [
    f"-mmcu={CHIP}",
    f"-DF_CPU={HERTZ}L",
    "-DARDUINO=10807",
    "-DARDUINO_AVR_UNO",
    "-Os",
    "-flto",
]
FLAGS += ["-ffunction-sections", "-fdata-sections", f"-I{CORE}"]
FLAGS += [f"-I{ARDUINO_CORE / 'variants/standard'}"]
AS_C = ["-std=gnu11"]
AS_CPP = ["-x", "c++", "-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"]
READINGS = (100, 500, 900, 300)


def compiled(source, folder, *flags):
    language = AS_C if source.suffix == ".c" else AS_CPP
    target = folder / f"{source.name}.o"
    return target, run_tool("avr-gcc", *FLAGS, *flags, *language, "-c", source, "-o", target).stderr


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    folder = tmp_path_factory.mktemp("core")
    return [compiled(CORE / name, folder)[0] for name in CORE_FILES]


def trained_paper():
    return record(Recipe("arm", "paper"), 300).agent


def two_outputs():
    inputs, outputs = Box((-500, 0), (500, 30000)), Box((-100, 0), (100, 1000))
    return agent_class("general")(inputs, outputs, 3, budget=1200)


@pytest.mark.tier("avr-gcc", "simavr", "arduino")
@pytest.mark.parametrize(
    "make_agent", [trained_paper, two_outputs, lambda: Recipe("beam").build().agent]
)
def test_the_example_sketch_acts_as_python_does(tmp_path, core, make_agent):
    agent = make_agent()
    library = write_library(agent, tmp_path)
    strict = ("-Wall", "-Wextra", "-I", library / "src")
    module, module_warnings = compiled(library / "src" / f"{NAME}.c", tmp_path, *strict)
    sketch_file = library / "examples/Learn/Learn.ino"
    sketch, sketch_warnings = compiled(sketch_file, tmp_path, *strict, "-include", "Arduino.h")
    elf = tmp_path / "sketch.elf"
    linked = run_tool("avr-gcc", *FLAGS, "-Wl,--gc-sections", module, sketch, *core, "-o", elf)
    assert module_warnings + sketch_warnings + linked.stderr == ""

    twin, box = AgentCalls(agent), agent.observations
    for at, (low, high) in enumerate(zip(box.low, box.high, strict=True)):
        twin.observation[at] = low + READINGS[at] * (high - low) // 1023
    with Emulator(elf) as chip:
        for channel, reading in enumerate(READINGS):
            chip.set_analog(channel, reading)
        twin.start()
        for _ in range(8):
            assert [int(chip.readline()) for _ in twin.action] == list(twin.action)
            twin.step(-1)


@pytest.mark.tier("cc")
def test_the_module_is_plain_c99_with_no_library_behind_it(tmp_path):
    library = write_library(Recipe("beam").build().agent, tmp_path)
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-ffreestanding"]
    run_tool("cc", *flags, "-c", library / "src" / f"{NAME}.c", "-o", tmp_path / "agent.o")
    needed = subprocess.check_output(["nm", "-u", tmp_path / "agent.o"], text=True).split()[1::2]
    assert {name.lstrip("_") for name in needed} <= {"learnling_fault"}
    lines = (library / "library.properties").read_text().splitlines()
    assert f"name={library.name}" in lines
