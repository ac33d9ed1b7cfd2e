"""A page that comes again byte for byte is not analysed again, and ends as if it had been."""

import json

from msgspec.structs import replace

from pipelines.db import bodies
from pipelines.db.contract import Update
from pipelines.db.tables import Page, RawResponse
from tests.support.web import Reply, page

LONG_AGO = "2001-01-01T00:00:00Z"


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
