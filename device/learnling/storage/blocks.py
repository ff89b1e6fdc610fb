"""Moves a large slot between its file and machine code, a block at a time."""

from learnling.native import TYPE_CHECKING

if TYPE_CHECKING:
    from learnling.storage.files import Files


class Blocks:
    def __init__(self, files: "Files", block: memoryview) -> None:
        """The block is some words of the code's state."""
        self.files = files
        self.block = block

    def read(self, slot: int, offset: int) -> int:
        """Returns the count of bytes that there were."""
        try:
            file = self.files.seek(slot, offset, "rb")
            self.files.offset = -1  # it counts only single bytes
            return file.readinto(self.block)
        except OSError:
            return 0

    def write(self, slot: int, offset: int) -> None:
        files = self.files
        size = 2 * len(self.block)
        try:
            if not files.failed:
                files.failed = files.seek(slot, offset, "wb").write(self.block) != size
                files.offset = offset + size
        except OSError:
            files.failed = True
