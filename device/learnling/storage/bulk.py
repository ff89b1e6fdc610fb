"""A store in files for many weights. Byte by byte, Python would take ten seconds over a save."""

from learnling.native import TYPE_CHECKING
from learnling.storage import store
from learnling.storage.checkpoint import DAMAGED, HEADER_BYTES, SOUND
from learnling.storage.scanning import is_intact
from learnling.storage.store import CHECKPOINT_AT, NO_SLOT, OPEN

if TYPE_CHECKING:
    from io import BufferedIOBase
    from typing import Any


class Store(store.Store):
    """It keeps the name, by which machine code knows the store that it was made from."""

    medium: "Any"

    def file_at(self, slot: int, offset: int, mode: str) -> "BufferedIOBase":
        file: BufferedIOBase = self.medium.seek(slot, offset, mode)
        self.medium.offset = -1  # it counts only single bytes
        return file

    def examine(self, slot: int) -> int:
        if self.medium.read(slot, 0) != OPEN:
            try:
                file = self.file_at(slot, CHECKPOINT_AT, "rb")
                if file.read(HEADER_BYTES) == self.checkpoint.header:
                    return SOUND if is_intact(self.checkpoint.header, file) else DAMAGED
            except OSError:
                return DAMAGED
        return super().examine(slot)  # which then ends within the header

    def load(self) -> None:
        if self.current != NO_SLOT:
            agent: Any = self.checkpoint.agent
            self.file_at(self.current, CHECKPOINT_AT + HEADER_BYTES, "rb").readinto(agent.weights)
            agent.restore()

    def write(self) -> bool:
        if self.offset != CHECKPOINT_AT:
            return super().write()
        files = self.medium
        try:
            if not files.failed:
                file = self.file_at(self.spare, CHECKPOINT_AT, "wb")
                written = sum(file.write(each) for each in self.checkpoint.sections())
                files.failed = written != self.checkpoint.size
                files.offset = CHECKPOINT_AT + written
        except OSError:
            files.failed = True
        self.offset = self.tuning_at
        return True
