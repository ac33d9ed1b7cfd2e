import zlib

from hypothesis import given
from hypothesis import strategies as st

from pipelines.db import bodies
from pipelines.db.page_rows import text_digest


@given(st.binary(), st.integers(0, 9))
def test_a_body_of_either_format_comes_back_whole(body, level):
    assert bodies.unpack(bodies.pack(body)) == bodies.unpack(zlib.compress(body, level)) == body


@given(st.text("ab茶 \t\n\r\v\f"), st.text("ab茶 \t\n\r\v\f", max_size=3))
def test_texts_have_one_digest_exactly_when_they_have_the_same_words(text, other):
    assert text_digest("", text) == text_digest("", " ".join(text.split()))
    assert (text_digest("", text) == text_digest("", other)) == (text.split() == other.split())
