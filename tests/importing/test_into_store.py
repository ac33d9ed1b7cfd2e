import gzip
from itertools import permutations

import pytest

from classifiers.errors import ShiwakeError
from pipelines.corpus.selection import find_categories
from pipelines.db.tables import Listing, ListingSource, Outcome, Page, RawResponse, UrlRecord
from pipelines.labels.page_labels import labels_of
from tests.importing.archives import capture, everything_in, filed
from tests.support.web import page, redirect

SHEET = "url,category\na.test,Food\nb.test,Food/Green Tea\nc.test,Arts\n"
on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@on_sqlite
def test_an_archive_gives_its_latest_pages_and_twice_is_once(store, load):
    packed = gzip.compress(b"<p>new")
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    sent = ("Transfer-Encoding: chunked", "Content-Encoding: gzip", "Set-Cookie: a=b")
    records = [
        capture("http://a.test/", b"<p>old"),
        capture("http://a.test/", chunked, *sent, year=2022),
        capture("http://a.test/", b"<p>between", year=2021),
        capture("http://private.test/", b"<p>open"),
        capture("http://private.test/", b"<p>closed", "X-Robots-Tag: noai", year=2021),
        capture("http://gone.test/", b"<p>gone", status=404),
        capture("http://a.test/picture", b"GIF", kind="image/gif"),
        capture("http://a.test/huge", gzip.compress(bytes(6 * 2**20)), "Content-Encoding: gzip"),
    ]
    load("a.warc.gz", data := b"".join(map(gzip.compress, records)))
    assert [(each.text, each.fetched_at) for each in store.find(Page, {})] == [("new", "2022-01-01T00:00:00Z")]
    assert store.one(RawResponse, "http://a.test/").headers == (("Content-Type", "text/html"),)
    before = everything_in(store)
    load("a.warc.gz", data)
    assert everything_in(store) == before


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@on_sqlite
def test_a_cut_archive_keeps_its_whole_records(store, load, pack):
    last = capture("http://b.test/", str(list(range(999))).encode())
    with pytest.raises(ShiwakeError, match="1 problem"):
        load("a.warc", pack(capture("http://a.test/", b"<p>tea") + last)[:-50])
    assert [each.key for each in store.find(Page, {})] == ["http://a.test/"]


ARCHIVE = (
    capture("https://a.test/", b"<p>tea")
    + capture("http://a.test/", b"", "Location: https://a.test/", status=301)
    + capture("http://c.test/", b"<p>art")
)


@pytest.mark.parametrize("files", list(permutations([("a.csv", SHEET), ("a.warc", ARCHIVE)])), ids=range(2))
@on_sqlite
def test_archived_pages_take_their_listings_labels(store, load, files):
    for file in files:
        load(*file)
    labels = labels_of(store, {each.key: each.site for each in store.find(Page, {})})
    assert {key: (each.paths, each.source, store.one(UrlRecord, key).depth) for key, each in labels.items()} == {
        "https://a.test/": ((("Food",),), "listed", 0),
        "http://c.test/": ((("Arts",),), "listed", 0),
    }
    assert [each.key for each in store.find(UrlRecord, {"outcome": Outcome.QUEUED})] == ["http://b.test/"]


@on_sqlite
def test_a_subtree_and_where_it_hangs(store, load):
    with pytest.raises(ShiwakeError, match="try Food/Green Tea"):
        load("a.csv", SHEET, subtree=("Food", "Tee"))
    assert not store.has(ListingSource, {})
    load("a.csv", SHEET, subtree=("food",))
    assert filed(store) == {"http://a.test/": ("Food",), "http://b.test/": ("Green Tea",)}
    with pytest.raises(ShiwakeError, match="--under"):
        load("b.csv", "d.test,Jazz")
    load("b.csv", "d.test,Jazz", under=("Music",))
    assert filed(store)["http://d.test/"] == ("Music", "Jazz")
    before = everything_in(store)
    load("a.csv", SHEET, subtree=("food",))
    assert everything_in(store) == before


def test_listings_are_removed_only_when_asked_and_by_a_sound_file(store, load, caplog, tmp_path):
    caplog.set_level("INFO", "shiwake")
    load("ann/links.csv", SHEET)
    load("bob/links.csv", "url,category\nd.test,Jazz\n")
    load("copy/links.csv", SHEET)
    load("ann/links.csv", "url,category\na.test,Food\n")
    assert store.count(Listing, {}) == 4 and "Kept 2 listings" in caplog.text
    with pytest.raises(ShiwakeError, match="1 problem"):
        load("ann/links.csv", "url,category\na.test,Food\nb.test,\n", replace=True)
    with pytest.raises(ShiwakeError, match=r"bob/links\.csv.*--in-place-of"):
        load("links.csv", "url,category\ne.test,Pop\n", replace=True)
    assert len(filed(store)) == 4
    load("ann/links.csv", "url,category,title\na.test,Food,Tea\n", replace=True)
    assert {(each.path, each.title) for each in store.find(Listing, {})} == {(("Food",), "Tea"), (("Jazz",), "")}
    load("links.csv", "url,category\ne.test,Pop\n", replace=True, in_place_of=str(tmp_path / "bob/links.csv"))
    assert filed(store).keys() == {"http://a.test/", "http://e.test/"} and store.count(UrlRecord, {}) == 2


def test_an_older_line_keeps_the_newer_page_unless_asked(store, load):
    line = '{"url": "http://a.test/", "text": "%s", "fetched_at": "%s-01-01"}'
    load("new.jsonl", line % ("new", 2024))
    load("old.jsonl", line % ("old", 2020))
    assert store.one(Page, "http://a.test/").text == "new"
    load("old.jsonl", line % ("old", 2020), replace=True)
    assert store.one(Page, "http://a.test/").text == "old"


def test_a_name_has_one_spelling(store, load):
    load("a.csv", "url,category\na.test,ｽﾎﾟｰﾂ/ＰＣ\nb.test,スポーツ/PC\nc.test,スホ\u309aーツ/PC\n")
    load("a.jsonl", '{"url": "http://d.test/", "text": "x", "labels": [["ｽﾎﾟｰﾂ", "PC"]]}')
    assert set(filed(store).values()) == {("スポーツ", "PC")} == set(find_categories(store, ["ｽﾎﾟｰﾂ/ＰＣ"]))


@pytest.mark.usefixtures("on_each_store")
def test_import_then_crawl_then_export(shiwake, web):
    tea = web.site("tea", {"/old": redirect("/"), "/": page("green tea", "/in"), "/in": page("sencha leaves")})
    (shiwake.folder / "content.rdf.u8").write_text(
        f'<RDF><ExternalPage about="{tea.url("/old")}"><topic>Top/Food/Green_Tea</topic></ExternalPage></RDF>'
    )
    assert "Next: shiwake crawl directory" in shiwake.run("import", "content.rdf.u8", "--subtree", "Top/Food").stderr
    assert not tea.hits
    shiwake.crawl(SHIWAKE_IMPORT_REACH="loopback")
    assert {url: (row["labels"], row["label_source"]) for url, row in shiwake.export("--all").items()} == {
        tea.url(): ([["Green Tea"]], "listed"),
        tea.url("/in"): ([["Green Tea"]], "inherited"),
    }
    with shiwake.store() as store:
        assert "Open Directory Project" in store.one(ListingSource, "file:content.rdf.u8 from Top/Food").attribution
