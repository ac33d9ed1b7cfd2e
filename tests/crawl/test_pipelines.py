"""The four item pipelines, a user's own between them, and the feed."""

import json
import re
import shlex
import sqlite3
from pathlib import Path
from unittest.mock import ANY

import pytest
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from pipelines.corpus.own_pipelines import check_pipelines, keep_pipelines
from pipelines.db.notes import EDITED_BY_PIPELINES
from pipelines.db.tables import Page, PageVector, UrlRecord
from pipelines.formats.incoming import IncomingPage
from pipelines.importing import PageImport
from pipelines.options import Options
from pipelines.rebuilding import rebuild
from pipelines.stores.opening import open_store
from tests.support.sample import WORDS, sample_directory
from tests.support.shiwake import ROOT, finish, wait_until
from tests.support.web import Reply, page


def read_feed(shiwake):
    return [json.loads(line) for line in (shiwake.folder / "out.jsonl").read_text().splitlines()]


def test_pages_are_labelled_as_they_pass_and_again_at_the_end(web, shiwake):
    directory, site = sample_directory(web), web.site("s2-0")

    def late_page(hit):
        # Ask to be tried again until there is a provisional model.
        with sqlite3.connect(shiwake.location) as db:
            trained = db.execute("SELECT 1 FROM notes WHERE key = 'model'").fetchone()
        return Reply(page(WORDS["Science/Stars"]), wait=1) if trained else Reply(status=503, headers={"Retry-After": 3})

    site["/more.html"] = late_page
    shiwake.crawl(directory, "-o", "out.jsonl")
    feed, pages = {row["url"]: row for row in read_feed(shiwake)}, shiwake.export()
    assert feed.keys() == pages.keys() and len(feed) == 32
    assert all(row["provisional"] for row in feed.values()) and not any(row["provisional"] for row in pages.values())
    assert feed[site.url("/more.html")]["predicted"][0]["path"][0] == "Science"
    assert all(row["predicted"][0]["path"] == row["labels"][0] for row in pages.values())


def test_the_documented_pipeline_runs_between_two_stages(web, shiwake):
    source = re.search(r"```python.*?\n(.*?)```", (ROOT / "docs/how-to/extend.md").read_text(), re.S)[1]
    (shiwake.folder / "mine.py").write_text(source)
    a = web.site("a", {"/": page("緑茶の話です。連絡は taro@example.org まで。", "/en", title="茶")})
    a["/"] += '<meta name=author content="太郎 taro@example.org"><footer>webmaster taro@example.org</footer>'
    a["/en"] = page("This is a page about the tea that we have in the shop.")
    shiwake.crawl(web.directory({"A": [a.url()]}), ITEM_PIPELINES='{"mine.JapaneseWithoutAddresses": 150}')
    (record,) = shiwake.export("--all", "--vectors").values()
    assert "taro" not in record["text"] and "taro" not in record["vector"]["terms"]
    assert "緑茶" in record["vector"]["terms"]
    assert (record["author"], "webmaster" in record["text"]) == ("太郎", False)
    whole = shiwake.export("--no-main-text")
    assert "webmaster" in str(whole) and "taro" not in str(whole)
    shiwake.run("rebuild", ITEM_PIPELINES='{"mine.JapaneseWithoutAddresses": 150}')
    # The share of links was measured before the pipeline edited the body.
    whole[a.url()]["quality"]["link_share"] = ANY
    assert shiwake.export("--no-main-text") == whole and shiwake.export()[a.url()]["text"] == record["text"]
    assert (shiwake.entry(a.url("/en")).outcome, shiwake.entry(a.url("/en")).reason) == ("dropped", "not Japanese")


SCRUBBERS = """
from dataclasses import replace
from scrapy.exceptions import DropItem
from pipelines.text.content import Vector

class Mask:
    def open_spider(self):
        self.seen = set()

    async def process_item(self, page):
        if page.url in self.seen:
            raise DropItem("seen")
        self.seen.add(page.url)
        spans = [replace(span, text=span.text.replace(self.word, "xx")) for span in page.content.spans]
        return replace(page, content=replace(page.content, spans=tuple(spans)))

    word = "taro"

class Later(Mask):
    word = "kettle"

    async def process_item(self, page):
        if "unwanted" in page.content.text:
            raise DropItem("unwanted")
        return await super().process_item(page)

class Terms:
    def process_item(self, page):
        v = page.vector
        return replace(page, vector=Vector(*zip(*(t for t in zip(v.terms, v.counts, v.weights) if t[0] != "secret"))))
"""
SCRUBBING = '{"mine.Mask": 150, "mine.Terms": 250}'


