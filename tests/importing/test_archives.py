import gzip
import hashlib

import brotli
import pytest
from urllib3.response import zstd

from classifiers.errors import ShiwakeError
from crawler.freshness.history import events_since
from pipelines.db.tables import Page, UrlRecord
from tests.importing.archives import capture, everything_in, revisit, zipped

CUT = ["Truncated: length"]


def texts(store):
    return {each.key.split("/", 2)[2]: (each.text, each.fetched_at[:4]) for each in store.find(Page, {})}


def test_codings_revisits_and_truncated_captures_in_a_wacz(store, load):
    digest = f"Payload-Digest: sha1:{hashlib.sha1(b'<p>same').hexdigest()}"
    first = [
        revisit("http://a.test/by-digest", digest),
        revisit("http://a.test/by-id", "Refers-To: <urn:1>", status=None),
        revisit(
            "http://a.test/by-date", "Refers-To-Target-URI: http://a.test/", "Refers-To-Date: 2020-01-01T00:00:00Z"
        ),
        revisit("http://a.test/two", "Etag: other", profile="server-not-modified", status=None),
        revisit("http://a.test/br", "Payload-Digest: sha1:empty", profile="server-not-modified", status=304),
        revisit("http://a.test/closed", digest, headers=["X-Robots-Tag: noai"]),
        revisit("http://a.test/orphan", "Payload-Digest: sha1:0"),
        revisit("http://a.test/odd", digest, profile="diff"),
        capture("http://a.test/whole", b"<p>wh", about=CUT, year=2022),
        capture("http://a.test/whole", b"<p>who", "Content-Length: 8", year=2023),
        capture("http://a.test/part", b"<p>pa", about=CUT, year=2022),
        capture("http://a.test/blank", year=2022, about=["Payload-Digest: sha1:empty"]),
    ]
    second = [
        capture("http://a.test/", b"<p>same", about=["Record-ID: <urn:1>", digest]),
        capture("http://a.test/br", brotli.compress(b"<p>br"), "Content-Encoding: br"),
        capture("http://a.test/zstd", zstd.compress(b"<p>zstd"), "Content-Encoding: ZSTD"),
        capture("http://a.test/two", brotli.compress(gzip.compress(b"<p>two")), "Content-Encoding: x-gzip, br"),
        capture("http://a.test/decoded", b"<p>decoded", "Content-Encoding: br"),
        capture("http://a.test/huge", brotli.compress(bytes(2**25), quality=1), "Content-Encoding: br"),
        capture("http://a.test/whole", b"<p>whole"),
        capture("http://a.test/blank", b"<p>full"),
    ]
    inner = zipped({"archive/b.warc.gz": b"".join(map(gzip.compress, second)), "pages/pages.jsonl": "{}"})
    load("a.wacz", data := zipped({"archive/a.warc": b"".join(first), "inner.wacz": inner}))
    expected = {f"a.test/{name}": (name, "2020") for name in ("zstd", "two", "decoded", "whole")}
    expected |= {f"a.test/by-{way}": ("same", "2023") for way in ("digest", "id", "date")}
    expected |= {"a.test/": ("same", "2020"), "a.test/br": ("br", "2023"), "a.test/blank": ("full", "2020")}
    assert texts(store) == expected | {"a.test/part": ("pa", "2022")}

    later = [
        revisit("http://a.test/later", digest, "Refers-To-Target-URI: http://a.test/"),
        capture("http://a.test/part", b"<p>part"),
        capture("http://a.test/zstd", b"<p>zs", about=CUT, year=2025),
    ]
    load("later.warc", b"".join(later))
    assert texts(store) == expected | {"a.test/part": ("part", "2020"), "a.test/later": ("same", "2023")}
    before = everything_in(store)
    load("renamed.zip", data)
    assert everything_in(store) == before
    with pytest.raises(ShiwakeError, match="cut short"):
        load("cut.wacz", data[:-30])


