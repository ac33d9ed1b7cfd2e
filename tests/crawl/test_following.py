"""Which pages a crawl reaches."""

import pytest

from tests.support.web import Reply, page, redirect


@pytest.mark.usefixtures("on_each_store")
def test_two_links_deep_and_the_smallest_depth_wins(web, shiwake):
    a = web.site("a", {f"/{n or ''}": page(f"page {n}", f"/{n + 1}") for n in range(7)})
    directory = web.directory({"A": [a.url()], "B": [a.url("/2")]})
    listing = directory["/B/"]
    # B's listing comes to light only after /2 has been stored as a page at depth 2.
    directory["/B/"] = Reply(listing, wait=1.5)
    shiwake.crawl(directory)
    pages = shiwake.export()
    assert {url: row["depth"] for url, row in pages.items()} == {
        a.url(path): depth for path, depth in {"/": 0, "/1": 1, "/2": 0, "/3": 1, "/4": 2}.items()
    }
    assert (pages[a.url("/2")]["labels"], pages[a.url("/1")]["label_source"]) == ([["B"]], "inherited")
    assert web.repeats() == 0


def test_frames_and_refreshes_keep_their_parents_depth(web, shiwake):
    a = web.site("a", {"*": page("a leaf")})
    a["/"] = '<frameset><frame src="/main"><noframes>plain words <a href="/plain">x</a></noframes></frameset>'
    a["/main"] = page("wait here", head='<meta http-equiv="refresh" content="90; url=/next">')
    shiwake.crawl(web.directory({"A": [a.url()]}))
    pages = shiwake.export("--all")
    assert [pages[a.url(path)]["depth"] for path in ("/", "/main", "/next", "/plain")] == [0, 0, 0, 1]
    assert "plain words" in pages[a.url()]["text"] and "wait here" in pages[a.url("/main")]["text"]


def test_filters(web, shiwake):
    badge, friend = web.site("badge", {"*": page("get the plug-in")}), web.site("friend", {"*": page("hello")})
    host = web.site("host", {"*": page("anything"), "/~taro/data": Reply(b"\0", type="image/png")})
    host["/~taro/notes"] = Reply("plain notes", type="text/plain")
    links = ["a.ZIP", "data", "notes", "/", "/~hana/", "p?sid=" + "a1" * 16, "p?utm_source=x", "?123", friend.url()]
    host["/~taro/"] = page("taro", *links) + f'<a href="{badge.url()}"><img src=b.gif></a>'
    shiwake.crawl(web.directory({"A": [host.url("/~taro/")]}), SHIWAKE_BADGE_HOSTS=badge.host)
    assert sorted(host.pages) == [
        "/~hana/", "/~taro/", "/~taro/?123", "/~taro/data", "/~taro/notes", "/~taro/p?sid=" + "a1" * 16,
    ]  # fmt: skip
    assert (badge.paths, friend.pages) == ([], ["/"])
    pages = shiwake.export("--all")
    assert host.url("/~taro/data") not in pages and pages[host.url("/~taro/notes")]["text"] == "plain notes"
    assert pages[host.url("/~hana/")]["labels"] == pages[friend.url()]["labels"] == []
    assert "SHIWAKE_STAY_IN_USER_FOLDER" in shiwake.entry(host.url()).reason


def test_filters_can_be_changed(web, shiwake):
    abroad = web.site("abroad", {"*": page("abroad")})
    host = web.site("host.jp.localhost", {"*": page("anything"), "/~taro/": page("taro", "/", "a.zip", abroad.url())})
    shiwake.crawl(
        web.directory({"A": [host.url("/~taro/")]}),
        SHIWAKE_STAY_IN_USER_FOLDER="no",
        SHIWAKE_BINARY_EXTENSIONS="pdf",
        SHIWAKE_ALLOWED_DOMAINS=".jp.localhost",
    )
    assert sorted(host.pages) == ["/", "/~taro/", "/~taro/a.zip"]
    shiwake.crawl()
    assert abroad.paths == []


@pytest.mark.usefixtures("on_each_store")
def test_the_budget_goes_to_the_listings_own_site_first(web, shiwake):
    other = web.site("other", {"*": lambda hit: page(hit.path)})
    a = web.site("a", {"/": page("home", *(other.url(f"/{n}") for n in range(9)), "/1", "/2"), "*": page("leaf")})
    a["/1"] = Reply(page("one", "/3", "/4"), wait=0.3)
    big = web.site("big", {"/": page("big", *(f"/{n}" for n in range(30)), other.url("/x")), "*": page("leaf")})
    shiwake.crawl(web.directory({"A": [a.url(), big.url()]}), SHIWAKE_PAGES_PER_LISTING=7)
    assert (len(a.pages), other.pages, len(big.pages)) == (5, ["/0", "/1"], 7)


