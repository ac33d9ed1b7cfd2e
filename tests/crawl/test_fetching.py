"""The gate, judged from the servers' logs."""

import psutil

from tests.support.shiwake import finish, wait_until
from tests.support.web import Reply, page, redirect


def test_robots_come_first_and_every_request_is_followed_by_a_rest(web, shiwake):
    target = web.site("target", {"*": Reply(page("target"), wait=0.05), "/robots.txt": "User-agent: *\nDisallow: /no"})
    sources = [web.site(f"s{n}", {"/": redirect("/b"), "/b": redirect(target.url(f"/{n}"))}) for n in range(4)]
    directory = web.directory({"A": [site.url() for site in sources], "B": [target.url(f"/no{n}") for n in range(8)]})
    shiwake.crawl(directory, DOWNLOAD_DELAY=0.2)
    for site in web.sites.values():
        assert site.paths[0] == "/robots.txt" and min(site.rests()) >= 0.2
    assert sorted(target.pages) == ["/0", "/1", "/2", "/3"] and web.repeats() == 0


def test_the_default_rest_is_a_second(web, shiwake):
    directory = web.directory({"": [web.site("a", {"/": page("a")}).url()]})
    shiwake.run("crawl", "directory", "-a", f"url={directory.url()}")
    assert min(directory.rests() + web.site("a").rests()) >= 1


def test_many_hosts_proceed_side_by_side(web, shiwake):
    sites = [web.site(f"127.1.0.{n}", {"/": Reply(page(f"site {n}"), wait=3)}) for n in range(1, 151)]
    shiwake.crawl(web.directory({"A": [site.url() for site in sites]}))
    hits = [site.hits[-1] for site in sites]
    assert max(sum(other.start <= hit.start < other.end for other in hits) for hit in hits) >= 100


def test_nothing_listens_and_only_the_web_is_read(web, shiwake, tmp_path):
    secret = tmp_path / "secret.html"
    secret.write_text("a secret")
    a = web.site("a", {"/": page("a", secret.as_uri(), "data:,hello", "/file", "/slow"), "/slow": Reply("x", wait=1)})
    a["/file"] = redirect(secret.as_uri())
    crawl = shiwake.start_crawl(web.directory({"A": [a.url()]}))
    wait_until(lambda: "/slow" in a.paths)
    assert not [each for each in psutil.Process(crawl.pid).net_connections() if each.status == "LISTEN"]
    finish(crawl)
    assert shiwake.export("--all").keys() == {a.url(), a.url("/slow")}


def test_one_bad_page_stops_no_other(web, shiwake):
    async def hang_up(writer):
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf")

    a = web.site("a", {"/": page("a", "/gone", "/cut", "/500", "http://[bad/", "/fine"), "/fine": page("fine")})
    a["/cut"], a["/500"] = Reply(raw=hang_up), Reply(status=500)
    shiwake.crawl(web.directory({"A": [a.url()]}))
    assert shiwake.export("--all").keys() == {a.url(), a.url("/fine")}
    assert shiwake.entry(a.url("/gone")).reason == "HTTP 404"
