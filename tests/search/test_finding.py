import random
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from classifiers.errors import ShiwakeError
from pipelines.analysis import screen
from pipelines.db.block_list import block
from pipelines.db.contract import AllBits
from pipelines.db.page_rows import deletions, signature_of, text_rows
from pipelines.db.tables import Page, Signature
from pipelines.search.finding import find_pages
from pipelines.search.snippets import marked, snippet
from pipelines.signatures.bloom import bits_needed, signed
from pipelines.signatures.folding import fold
from pipelines.stores.opening import open_store
from pipelines.text.extract import extract_text
from tests.search.test_index import put
from tests.support.format1 import restore

LETTERS = "abAＢß1１ \n京都寺かｶﾞ\u3099e\u0301㍿ﬁ𠮷.*\\(한\u1100\u1161"


@pytest.fixture
def store(location):
    with open_store(location, create=True) as store:
        yield store


def page(key, text, title="", **fields):
    return Page(key, key, "a.test", title, text, "", "", **fields)


def add(store, *pages):
    store.write([*map(signature_of, pages), *pages])


def found(store, query):
    return find_pages(store, query).keys


def plainly_folded(text):
    return unicodedata.normalize("NFKC", text).casefold()


def test_hits_are_those_of_a_scan_whatever_the_size_of_the_page(store):
    chance = random.Random(0)
    letters = [*LETTERS * 20, *map(chr, range(0x4E00, 0x5200))]
    texts = ["".join(chance.choices(letters, k=2**power)) for power in range(15) for _ in range(2)]
    pages = [page(str(number), text[4:], text[:4]) for number, text in enumerate(texts)]
    add(store, *pages)
    assert len(store.tally(Signature, {}, ("size",))) > 5
    folded = {each.key: plainly_folded(f"{each.title}\n{each.text}") for each in pages}
    for text in texts * 3:
        start = chance.randrange(len(text))
        if words := text[start : start + chance.randint(1, 6)].split():
            held = {key for key, whole in folded.items() if all(plainly_folded(word) in whole for word in words)}
            assert set(found(store, " ".join(words))) == held


def test_what_a_string_matches(store):
    add(
        store,
        page("visit", "京都大学と東京都庁に行きました。１８６８年、ｶﾞｲﾄﾞ。"),
        page("one", "A comet over New\n York, in the city's sky."),
        page("many", "Comets are new. York has a cometary club, at -5 C++."),
        page("part", "Cometary simplicity", "Straße"),
    )
    for query in ("京都大学", "都", "京都　東京", "1868", "86", "ガイド"):
        assert found(store, query) == ["visit"]
    assert found(store, "comets") == ["many", "one"]
    assert found(store, '"comets"') == found(store, "c++ -5") == ["many"]
    assert found(store, '"new york"') == found(store, "“NEW YORK") == ["one"]
    assert found(store, "cities") == found(store, "city’s") == ["one"]
    assert found(store, "STRASSE simplicity") == ["part"]
    assert found(store, "news") == found(store, "comet 京都") == found(store, ".*") == found(store, "\ud800") == []


def test_the_best_come_first(store):
    best_first = [
        page("f", "A subject.", "Art"),
        page("e", "A subject.", "Art of the Edo period"),
        page("d", "Art, and more art."),
        page("c", "Some words on art."),
        page("b", "A party, a party and a party.", "Party"),
        page("a", "Art art art\nA subject.", boilerplate=((0, 12),)),
    ]
    add(store, *best_first, page("1", "東京都と東京都"), page("2", "ここは京都です"))
    assert found(store, "art") == [each.key for each in best_first]
    assert found(store, "京都") == ["2", "1"]


def test_with_no_time_the_matching_titles_are_found(store):
    add(store, *(page(f"{number:03}", "tea") for number in range(250)), page("last", "A drink.", "Tea"))
    hurried, whole = find_pages(store, "tea", seconds=0), find_pages(store, "tea")
    assert (hurried.keys[0], len(hurried.keys), hurried.is_complete) == ("last", 100, False)
    assert (whole.keys[0], len(whole.keys), whole.is_complete) == ("last", 251, True)
    assert find_pages(store, "drink", seconds=0) == (["last"], True)
    assert store.values(Signature, {"bits": AllBits(bits_needed(["drink"]))}, ("key", "title")) == [("last", "tea")]


def test_it_follows_imports_edits_deletions_and_blocks(store):
    put(store, a="Green tea", b="Black tea", c="White tea")
    put(store, a="Green beans")
    assert found(store, "beans") == ["http://a.test/"]
    assert found(store, "tea") == ["http://b.test/", "http://c.test/"]
    store.write(deletions(["http://b.test/"]))
    block(store, ["c.test"])
    assert store.values(Signature, {}, ("key",)) == [("http://a.test/",)]


def test_an_upgraded_store_can_be_searched(location):
    restore("crawled", location, 18000)
    with open_store(location) as store:
        assert store.find(Signature, {}, ("key",)) == list(map(signature_of, store.find(Page, {}, ("key",))))
        assert len(found(store, '"all about tea"')) == 3


def test_a_pipeline_may_edit_a_page_after_it_was_signed():
    content = extract_text("Some text", "Secret", {})
    edited = replace(content, title="Public")
    signature, _, stored = text_rows("k", "u", "s", "", edited, *screen(content, "http://a.test/"))
    assert (signature, signature.title) == (signature_of(stored), "public")


@pytest.mark.parametrize(
    "query", ["", ' "" ', "a OR b", "tea -green", "x" * 501, " ".join(map(str, range(21)))], ids=lambda text: text[:9]
)
def test_bad_queries_are_refused(query):
    with pytest.raises(ShiwakeError):
        marked("", query)


@given(st.text(), st.data())
def test_no_signature_rules_out_a_part_of_its_text(text, data):
    folded, bits = fold(text), signed("", text).bits
    piece = folded[data.draw(st.integers(0, len(folded))) :][: data.draw(st.integers(0, 8))]
    assert all(bits[bit // 8] >> bit % 8 & 1 for bit in bits_needed([piece])[len(bits)])


@given(st.text(LETTERS, max_size=30), st.text(LETTERS.replace(" \n", ""), min_size=1, max_size=2))
@example("ﬁ㍿ｶﾞe\u0301", "ガ")
def test_marking_keeps_the_text_and_marks_the_match(text, word):
    pieces = marked(text, word)
    assert fold(text) == plainly_folded(text)
    assert "".join(pieces) == text
    assert (len(pieces) > 1) == (fold(word) in fold(text))
    assert all(fold(word) in fold(piece) for piece in pieces[1::2])


def test_a_snippet_is_of_the_best_place_in_the_main_text():
    filler = "ﬁller words " * 40
    text = f"Art menu\nA party. {filler}Only art. {filler}Modern\nＡＲＴ of 1868. {filler}"
    each = page("a", text, boilerplate=((0, 9),))
    pieces = snippet(each, "art 1868")
    assert pieces[1:4] == ["ＡＲＴ", " of ", "1868"]
    assert pieces[0] == "…words ﬁller words ﬁller words Modern " and pieces[4].endswith(("words…", "ﬁller…"))
    assert len("".join(pieces)) < 200
    assert snippet(each, "art")[0].endswith("Only ")
    assert snippet(each, "menu")[:2] == ["Art ", "menu"]
    assert snippet(page("a", "Short.", "Tea"), "tea") == ["Short."]
    assert marked("東本願寺と本願", "本願 願寺") == ["東", "本願寺", "と", "本願", ""]
