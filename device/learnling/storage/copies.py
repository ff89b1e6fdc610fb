"""Checkpoints as plain files on the board."""

import os

from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING, const
from learnling.storage.checkpoint import HEADER_BYTES, MAGIC, Checkpoint
from learnling.storage.files import FOLDER, make_folder
from learnling.storage.inspection import require_header, require_readable
from learnling.storage.scanning import is_intact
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


def require_copy(path: str, start: int, header: bytes) -> None:
    """A plain file must end with its checkpoint. In a slot, more may follow."""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            theirs = file.read(HEADER_BYTES)
            intact = is_intact(theirs, file) and not (start == 0 and file.read(1))
    except OSError as error:
        raise Refusal(f"cannot read {path} ({error}): check its name")  # noqa: B904
    require_readable(theirs, intact, path)
    require_header(theirs, header, path)


def write_copy(checkpoint: Checkpoint, path: str) -> None:
    try:
        with open(path, "rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise Refusal(f"{path} exists and is not a checkpoint: choose another name")
    except OSError:
        pass  # it is new
    replace_file(path, checkpoint.sections())


def name_refused(refused: "list[str]", header: bytes) -> None:
    for path in refused[-_MOST_NAMED:]:
        try:
            require_copy(path, CHECKPOINT_AT, header)
        except Refusal as refusal:
            print(f"{refusal}. It is left in place.")
    if refused[:-_MOST_NAMED]:
        print(f"So are {len(refused) - _MOST_NAMED} more. Delete those that you no longer want.")
