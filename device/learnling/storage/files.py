"""The store's slots, as files."""

import os

from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from io import BufferedIOBase

FOLDER = "learnling_saves"


def path_of(name: str) -> str:
    return FOLDER + "/" + name.replace("/", "_")


def make_folder() -> None:
    if FOLDER not in os.listdir():
        os.mkdir(FOLDER)


class Files:
    """The numbered files that are there, and two more, since all of those may have to stay."""

    slot_bytes = 1 << 18
    eeprom = False

    def __init__(self, name: str) -> None:
        self.name = name.replace("/", "_")
        self.file: BufferedIOBase | None = None
        self.opened = (-1, "")
        self.byte = bytearray(1)
        self.offset = 0
        self.failed = False
        self.scan()

    def scan(self) -> int:
        self.flush()
        numbers = []
        for name in os.listdir(FOLDER) if FOLDER in os.listdir() else ():
            stem, _, end = name.rpartition(".")
            if stem == self.name and end.isdigit() and int(end) not in numbers:
                numbers.append(int(end))
        numbers.sort()
        self.slots = len(numbers) + 2
        for number in range(self.slots):
            if number not in numbers and len(numbers) < self.slots:
                numbers.append(number)
        self.numbers = numbers
        return self.slots

    def path(self, slot: int) -> str:
        return path_of(f"{self.name}.{self.numbers[slot]}")

    def ready(self) -> bool:
        return True

    def seek(self, slot: int, offset: int, mode: str) -> "BufferedIOBase":
        if not self.file or slot != self.opened[0] or mode != self.opened[1]:
            self.close()
            if mode == "wb":
                make_folder()
            self.file = open(self.path(slot), mode)  # type: ignore[assignment]  # noqa: SIM115
            self.opened = (slot, mode)
            self.offset = 0
        assert self.file
        if offset != self.offset:
            self.file.seek(offset)
        self.offset = offset + 1
        return self.file

    def read(self, slot: int, offset: int) -> int:
        try:
            return self.byte[0] if self.seek(slot, offset, "rb").readinto(self.byte) else 255
        except OSError:
            return 255

    def write(self, slot: int, offset: int, byte: int) -> None:
        self.byte[0] = byte
        try:
            if not self.failed:
                self.failed = self.seek(slot, offset, "wb").write(self.byte) != 1
        except OSError:
            self.failed = True

    def close(self) -> None:
        file, self.file = self.file, None
        try:
            if file:
                file.close()
        except OSError:
            self.failed = True

    def flush(self) -> bool:
        self.close()
        failed, self.failed = self.failed, False
        return not failed
