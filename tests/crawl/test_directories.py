"""Starting, continuing and previewing directories."""

import json

import pytest

from tests.support.mongod import free_port
from tests.support.web import Reply, page, redirect

PROFILE = 'listings = "p.story"\n'


def test_preview_fetches_no_listed_site_and_makes_no_store(web, shiwake):
    a, b = web.site("a"), web.site("b")
    directory = web.directory({"": [b.url()], "Arts/音楽": [a.url(), b.url()], "Zoo": [a.url()]})
    rows = [
        json.loads(line)
        for line in shiwake.run("preview", directory.url(), "--json", DOWNLOAD_DELAY=0).stdout.splitlines()
    ]
    assert [(row["path"], row["url"]) for row in rows] == [
        (["Arts", "音楽"], a.url()), (["Arts", "音楽"], b.url()), (["Directory"], b.url()), (["Zoo"], a.url()),
    ]  # fmt: skip
    assert (rows[0]["title"], rows[0]["description"]) == ("Site number 0", "A site that the editors like.")
    assert a.paths == b.paths == [] and list(shiwake.folder.iterdir()) == []


def test_preview_reads_as_many_pages_as_asked(web, shiwake):
    directory = web.directory({name: [web.site(name.lower()).url()] for name in ("Arts", "Food", "Zoo")})
    shown = shiwake.run("preview", directory.url(), "--pages", 2, DOWNLOAD_DELAY=0).stdout
    assert directory.pages == ["/", "/Arts/"]
    assert "Arts/  (1 listing)" in shown and "Zoo/  (not read)" in shown


def test_paths_start_below_the_start_category(web, shiwake):
    a, b, c = (web.site(name, {"/": page(name)}) for name in "abc")
    directory = web.directory({"Arts": [a.url()], "Arts/Music": [b.url()], "Zoo": [c.url()]})
    directory["/start"] = redirect("/Arts/")
    shiwake.crawl(directory.url("/start"))
    assert {url: row["labels"] for url, row in shiwake.export().items()} == {a.url(): [["Arts"]], b.url(): [["Music"]]}
    assert directory.pages == ["/start", "/Arts/", "/Arts/Music/"]


@pytest.mark.usefixtures("on_each_store")
def test_a_second_directory_must_say_where_it_hangs(web, shiwake):
    a, b, c = (web.site(name, {"/": page(name)}) for name in "abc")
    first, second = web.directory({"A": [a.url()]}), web.directory({"": [b.url()], "C": [c.url()]}, "second")
    shiwake.crawl(first)
    assert "-a under=PATH" in shiwake.refuses("crawl", "directory", "-a", f"url={second.url()}")
    shiwake.crawl(second, "-a", "under=A/More")
    shiwake.crawl(first)
    labels = {url: row["labels"] for url, row in shiwake.export().items()}
    assert labels == {a.url(): [["A"]], b.url(): [["A", "More"]], c.url(): [["A", "More", "C"]]}
    assert web.repeats() == 0
    shiwake.crawl(second, "-a", "under=B")
    assert shiwake.export()[c.url()]["labels"] == [["B", "C"]]


def test_no_listings_points_to_profiles_and_a_profile_then_works(web, shiwake):
    news = web.site("news", {"/": '<h1>Sport</h1><p class="story"><a href="/a.html">A match</a>'})
    news["/a.html"], news["/b.html"] = page("the match", "/", "/b.html"), page("another story")
    for command in (["preview", news.url()], ["crawl", "directory", "-a", f"url={news.url()}"]):
        assert "profile" in shiwake.refuses(*command, DOWNLOAD_DELAY=0)
    (shiwake.folder / "news.toml").write_text(PROFILE)
    shiwake.crawl(news, "-a", "profile=news.toml")
    labels = {url: row["labels"] for url, row in shiwake.export().items()}
    assert labels == {news.url("/a.html"): [["Sport"]], news.url("/b.html"): []}


def test_a_bare_crawl_says_how_to_start(shiwake):
    assert "-a url=" in shiwake.refuses("crawl", "directory")
    assert list(shiwake.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({}, "HTTP 404"),
        ({"/": redirect("/")}, "redirects"),
        ({"/": Reply(status=503)}, "HTTP 503"),
        ({"/": Reply(type="application/pdf")}, "application/pdf"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt"),
        ({"/robots.txt": Reply(status=500)}, "robots.txt answered 500"),
        (None, "cannot connect"),
    ],
)
def test_a_start_page_that_cannot_be_read_leaves_nothing_in_the_way(web, shiwake, pages, cause):
    url = f"http://127.0.0.1:{free_port()}/" if pages is None else web.site("wrong", pages).url()
    assert cause in shiwake.refuses("crawl", "directory", "-a", f"url={url}", DOWNLOAD_DELAY=0)
    assert "-a url=" in shiwake.refuses("crawl", "directory")


def test_category_pages_that_fail_are_named_tried_again_and_remove_nothing(web, shiwake):
    sites = {name: web.site(name.lower(), {"/": page(name)}) for name in ("Arts", "Food", "Games")}
    directory = web.directory(
        {"Arts": [sites["Arts"].url()], "Food": [sites["Food"].url()], "Z/Y": [sites["Games"].url()]}
    )
    sound = dict(directory)
    directory["/Arts/"] = directory["/Food/"] = Reply(status=500)
    assert f"{directory.url('/Food/')}: HTTP 500" in shiwake.crawl(directory).stderr
    assert shiwake.export().keys() == {sites["Games"].url()}
    directory.update(sound)
    shiwake.crawl()
    directory["/Food/"] = Reply(status=403)
    shiwake.crawl(None, "-a", "under=W")
    assert sorted(row["labels"] for row in shiwake.export().values()) == [
        [["Food"]],
        [["W", "Arts"]],
        [["W", "Z", "Y"]],
    ]


def test_a_start_page_may_refresh_to_the_directory(web, shiwake):
    directory = web.directory({"A": [web.site("a").url()]})
    old = web.site(
        "old", {"/": page("moved", directory.url(), head=f'<meta http-equiv=refresh content="0;{directory.url()}">')}
    )
    assert "A/  (1 listing)" in shiwake.run("preview", old.url(), DOWNLOAD_DELAY=0).stdout
