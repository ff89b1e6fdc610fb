"""Build translated C for this computer or for the AVR, and call its entries."""

import struct
import subprocess

import pytest

from learnling_tools.project.user_files import defines, import_file
from learnling_tools.targets.avr.compiler import compile_firmware
from learnling_tools.targets.avr.emulator import Emulator
from learnling_tools.translate import translate, translate_instance
from learnling_tools.translate.c_names import SUPPORT

MOST_ARGUMENTS = 4
WANTED, LOW_HALF, HIGH_HALF, LETTER, FAULTED = range(10, 15)  # marks

DISPATCH = """
#include "module.h"
static int32_t call[1 + {most}];
static int32_t dispatch(void)
{{
    switch (call[0]) {{
    {cases}
    }}
    return 0;
}}
"""
ON_HOST = """
#include <stdio.h>
#include <stdlib.h>
void learnling_fault(const char *message) { printf("!%s", message); exit(0); }
int main(void)
{
    while (fread(call, sizeof call, 1, stdin))
        printf("%d\\n", dispatch());
}
"""
ON_AVR = f"""
#include "marks.h"
void learnling_fault(const FLASH char *message)
{{
    while (*message)
        io_mark({LETTER}, (uint8_t)*message++);
    for (;;)
        io_mark({FAULTED}, 0);
}}
int main(void)
{{
    for (;;) {{
        io_mark({WANTED}, (int16_t)call);
        int32_t result = dispatch();
        io_mark({LOW_HALF}, result);
        io_mark({HIGH_HALF}, result >> 16);
    }}
}}
"""


class Target:
    """`run` starts afresh, makes the calls, and lists their results; a fault's text ends it."""

    CONTEXT = ()

    def __init__(self, folder, entries, shared=None, drivers=""):
        self.names = list(entries)
        cases = []
        for number, (name, entry) in enumerate(entries.items()):
            count = sum(isinstance(argument, str) for argument in entry.arguments)
            given = [*self.CONTEXT, *(f"call[{1 + at}]" for at in range(count))]
            line = f"{name}({', '.join(given)});"
            line = f"{line} break;" if entry.result == "void" else f"return {line}"
            cases.append(f"case {number}: {line}")
        main = folder / "main.c"
        dispatch = DISPATCH.format(most=MOST_ARGUMENTS, cases="\n".join(cases))
        main.write_text(dispatch + drivers + self.MAIN)
        self.warnings = self.build([main, *self.translate(entries, shared, folder)], folder)

    def translate(self, entries, shared, folder):
        self.module = translate("module", entries, shared)
        self.source = self.module.source
        return [self.module.write(folder)]

    def packed(self, calls):
        return [
            struct.pack(f"<{1 + len(given)}i", self.names.index(name), *given).ljust(
                4 + 4 * MOST_ARGUMENTS, b"\0"
            )
            for name, *given in calls
        ]


class Host(Target):
    MAIN = ON_HOST
    FLAGS = ("-std=c99",)

    def build(self, sources, folder):
        self.program = folder / "program"
        flags = ["-pedantic", "-O1", "-Wall", "-Wextra", *self.FLAGS]
        flags += ["-fsanitize=undefined", "-fno-sanitize-recover=all"]
        built = subprocess.run(
            ["cc", *flags, *sources, "-o", self.program], capture_output=True, text=True
        )
        assert built.returncode == 0, built.stderr
        return built.stderr

    def run(self, calls):
        done = subprocess.run(
            self.program, input=b"".join(self.packed(calls)), capture_output=True, timeout=60
        )
        assert done.returncode == 0, done.stderr.decode()
        numbers, faulted, message = done.stdout.decode().partition("!")
        return [int(number) for number in numbers.split()] + [message] * bool(faulted)


class InOneStruct(Host):
    """The C of machine code."""

    FLAGS = ("-std=c11", "-Wno-unused-parameter")
    CONTEXT = ("&robot.state",)

    def translate(self, entries, shared, folder):
        instance = translate_instance(entries, shared or {})
        self.source = instance.source
        (folder / "integers.h").write_text(SUPPORT)
        (folder / "module.h").write_text(
            instance.source.replace("__attribute__((minsize))", "")
            + "__attribute__((unused)) static void breathe(State *state) { (void)state; }\n"
            + "static union { uint8_t bytes[sizeof(State)]; State state; } robot = "
            + f"{{{{{', '.join(map(str, instance.state))}}}}};\n"
        )
        return []


class Avr(Target):
    MAIN = ON_AVR

    def build(self, sources, folder):
        self.image = compile_firmware(sources, folder)
        assert self.image.flash_bytes <= 32768
        assert self.image.ram_bytes <= 2048
        return self.image.warnings

    def run(self, calls):
        waiting = iter(self.packed(calls))
        heard = {mark: [] for mark in (LOW_HALF, HIGH_HALF, LETTER, FAULTED)}

        def hear(mark, value):
            if mark == WANTED:
                for address, byte in enumerate(next(waiting), value):
                    chip.data[address] = byte
            else:
                heard[mark].append(value)

        with Emulator(self.image.elf) as chip:
            chip.listeners.append(hear)
            assert chip.run(60, lambda: heard[FAULTED] or len(heard[HIGH_HALF]) == len(calls))
        halves = zip(heard[LOW_HALF], heard[HIGH_HALF], strict=True)
        results = [high << 16 | low & 65535 for low, high in halves]
        return results + [bytes(heard[LETTER]).decode()] * bool(heard[FAULTED])


TARGETS = [
    pytest.param(Host, marks=pytest.mark.tier("cc"), id="host"),
    pytest.param(Avr, marks=pytest.mark.tier("avr-gcc", "simavr"), id="avr"),
]
# For tests that need no C of their own.
EVERY_FORM = [*TARGETS, pytest.param(InOneStruct, marks=pytest.mark.tier("cc"), id="struct")]


def class_from(folder, source):
    """The one class that the source defines, from a file, as the translator needs."""
    path = folder / "subject.py"
    path.write_text(source, encoding="utf-8")
    module = import_file(path)
    (kind,) = (each for each in vars(module).values() if defines(module, each))
    return kind
