import pytest
from msgspec.structs import replace

from crawler.politeness.robots import MOST_BYTES, Rules, deciding_line, robots_text
from pipelines.db.tables import RulesFile
from tests.support.web import Reply, Web, page, redirect

NO_X = "User-agent: *\nDisallow: /x\n"


@pytest.mark.parametrize(
    "body",
    [
        b"\xef\xbb\xbf" + NO_X.encode(),
        "# 日本語… Disallow: /ok\r\nUser-agent: * # 全部\r\n".encode("cp932") + b"# \x85Allow: /x\rDisallow: /x",
        b"User-agent: *\nDisallow: /\n\nUser-agent: Shiwake\nDisallow: /x",
        b"User-agent: otherbot, shiwake/1.0 # both\nDisallow: /x",
        b"User-agent: shi\nUser-agent: shiwake-other\nDisallow: /\n\n" + NO_X.encode(),
        b"User-agent: *\nCrawl-delay: 1\nNoindex: /\nUser-agent: other\nDisallow: /x",
        b"user-agent shi\ndisallow /\nuseragent *\ndissallow /x",
        NO_X.encode("utf-16"),
        (NO_X + "#" * MOST_BYTES)[: MOST_BYTES - 12].encode() + b"\nDisallow: /",
    ],
)
def test_spellings_of_one_rule(body):
    rules = Rules(robots_text(body))
    assert (rules.allows("http://a.test/x"), rules.allows("http://a.test/ok")) == (False, True)


@pytest.mark.parametrize("codec", ["utf-8", "cp932"])
def test_a_japanese_path(codec):
    rules = Rules(robots_text("User-agent: *\nDisallow: /秘密".encode(codec)))
    assert not rules.allows("http://a.test/" + "".join(f"%{byte:02X}" for byte in "秘密".encode(codec)))


@pytest.mark.parametrize(
    ("lines", "delay"),
    [("Crawl-delay: 2.5", 2.5), ("Request-rate: 1/5s", 5), ("Request-rate: 6/1m\nCrawl-delay: 3", 10),
     ("Crawl-delay: 9\nCrawl-delay: 2", 9), ("Allow: /\nUser-agent: other\nCrawl-delay: 9\nUser-agent: *", 0),
     ("Crawl-delay: nan", 0), ("Crawl-delay: -1", 0), ("Request-rate: 0/5", 0), ("Crawl-delay: 1e99", 7 * 86400)],
)  # fmt: skip
def test_delay(lines, delay):
    assert Rules(f"User-agent: *\n{lines}").delay == delay


@pytest.mark.parametrize(("rule", "path"), [("/ツ", "/%E3%83%84"), ("/%E3%83%84", "/ツ"), ("/%62%61%7A", "/baz")])
def test_escapes_are_made_alike_before_comparing(rule, path):
    """RFC 9309, 2.2.2. Google's matcher compares them as they are."""
    assert not Rules(robots_text(f"User-agent: *\nDisallow: {rule}".encode())).allows(f"http://a.test{path}")


def test_the_deciding_line_is_in_our_group():
    text = "User-agent: other\nDisallow: /a/b/c\n\nUser-agent: *\nDisallow: /a\nDisallow: /a/b # why\nDisallow: /z"
    assert deciding_line(text, "http://a.test/a/b/c") == "line 6, Disallow: /a/b"


def test_what_each_answer_means(web, shiwake):
    async def hang_up(writer):
        pass

    def hops(count):
        chain = {f"/r{n}": redirect(f"/r{n + 1}") for n in range(1, count)}
        return {"/robots.txt": redirect("/r1"), **chain, f"/r{count}": Reply(NO_X, type="text/plain")}

    answers = {
        "forbids": {"/robots.txt": Reply(NO_X, wait=0.5)},
        "large": {"/robots.txt": "# padding\n" * 51_000 + NO_X + "# padding\n" * 900_000},
        "five": hops(5),
        "six": hops(6),
        "missing": {"/robots.txt": Reply(NO_X, 404)},
        "locked": {"/robots.txt": Reply(status=403)},
        "broken": {"/robots.txt": Reply(status=500)},
        "busy": {"/robots.txt": Reply(status=429, headers={"Retry-After": 1000})},
        "silent": {"/robots.txt": Reply(raw=hang_up)},
    }
    sites = {
        name: web.site(name, {**pages, "*": lambda hit: page(hit.host + hit.path)}) for name, pages in answers.items()
    }
    directory = web.directory({"A": [site.url(path) for site in sites.values() for path in ("/x1", "/x2", "/ok")]})
    assert "Deferred 9 URLs on 3 hosts" in shiwake.crawl(directory).stderr
    got = {name: sum(path in ("/x1", "/x2", "/ok") for path in site.paths) for name, site in sites.items()}
    assert got == dict(zip(answers, (1, 1, 1, 3, 3, 3, 0, 0, 0), strict=True))
    assert [len(sites[name].paths) for name in ("broken", "busy", "silent")] == [2, 1, 2]

    sites["broken"]["/robots.txt"] = NO_X
    assert "Deferred 6 URLs on 2 hosts" in shiwake.crawl().stderr
    assert sites["broken"].pages == ["/ok"] and [len(sites[name].paths) for name in ("busy", "silent")] == [1, 3]


def test_robots_txt_has_as_long_as_a_page(web, shiwake):
    a = web.site("a", {"/robots.txt": Reply(NO_X, wait=60)})
    said = shiwake.crawl(web.directory({"A": [a.url()]}), DOWNLOAD_TIMEOUT=3, SHIWAKE_MAX_WAIT=0).stderr
    assert "its robots.txt: no complete reply in 3 s" in said


@pytest.mark.usefixtures("on_each_store")
def test_rules_belong_to_an_origin_and_last_a_day(web, shiwake):
    other_port = Web()
    strict = other_port.site("a", {"/robots.txt": NO_X, "*": page("strict")})
    a = web.site("a", {"/": page("a", "/x", "/1", "/x2", strict.url("/x")), "*": lambda hit: page(hit.path)})
    shiwake.crawl(web.directory({"A": [a.url()]}), SHIWAKE_MAX_PAGES=2)
    a["/robots.txt"] = NO_X
    shiwake.crawl(SHIWAKE_MAX_PAGES=1)
    assert a.paths.count("/robots.txt") == 1
    with shiwake.store() as store:
        store.write(replace(row, fetched_at=row.fetched_at - 86400) for row in store.find(RulesFile, {}))
    shiwake.crawl()
    other_port.close()
    assert (a.paths.count("/robots.txt"), a.pages, strict.paths) == (2, ["/", "/x", "/1"], ["/robots.txt"])
