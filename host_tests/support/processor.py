"""A native module on an emulated processor, with a stand-in for the firmware's loader and table.

It serves as the `code` of `learnling.runtime.linking`, with this interpreter's objects as
MicroPython's. So the very bytes that a board would load run against the simulated robots.
"""

import io
import struct
from array import array
from functools import partial

import unicorn
from unicorn import arm_const, riscv_const

from learnling.runtime.linking import link
from learnling.runtime.twin import Twin
from learnling_tools.deploy.machine_code import FOLDER, files_of
from learnling_tools.native.mpy import ARCHITECTURES

# Far apart, as code and data are on an ESP32-C3.
TRAPS, RAM, CODE = 0x1000_0000, 0x2000_0000, 0x0038_0004
RAM_BYTES, STACK_BYTES = 1 << 20, 4096
RETURN = 100  # the trap that ends a call
FIRST_OBJECT = 0x3000_0000

THUMB = [getattr(arm_const, f"UC_ARM_REG_{name}") for name in ("R0", "R1", "R2", "SP", "LR", "PC")]
RISC_V = [
    getattr(riscv_const, f"UC_RISCV_REG_{name}") for name in ("A0", "A1", "A2", "SP", "RA", "PC")
]


def read_number(file):
    number = 0
    while True:
        (byte,) = file.read(1)
        number = number << 7 | byte & 127
        if byte < 128:
            return number


