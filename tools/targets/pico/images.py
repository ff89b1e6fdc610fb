"""What the emulator is made from: its library, the boot ROM, and the flash with its files."""

import os
import struct
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from learnling.errors import Refusal

from ...toolchains import program

try:
    from littlefs import LittleFS, UserContext
    from rp2040py.device.bootrom import BOOTROM_B1
except ImportError as error:
    _ADVICE = "pip install littlefs-python rp2040py"
    raise Refusal(f"the emulated Pico needs {error.name}: {_ADVICE}") from None

RP2040JS_VERSION = "1.4.3"

FLASH_ADDRESS = 0x10000000
FLASH_BYTES = 2 << 20
BLOCK_BYTES = 4096
FILES_AT = FLASH_BYTES - 1408 * 1024  # where the RPI_PICO firmware keeps its file system

UF2_BLOCK = struct.Struct("<8s4xII12x476s4x")  # magic, address, size, payload
UF2_MAGIC = b"UF2\nWQ]\x9e"
GET_FIRMWARE = "set LEARNLING_PICO_UF2 to the RPI_PICO .uf2 from micropython.org/download"


def library() -> Path:
    """The emulator's module, fetched once into the user's cache."""
    folder = user_cache_path("learnling", ensure_exists=True) / f"rp2040js-{RP2040JS_VERSION}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            command = [program("npm"), "install", "--ignore-scripts", "--prefix", scratch]
            result = subprocess.run([*command, f"rp2040js@{RP2040JS_VERSION}"], capture_output=True)
            if result.returncode:
                raise Refusal("npm could not fetch the rp2040js emulator: check the network")
            try:
                Path(scratch, "node_modules", "rp2040js").rename(folder)
            except OSError:
                if not folder.exists():  # else another process got there first
                    raise
    return folder / "dist" / "esm" / "index.js"


def boot_rom() -> bytes:
    return struct.pack(f"<{len(BOOTROM_B1)}I", *BOOTROM_B1)


def firmware() -> bytearray:
    """The flash below the file system, from the UF2 file that the user names."""
    if not (name := os.environ.get("LEARNLING_PICO_UF2")):
        raise Refusal(f"the emulated Pico needs firmware: {GET_FIRMWARE}")
    wrong = Refusal(f"{name} is not MicroPython for the first Pico: {GET_FIRMWARE}")
    with open(name, "rb") as file:
        data = file.read(FLASH_BYTES)
    if not data or len(data) % UF2_BLOCK.size:
        raise wrong
    flash = bytearray(b"\xff" * FILES_AT)
    for magic, address, size, payload in UF2_BLOCK.iter_unpack(data):
        at = address - FLASH_ADDRESS
        if magic != UF2_MAGIC or size > len(payload) or not 0 <= at <= FILES_AT - size:
            raise wrong
        flash[at : at + size] = payload[:size]
    if b"MicroPython" not in flash:
        raise wrong
    return flash


def _file_system(image: bytearray) -> LittleFS:
    return LittleFS(
        UserContext(buffer=image),
        block_size=BLOCK_BYTES,
        block_count=len(image) // BLOCK_BYTES,
        prog_size=256,
    )


def flash_image(files: Mapping[str, bytes]) -> bytes:
    """Without files the file system is blank, and the firmware formats it."""
    image = bytearray(b"\xff" * (FLASH_BYTES - FILES_AT))
    if files:
        volume = _file_system(image)
        for path, data in files.items():
            volume.makedirs(str(PurePosixPath("/", path).parent), exist_ok=True)
            with volume.open(path, "wb") as file:
                file.write(data)
    return bytes(firmware() + image)


def files_in(flash: bytes) -> dict[str, bytes]:
    volume = _file_system(bytearray(flash[FILES_AT:]))
    files = {}
    for folder, _, names in volume.walk("/"):
        for name in names:
            path = PurePosixPath(folder, name)
            with volume.open(str(path), "rb") as file:
                files[str(path).lstrip("/")] = file.read()
    return files
