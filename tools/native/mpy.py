"""A native module for MicroPython, in the format that its manual gives for .mpy files."""

import ast
import re
import tempfile
from array import array
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from learnling.errors import Fault

from ..translate.c_names import SUPPORT
from .zig import HERE, build, sections_of, warming

FILES = ("learnling_code.mpy", "messages")  # the module, and its faults' texts with their zeros
FORMAT = (6, 3)  # the version and the subversion, which names the table of micropython.h
# In the order of their numbers in a .mpy file's header.
ARCHITECTURES = (
    *("none", "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"),
    *("xtensa", "xtensawin", "rv32imc"),
)


class Processor(NamedTuple):
    flags: tuple[str, ...]
    pointer_bytes: int = 4


RP2040 = ("-mcpu=cortex_m0plus", "-include", "rp2040.h")  # the one chip of its kind that we know
_THUMB = (
    *("-target", "thumb-freestanding-eabi", "-fropi", "-include", "thumb.h"),
    *("-fjump-tables", "-mllvm", "-switch-to-lookup=false"),  # Thumb's lie within the code
)
PROCESSORS = {
    "armv6m": Processor((*_THUMB, *RP2040, "-mcpu=cortex_m0plus+reserve_r9")),
    **dict.fromkeys(ARCHITECTURES[5:9], Processor((*_THUMB, "-mcpu=cortex_m3+reserve_r9"))),
    "rv32imc": Processor(
        ("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+c", "-mcmodel=medany")
    ),
    "x64": Processor(("-target", "x86_64-freestanding-none", "-mcpu=baseline", "-fPIC"), 8),
}
# Its size counts against the heap, and no table may be made beside it.
_SMALL = (
    *("-Os", "-mllvm", "-inline-threshold=0", "-fno-unroll-loops", "-fomit-frame-pointer"),
    *("-mllvm", "-inline-call-penalty=10", "-mllvm", "-enable-pre=false"),
    *("-mllvm", "-simplifycfg-sink-common=false"),
    *("-ffreestanding", "-fno-builtin", "-fno-jump-tables", "-fno-vectorize", "-fno-slp-vectorize"),
    *("-fno-unwind-tables", "-fno-asynchronous-unwind-tables", "-Wl,--gc-sections", "-g"),
)
_MESSAGE_STEP = 8  # each text starts at a multiple, so most places fit one short instruction
_MODULE = (
    '-DINTERPRETER="micropython.h"',
    f"-DMESSAGE_STEP={_MESSAGE_STEP}",
    f"-Wl,-T,{HERE / 'module.ld'}",
)

_NAMES = (b"bind", b"learning")  # as micropython.h numbers them
_SMALL_INT_BITS = 31
_VIPER = 2  # the kind of code
_RELOCATED, _WITH_VARIABLES = 0x10, 0x40
_ZERO_R0, _CANCEL_R0, _FIRST_WIDE = 0x2000, 0x4040, 0xE800  # Thumb instructions
_VARIABLE_WORDS = 7
_TO_FIRMWARE, _TO_VARIABLES, _TO_NAMES, _LAST = 8, 4, 6, 0xFF  # what the loader adds to a word


def _number(value: int) -> bytes:
    """Seven bits to a byte, highest first. The last byte alone has its top bit clear."""
    septets = [value >> shift & 127 for shift in range(0, value.bit_length() or 1, 7)]
    return bytes(septet | 128 for septet in reversed(septets[1:])) + bytes(septets[:1])


def _without_false_pointers(code: bytes, symbols: list[tuple[int, str]]) -> bytes:
    """MicroPython's collector searches the code too, and keeps whatever a word there points at.

    Thumb's `movs r0, #0` is the upper half of the RAM's first 64 KB, where a robot's garbage lies.
    `eors r0, r0` does the same. The symbols $t and $d say where instructions and data begin.
    """
    halves = array("H", code[: len(code) & -2])
    marks = [(at // 2, name[:2]) for at, name in symbols if name[:2] in ("$t", "$d")]
    for (at, kind), (stop, _) in pairwise([*marks, (len(halves), "")]):
        while kind == "$t" and at < min(stop, len(halves)):
            if halves[at] == _ZERO_R0:
                halves[at] = _CANCEL_R0
            at += 2 if halves[at] >= _FIRST_WIDE else 1
    return halves.tobytes() + code[2 * len(halves) :]


def _without_messages(source: str) -> tuple[str, bytes]:
    """The C with each fault's place in a file instead of its text, and that file."""
    texts = bytearray()

    def place(fault: re.Match[str]) -> str:
        at = len(texts) // _MESSAGE_STEP
        texts.extend(ast.literal_eval("b" + fault[1]))
        texts.extend(bytes(_MESSAGE_STEP - len(texts) % _MESSAGE_STEP))
        return f"learnling_fault((const char *){at});"

    source = source.replace('#include "integers.h"', SUPPORT)
    return re.sub(r'\bFAULT\(("[^"\n]*")\);', place, source), bytes(texts)


def warming_for(architecture: str) -> AbstractContextManager[None]:
    return warming("module", *_SMALL, *PROCESSORS[architecture].flags, *_MODULE)


def write_module(source: str, architecture: str, target: Path) -> None:
    processor = PROCESSORS[architecture]
    source, messages = _without_messages(source)
    with tempfile.TemporaryDirectory() as folder:
        build(source, path := Path(folder, "module"), *_SMALL, *processor.flags, *_MODULE)
        loaded, symbols = sections_of(path)
    code = loaded.pop(".text")
    if any(loaded.values()):
        raise Fault(f"the C compiler made data outside the robot's state: {', '.join(loaded)}")
    code = _without_false_pointers(code, symbols)
    links = next(address for address, name in symbols if name == "links")
    word = processor.pointer_bytes
    pieces = [
        bytes([ord("M"), FORMAT[0], ARCHITECTURES.index(architecture) << 2 | FORMAT[1]]),
        bytes([_SMALL_INT_BITS, len(_NAMES), 0]),
        *(_number(len(name) << 1) + name + b"\0" for name in _NAMES),
        _number(len(code) << 3 | _VIPER) + code,
        _number(_RELOCATED | _WITH_VARIABLES) + _number(_VARIABLE_WORDS * word),
        bytes([_TO_FIRMWARE << 1 | 1]) + _number(links // word << 1),
        bytes([_TO_VARIABLES << 1, _TO_NAMES << 1, _LAST]),
    ]
    for name, data in zip(FILES, (b"".join(pieces), messages), strict=True):
        (target / name).write_bytes(data)
