import json

import pytest

from crawler.politeness.mining_rules import Reservations, RobotsSignals
from pipelines.net.opt_outs import wishes_of
from tests.support.sample import sample_directory
from tests.support.shiwake import finish, wait_until
from tests.support.web import Reply, page, redirect

TDMREP = "/.well-known/tdmrep.json"


def store_bytes(shiwake):
    return b"".join(path.read_bytes() for path in shiwake.folder.glob("shiwake.db*"))


@pytest.mark.parametrize(
    ("value", "out", "no_follow"),
    [
        ("NOINDEX", True, False),
        ("none", True, True),
        ("index nofollow", False, True),
        ("googlebot: noindex, nofollow", False, False),
        ("googlebot: nofollow, Shiwake: noindex", True, False),
        ("max-image-preview:none, max-snippet: 20", False, False),
        ("unavailable_after: Friday, 25-Jun-2030 15:00:00 PST, noai", True, False),
        ("max-snippet:-1 noindex", True, False),
        ("noimageai, nosnippet", False, False),
        ("NoArchive", True, False),
        ("bingbot: noarchive", False, False),
    ],
)
def test_x_robots_tag(value, out, no_follow):
    wishes = wishes_of([("X-Robots-Tag", value)], [])
    assert (bool(wishes.opt_out), wishes.no_follow) == (out, no_follow)


@pytest.mark.parametrize(
    ("text", "out"),
    [
        ("User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /", "ab"),
        ("Content-Signal: ai-train=no\n\nUser-agent: *\nDisallow: /x", "ab"),
        ("User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /b train-ai=y", "a"),
        ("User-agent: *\nContent-Usage: /a train-ai=y\nContent-Usage: /a train-ai=n", "a"),
        ("User-agent: *\nContent-Usage: train-ai=n\n\nUser-agent: *\nContent-Usage: / train-ai=y", "ab"),
        ("User-agent: *\nContent-Usage: /b train-ai=n, train-ai=y\nContent-Usage: /a bots=n, train-ai=y", "b"),
        ("Content-Signal: ai-train=no\n\nUser-agent: shiwake\nDisallow: /x", "ab"),
        ("User-agent: other\nContent-Usage: train-ai=n\nUser-agent: *\nDisallow: /a", ""),
        ("User-agent: *\nContent-Signal: search=no, ai-train=yes\n# Content-Usage: train-ai=n", ""),
    ],
)
def test_signals_in_robots_txt(text, out):
    assert "".join(name for name in "ab" if RobotsSignals(text).opt_out(f"http://a.test/{name}")) == out


@pytest.mark.parametrize(
    ("rules", "out"),
    [
        ([{"location": "/b", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}], "a"),
        ([7, {"location": 7}, {"location": "/*b$", "tdm-reservation": "1"}], "b"),
        ("not a list", ""),
    ],
)
def test_tdmrep_file(rules, out):
    assert "".join(name for name in "ab" if Reservations(json.dumps(rules)).opt_out(f"http://a.test/{name}")) == out


def test_a_malformed_tdmrep_file_still_reserves():
    assert Reservations('[{"location": "\\/a", "tdm-reservation": 1,}, {"loca').opt_out("http://a.test/a")


