import pytest

from classifiers.errors import ShiwakeError
from pipelines.db.block_list import block
from pipelines.db.contract import AllOf, Delete
from pipelines.db.tables import PageTerms, TermCount
from pipelines.formats.incoming import IncomingPage
from pipelines.importing import PageImport
from pipelines.options import Options
from pipelines.search.index import SearchIndex
from pipelines.search.upkeep import STATE, IndexState
from pipelines.stores.opening import open_store
from pipelines.text.compounds import compounds
from pipelines.text.tokenizer import Tokenizer

TEXTS = {
    "a": "Green teas and a kettle. 自動意思伝達装置と緑茶の話です。",
    "b": "Black tea with xyzzy. 装置の話です。",
    "copy": "Black tea with xyzzy. 装置の話です。",
    "parked": "This domain is for sale. Buy this domain for tea.",
}


def put(store, **texts):
    pages = [
        IncomingPage("", f"http://{name}.test/", (("Content-Type", "text/plain"),), text.encode())
        for name, text in texts.items()
    ]
    PageImport(store, Options(workers=1), pytest.fail).run(pages)


@pytest.fixture
def store(location):
    with open_store(location, create=True) as store:
        put(store, **TEXTS)
        yield store


def found(index, keyword):
    return {key.split("//")[1].split(".")[0] for key in index.matching(index.keywords(keyword))}


def test_compounds_are_runs_of_nouns():
    assert list(compounds("自動意思伝達装置と、車 椅子。東京のテレビ番組 tea cup", Tokenizer())) == [
        ("自動", "意思", "伝達", "装置"),
        ("テレビ", "番組"),
    ]


def test_words_mean_and_and_signs_mean_nothing(store):
    index = SearchIndex(store, Options())
    assert (found(index, "TEA"), found(index, '"tea" AND 緑茶*'), found(index, "伝達装置")) == (
        {"a", "b"},
        {"a"},
        {"a"},
    )
    assert (index.size, index.frequencies(["装置", "自動意思伝達装置", "none"])) == (
        2,
        {"装置": 2, "自動意思伝達装置": 1},
    )
    row = index.pages(["http://a.test/"])["http://a.test/"]
    alone = dict(zip(row.terms, row.alone, strict=True))
    assert (alone["自動意思伝達装置"], alone["装置"]) == (1, 0)
    for keyword in ("tea OR kettle", "tea -green", "緑茶　－装置", "緑茶 ＯＲ 装置", "the", '"', "x" * 999):
        with pytest.raises(ShiwakeError):
            index.keywords(keyword)


def test_the_index_follows_the_pages(store):
    SearchIndex(store, Options())
    put(store, a="A kettle only.", c="More tea.")
    index = SearchIndex(store, Options())
    assert (found(index, "tea"), index.frequencies(["tea", "緑茶"])) == ({"b", "c"}, {"tea": 2})
    # As if an update had been killed half way.
    store.write([STATE.row(IndexState("", "", being_updated="x")), Delete(TermCount, {"key": "tea"})])
    assert SearchIndex(store, Options()).frequencies(["tea"]) == {"tea": 2}
    block(store, ["b.test", "copy.test"])
    assert not store.has(TermCount, {"key": "xyzzi"}) and found(SearchIndex(store, Options()), "tea") == {"c"}


def test_terms_with_signs_stay_whole(store):
    terms = ("c++", "it's", "a:b*", "$x")
    store.write([PageTerms("k", "", 4, terms, (1,) * 4, (1,) * 4)])
    assert [store.count(PageTerms, {"terms": AllOf(each)}) for each in (terms, ("c",), ("a",), ("$x", "y"))] == [
        1,
        0,
        0,
        0,
    ]
