import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.analysis import screen
from pipelines.text.extract import extract_html
from pipelines.text.quality import count_words, language_confidence, quality_of, repetition

ENGLISH = "The leaves are picked in May, and then they are steamed so that they keep the colour of the field. "
JAPANESE = "茶葉は五月に摘まれ、畑の色を保つために、その日のうちに蒸してから揉んで乾かされます。"


@pytest.mark.parametrize(
    ("text", "words"),
    [("", 0), ("two\nwords", 2), ("抹茶を飲む。", 4), ("「抹茶」、Green Tea 2 杯", 5), ("naïve café", 2)],
)
def test_words(text, words):
    assert count_words(text) == words


@pytest.mark.parametrize("sentence", [ENGLISH, JAPANESE])
def test_repetition_needs_no_spaces_or_lines(sentence):
    assert repetition(sentence) == 0
    assert repetition(sentence * 20) == pytest.approx(0.95, abs=0.01)


def test_a_mix_of_languages_lowers_the_confidence():
    mixed = (ENGLISH * 7)[:600] + (JAPANESE * 15)[:600]
    assert [language_confidence(mixed, code) for code in ("en", "ja", "fr", "und")] == [0.5, 0.5, 0, 0]
    assert language_confidence(JAPANESE, "ja") == language_confidence(ENGLISH * 30, "en") == 1


def test_the_share_of_links_is_of_the_main_text():
    html = f"<nav><a href=/>Home</a> <a href=/a>About</a></nav><main><p>{ENGLISH * 3}<a href=/b>{ENGLISH}</a></main>"
    assert screen(extract_html(html, "http://a.test/", {}), "").quality.link_share == pytest.approx(0.25, abs=0.01)


@given(st.text(), st.sampled_from(["en", "ja", "und"]))
def test_any_text_has_signals_in_range(text, language):
    found = quality_of(text, language, None)
    assert found.words <= found.characters == len(text)
    assert 0 <= found.repetition < 1 and 0 <= found.language_confidence <= 1
