import csv
import gzip
import json
import socket
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import openpyxl
import pytest
from msgspec.structs import replace

from classifiers.errors import ShiwakeError
from crawler.api import Corpus, crawl
from crawler.components import scheduler
from pipelines.db.contract import Update
from pipelines.db.tables import ListEntry, Listing, Outage, SiteList
from tests.support.web import Reply, page, redirect

LOCAL = {"DOWNLOAD_DELAY": 0, "SHIWAKE_IMPORT_REACH": "loopback"}
WORDS = {"茶": "green tea leaves brewing kettle matcha", "Cars": "engine wheels brakes gearbox sedan garage"}


def rows_of(shiwake):
    Corpus(shiwake.location).export(path := shiwake.folder / "sites.jsonl", by_site=True)
    return [json.loads(line) for line in path.read_text().splitlines()]


def sitemap(*urls, root="urlset", item="url"):
    body = "".join(f"<{item}><loc>{url}</loc></{item}>" for url in urls)
    return Reply(gzip.compress(f"<{root}>{body}</{root}>".encode()), type="application/gzip")


def test_from_a_spreadsheet_to_a_spreadsheet(shiwake, web):
    lines = ["会社名,ホームページ,category"]
    for number, (name, words) in enumerate([*WORDS.items()] * 4):
        site = web.site(f"s{number}", {"/": page(f"{words} shop number {'x' * number}")})
        lines.append(f"known,{site.url()},Shops/{name}")
    # Its front page says nothing, and it answers only without TLS.
    new = web.site("new", {"/": page("Welcome in", "/more"), "/more": page(f"Our {WORDS['茶']}")})
    refusing = web.site("refusing", {"/robots.txt": "User-agent: *\nDisallow: /"})
    bare = f"{new.host}:{web.port}"
    inputs = [bare, "なし", refusing.url(), web.site("gone").url(), bare]
    lines += [f"=髙{number},{each}," for number, each in enumerate(inputs)]
    (shiwake.folder / "in.csv").write_bytes("\n".join(lines).encode("cp932"))

    said = shiwake.run("crawl", "urls", "-a", "source=in.csv", "-a", "depth=1", DOWNLOAD_TIMEOUT=2, **LOCAL).stderr
    assert "in.csv, line 11: 'なし' is not a web address" in said and "on 8 listed pages" in said
    assert not Corpus(shiwake.location).export(shiwake.folder / "x.xlsx", by_site=True).left_out
    assert "13 rows" in shiwake.run("export", "out.csv", "--by-site").stderr
    table = list(csv.DictReader((shiwake.folder / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (table[0]["category"], table[0]["category (2)"], table[0]["label_source"]) == (
        "Shops > 茶", "Shops/茶", "listed",
    )  # fmt: skip
    assert [(row["input"], row["outcome"], row["category"]) for row in table[8:]] == [
        *zip(
            inputs,
            ["labelled", "invalid", "disallowed", "failed", "labelled"],
            ["Shops > 茶", "", "", "", "Shops > 茶"],
            strict=True,
        )
    ]
    first = table[8]
    assert (first["会社名"], first["pages"], first["runner_up"]) == ("'=髙0", "2", "Shops > Cars")
    assert first["final_url"] == new.url() and first["terms"] and table[11]["reason"] == "HTTP 404"
    cell = openpyxl.load_workbook(shiwake.folder / "x.xlsx").active["B10"]
    assert (cell.value, cell.data_type) == ("=髙0", "s")
    (record,) = (each for each in Corpus(shiwake.location).pages() if each["url"] == new.url())
    assert record["labels"] == [] and record["predicted"]


@pytest.mark.usefixtures("on_each_store")
def test_a_file_is_read_again(shiwake, web):
    a, b, c = (web.site(name, {"/": page(f"all about {name}")}).url() for name in "abc")
    file, settings = shiwake.folder / "in.csv", {**LOCAL, "SHIWAKE_STORE": shiwake.location}
    file.write_text(f"url,category\n{a},One\n{b},One\n")
    crawl("urls", settings, source=file)
    file.write_text(f"url,category\n{c},\n{a},Two\n")
    shiwake.run("recrawl", "--all", **LOCAL)
    assert [(row["input"], row["category"]) for row in rows_of(shiwake)][1:] == [(a, "Two")]
    changes = shiwake.run("changes").stdout
    assert all(word in changes for word in ("added", "moved", "removed"))
    with shiwake.store() as store:
        assert [each.path for each in store.find(Listing, {})] == [("Two",)] and store.count(ListEntry, {}) == 2


def test_one_bad_look_at_a_sitemap_removes_nothing(shiwake, web):
    site = web.site("shop", {f"/{number}": page(f"product {number}") for number in range(6)})
    urls = [site.url(f"/{number}") for number in range(6)]
    site["/robots.txt?token=SECRET"] = f"Sitemap: {site.url('/moved')}"
    site["/moved"] = redirect("/index.xml.gz")
    site["/index.xml.gz"] = sitemap(site.url("/a.gz"), "/b.gz", "/index.xml.gz", root="sitemapindex", item="sitemap")
    site["/a.gz"], site["/b.gz"] = sitemap(urls[0]), sitemap(*urls[1:])
    shiwake.run("crawl", "urls", "-a", f"source={site.url('/robots.txt?token=SECRET')}", **LOCAL)
    assert [row["input"] for row in rows_of(shiwake)] == urls and set(site.pages) >= {"/0", "/5"}
    site["/b.gz"] = Reply("Not found", 404)
    assert "only in part" in shiwake.run("recrawl", "--all", code=3, **LOCAL).stderr
    site["/b.gz"] = sitemap()
    said = shiwake.run("recrawl", "--all", **LOCAL).stderr
    assert "lost 5 of its 6" in said and "SECRET" not in said
    assert [row["input"] for row in rows_of(shiwake)] == urls
    shiwake.run("accept", site.url("/robots.txt"), **LOCAL)
    assert [row["input"] for row in rows_of(shiwake)] == urls[:1]
    shiwake.run("block", site.host)
    assert rows_of(shiwake) == []


def test_what_a_feed_names_must_be_public_and_stays_when_it_scrolls_off(shiwake, web):
    site, settings = web.site("blog"), {"DOWNLOAD_DELAY": 0, "SHIWAKE_STORE": shiwake.location}
    for number in (1, 2):
        site["/feed"] = Reply(f"<rss><item><link>/{number}</link></item></rss>", type="application/rss+xml")
        crawl("urls", settings, source=site.url("/feed"))
    assert [(row["input"][-1], row["outcome"]) for row in rows_of(shiwake)] == [
        (each, "out of bounds") for each in "21"
    ]
    assert set(site.pages) == {"/feed"}
    crawl("urls", settings | LOCAL)
    assert set(site.pages) == {"/feed", "/1", "/2"}


def test_the_pace_holds_from_a_front_page_to_its_sitemap_and_on(shiwake, web):
    site = web.site("shop", {"/": page("front"), "/1": page("one"), "/robots.txt": "Sitemap: /s.gz"})
    site["/s.gz"] = sitemap("/1")
    crawl("urls", {**LOCAL, "DOWNLOAD_DELAY": 0.4, "SHIWAKE_STORE": shiwake.location}, source=site.url())
    assert site.pages == ["/", "/s.gz", "/1"] and min(site.rests()) >= 0.39


class Front(BaseHTTPRequestHandler):
    def handle(self):
        # It has no TLS, and says so at once.
        if self.connection.recv(1, socket.MSG_PEEK) == b"G":
            super().handle()

    def do_GET(self):
        found = self.path == "/" and self.headers["Host"].startswith("late.")
        self.send_response(200 if found else 404)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page(WORDS["Cars"]).encode())


def test_a_bare_domain_that_never_answered_is_guessed_from_the_start(shiwake):
    settings = {**LOCAL, "SHIWAKE_STORE": shiwake.location, "SHIWAKE_MAX_WAIT": 0}
    with HTTPServer(("127.0.0.1", 0), Front, bind_and_activate=False) as server, socket.socket() as closed:
        server.server_bind()
        closed.bind(("127.0.0.1", 0))
        late, dead = f"late.localhost:{server.server_port}", f"dead.localhost:{closed.getsockname()[1]}"
        (file := shiwake.folder / "in.csv").write_text(f"url,category\n{late},Cars\n{dead},\n")
        assert crawl("urls", settings, source=file).outcomes["redirected"] == 6
        assert "refused" in rows_of(shiwake)[1]["reason"]
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with shiwake.store() as store:
            store.write([Update(Outage, {}, {"until": 1e10})])
            store.write([Update(Outage, {"key": f"http://www.{late}"}, {"until": 1.0})])
        # Only the one whose outage is over.
        assert "1 redirected" in shiwake.run("recrawl", **settings).stderr
        server.shutdown()
        assert crawl("urls", settings).outcomes["redirected"] == 3
        assert [(row["outcome"], row["final_url"]) for row in rows_of(shiwake)] == [
            ("labelled", f"http://{late}/"),
            ("unreachable", ""),
        ]
        assert [each["labels"] for each in Corpus(shiwake.location).pages()] == [[["Cars"]]]
        with shiwake.store() as store:
            (outage,) = store.find(Outage, {})
            assert (outage.key, outage.strikes) == (f"http://www.{dead}", 6)
            store.write([replace(outage, strikes=15, since=0.0)])
        assert not crawl("urls", settings).outcomes.get("redirected")
    assert "down for over a week" in rows_of(shiwake)[1]["reason"]


def test_a_list_keeps_its_choices_until_it_is_forgotten(shiwake, web):
    a, b = (web.site(name, {"/": page(f"all about {name}")}).url() for name in "ab")
    file, link = shiwake.folder / "in.csv", shiwake.folder / "link.csv"
    file.write_text(f"url,mine,category,kind\n{b},{a},One,Two\n")
    link.symlink_to(file)

    def after(**arguments):
        crawl("urls", {**LOCAL, "SHIWAKE_STORE": shiwake.location}, **arguments)
        return [(row["input"], row["category"]) for row in rows_of(shiwake)]

    assert after(source=file, url_column="mine", category_column="kind", under="Top") == [(a, "Top > Two")]
    with pytest.raises(ShiwakeError, match="no column 'typo'"):
        after(source=file, url_column="typo", under="Elsewhere")
    assert after(source=link) == [(a, "Top > Two")]
    assert after(source=file, url_column="", category_column="auto", under="") == [(b, "One")]
    file.rename(shiwake.folder / "moved.csv")
    assert f"-a forget={file}" in shiwake.run("recrawl", "--all", **LOCAL).stderr
    with pytest.raises(ShiwakeError, match=f"there is no list other.csv; the store has: {file}"):
        after(forget="other.csv")
    after(forget="in.csv")
    with shiwake.store() as store:
        assert not any(store.has(table, {}) for table in (SiteList, ListEntry, Listing))
    assert {each["url"]: each["labels"] for each in Corpus(shiwake.location).pages()} == {a: [], b: []}


def test_origins_are_taken_a_window_at_a_time(shiwake, web, monkeypatch):
    monkeypatch.setattr(scheduler, "_ORIGINS_AT_ONCE", 2)
    sites = [web.site(f"s{n}", {"/": page(f"front {n}", "/in"), "/in": page(f"inside {n}")}) for n in range(5)]
    (file := shiwake.folder / "in.txt").write_text("\n".join(site.url() for site in sites))
    result = crawl("urls", {**LOCAL, "SHIWAKE_STORE": shiwake.location}, source=file)
    assert (result.pages, result.queued, web.repeats()) == (10, 0, 0)


def test_an_imported_store_has_a_row_for_each_site(shiwake):
    pages = [
        {"url": f"https://s{number}.example/{path}", "text": f"{words} {path} {'x' * number}"}
        | ({"labels": [[name]]} if number < 6 and not path else {})
        for number, (name, words) in enumerate([*WORDS.items()] * 4)
        for path in ("about", "")
    ]
    (file := shiwake.folder / "in.jsonl").write_text("\n".join(map(json.dumps, pages)))
    Corpus(shiwake.location).import_files(file)
    assert {row["outcome"] for row in rows_of(shiwake)[6:]} == {"unlabelled"}
    Corpus(shiwake.location).train()
    rows = rows_of(shiwake)
    assert [(row["input"], row["category"]) for row in rows] == [
        (f"https://s{number}.example/", name) for number, name in enumerate([*WORDS] * 4)
    ]
    assert ".xlsx" in shiwake.refuses("export", "sites.xls", "--by-site")
    assert "takes only --format" in shiwake.refuses("export", "sites.csv", "--by-site", "--all")


def test_a_bad_source_is_refused(shiwake, web):
    assert "there is no file" in shiwake.refuses("crawl", "urls", "-a", "source=nothing.txt")
    site = web.site("a", {"/page?token=SECRET": page("no list")})
    said = shiwake.refuses("crawl", "urls", "-a", f"source={site.url('/x?token=SECRET')}", **LOCAL)
    assert "/x: failed: HTTP 404" in said and "SECRET" not in said
    with pytest.raises(ShiwakeError, match="/page is a web page"):
        crawl("urls", {**LOCAL, "SHIWAKE_STORE": shiwake.location}, source=site.url("/page?token=SECRET"))
    with closing(sqlite3.connect(shiwake.location)) as database:
        assert "SECRET" not in "".join(database.iterdump())
    assert "no list to continue" in shiwake.refuses("crawl", "urls")
