import zlib
from pathlib import Path

import pytest
from msgspec.structs import replace

from classifiers.errors import ShiwakeError
from crawler.freshness.history import events_since
from crawler.operations.blocking import block_hosts
from pipelines.db.contract import Delete
from pipelines.db.models import load_model
from pipelines.db.render_sources import sources_note
from pipelines.db.tables import TABLES, Held, Page, RawResponse, RulesFile, UrlRecord
from pipelines.formats.incoming import IncomingPage
from pipelines.importing import PageImport
from pipelines.learning import train_model
from pipelines.net.host_names import host_names
from pipelines.options import Options
from pipelines.search.index import SearchIndex
from pipelines.stores.opening import open_store

BOTH = ["one.example", "two.example"]


@pytest.mark.parametrize(
    "typed",
    [
        ["one.example,two.example"],
        ["one.example,", "two.example."],
        ["One.example; *.two.example\r\nwww.one.example"],
        ["ｏｎｅ．ｅｘａｍｐｌｅ、two。example"],
        ['["https://one.example:8443/", "<two.example>"]'],
    ],
)
def test_hosts_however_typed(typed):
    assert host_names(typed) == BOTH


@pytest.mark.parametrize("typed", ["", "one.example,2", "one.example&two.example", "me@one.example", "a.example/?p=1"])
def test_what_is_no_host_is_refused(typed):
    with pytest.raises(ShiwakeError):
        host_names([typed])


def test_addresses_and_international_names():
    assert host_names(["127.0.0.2,::1 http://[::2]:80/ 例え.jp"]) == ["127.0.0.2", "::1", "::2", "xn--r8jz45g.jp"]


def test_nothing_of_blocked_pages_stays(location):
    def page(host, text, label):
        return IncomingPage("", f"http://{host}/", (("Content-Type", "text/html"),), text.encode(), labels=((label,),))

    long = " ".join(f"xyzzq{number:x}" for number in range(20_000))
    gone = [page(host, f"xyzzq {host} {long}", "Tea") for host in ("one.example", "shop.two.example")]
    apps = [page(f"{host}.example", f"xyzzq from {host}", "Tea") for host in ("noted", "naming", "silent")]
    kept = [page(f"s{n}.example", f"{word} {word}{n}", word) for n, word in enumerate(["tea", "comet"] * 2)]
    options = Options(store=location, workers=1)
    with open_store(location, create=True) as store:
        PageImport(store, options, pytest.fail).run([*gone, *apps, *kept])
        train_model(store, options)
        SearchIndex(store, options)
        documents = [sources_note(["api.one.example"]), "<script>fetch('//one.example/')", "<p>", sources_note([])]
        for each, document in zip([*apps, kept[0]], documents, strict=True):
            store.write([replace(store.one(RawResponse, each.url), rendered=zlib.compress(document.encode()))])
        # A script asked the first; a run was killed before it wrote the second's entry.
        store.write([RulesFile("http://api.two.example/robots.txt", "http://api.two.example", "# xyzzq", 0)])
        store.write([Delete(UrlRecord, {"key": gone[1].url}), Held(f"{gone[0].url}category", "", "xyzzq", 1, "")])
        files = [] if "://" in location else [Path(location), Path(f"{location}-wal")]
        store.erase_deleted()
        size = sum(file.stat().st_size for file in files)

        block_hosts(store, options, BOTH)
        assert {each.key for each in store.find(Page, {})} == {each.url for each in kept}
        assert {each.url for each in events_since(store, None) if each.kind == "removed"} == {
            each.url for each in [*gone, *apps]
        }
        assert {store.one(UrlRecord, each.url).outcome for each in apps} == {"queued"}
        assert "xyzzq" not in str([store.find(table, {}) for table in TABLES])
        assert load_model(store)[0].examples == len(kept)
        assert not any(b"xyzzq" in file.read_bytes() for file in files)
        assert not files or files[0].stat().st_size < size / 2
