from copy import deepcopy
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.analysis import Analyser
from pipelines.corpus.offline_analysis import content_of, rows_for
from pipelines.db.page_rows import row_of
from pipelines.db.tables import Page, PageVector, RawResponse
from pipelines.formats.incoming import IncomingPage
from pipelines.masking.masker import Masker
from pipelines.options import Options

ANALYSER, MASKER = Analyser(Options()), Masker(Options())
PLACES = [
    "<title>%s</title>",
    '<meta name="keywords" content="%s">',
    '<meta name="description" content="%s">',
    "<nav><a href=/>%s</a></nav>",
    "<h1>%s</h1>",
    "<p>%s</p>",
    '<img alt="%s">',
    "<footer><b>%s</b></footer>",
]
WORDS = ["tea", "growers", "aiko", "緑茶", "kettles"]
SECRETS = [
    "aiko.sato@growers.example.org",
    "ｚｅｎｊｉ＠ｋｅｔｔｌｅｓ．ｊｐ",
    "running [at] quokka [dot] com",
    "1-800-FLOWERS",
    "2606:4700:abcd::beef",
]


def stored(html):
    incoming = IncomingPage("", "https://tea.test/", (("Content-Type", "text/html; charset=utf-8"),), html.encode())
    rows = rows_for(incoming, content_of(incoming, ANALYSER)[0], ANALYSER)
    vector = row_of(rows, PageVector)
    record = {"vector": {"terms": vector.terms, "counts": vector.counts, "weights": vector.weights}}
    return record, row_of(rows, Page), row_of(rows, RawResponse)


def by_term(record):
    return {
        term: (count, pytest.approx(weight)) for term, count, weight in zip(*record["vector"].values(), strict=True)
    }


def test_every_text_field_is_masked_and_the_rest_stays():
    def record(address, in_url):
        return {
            "id": "0312345678",
            "site": "93.184.216.34",
            "published": "2024-05-06",
            **dict.fromkeys(("url", "canonical_url"), f"http://93.184.216.34/{in_url}"),
            **dict.fromkeys(("title", "text", "headline", "description", "license"), f"Ask {address}"),
            "author": address,
            "labels": [["People", address]],
            "predicted": [{"path": [address], "score": 0.5}],
        }

    masker, original = Masker(Options()), record("aiko@example.org", "aiko%40example.org")
    copy = deepcopy(original)
    assert masker.record(original) == record("{EMAIL}", "%7BEMAIL%7D")
    assert (original, masker.counts) == (copy, {"email": 10, "phone": 0, "ip": 0})


def test_a_tombstone_keeps_its_shape():
    tombstone = {"id": "a", "url": "http://tea.test/?tel=0312345678", "deleted": True}
    assert MASKER.record(tombstone) == tombstone | {"url": "http://tea.test/?tel=%7BPHONE%7D"}


@given(st.tuples(*[st.lists(st.sampled_from(WORDS + SECRETS), max_size=3)] * len(PLACES)))
def test_a_masked_vector_is_that_of_the_page_written_without_personal_data(contents):
    def html(kept):
        texts = ("; ".join(each for each in content if each in kept) for content in contents)
        return "".join(place % escape(text) for place, text in zip(PLACES, texts, strict=True))

    record, page, response = stored(html(WORDS + SECRETS))
    masked = MASKER.record(record, page, response)
    assert by_term(masked) == by_term(stored(html(WORDS))[0])
    assert MASKER.record(masked, page, response) == masked


@pytest.mark.parametrize(
    "tag",
    [
        "<img ALT = 'aiko&#64;quokka.org'>",
        "<img alt=aiko@quokka.org>",
        '<meta content="aiko@quokka.org" name=keywords>',
        '<script>s = \'alt="\'</script><img alt="aiko@quokka.org">',
        '<script type="application/ld+json">{"description": "aiko@quokka.org"}</script>',
    ],
)
def test_an_address_that_no_reader_sees_gives_no_terms(tag):
    record, page, response = stored(f"<p>Tea {tag}")
    assert "quokka" in by_term(record)
    assert by_term(MASKER.record(record, page, response)) == {"tea": (1, 1)}


def test_an_address_that_tags_divide_gives_no_terms():
    assert by_term(MASKER.record(*stored("<p>Tea: <b>aiko</b>@<i>quokka</i>.org"))) == {"tea": (1, 1)}


def test_what_a_pipeline_added_to_the_text_is_masked_too():
    record, page, _ = stored("<title>ben@wombat.org</title><p>Tea aiko@quokka.org")
    assert by_term(MASKER.record(record, page, stored("<p>Tea kettles")[2])) == {"tea": (1, 1)}


def test_without_its_response_a_vector_keeps_only_what_the_text_vouches_for():
    record, page, _ = stored("<p>Tea <img alt=aiko@quokka.org>")
    assert by_term(MASKER.record(record, page)) == {"tea": (1, 1)}
