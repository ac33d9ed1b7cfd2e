import time
from email.utils import formatdate

import pytest

from pipelines.db.contract import Update
from pipelines.db.tables import Backoff, Outage, RulesFile
from pipelines.net.pace import pause_for
from tests.support.mongod import free_port
from tests.support.web import Reply, in_turn, page


def small_site(web, name, pages=None):
    return web.site(name, {"/": page(name, "/1", "/2"), "*": lambda hit: page(name + hit.path), **(pages or {})})


def test_pauses():
    assert [pause_for("", "", backoffs, 0) for backoffs in range(4)] == [5, 15, 45, 135]
    assert pause_for("120", "", 0, 0) == 120
    assert pause_for(formatdate(1090, usegmt=True), formatdate(1000, usegmt=True), 0, 5e8) == 90
    assert pause_for("soon", "", 0, 0) == pause_for("-3", "", 0, 0) == 5
    assert pause_for("0", "", 6, 0) > 120 and pause_for("9" * 400, "", 0, 0) == 7 * 86400


def test_each_host_gets_the_rest_that_it_asks_for_and_no_other_waits(web, shiwake):
    delayed = small_site(web, "delayed", {"/robots.txt": "User-agent: *\nCrawl-delay: 0.8"})
    rated = small_site(web, "rated", {"/robots.txt": "User-agent: *\nRequest-rate: 1/1s"})
    glacial = small_site(web, "glacial", {"/robots.txt": "User-agent: *\nCrawl-delay: 3600"})
    slow = small_site(web, "slow", {"/": Reply(page("slow", "/1"), wait=1)})
    busy = small_site(web, "busy", {"/1": in_turn(Reply(status=429, headers={"Retry-After": 2}), page("at last"))})
    dated = small_site(web, "dated")
    dated["/1"] = lambda hit: (
        page("at last")
        if dated.paths.count("/1") > 1
        else Reply(status=503, headers={"Retry-After": formatdate(time.time() + 3, usegmt=True)})
    )
    quick = small_site(web, "quick")
    said = shiwake.crawl(web.directory({"A": [site.url() for site in list(web.sites.values())]})).stderr
    assert min(delayed.rests()) >= 0.8 and min(rated.rests()) >= 1 and slow.rests()[-1] >= 1.5
    for site in (busy, dated):
        assert site.pages == ["/", "/1", "/2", "/1"] and site.rests()[site.paths.index("/1")] >= 2
    assert quick.hits[-1].start < rated.hits[-1].start
    assert glacial.paths == ["/robots.txt"] and f"{glacial.url('')}: a rest of 3600 s" in said


@pytest.mark.usefixtures("on_each_store")
def test_a_pause_outlives_the_run_and_the_next_picks_up(web, shiwake):
    a = small_site(web, "a", {"/1": in_turn(Reply(status=503, headers={"Retry-After": 8}), page("at last"))})
    said = shiwake.crawl(web.directory({"A": [a.url()]}), SHIWAKE_MAX_WAIT=1).stderr
    assert "Deferred 2 URLs on 1 host" in said and "it answered 503" in said
    shiwake.crawl()
    assert a.pages == ["/", "/1", "/2", "/1"] and a.rests()[a.paths.index("/1")] >= 8


def test_at_most_four_requests_go_to_one_address(web, shiwake):
    crowd = [web.site(f"s{n}", {"/": Reply(page(f"site {n}"), wait=0.2)}) for n in range(30)]
    shiwake.crawl(web.directory({"A": [site.url() for site in crowd]}))
    assert max(sum(other.start <= hit.start < other.end for other in web.hits) for hit in web.hits) == 4
    assert len(shiwake.export()) == 30


def test_dead_hosts_block_nothing_and_are_given_up_after_a_week(web, shiwake):
    port = free_port()
    dead = [f"http://dead{n}.localhost:{port}/" for n in range(300)]
    alive = small_site(web, "alive", {"/": page("alive", f"http://alive.localhost:{port}/", "/1", "/2")})
    assert "Deferred 301 URLs" in shiwake.crawl(web.directory({"A": [*dead, alive.url()]})).stderr
    assert len(shiwake.export()) == 3
    with shiwake.store() as store:
        store.write([Outage(dead[0].rstrip("/"), time.time() - 8 * 86400, 15, "cannot connect")])
    assert "Deferred 300 URLs" in shiwake.crawl().stderr
    assert shiwake.entry(dead[0]).outcome == "failed"


def test_a_refusal_counts_even_if_its_body_breaks_off(web, shiwake):
    async def refuse(writer):
        writer.write(b"HTTP/1.1 429 -\r\nRetry-After: 3600\r\nContent-Length: 99\r\n\r\nhalf")

    a = web.site("a", {"/": Reply(raw=refuse)})
    assert "it answered 429" in shiwake.crawl(web.directory({"A": [a.url()]})).stderr
    assert a.pages == ["/"]


def test_an_address_whose_hosts_all_refuse_is_left_alone_across_runs(web, shiwake):
    crowd = [web.site(f"s{n}", {"/": Reply(status=429, headers={"Retry-After": 600})}) for n in range(100)]
    directory = web.directory({"A": [site.url() for site in crowd]}, "127.0.0.2")
    assert "Deferred 100 URLs" in shiwake.crawl(directory, SHIWAKE_MAX_WAIT=10).stderr
    assert sum(len(site.pages) for site in crowd) <= 30
    web.hits.clear()
    assert "many hosts at its address 127.0.0.1" in shiwake.crawl().stderr and not web.hits


def test_refusing_hosts_do_not_close_an_address_to_the_healthy(web, shiwake):
    refusal = Reply(status=429, headers={"Retry-After": 600})
    refusing = [web.site(f"r{n}", {"/robots.txt": refusal}) for n in range(15)]
    healthy = [small_site(web, f"h{n}") for n in range(40)]
    shiwake.crawl(web.directory({"A": [site.url() for site in (*refusing, *healthy)]}))
    assert all(len(site.pages) == 3 for site in healthy)


def test_a_rest_longer_than_any_run_still_lets_each_run_fetch_a_page(web, shiwake):
    a = small_site(web, "a", {"/robots.txt": "User-agent: *\nCrawl-delay: 3600"})
    shiwake.crawl(web.directory({"A": [a.url()]}))
    with shiwake.store() as store:
        store.write([Update(RulesFile, {}, {"fetched_at": 1.0}), Update(Backoff, {}, {"until": 1.0})])
    assert "a rest of 3600 s" in shiwake.crawl(SHIWAKE_MAX_WAIT=0.2).stderr
    assert a.paths == ["/robots.txt", "/robots.txt", "/.well-known/tdmrep.json", "/"]