@pytest.mark.usefixtures("on_each_store")
def test_whatever_writes_pages_runs_the_stores_pipelines_or_refuses(web, shiwake):
    def stored():
        with shiwake.store() as store:
            return store.find(Page, {}, ("key",)), store.find(PageVector, {}, ("key",))

    (shiwake.folder / "mine.py").write_text(SCRUBBERS)
    a = web.site("a", {"/": page("<b>tea</b> taro secret kettle", "/b", title="Tea"), "/b": page("unwanted leaf")})
    said = shiwake.crawl(web.directory({"A": [a.url()]}), ITEM_PIPELINES=SCRUBBING, SHIWAKE_MAX_PAGES=1).stderr
    assert f"ITEM_PIPELINES='{SCRUBBING}'" in shiwake.refuses("crawl", "directory") and a.pages == ["/"]
    shiwake.run(*shlex.split(re.search("`shiwake (.*)` goes on", said)[1]))
    before = stored()
    assert len(before[0]) == 2 and not re.search("taro", str(before)) and "secret" not in str(before[1])

    with shiwake.store() as store, pytest.raises(ShiwakeError, match="ITEM_PIPELINES"):
        next(rebuild(store, {}))
    shiwake.run("rebuild", ITEM_PIPELINES=SCRUBBING)
    assert stored() == before
    later = '{"mine.Mask": null, "mine.Later": 150, "mine.Terms": 250}'
    shiwake.run("rebuild", ITEM_PIPELINES=later)
    pages, vectors = stored()
    assert [each.text.split()[:4] for each in pages] == [["tea", "xx", "secret", "xx"]]
    assert not re.search("taro|secret|kettl", str(vectors)) and shiwake.entry(a.url("/b")).outcome == "dropped"

    lines = [{"url": f"http://z.test/{text[0]}", "text": text} for text in ("leaf secret kettle", "unwanted")]
    (shiwake.folder / "new.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with shiwake.store() as store, pytest.raises(ShiwakeError, match="Later"):
        PageImport(store, Options(), print).run([IncomingPage("", a.url(), (), b"")])
    assert "1 dropped" in shiwake.run("import", "new.jsonl", ITEM_PIPELINES=later).stderr
    pages, vectors = stored()
    assert [each.text for each in pages[1:]] == ["leaf secret xx"] and "secret" not in vectors[1].terms


def test_a_store_names_its_pipelines_and_loads_none(location):
    def given(value, priority="cmdline"):
        settings = Settings()
        settings.setmodule("crawler.settings")
        settings.set("ITEM_PIPELINES", value, priority)
        return settings

    with open_store(location, create=True) as store:
        store.write([UrlRecord("key", "url", "origin", "start"), EDITED_BY_PIPELINES.row(True)])
        with pytest.raises(ShiwakeError, match=r"ITEM_PIPELINES=\.\.\."):
            check_pipelines(given({}, "default"), store)
        keep_pipelines(given({"no.Such": 150, "no.Feed": 500}), store)
        for lacking in (given({}, "default"), given({}, "project"), given({"no.Other": 150})):
            with pytest.raises(ShiwakeError, match=re.escape("""'{"no.Such": 150}'""")):
                check_pipelines(lacking, store)
        for enough in ({}, {"no.Such": None}, {"no.Such": 160, "no.Other": 1}):
            check_pipelines(given(enough), store)


def test_each_stage_hands_on_its_own_record(web, shiwake):
    (shiwake.folder / "mine.py").write_text(
        "class A:\n def process_item(self, item):\n  print(type(item).__name__)\n  return item\n"
        + "".join(f"class {name}(A): pass\n" for name in "BCDE")
    )
    pipelines = json.dumps({f"mine.{name}": 50 + 100 * n for n, name in enumerate("ABCDE")})
    done = shiwake.crawl(web.directory({"A": [web.site("a", {"/": page("tea")}).url()]}), ITEM_PIPELINES=pipelines)
    assert done.stdout.split() == ["FetchedPage", "ParsedPage", "TokenizedPage", "LabelledPage", "dict"]


def test_an_error_in_a_pipeline_fails_the_run_and_loses_no_page(web, shiwake):
    (shiwake.folder / "mine.py").write_text(
        "class Fussy:\n def process_item(self, item):\n  assert 'bad' not in item.url\n  return item\n"
    )
    a = web.site("a", {"/": page("home", "/bad", "/good"), "*": lambda hit: page(hit.path)})
    said = shiwake.crawl(web.directory({"A": [a.url()]}), ITEM_PIPELINES='{"mine.Fussy": 250}', code=1).stderr
    assert "AssertionError" in said and len(shiwake.export()) == 2
    shiwake.crawl(ITEM_PIPELINES="{}")
    assert len(shiwake.export()) == 3


def test_a_store_that_fails_stops_the_crawl_with_nothing_falsely_done(web, shiwake):
    a = web.site("a", {"/": page("home", *(f"/{n}" for n in range(20))), "*": lambda hit: page(hit.path)})
    crawl = shiwake.start_crawl(web.directory({"A": [a.url()]}), "-o", "out.jsonl", DOWNLOAD_DELAY=0.2)
    wait_until(lambda: len(a.pages) > 3)
    with sqlite3.connect(shiwake.location) as db:
        db.execute("CREATE TRIGGER broken BEFORE INSERT ON pages BEGIN SELECT RAISE(FAIL, 'disk on fire'); END")
    assert finish(crawl, 1).stderr.strip().endswith("disk on fire")
    assert len(a.pages) < 21 and {row["url"] for row in read_feed(shiwake)} == shiwake.export().keys()
    with sqlite3.connect(shiwake.location) as db:
        db.execute("DROP TRIGGER broken")
    shiwake.crawl()
    assert len(shiwake.export()) == 21


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_feed_that_cannot_be_written_fails_the_run(web, shiwake):
    directory = web.directory({"A": [web.site("a", {"/": page("tea")}).url()]})
    arguments = ("-a", f"url={directory.url()}", "-o", "/dev/full:jsonl")
    assert "No space left" in shiwake.refuses("crawl", "directory", *arguments, DOWNLOAD_DELAY=0)
