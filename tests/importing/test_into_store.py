import gzip
from itertools import permutations

import pytest

from classifiers.errors import ShiwakeError
from crawler.import_files import Choices, import_files
from pipelines.labels import labels_of
from pipelines.options import Options
from pipelines.stores.opening import open_store
from pipelines.stores.tables import TABLES, Entry, Listing, ListingSource, Outcome, Page, RawResponse
from tests.support.web import page, redirect

SHEET = "url,category\na.test,Food\nb.test,Food/Green Tea\nc.test,Arts\n"


def capture(url, body=b"", *headers, status=200, year=2020, kind="text/html"):
    head = "\r\n".join([f"HTTP/1.1 {status} -", f"Content-Type: {kind}", *headers, "", ""])
    block = head.encode() + body
    about = f"WARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: {year}-01-01T00:00:00Z"
    return f"WARC/1.0\r\n{about}\r\nContent-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


@pytest.fixture
def store(tmp_path):
    with open_store(str(tmp_path / "s.db"), create=True) as store:
        yield store


@pytest.fixture
def load(store, tmp_path):
    def load(name, data, **choices):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        options = Options(store=str(tmp_path / "s.db"), workers=1)
        import_files(store, options, [str(tmp_path / name)], Choices(**choices))

    return load


def everything_in(store):
    return [store.find(table, {}, ("key",)) for table in TABLES]


def filed(store):
    return {each.url: each.path for each in store.find(Listing, {})}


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
def test_archived_pages_take_their_listings_labels(store, load, files):
    for file in files:
        load(*file)
    labels = labels_of(store, {each.key: each.site for each in store.find(Page, {})})
    assert {key: (each.paths, each.source, store.one(Entry, key).depth) for key, each in labels.items()} == {
        "https://a.test/": ((("Food",),), "listed", 0),
        "http://c.test/": ((("Arts",),), "listed", 0),
    }
    assert [each.key for each in store.find(Entry, {"outcome": Outcome.QUEUED})] == ["http://b.test/"]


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


def test_a_sound_new_version_replaces_the_old(store, load):
    load("a.csv", SHEET)
    with pytest.raises(ShiwakeError, match="1 problem"):
        load("a.csv", "url,category\na.test,Food\nb.test,\n")
    assert len(filed(store)) == 3
    load("a.csv", "url,category\na.test,Drink\n")
    assert filed(store) == {"http://a.test/": ("Drink",)}
    assert store.count(Entry, {}) == 1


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