def test_pages_that_opt_out_leave_only_their_url_and_the_reason(web, shiwake):
    def secret(head="", **headers):
        return Reply(
            page("xyzzy", head=head), headers={name.replace("_", "-"): value for name, value in headers.items()}
        )

    a = web.site("a", {
        "/noindex": secret('<meta name="ROBOTS" content="noindex">'),
        "/named": secret('<meta name="shiwake" content="none">'),
        "/noai": secret('<meta name="robots" content="noai, noimageai">'),
        "/noarchive": secret('<meta name="robots" content="index, noarchive">'),
        "/twice": secret(),
        "/tdm-meta": secret('<meta name="tdm-reservation" content="1">'),
        "/tag": secret(X_Robots_Tag="shiwake: noindex"),
        "/tdm": secret(TDM_Reservation="1"),
        "/signal": secret(Content_Signal="search=yes, ai-train=no"),
        "/usage": secret(Content_Usage="train-ai=n"),
        "/reserved/page": secret(),
    })  # fmt: skip
    refusing = [a.url(path) for path in a]
    a["/robots.txt"] = "User-agent: *\nContent-Usage: /twice train-ai=y\nContent-Usage: /twice train-ai=n"
    a[TDMREP] = redirect("/files/tdm.json")
    a["/files/tdm.json"] = Reply('\ufeff[{"location": "/reserved/", "tdm-reservation": 1}]', type="application/json")
    a["/kept"] = Reply(page("welcome"), headers={"X-Robots-Tag": "otherbot: noindex", "Content-Usage": "train-ai=y"})
    b = web.site("b", {"/robots.txt": "User-agent: *\nContent-Signal: ai-train=no", "/": secret()})
    said = shiwake.crawl(web.directory({"A": [*refusing, a.url("/kept"), b.url()]}), "-o", "out.jsonl").stderr
    assert list(shiwake.export("--all")) == [a.url("/kept")] and "on 1 listed page" in said
    assert all(shiwake.entry(url).outcome == "opted out" and shiwake.entry(url).reason for url in (*refusing, b.url()))
    assert b"xyzzy" not in store_bytes(shiwake) + (shiwake.folder / "out.jsonl").read_bytes()
    assert "/reserved/page" not in a.paths and b.paths == ["/robots.txt"]


def test_nofollow_holds_on_sites_and_hides_no_listing(web, shiwake):
    a = web.site("a", {"*": lambda hit: page(hit.path)})
    a["/"] = page("a", "/meta", "/header", "/noindex") + '<a rel="ugc NoFollow" href="/not1">x</a>'
    a["/meta"] = page("meta", "/not2", head='<meta name="robots" content="nofollow">')
    a["/header"] = Reply(page("header", "/not3"), headers={"X-Robots-Tag": "nofollow"})
    a["/noindex"] = page("hidden", "/beyond", head='<meta name="robots" content="noindex">')
    directory = web.directory({"A": [a.url()]})
    directory["/A/"] = '<meta name="robots" content="nofollow, noai">' + directory["/A/"].replace(
        "<a ", '<a rel="nofollow" '
    )
    shiwake.crawl(directory)
    assert sorted(a.pages) == ["/", "/beyond", "/header", "/meta", "/noindex"]
    assert b"the editors like" not in store_bytes(shiwake)


@pytest.mark.usefixtures("on_each_store")
def test_blocking_deletes_a_hosts_pages_and_retrains(web, shiwake):
    directory = sample_directory(web, 2)
    gone, sub = web.site("s0-0"), web.site("shop.s0-0.localhost", {"/": page("xyzzy")})
    gone["/"] = page("xyzzy plugh", sub.url())
    shiwake.crawl(directory)
    said = shiwake.run("block", gone.url().replace("//", "//WWW.")).stderr
    assert "deleted 2 pages" in said and "on 7 listed pages" in said
    assert not any("s0-0" in url for url in shiwake.export("--all")) and b"xyzzy" not in store_bytes(shiwake)
    web.hits.clear()
    shiwake.crawl(None, "-a", "depth=3")
    assert web.hits == [] and shiwake.run("block").stdout == "s0-0.localhost\n"
    shiwake.run("block", "--remove", gone.host)
    shiwake.crawl()
    assert {gone.url(), sub.url()} <= shiwake.export().keys()


def test_blocking_takes_effect_in_a_running_crawl(web, shiwake):
    a = web.site("a", {"/": page("a", *(f"/{n}" for n in range(45))), "*": lambda hit: page(hit.path)})
    crawl = shiwake.start_crawl(web.directory({"A": [a.url()]}), DOWNLOAD_DELAY=0.5)
    wait_until(lambda: len(a.pages) > 1)
    shiwake.run("block", a.host)
    asked = len(a.pages)
    finish(crawl)
    assert len(a.pages) <= asked + 1 < 45 and shiwake.export("--all") == {}