def test_archived_rules_hold_in_any_order_and_across_imports(store, load):
    def robots(host, text, **more):
        return capture(f"{host}/robots.txt", b"User-agent: *\n" + text, kind="text/plain", **more)

    paths = ["a.test/", "a.test/private", "b.test/", "c.test/", "d.test/", "e.test/", "f.test/"]
    records = [
        *(capture(f"http://{path}", b"<p>tea") for path in paths),
        robots("http://a.test", b"Disallow: /private", year=2021),
        robots("http://a.test", b"Disallow: /", year=2019),
        robots("http://a.test", b"", status=404, year=2022),
        robots("http://b.test", b"Content-Signal: ai-train=no"),
        capture("http://c.test/.well-known/tdmrep.json", b'[{"location": "/", "tdm-reservation": 1}]', kind="x/y"),
        capture("http://d.test/robots.txt", b"", "Location: https://d.test/robots.txt", status=301),
        robots("https://d.test", b"Disallow: /"),
    ]
    load("a.warc", b"".join(records))
    assert texts(store).keys() == {"a.test/", "e.test/", "f.test/"}
    assert [store.one(UrlRecord, f"http://{path}").outcome for path in paths[1:3]] == ["disallowed", "opted out"]
    load("b.warc", robots("http://e.test", b"Disallow: /") + capture("http://b.test/more", b"<p>tea"))
    assert texts(store).keys() == {"a.test/", "f.test/"}
    assert [(each.kind, each.url) for each in events_since(store, None)] == [("removed", "http://e.test/")]


@pytest.mark.parametrize("order", ["together", "licences first", "pages first"])
@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_archived_licences_hold_however_they_are_linked(store, load, order):
    def licence(path, terms, *headers, pack=bytes, kind="application/rsl+xml", **more):
        document = f'<?xml version="1.0"?><rsl><content url="/"><license>{terms}</license></content></rsl>'
        return capture(f"http://terms.test/{path}", pack(document.encode()), *headers, kind=kind, **more)

    def linking(host, path, attributes='type="application/rsl+xml"'):
        return capture(f"http://{host}/", f'<link rel=license {attributes} href="//terms.test/{path}">tea'.encode())

    refusal = "<prohibits>ai-train</prohibits>"
    licences = [
        licence("no", refusal, "Content-Encoding: br", pack=brotli.compress),
        licence("plain", refusal, kind="text/plain"),
        licence("yes", "<permits>ai-train</permits>", year=2021),
        licence("yes", refusal),
        capture("http://terms.test/moved", b"", "Location: /no", status=301),
        capture("http://terms.test/sitemap.xml", b"<urlset></urlset>", kind="text/xml"),
    ]
    pages = [
        capture("http://robots.test/robots.txt", b"License: http://terms.test/no", kind="text/plain"),
        capture("http://robots.test/", b"<p>tea"),
        capture("http://header.test/", b"tea", "Link: <//terms.test/no>; rel=license; type=application/rsl+xml"),
        *(linking(f"{path}.test", path) for path in ("no", "plain", "moved", "yes", "absent")),
        linking("ordinary.test", "no", ""),
    ]
    files = {"together": [pages + licences], "licences first": [licences, pages], "pages first": [pages, licences]}
    for records in files[order]:
        load("a.warc", b"".join(records))
    assert texts(store).keys() == {"yes.test/", "absent.test/", "ordinary.test/"}
    assert ["RSL" in each.reason for each in store.find(UrlRecord, {"outcome": "opted out"})] == [True] * 5


def test_classify_reads_each_page_of_a_file(shiwake):
    rows = [
        (f"{name}{n}", text) for name, text in (("Tea", "green tea kettle"), ("Sky", "comet orbit")) for n in range(3)
    ]
    line = '{"url": "http://%s.test/", "text": "%s %s", "labels": "%s"}\n'
    (shiwake.folder / "a.jsonl").write_text("".join(line % (name, text, name, name[:3]) for name, text in rows))
    shiwake.run("import", "a.jsonl")
    shiwake.run("train")
    (shiwake.folder / "new.jsonl").write_text(
        '{"url": "http://x.test/", "text": "green tea"}\nbad\n{"text": "comet"}\n'
    )
    (shiwake.folder / "new.warc").write_bytes(capture("http://y.test/", b"<p>comet orbit"))
    done = shiwake.run("classify", "new.jsonl", "new.warc", code=1)
    assert [each.partition(" (")[0].strip() for each in done.stdout.splitlines()] == [
        *("http://x.test/", "Tea", "new.jsonl, line 3", "Sky", "http://y.test/", "Sky")
    ]
    assert "line 2: not JSON" in done.stderr
