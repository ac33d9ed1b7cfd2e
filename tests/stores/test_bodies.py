import zlib

from hypothesis import given
from hypothesis import strategies as st

from pipelines.db import bodies
from pipelines.db.page_rows import are_same, text_digest
from pipelines.db.tables import RawResponse


@given(st.binary(), st.integers(0, 9))
def test_a_body_of_either_format_comes_back_whole(body, level):
    assert bodies.unpack(bodies.pack(body)) == bodies.unpack(zlib.compress(body, level)) == body


@given(st.binary(max_size=1), st.binary(max_size=1))
def test_responses_are_compared_by_what_they_hold(one, other):
    old, new = RawResponse("k", 200, (), zlib.compress(one, 1)), RawResponse("k", 200, (), bodies.pack(other))
    assert are_same(old, new) == (one == other)


@given(st.text("ab茶 \t\n\r\v\f"), st.text("ab茶 \t\n\r\v\f", max_size=3))
def test_texts_have_one_digest_exactly_when_they_have_the_same_words(text, other):
    assert text_digest("", text) == text_digest("", " ".join(text.split()))
    assert (text_digest("", text) == text_digest("", other)) == (text.split() == other.split())
