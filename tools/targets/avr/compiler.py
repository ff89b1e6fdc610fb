"""Cross-build C for the ATmega328p, and measure the result."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from learnling.errors import Fault

from ...toolchains import program
from .stack import worst_stack

CHIP = "atmega328p"
HERTZ = 16_000_000
RAM_BYTES = 2048
DRIVERS = Path(__file__).with_name("drivers")

_FLAGS = (
    f"-mmcu={CHIP}",
    f"-DF_CPU={HERTZ}UL",
    "-std=gnu99",
    "-Os",
    "-flto",
    "-mrelax",
    "-Wall",
    "-Wextra",
    "-Wno-unused-parameter",  # every function of a signal takes its number and its pins
    "-fno-jump-tables",  # the stack analysis cannot follow them
    "-ffunction-sections",
    "-fdata-sections",
    "-Wl,--gc-sections",
    # Link even what is too large, so that a refusal can say by how much.
    "-Wl,--defsym=__TEXT_REGION_LENGTH__=0x20000,--defsym=__DATA_REGION_LENGTH__=0xfe00",
)
# These save a further 450 bytes or so, where that decides, at the cost of slower loops.
SMALLEST = ("-fno-move-loop-invariants", "-fno-tree-loop-optimize")


@dataclass(frozen=True)
class Image:
    elf: Path
    hex: Path
    flash_bytes: int
    data_bytes: int
    stack_bytes: int  # the worst that any path through the code can need
    warnings: str
    trace_rows: int = 0  # that the rest of the RAM keeps from before a failure

    @property
    def ram_bytes(self) -> int:
        return self.data_bytes + self.stack_bytes

    def address(self, variable: str) -> int:
        """Where a C variable is in the chip's data space."""
        listing = run_tool(Path(program("avr-gcc")).with_stem("avr-nm"), self.elf).stdout
        places = {line.split()[-1].partition(".")[0]: line[:8] for line in listing.splitlines()}
        return int(places[variable], 16) & 0xFFFF


def run_tool(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        lines = done.stderr.splitlines()
        cause = next(
            (line for line in lines if re.search("error|undefined|overflow", line)), " ".join(lines)
        )
        raise Fault(f"{Path(command[0]).name} failed: {cause}")
    return done


def compile_firmware(sources: Sequence[Path], folder: Path, *flags: str) -> Image:
    """Leave firmware.elf and firmware.hex in the folder."""
    compiler = Path(program("avr-gcc"))
    elf, hex_file = folder.absolute() / "firmware.elf", folder.absolute() / "firmware.hex"
    files = [*(source.absolute() for source in sources), DRIVERS / "arithmetic.S"]
    built = run_tool(compiler, *_FLAGS, *flags, "-I", DRIVERS, "-I", elf.parent, *files, "-o", elf)
    run_tool(compiler.with_stem("avr-objcopy"), "-O", "ihex", elf, hex_file)
    sizes = run_tool(compiler.with_stem("avr-size"), elf).stdout.splitlines()[1]
    text, data, zeroed = map(int, sizes.split()[:3])
    stack = worst_stack(run_tool(compiler.with_stem("avr-objdump"), "-d", elf).stdout)
    return Image(elf, hex_file, text + data, data + zeroed, stack, built.stderr)