class Processor:
    def __init__(self, module, architecture):
        self.thumb = architecture != "rv32imc"
        if self.thumb:
            self.core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
            self.core.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M3)
        else:
            self.core = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
            self.core.ctl_set_cpu_model(riscv_const.UC_CPU_RISCV32_SIFIVE_E31)  # rv32imac
        *self.arguments, self.sp, self.lr, self.pc = THUMB if self.thumb else RISC_V
        self.core.mem_map(RAM, RAM_BYTES)
        self.core.reg_write(self.sp, RAM + STACK_BYTES)  # a deeper stack meets unmapped memory
        self.free = RAM + STACK_BYTES
        self.core.mem_map(TRAPS, 4096)
        self.core.ctl_exits_enabled(True)
        self.core.ctl_set_exits([TRAPS + 4 * at for at in range(RETURN + 1)])
        self.objects, self.handles, self.globals = [], {}, {}
        self.buffers, self.places, self.depth = {}, {}, 0
        self.load(io.BytesIO(module), architecture)
        self.run(CODE)

    def allocate(self, data):
        address, self.free = self.free, self.free + len(data) + -len(data) % 16
        self.core.mem_write(address, bytes(data))
        return address

    def load(self, file, architecture):
        assert file.read(4) == bytes([77, 6, ARCHITECTURES.index(architecture) << 2 | 3, 31])
        count, constants = read_number(file), read_number(file)
        self.names = [file.read(read_number(file) // 2 + 1)[:-1].decode() for _ in range(count)]
        size = read_number(file)
        code = bytearray(file.read(size >> 3))
        assert (constants, size & 7, read_number(file)) == (0, 2, 0x50)
        table = [TRAPS + 4 * at + self.thumb for at in range(RETURN)]
        table[:3] = map(self.handle, (None, False, True))
        targets = {
            4: self.allocate(bytes(read_number(file))),
            6: self.allocate(array("H", range(count)).tobytes()),
            8: self.allocate(array("I", table).tobytes()),
        }
        while (operation := file.read(1)[0]) != 255:
            if operation & 1:
                at = 2 * read_number(file)
            struct.pack_into("<I", code, at, targets[operation >> 1] + code[at])
            at += 4
        assert not file.read()
        self.core.mem_map(CODE & -4096, 1 << 17, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self.core.mem_write(CODE, bytes(code))
        if not self.thumb:
            self.core.hook_add(
                unicorn.UC_HOOK_MEM_READ, self.read_code, None, CODE, CODE + len(code)
            )

    def read_code(self, core, access, address, size, *_):
        assert size == 4 and address % 4 == 0, "an ESP32-C3 may allow only whole words there"

    def handle(self, value):
        if type(value) is int and -(1 << 30) <= value < 1 << 30:
            return (value << 1 | 1) & 0xFFFFFFFF
        if id(value) not in self.handles:
            self.handles[id(value)] = FIRST_OBJECT + 4 * len(self.objects)
            self.objects.append(value)
        return self.handles[id(value)]

    def value(self, handle):
        if handle & 1:
            return ((handle ^ 1 << 31) - (1 << 31)) >> 1
        return self.objects[(handle - FIRST_OBJECT) // 4]

    def words(self, address, count):
        return struct.unpack(f"<{count}I", self.core.mem_read(address, 4 * count)) if count else ()

    def run(self, address, *arguments):
        core = self.core
        for register, argument in zip(self.arguments, arguments, strict=False):
            core.reg_write(register, argument)
        core.reg_write(self.lr, TRAPS + 4 * RETURN + self.thumb)
        while True:
            core.emu_start(address | self.thumb, 0)
            trap, address = (core.reg_read(self.pc) - TRAPS) // 4, core.reg_read(self.lr)
            given = [core.reg_read(register) for register in self.arguments]
            if trap == RETURN:
                return given[0]
            core.reg_write(self.arguments[0], int(self.firmware(trap, *given)) & 0xFFFFFFFF)

    def firmware(self, place, first, second, third):
        """By the places of py/nativeglue.h."""
        value = self.value
        if place == 3:
            return value(first)
        if place == 4:
            return self.handle((first ^ 1 << 31) - (1 << 31))
        if place == 9:
            return self.handle(getattr(value(first), self.names[second]))
        if place == 13:
            self.globals[self.names[first]] = second
            return 0
        if place == 16:
            return bool(value(first))
        if place == 27:
            return self.handle(value(first)(*map(value, self.words(third, second))))
        if place == 43:
            return self.handle(partial(self.call, first, *map(value, self.words(third, second))))
        assert place == 65
        return self.lend_buffer(value(first), second)

    def lend_buffer(self, lender, description):
        """It is copied in, and back out when the outermost call ends."""
        if not isinstance(lender, array):
            return False
        data = lender.tobytes()
        if id(lender) not in self.places:
            self.places[id(lender)] = self.allocate(data)
        if id(lender) not in self.buffers:
            self.buffers[id(lender)] = lender
            self.core.mem_write(self.places[id(lender)], data)
        facts = struct.pack("<3I", self.places[id(lender)], len(data), ord(lender.typecode))
        self.core.mem_write(description, facts)
        return True

    def call(self, builtin, *given):
        kind, signature, function = self.words(builtin, 3)
        assert kind == TRAPS + 4 * 81 + self.thumb
        assert signature >> 17 <= len(given) <= signature >> 1 & 65535
        outer = self.core.context_save()
        stack = self.core.reg_read(self.sp) - 32
        self.core.mem_write(stack, array("I", map(self.handle, given)).tobytes())
        self.core.reg_write(self.sp, stack)
        self.depth += 1
        try:
            return self.value(self.run(function, len(given), stack))
        finally:
            self.core.context_restore(outer)
            self.depth -= 1
            while self.buffers and not self.depth:
                key, lender = self.buffers.popitem()
                view = memoryview(lender).cast("B")
                view[:] = self.core.mem_read(self.places[key], len(view))

    def bind(self, state, entry):
        return self.call(self.globals["bind"], state, entry)


def emulated_twin(architecture, folder, blueprint, session):
    """In the place of `twin_of`."""
    files = files_of(blueprint, architecture)
    processor = Processor(files[FOLDER + "learnling_code.mpy"], architecture)
    layout = blueprint.layout | {"words": blueprint.words(4)}
    compiled = link(processor, layout, io.BytesIO(blueprint.state))
    compiled.messages = folder / "messages"
    compiled.messages.write_bytes(files[FOLDER + "messages"])
    return Twin(compiled, layout, lambda: blueprint.table, session)
