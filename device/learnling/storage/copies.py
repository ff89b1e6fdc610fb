"""Checkpoints as plain files on the board."""

import os

from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING, const
from learnling.storage.checkpoint import HEADER_BYTES, MAGIC, Checkpoint
from learnling.storage.files import FOLDER, make_folder
from learnling.storage.inspection import require_match, stated_size
from learnling.storage.store import CHECKPOINT_AT

if TYPE_CHECKING:
    from collections.abc import Iterable

_MOST_NAMED = const(2)


def replace_file(path: str, data: "bytes | Iterable[bytes]") -> None:
    """Whatever goes wrong, an older file of that name stays whole."""
    draft = path + ".part"
    try:
        if path.startswith(FOLDER + "/"):
            make_folder()
        with open(draft, "wb") as file:
            for piece in (data,) if isinstance(data, bytes) else data:
                file.write(piece)
        os.rename(draft, path)
    except OSError as error:
        try:
            os.remove(draft)
        except OSError:
            pass
        raise Refusal(f"cannot write {path} ({error}): check its folder, or make room")  # noqa: B904


def read_copy(path: str, start: int) -> bytes:
    """A plain file must end with its checkpoint. In a slot, more may follow."""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            data = file.read(HEADER_BYTES)
            if len(data) < HEADER_BYTES or not data.startswith(MAGIC):
                return data
            size = min(stated_size(data) + (start == 0), os.stat(path)[6])
            return data + file.read(size - HEADER_BYTES)
    except OSError as error:
        raise Refusal(f"cannot read {path} ({error}): check its name")  # noqa: B904
    except MemoryError:
        raise Refusal(f"{path} is foreign: it is too large for this board")  # noqa: B904


def write_copy(checkpoint: Checkpoint, path: str) -> None:
    try:
        with open(path, "rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise Refusal(f"{path} exists and is not a checkpoint: choose another name")
    except OSError:
        pass  # it is new
    replace_file(path, checkpoint.pieces())  # the heap may have no room for the whole


def name_refused(refused: "list[str]", header: bytes) -> None:
    for path in refused[-_MOST_NAMED:]:
        try:
            require_match(read_copy(path, CHECKPOINT_AT), header, path)
        except Refusal as refusal:
            print(f"{refusal}. It is left in place.")
    if refused[:-_MOST_NAMED]:
        print(f"So are {len(refused) - _MOST_NAMED} more. Delete those that you no longer want.")
