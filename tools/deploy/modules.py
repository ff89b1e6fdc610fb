"""Find the device modules that a program needs, and precompile them."""

import ast
import hashlib
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import mpy_cross

import learnling
from learnling.errors import Refusal

from ..toolchains import DEVICE_PACKAGE
from .slim import slim

PACKAGE = "lib/learnling"  # on the board

# 1.25 and those before it compile viper wrongly for Xtensa or RISC-V. In 1.26 and 1.27, indexing a
# pointer can change the index, on Arm and RISC-V.
OLDEST_MPY_CROSS = (1, 28)

_LOADED = re.compile(r"((?:repl|runtime|storage|trace)\.\w+|arguments)")  # for `load`


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def source_of(module: str) -> Path | None:
    """The file of a module such as "learnling.agents.sarsa", if the device package has one."""
    top, *rest = module.split(".")
    path = DEVICE_PACKAGE.joinpath(*rest)
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return path if top == "learnling" and path.is_file() else None


def imports(source: str | bytes) -> Iterator[str]:
    """Every name that an import in this source could load as a module, even inside a function."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and (named := _LOADED.fullmatch(str(node.value))):
            yield f"learnling.{named[1]}"
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
            homes = learnling._HOMES if node.module == "learnling" else {}
            yield from (f"{node.module}.{homes.get(name.name, name.name)}" for name in node.names)
            if node.module in ("learnling", "learnling.parts"):
                yield from (f"learnling.parts.{name.name.lower()}" for name in node.names)


def needed(modules: Iterable[str]) -> list[Path]:
    """The files of these modules, of their packages, and of all that they import."""
    found: set[Path] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        path = source_of(module)
        if path and path not in found:
            found.add(path)
            waiting += [module.rpartition(".")[0], *imports(slim(path.read_bytes()))]
    return sorted(found)


def board_path(source: Path, suffix: str) -> str:
    return f"{PACKAGE}/{source.relative_to(DEVICE_PACKAGE).with_suffix(suffix).as_posix()}"


def package_files(modules: Iterable[str], architecture: str = "armv6m") -> dict[str, bytes]:
    """These modules and all that they need, precompiled, by their paths on the board."""
    return {
        board_path(path, ".mpy"): compile_module(path, architecture) for path in needed(modules)
    }


def compile_module(path: Path, architecture: str) -> bytes:
    # Line numbers would cost heap, and would not match the source after slimming.
    # The board holds the module's name anyway, but not its file's.
    name = path.parent.name if path.stem == "__init__" else path.stem
    source = slim(path.read_bytes())
    if architecture.startswith("arm"):  # the compiler then drops what is there for an ESP32
        source = source.replace("sys.platform == 'esp32'", "False")
    return precompile(source, name, architecture, "-O3")


@cache
def require_sound_compiler() -> None:
    """Asks the program itself, since pip can be overruled."""
    with mpy_cross.run("--version", stdout=subprocess.PIPE, text=True) as process:
        found = re.search(r"v([0-9]+)\.([0-9]+)", process.communicate()[0])
    if not found or (int(found[1]), int(found[2])) < OLDEST_MPY_CROSS:
        raise Refusal(
            f"mpy-cross {found[0] if found else 'of no known version'} can compile wrongly: "
            "pip install 'mpy-cross>={}.{}'".format(*OLDEST_MPY_CROSS)
        )


@cache
def precompile(source: str, name: str, architecture: str, *flags: str) -> bytes:
    require_sound_compiler()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.py").write_text(source, encoding="utf-8")
        words = (f"-march={architecture}", *flags, "-s", name, "-o", "out.mpy", "in.py")
        with mpy_cross.run(*words, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
            complaint = process.communicate()[1]
        if process.returncode:
            lines = [line.strip() for line in complaint.splitlines() if "Traceback" not in line]
            raise Refusal(f"MicroPython cannot compile {name}: {': '.join(lines)}")
        return Path(folder, "out.mpy").read_bytes()