@pytest.mark.usefixtures("on_each_store")
def test_listings_follow_redirects_and_redirectors(web, shiwake):
    new, far, third = (web.site(name, {"/": page(name, "/in"), "/in": page(f"in {name}")}) for name in "xyz")
    old = web.site("old", {"/": redirect("/moved", 301), "/moved": redirect(new.url())})
    directory = web.directory({"A": [old.url(), "/jump.cgi?id=1", "/jump.cgi?id=2"], "B": [new.url()]})
    directory["/jump.cgi?id=1"] = redirect(far.url())
    directory["/jump.cgi?id=2"] = page("leaving", head=f'<meta http-equiv=refresh content="3;url={third.url()}">')
    shiwake.crawl(directory)
    assert {url: (row["label_source"], row["labels"]) for url, row in shiwake.export("--all").items()} == {
        site.url(path): (source, labels)
        for site, labels in ((new, [["A"], ["B"]]), (far, [["A"]]), (third, [["A"]]))
        for path, source in (("/", "listed"), ("/in", "inherited"))
    }
    assert web.repeats() == 0


def test_a_page_cap_takes_listed_pages_first_and_the_crawl_goes_on_later(web, shiwake):
    sites = [web.site(f"s{n}", {"/": page(f"home {n}", "/a", "/b"), "*": page("leaf")}) for n in range(8)]
    directory = web.directory({f"C{n}": [site.url()] for n, site in enumerate(sites)})
    said = shiwake.crawl(directory, SHIWAKE_MAX_PAGES=9, DOWNLOAD_DELAY=0.1).stderr
    assert "Stopped by SHIWAKE_MAX_PAGES" in said and "15 URLs left" in said
    assert sorted(row["depth"] for row in shiwake.export("--all").values()) == [0] * 8 + [1]
    shiwake.crawl()
    assert (len(shiwake.export("--all")), web.repeats()) == (24, 0)


@pytest.mark.usefixtures("on_each_store")
def test_a_trial_grows_into_a_full_crawl(web, shiwake):
    sites = [
        web.site(f"s{n}", {"/": page(f"home {n}", "/a"), "/a": page("a", "/b"), "/b": page("b")}) for n in range(4)
    ]
    directory = web.directory({"A": [site.url() for site in sites]})
    shiwake.crawl(directory, "-a", "depth=0", SHIWAKE_MAX_LISTINGS=2)
    assert shiwake.export().keys() == {site.url() for site in sites[:2]}
    shiwake.crawl()
    assert shiwake.export().keys() == {site.url() for site in sites}
    shiwake.crawl(None, "-a", "depth=2")
    assert (len(shiwake.export("--all")), web.repeats()) == (12, 0)


def test_a_time_cap(web, shiwake):
    a = web.site("a", {"/": page("home", *(f"/{n}" for n in range(40))), "*": page("leaf")})
    said = shiwake.crawl(web.directory({"A": [a.url()]}), SHIWAKE_MAX_SECONDS=2, DOWNLOAD_DELAY=0.2).stderr
    assert "Stopped by SHIWAKE_MAX_SECONDS" in said and len(a.pages) < 20


def test_a_listing_that_forwards_gives_its_category_to_the_new_home(web, shiwake):
    homes = [web.site(name, {"/": page(f"{name} home", "/in"), "/in": page(f"in {name}")}) for name in ("x", "y")]
    hop = web.site("hop", {"/": redirect(homes[0].url())})
    moved = web.site("moved", {"/": page("moved", head=f'<meta http-equiv=refresh content="0;url={hop.url()}">')})
    framed = web.site("framed", {"/": f'<frameset><frame src="{homes[1].url()}"></frameset>'})
    shiwake.crawl(web.directory({"A": [moved.url()], "B": [framed.url()]}))
    pages = shiwake.export()
    for home, category in zip(homes, "AB", strict=True):
        for path in ("/", "/in"):
            assert (pages[home.url(path)]["labels"], pages[home.url(path)]["label_source"]) == (
                [[category]],
                "inherited",
            )


def test_a_closed_account_does_not_make_its_provider_listed(web, shiwake):
    host = web.site("host", {"/~gone/": redirect("/"), "/~hana/": redirect("/hana/"), "*": lambda hit: page(hit.path)})
    shiwake.crawl(web.directory({"A": [host.url("/~gone/"), host.url("/~hana/")]}))
    assert shiwake.export().keys() == {host.url("/hana/")}


def test_a_link_that_redirects_to_another_site_has_left_the_listings_own(web, shiwake):
    other = web.site("other", {"/": page("other", "/1", "/2", "/3"), "*": page("leaf")})
    a = web.site("a", {"/": page("home", "/out", "/in"), "/out": redirect(other.url()), "*": page("leaf")})
    a["/in"] = Reply(page("inner", "/1", "/2"), wait=0.5)
    shiwake.crawl(web.directory({"A": [a.url()]}), SHIWAKE_PAGES_PER_LISTING=5)
    assert (a.pages[-2:], other.pages) == (["/1", "/2"], ["/"])


def test_one_page_listed_under_two_addresses_keeps_both_categories(web, shiwake):
    a = web.site("a", {"*": page("the same"), "/file": Reply(b"\x89PNG\0\0", type=None)})
    shiwake.crawl(web.directory({"A": [a.url(), a.url("/file")], "B": [a.url("/index.html")]}))
    assert {url: row["labels"] for url, row in shiwake.export().items()} == {a.url(): [["A"], ["B"]]}
