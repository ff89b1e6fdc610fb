"""Large checkpoints move in bulk, with the same files and the same refusals as small ones."""

import errno
from pathlib import Path

import pytest

from learnling import Refusal
from learnling.storage import bulk, files, store
from learnling.storage.copies import require_copy
from learnling.storage.inspection import require_match
from learnling.storage.tuning import Tuning
from learnling_tools.project.recipe import Recipe, checkpoint_of

SLOT = Path("learnling_saves/large.0")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store_of(kind, mark=0, **settings):
    session = Recipe("furuta", "mpc", settings).build()
    session.agent.weights[-1] = mark
    made = kind(checkpoint_of(session), Tuning(session.task, session.agent), files.Files("large"))
    made.scan()
    return made


def save(made):
    assert made.open()
    while made.write():
        pass


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 2]) + data[at + 1 :]


def variants(data):
    yield from (data, data + b"\0", store_of(store.Store, budget=9000).checkpoint.dump())
    yield from (data[:length] for length in (0, 2, 3, 4, 25, 26, 600, -4, -1))
    yield from (flipped(data, at) for at in (0, 3, 5, 24, 25, 26, 9000, len(data) - 1))


def test_a_slot_has_the_same_bytes_and_loads():
    save(store_of(store.Store, 7))
    expected = SLOT.read_bytes()
    SLOT.unlink()
    save(store_of(bulk.Store, 7))
    assert SLOT.read_bytes() == expected
    later = store_of(bulk.Store)
    later.load()
    assert later.checkpoint.agent.weights[-1] == 7


def test_each_slot_is_judged_as_it_is_byte_by_byte():
    slow, quick = store_of(store.Store), store_of(bulk.Store)
    SLOT.parent.mkdir()
    findings = set()
    for data in variants(slow.checkpoint.dump()):
        for seal in (b"\xa5", b"\xff"):
            SLOT.write_bytes(seal + b"\0" + data)
            findings.add(finding := slow.examine(0))
            assert quick.examine(0) == finding
            slow.medium.flush()
            quick.medium.flush()
    assert len(findings) == 6


def refusal_of(check, *given):
    try:
        return check(*given)
    except Refusal as refusal:
        return str(refusal)


def test_a_file_is_refused_in_the_same_words_as_its_bytes():
    checkpoint = store_of(store.Store).checkpoint
    for data in variants(checkpoint.dump()):
        Path("a").write_bytes(data)
        found = refusal_of(require_copy, "a", 0, checkpoint.header)
        assert found == refusal_of(require_match, data, checkpoint.header, "a")


def test_a_disk_that_fills_within_the_weights_leaves_the_last_save(monkeypatch):
    def sections():
        yield made.checkpoint.header
        raise OSError(errno.ENOSPC, "full")

    made = store_of(bulk.Store, 7)
    save(made)
    monkeypatch.setattr(made.checkpoint, "sections", sections)
    save(made)
    later = store_of(bulk.Store)
    assert (made.trouble, later.current, later.refused) == (store.UNWRITABLE, 0, False)
