"""The protocol's text, as machine code keeps it."""

from hypothesis import given
from hypothesis import strategies as st

from learnling.link.phrases import compose
from learnling.storage.tuning import Tuning
from learnling_tools.native.packed_text import PackedText
from learnling_tools.project.recipe import Recipe

WORDS = st.sampled_from([b"error ", b"a", b"\0\1\x7f", b"a phrase that is longer than a copy"])


@given(st.lists(WORDS, min_size=1, max_size=30).map(b"".join), st.randoms())
def test_any_byte_can_be_read_in_any_order(text, luck):
    packed, order = PackedText(text), luck.sample(range(len(text)), min(len(text), 20))
    assert [packed[at] for at in order] == [text[at] for at in order]


def test_a_text_beyond_the_reach_of_a_copy_stays_whole():
    text = b"".join(b"%x," % (number * 7919) for number in range(700)) * 2
    packed = PackedText(text)
    assert bytes(packed[at] for at in range(len(text))) == text


def test_a_robots_phrases_lose_a_third():
    session = Recipe("beam").build()
    text, _ = compose(Tuning(session.task, session.agent))
    assert 3 * len(PackedText(text).stream) < 2 * len(text)
