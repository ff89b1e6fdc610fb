"""Replaces a robot's weights from a file, and keeps those from before."""

import os

from learnling.errors import Refusal
from learnling.native import TYPE_CHECKING, const
from learnling.runtime.saver import LOADING, Saver
from learnling.storage.checkpoint import HEADER_BYTES, Checkpoint
from learnling.storage.copies import replace_file, require_copy
from learnling.storage.files import path_of
from learnling.storage.store import NO_SLOT, Store

if TYPE_CHECKING:
    from typing import Any

_PIECE_WORDS = const(256)


def load_copy(saver: Saver, path: str) -> None:
    store = saver.store
    require_copy(path, 0, store.checkpoint.header)
    if store.current != NO_SLOT or saver.unsaved_ms or store.trouble:
        _keep(store, path)
    weights: Any = saver.session.agent.weights
    with open(path, "rb") as file:
        file.seek(HEADER_BYTES)
        saver.note_change()
        file.readinto(weights)  # in one call, so that Ctrl-C cannot leave a mixture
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
            replace_file(path, checkpoint.sections())
            break
    if path != incoming:
        print("the weights from before are in", path)


def _holds(path: str, checkpoint: Checkpoint) -> bool:
    header, weights, crc = checkpoint.sections()
    words = memoryview(weights)
    with open(path, "rb") as file:
        if file.read(HEADER_BYTES) != header:
            return False
        for at in range(0, len(words), _PIECE_WORDS):
            piece = bytes(words[at : at + _PIECE_WORDS])
            if file.read(len(piece)) != piece:
                return False
        return file.read(len(crc)) == crc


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
