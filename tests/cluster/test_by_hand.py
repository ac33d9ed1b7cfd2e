"""Shards as separate commands, which also shows what shards do among themselves without waiting for Ray."""

import asyncio
import json
import shutil
import signal
import threading
import time
from urllib.parse import urlsplit

import pytest

from crawler.cluster.plan import Report, report_of
from pipelines.db.models import CURRENT_MODEL
from tests.support.cable import Cable
from tests.support.sample import sample_directory
from tests.support.shards import corpus, shortest_rest, site_on, woven_web
from tests.support.shiwake import finish, wait_until
from tests.support.web import Reply, page, redirect


def start(shiwake, number, directory, *arguments, **settings):
    return shiwake.start_crawl(directory, *arguments, **{"SHIWAKE_SHARDS": 2, "SHIWAKE_SHARD": number, **settings})


def crawl(shiwake, directory, code=0, **settings):
    """What each shard said."""
    shards = [start(shiwake, number, directory, **settings) for number in (0, 1)]
    return [finish(shard, code).stderr for shard in shards]


def test_a_details_page_that_failed_keeps_a_category_that_another_shard_reads_later(web, shiwake):
    home, other, listed = site_on(web, 0), site_on(web, 1), site_on(web, 1, {"/": page("The home of jot")})
    card = f'<h1>Apps</h1><p class="card"><a href="{home.url("/jot")}">jot</a></p>'
    home |= {"/": f'<li><a href="/a/">A</a><li><a href="{other.url()}">B</a>', "/a/": card, "/jot": Reply(status=403)}

    home["/"] += f'</li><p class="card"><a href="{listed.url("/other")}">Other</a></p>'

    async def once_it_has_failed(writer):
        while (entry := shiwake.entry(home.url("/jot"))) is None or entry.is_pending:
            await asyncio.sleep(0.05)
        writer.write(f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{card}".encode())

    other["/"] = Reply(raw=once_it_has_failed)
    (shiwake.folder / "p.toml").write_text('subcategories = "li"\nlistings = ".card"\ndetails = ".go"')
    for _ in range(2):
        for shard in [start(shiwake, number, home, "-a", "profile=p.toml") for number in (0, 1)]:
            finish(shard)
        home["/jot"] = f'<a class="go" href="{listed.url()}">jot</a>'
    assert sorted(shiwake.export()[listed.url()]["labels"]) == [["A"], ["B"]]


def test_redirects_budgets_and_addresses_hold_across_shards(web, shiwake):
    def slow(hit):
        return Reply(page(f"{hit.host} {hit.path}"), wait=0.2)

    crowd = [site_on(web, n % 2, {"*": slow}, one_address=True) for n in range(16)]
    busy = site_on(web, 1, {"/rules.txt": Reply("User-agent: *\nDisallow: /no", type="text/plain", wait=0.2)})
    busy |= {"/": page("busy", *(f"/{n}" for n in range(4))), "*": slow}
    borrowers = [site_on(web, 0, {"/robots.txt": redirect(busy.url("/rules.txt")), "*": slow}) for _ in range(3)]
    for site in borrowers:
        site["/"] = page(f"front of {site.host}", "/yes", "/no")

    login, member = site_on(web, 1), site_on(web, 0)
    login["/"] = redirect(member.url())
    member["/"] = lambda hit: (
        page("welcome") if "cookie" in hit.headers else redirect(login.url(), **{"Set-Cookie": "seen=1"})
    )

    others = [site_on(web, n % 2, {"*": slow}) for n in range(4)]
    moved = site_on(web, 1, {"*": slow})
    moved["/"] = page("moved", *(site.url(f"/{n}") for site in others for n in range(3)), "/a", "/b")
    old = site_on(web, 0, {"/": redirect(moved.url())})
    closed = site_on(web, 1, {"/robots.txt": Reply(status=429, headers={"Retry-After": "3600"})})

    sites = [*crowd, busy, *borrowers, member, old, closed]
    directory = web.directory({"A": [site.url() for site in sites]})
    lead, other = crawl(shiwake, directory, DOWNLOAD_DELAY=0.1, SHIWAKE_PAGES_PER_LISTING=6)

    assert shortest_rest(web) >= 0.1 and busy.paths.count("/rules.txt") == 3
    assert all(site.pages == ["/", "/yes"] for site in borrowers)
    assert moved.pages == ["/", "/a", "/b"] and sum(len(site.pages) for site in others) == 3
    hits = [hit for site in crowd for hit in site.hits]
    assert 2 <= max(sum(other.start <= hit.start < other.end for other in hits) for hit in hits) <= 4
    pages = shiwake.export("--all")
    assert pages[member.url()]["label_source"] == pages[moved.url()]["label_source"] == "listed"
    assert f"with {len(sites)} new listings, and stored {len(pages)} pages" in lead and "Shard 1 stored" in other
    assert "Deferred 1 URL on 1 host" in lead and f"{closed.url('')}: it answered 429" in lead

    again = [shiwake.start("recrawl", "-s", f"SHIWAKE_SHARD={number}", SHIWAKE_SHARDS=2) for number in (0, 1)]
    lead, other = (finish(shard).stderr for shard in again)
    assert "changed nothing" in lead and "stored 0 pages" in other


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs a browser: no chromium on PATH")
def test_a_script_on_another_shards_host_is_fetched_by_that_shard(web, shiwake):
    cdn = site_on(web, 1, {"/robots.txt": "User-agent: *\nDisallow: /no.js\nCrawl-delay: 1"})
    cdn |= {"/lib.js": Reply("root.innerHTML = 'green tea'", type="text/javascript"), "*": lambda hit: page(hit.path)}
    cdn["/"] = page("the network itself", *(f"/{n}" for n in range(5)))
    scripts = "".join(f'<script src="{cdn.url(path)}"></script>' for path in ("/lib.js", "/no.js"))
    app = site_on(web, 0, {"/": f'<!doctype html><title>App</title><div id="root"></div>{scripts}'})
    crawl(shiwake, web.directory({"A": [app.url(), cdn.url()]}))
    assert shiwake.export("--all")[app.url()]["text"] == "green tea"
    assert "/no.js" not in cdn.paths and min(cdn.rests()[1:]) >= 1


def test_all_shards_label_with_the_one_trainers_model(web, shiwake):
    directory, gated = sample_directory(web), []
    for number in (0, 1):
        gated.append(site_on(web, number, {"*": lambda hit: page(f"tea kettle matcha {hit.host}{hit.path}")}))
        gated[-1]["/"] = page("tea", *(f"/{n}" for n in range(40)))
        gated[-1]["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.5"
        directory["/Food/Tea/"] = directory["/Food/Tea/"].replace(
            "<li>", f'<li><a href="{gated[-1].url()}">Tea</a> - A site that the editors like.<li>', 1
        )
    shards = [start(shiwake, number, directory, "-o", f"{number}.jsonl") for number in (0, 1)]

    def has_predicted(number):
        feed = shiwake.folder / f"{number}.jsonl"
        lines = feed.read_text().split("\n")[:-1] if feed.exists() else []
        return any(json.loads(line)["predicted"] for line in lines)

    wait_until(lambda: has_predicted(0) and has_predicted(1))
    with shiwake.store() as store:
        assert CURRENT_MODEL.read(store).provisional
    shards[0].terminate()
    assert "Interrupted" in finish(shards[0], 130).stderr and "shard 0 says why" in finish(shards[1], 1).stderr


def test_a_shard_that_is_cut_off_hangs_up_before_its_successor_starts(web, shiwake, mongo_url):
    hung_up = []

    async def until_hung_up(writer):
        while not writer.is_closing():
            writer.write(b"HTTP/1.1 102 -\r\n\r\n")
            await asyncio.sleep(0.05)
        hung_up.append(time.monotonic())

    stuck = site_on(web, 1, {"/": lambda hit: page("at last") if hung_up else Reply(raw=until_hung_up)})
    steady = site_on(web, 1, {"/": page("home", *(f"/{n}" for n in range(20))), "*": lambda hit: page(hit.path)})
    directory, cable = web.directory({"A": [stuck.url(), steady.url()]}), Cable(urlsplit(mongo_url).port)
    through_cable = mongo_url.replace(str(urlsplit(mongo_url).port), str(cable.port), 1)
    try:
        lead = start(shiwake, 0, directory, DOWNLOAD_DELAY=0.2)
        cut_off = start(shiwake, 1, directory, DOWNLOAD_DELAY=0.2, SHIWAKE_STORE=through_cable)
        wait_until(lambda: stuck.pages and len(steady.pages) > 2)
        cable.cut()
        successor = start(shiwake, 1, directory, DOWNLOAD_DELAY=0.2)
        wait_until(lambda: len(stuck.pages) > 1)
        cable.mend()
        assert "taken over" in finish(cut_off, 1).stderr
        finish(successor), finish(lead)
    finally:
        cable.close()
    assert stuck.hits[-1].start - hung_up[0] > 0.2 and min(steady.rests()) >= 0.2
    assert len(shiwake.export("--all")) == 22


def test_a_frozen_shard_that_wakes_after_its_successor_sends_nothing(web, shiwake):
    steady = site_on(web, 1, {"/": page("home", *(f"/{n}" for n in range(12))), "*": lambda hit: page(hit.path)})
    directory = web.directory({"A": [steady.url()]})
    lead, frozen = (start(shiwake, number, directory, DOWNLOAD_DELAY=0.3) for number in (0, 1))
    wait_until(lambda: len(steady.pages) > 2)
    frozen.send_signal(signal.SIGSTOP)
    assert "DOWNLOAD_DELAY is 0, and shard 0's is 0.3" in finish(start(shiwake, 1, directory), 1).stderr
    successor, before = start(shiwake, 1, directory, DOWNLOAD_DELAY=0.3), len(steady.pages)
    wait_until(lambda: len(steady.pages) > before)
    frozen.send_signal(signal.SIGCONT)
    assert "taken over" in finish(frozen, 1).stderr
    finish(successor), finish(lead)
    assert min(steady.rests()) >= 0.3 and len(shiwake.export("--all")) == 13


def test_a_cap_on_pages_is_met_exactly_and_a_late_report_does_not_hang_the_crawl(web, shiwake):
    release = threading.Event()
    large = site_on(web, 0, {"/": page("large", *(f"/{n}" for n in range(40)))})
    large["*"] = lambda hit: Reply(page(hit.path), wait=0 if release.is_set() else 0.25)
    small = site_on(web, 1, {"/": page("small")})
    directory = web.directory({"A": [large.url(), small.url()]})
    shards = [start(shiwake, number, directory, SHIWAKE_MAX_PAGES=30) for number in (0, 1)]
    wait_until(lambda: small.pages)
    with shiwake.store() as store:
        wait_until(lambda: (report := report_of(1).read(store)) and report.idle and report.outcomes)
        store.write([report_of(1).row(Report("a predecessor"))])
    release.set()
    lead, _ = (finish(shard).stderr for shard in shards)
    assert "Stopped by SHIWAKE_MAX_PAGES" in lead and len(large.pages) == 29 and len(shiwake.export("--all")) == 30


def test_one_process_goes_on_from_a_sharded_crawl_whose_leader_was_killed(web, shiwake, alone):
    directory, homes = woven_web(web, 8, chain=4)
    lead, other = (start(shiwake, number, directory, DOWNLOAD_DELAY=0.3) for number in (0, 1))
    wait_until(lambda: homes[0].pages and homes[1].pages)
    lead.kill()
    shiwake.crawl(DOWNLOAD_DELAY=0.3)
    assert "has gone" in finish(other, 1).stderr and shortest_rest(web) >= 0.3
    alone.crawl(directory)
    assert corpus(shiwake) == corpus(alone)


def test_a_start_page_that_cannot_be_read_stops_all_shards_and_leaves_nothing(web, shiwake):
    lead, other = crawl(shiwake, site_on(web, 1), code=1)
    assert lead == other and lead.count("\n") == 1 and "HTTP 404" in lead
    assert "holds no directory" in shiwake.refuses("crawl", "directory")


@pytest.mark.parametrize(("number", "said"), [(0, "has not been running for"), (1, "shard 0 has not started")])
def test_a_missing_shard_is_not_waited_for_forever(web, shiwake, number, said):
    directory = web.directory({"A": [site_on(web, 1, {"/": page("home")}).url()]})
    assert said in finish(start(shiwake, number, directory, "-a", "_job=from-scrapyd", SHIWAKE_SHARD_WAIT=2), 1).stderr
