"""The C compiler that comes with learnling: Clang, inside the ziglang package."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

lazy from elftools.elf.constants import SH_FLAGS
lazy from elftools.elf.elffile import ELFFile

from learnling.errors import Fault

from ..translate.c_names import SUPPORT

HERE = Path(__file__).parent
_FLAGS = ("-std=gnu11", "-fno-sanitize=all", "-fno-stack-protector", "-w")


def build(source: str, output: Path, *flags: str) -> None:
    """Compile and link, in the folder of the output."""
    folder = output.parent
    (folder / "robot.c").write_text(source, encoding="utf-8")
    (folder / "integers.h").write_text(SUPPORT, encoding="utf-8")
    command = [sys.executable, "-m", "ziglang", "cc", *_FLAGS, f"-I{HERE}", *flags]
    done = subprocess.run(
        [*command, "robot.c", "-o", output.name],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        lines = done.stderr.splitlines() or ["it gave no reason"]
        reason = next((line for line in lines if "error" in line), lines[-1])
        raise Fault(f"the C compiler failed: {reason}")


@contextmanager
def warming(name: str, *flags: str) -> Iterator[None]:
    """For its first build the compiler makes a library of its own. It can do that meanwhile."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        pool.submit(build, "", Path(folder, name), *flags)  # the real build reports any failure
        yield


def sections_of(path: Path) -> tuple[dict[str, bytes], list[tuple[int, str]]]:
    """What an ELF file has to be loaded, and its symbols after their addresses, in order."""
    with path.open("rb") as file:
        elf: Any = ELFFile(file)
        loaded = (each for each in elf.iter_sections() if each["sh_flags"] & SH_FLAGS.SHF_ALLOC)
        tables = elf.iter_sections("SHT_SYMTAB")
        symbols = sorted(
            (each["st_value"], each.name) for at in tables for each in at.iter_symbols()
        )
        return {each.name: each.data() for each in loaded}, symbols
