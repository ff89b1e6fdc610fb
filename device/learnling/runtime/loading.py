"""Replaces a robot's weights from a file, and keeps those from before."""

import os

from learnling.buffers import table
from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING
from learnling.runtime.saver import LOADING, Saver
from learnling.storage.checkpoint import HEADER_BYTES, Checkpoint
from learnling.storage.copies import read_copy, replace_file
from learnling.storage.files import path_of
from learnling.storage.inspection import require_match
from learnling.storage.store import NO_SLOT, Store

if TYPE_CHECKING:
    from typing import Any


def load_copy(saver: Saver, path: str) -> None:
    store = saver.store
    data = read_copy(path, 0)
    require_match(data, store.checkpoint.header, path)
    if store.current != NO_SLOT or saver.unsaved_ms or store.trouble:
        _keep(store, path)
    # One assignment, so that Ctrl-C cannot leave a mixture.
    weights: Any = saver.session.agent.weights
    saver.note_change()
    weights[:] = table("H", data[HEADER_BYTES : store.checkpoint.crc_at])
    saver.session.agent.restore()


def _keep(store: Store, incoming: str) -> None:
    """Copy the weights to a new file, unless one has them. Saves will overwrite their slots."""
    checkpoint = store.checkpoint
    files: Any = store.medium
    path = incoming
    number = 0
    while not _holds(path, checkpoint):
        path = path_of(f"{files.name}.replaced{number or ''}")
        number += 1
        try:
            os.stat(path)
        except OSError:
            replace_file(path, checkpoint.pieces())
            break
    if path != incoming:
        print("the weights from before are in", path)


def _holds(path: str, checkpoint: Checkpoint) -> bool:
    with open(path, "rb") as file:
        return all(file.read(len(piece)) == piece for piece in checkpoint.pieces())


def take_initial(saver: Saver, path: str) -> None:
    """The weights of `deploy --load` count once, and only when they have been saved."""
    store = saver.store
    try:
        load_copy(saver, path)
        saver.save_changes()
        if store.trouble:
            # Learning on from them would be undone when the next Robot() took them up again.
            saver.session.agent.forget()
            saver.carry_out(LOADING)
            raise Refusal(f"{path} cannot be saved: delete some files, then make a new Robot()")
    except Refusal as refusal:
        print(f"{refusal}. The deployed weights are not used, and are left in place.")
        return
    finally:
        store.medium.flush()
    os.remove(path)
    print("started from the deployed weights")
