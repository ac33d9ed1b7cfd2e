"""A page that comes again byte for byte is not analysed again, and ends as if it had been."""

import json

import pytest
from msgspec.structs import replace

from pipelines.db import bodies
from pipelines.db.contract import Update
from pipelines.db.tables import Page, RawResponse
from tests.support.web import Reply, page

LONG_AGO = "2001-01-01T00:00:00Z"
COUNTER = """
from scrapy import signals

class Counter:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect((self := cls()).scraped, signals.item_scraped)
        return self

    def scraped(self):
        print("scraped")
"""
FAIL_AFTER = """
import warnings
warnings.simplefilter("ignore")
from pipelines.db.mongo import MongoStore, StoreError

def write_run(store, collection, run, write=MongoStore._write_run):
    write(store, collection, run)
    if collection.name == "TABLE":
        raise StoreError("cut short")

MongoStore._write_run = write_run
"""


def mark_stored_pages(shiwake):
    """Only another analysis takes the author away."""
    with shiwake.store() as store:
        store.write([Update(Page, {}, {"author": "unread", "fetched_at": LONG_AGO})])


def stored(shiwake, table):
    with shiwake.store() as store:
        return {row.key.rpartition("/")[2]: row for row in store.find(table, {})}


def test_only_what_could_read_differently_is_analysed_again(shiwake, web, on_each_store):
    names = ("same", "edited", "recoded", "withdrawn", "unfollowed")
    site = web.site("shop", {f"/{name}": page(f"Green tea, and a café named {name}.") for name in names})
    shiwake.crawl(web.directory({"Tea": [site.url(f"/{name}") for name in names]}))
    mark_stored_pages(shiwake)
    site["/same"] = Reply(site["/same"], headers={"ETag": '"new"'})
    site["/edited"] += " "
    site["/recoded"] = Reply(site["/recoded"], type="text/html; charset=windows-1252")
    site["/withdrawn"] = Reply(site["/withdrawn"], headers={"X-Robots-Tag": "noai"})
    site["/unfollowed"] = Reply(site["/unfollowed"], headers={"X-Robots-Tag": "nofollow"})

    assert "stored 4 pages, 3 of them unchanged" in shiwake.run("recrawl", "--all", DOWNLOAD_DELAY=0).stderr
    pages, response = stored(shiwake, Page), stored(shiwake, RawResponse)["same"]
    assert {name: row.author for name, row in pages.items()} == {
        "same": "unread",
        **dict.fromkeys(("edited", "recoded", "unfollowed"), ""),
    }
    assert pages["same"].fetched_at > LONG_AGO and "cafÃ©" in pages["recoded"].text
    assert '"new"' in dict(response.headers).values() and bodies.unpack(response.body) == site["/same"].body.encode()
    record = shiwake.entry(site.url("/same"))
    assert replace(record, etag='"new"', status=200, revisit=False) == record and record.due


def test_a_feed_still_gets_the_page(shiwake, web):
    site = web.site("shop", {"/": page("Green tea.")})
    shiwake.crawl(web.directory({"Tea": [site.url()]}))
    shiwake.run("recrawl", "--all", DOWNLOAD_DELAY=0, FEEDS=json.dumps({"again.jsonl": {"format": "jsonl"}}))
    assert json.loads((shiwake.folder / "again.jsonl").read_text())["url"] == site.url()


def test_an_extension_still_gets_the_page(shiwake, web):
    (shiwake.folder / "mine.py").write_text(COUNTER)
    shiwake.crawl(web.directory({"Tea": [web.site("shop", {"/": page("Green tea.")}).url()]}))
    assert shiwake.run("recrawl", "--all", EXTENSIONS='{"mine.Counter": 1}').stdout == "scraped\n"


def test_a_higher_limit_on_links_is_applied(shiwake, web):
    site = web.site("shop", {"/": page("Tea.", "/a", "/b"), "/a": page("Assam."), "/b": page("Bancha.")})
    shiwake.crawl(web.directory({"Tea": [site.url()]}), SHIWAKE_MAX_LINKS=1)
    shiwake.run("recrawl", "--all", SHIWAKE_MAX_LINKS=2)
    assert stored(shiwake, Page).keys() == {"", "a", "b"}


@pytest.mark.parametrize("table", ["responses", "pages"])
def test_a_page_that_was_half_written_is_analysed_again(shiwake, web, mongo_url, table):
    shiwake.use(mongo_url)
    site = web.site("shop", {"/": page("We sell green tea."), "/a": page("Assam.")})
    shiwake.crawl(web.directory({"Tea": [site.url()]}))
    site["/"] = page("We sell black tea.", "/a")
    (fault := shiwake.folder / "sitecustomize.py").write_text(FAIL_AFTER.replace("TABLE", table))
    shiwake.run("recrawl", "--all", code=1)
    fault.unlink()
    shiwake.run("recrawl")
    pages = stored(shiwake, Page)
    assert "black" in pages[""].text and "a" in pages


@pytest.mark.parametrize("etag", [{}, {"ETag": '"green"'}])
@pytest.mark.parametrize("command", [("recrawl", "--all"), ("import", "black.jsonl")])
def test_a_half_written_page_is_mended_when_the_site_goes_back(shiwake, web, mongo_url, command, etag):
    shiwake.use(mongo_url)
    site = web.site("shop", {"/": (green := Reply(page("We sell green tea."), headers=etag))})
    shiwake.crawl(web.directory({"Tea": [site.url()]}))
    site["/"] = black = page("We sell black tea.")
    (shiwake.folder / "black.jsonl").write_text(json.dumps({"url": site.url(), "html": black}))
    (fault := shiwake.folder / "sitecustomize.py").write_text(FAIL_AFTER.replace("TABLE", "pages"))
    shiwake.run(*command, code=1)
    fault.unlink()
    assert "black" in stored(shiwake, Page)[""].text
    site["/"] = green
    shiwake.run("recrawl", "--all")
    assert "green" in stored(shiwake, Page)[""].text
