"""A project's crawl survives a kill, and its pages become a corpus."""

import csv
import json
import signal

import pytest

from tests.support.sample import WORDS
from tests.support.shiwake import wait_until
from tests.support.web import Reply, page, redirect

SHOP = """
class Product(scrapy.Item):
    url, shelf = scrapy.Field(), scrapy.Field()

class Mine(scrapy.Spider):
    name, start_urls, shelf = "mine", HOMES, "any"

    def parse(self, response):
        for link in response.css("a"):
            yield response.follow(link, CALLBACK, cb_kwargs={"item": Product(shelf=self.shelf)})

    def product(self, response, item):
        item["url"] = response.url
        yield item
"""


def shop(web, project, callback="self.product"):
    site = web.site("a", {"/": page("home", *(f"/{n}" for n in range(30))), "*": lambda hit: page(hit.path)})
    project.write(SHOP.replace("CALLBACK", callback), HOMES=[site.url()])
    return site, [{"shelf": "any", "url": url} for url in sorted(site.url(f"/{n}") for n in range(30))]


def stop_midway(project, site, *arguments, how=signal.SIGKILL, feed=True):
    crawl = project.start("crawl", "mine", *["-o", "items.jsonl"] * feed, *arguments, DOWNLOAD_DELAY=0.1)
    wait_until(lambda: len(site.pages) > 15)
    crawl.send_signal(how)
    crawl.communicate(timeout=60)
    return project.items() if feed else None


def distinct(items):
    return sorted({each["url"]: each for each in items}.values(), key=lambda each: each["url"])


@pytest.mark.usefixtures("on_each_store")
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_crawl_goes_on_and_a_finished_one_starts_anew(web, project, how):
    site, wanted = shop(web, project)
    before = stop_midway(project, site, how=how)
    assert json.loads(project.shiwake.run("status", "--json").stdout)["queued"] > 5
    assert "queued" in project.shiwake.run("why", site.url("/29")).stdout
    assert distinct(before + project.crawl()) == wanted
    assert site.pages.count("/") == 1 and len(site.pages) <= 31 + 6 * (how == signal.SIGKILL)
    assert distinct(project.crawl()) == wanted


def test_requests_that_cannot_be_stored_are_not_lost(web, project):
    site, wanted = shop(web, project, "lambda *given, **named: self.product(*given, **named)")
    stop_midway(project, site)
    assert distinct(project.crawl()) == wanted and "from the beginning" in project.log


def test_other_arguments_are_another_job_and_trials_leave_a_job_alone(web, project):
    site, _ = shop(web, project)
    before = stop_midway(project, site, "-a", "shelf=tea")
    assert "home" in project.run("fetch", "--spider", "mine", site.url()).stdout
    assert "home" in project.run("shell", site.url(), "-c", "response.css('p::text').get()").stdout
    assert [each["shelf"] for each in project.crawl("-a", "shelf=tools")] == ["tools"] * 30
    after = project.crawl("-a", "shelf=tea")
    assert len(after) < 25 and [each["shelf"] for each in distinct(before + after)] == ["tea"] * 30


def test_a_crawl_that_a_limit_stopped_can_be_started_over(web, project):
    shop(web, project)
    assert len(project.crawl(CLOSESPIDER_ITEMCOUNT=5, DOWNLOAD_DELAY=0.1)) < 15
    assert len(project.crawl(SHIWAKE_RESUME=False)) == 30


@pytest.mark.usefixtures("on_each_store")
def test_yielded_pages_are_stored_labelled_exported_and_kept_fresh(web, project):
    topics = list(WORDS)[:2]
    sites = {web.site(f"s{n}", {"/": page(f"{WORDS[topics[n % 2]]} own{n}")}).url(): topics[n % 2] for n in range(12)}
    odd = web.site("odd", {"/noindex": page("text", head="<meta name=robots content=noindex>")})
    odd |= {"/pdf": Reply("%PDF", type="application/pdf"), "/formula": page("some words", title="=1+1")}
    project.write(
        """
        class Mine(scrapy.Spider):
            name, start_urls = "mine", [*SITES, *ODD]

            def parse(self, response):
                topic = SITES.get(response.url)
                yield FetchedPage.from_response(response, labels=topic and [topic.split("/")])
        """,
        SITES=sites,
        ODD=[odd.url(path) for path in odd],
    )
    project.set(SHIWAKE_STORE=project.shiwake.location.replace("shiwake.db", "own.db"))
    assert len(project.crawl("-o", "pages.csv")) == 13
    pages = project.shiwake.export()
    assert pages.keys() == {*sites, odd.url("/formula")}
    for url, topic in sites.items():
        assert (pages[url]["labels"], pages[url]["label_source"]) == ([topic.split("/")], "listed")
        assert pages[url]["predicted"][0]["path"] == topic.split("/")
    with (project.folder / "pages.csv").open() as file:
        assert "'=1+1" in [row["title"] for row in csv.DictReader(file)]
    assert "opted out" in project.shiwake.run("why", odd.url("/noindex")).stdout

    web.site("s0")["/"], web.site("s1")["/"] = Reply(status=410), Reply(status=500)
    web.site("s2", {"/": redirect("/home", 301), "/home": web.site("s2")["/"]})
    project.crawl()
    assert pages.keys() ^ project.shiwake.export().keys() == {
        *(web.site(f"s{n}").url() for n in (0, 2)),
        web.site("s2").url("/home"),
    }


def test_a_feed_that_cannot_be_written_fails_the_command_and_loses_no_item(web, project):
    _, wanted = shop(web, project)
    assert "No space left" in project.run("crawl", "mine", "-O", "/dev/full:jsonl", code=1).stderr
    assert distinct(project.crawl()) == wanted


def test_a_spider_that_closes_itself_starts_anew(web, project):
    site, _ = shop(web, project)
    project.write(SHOP.replace("CALLBACK", "self.product") + "        raise CloseSpider('old')", HOMES=[site.url()])
    assert project.crawl(DOWNLOAD_DELAY=0.3)[0] == project.crawl(DOWNLOAD_DELAY=0.3)[0]


@pytest.mark.parametrize("name", ["out.csv", "out.jl", "out.json"])
def test_a_feed_is_whole_after_a_kill(web, project, name):
    site, wanted = shop(web, project)
    stop_midway(project, site, "-s", f"FEEDS={json.dumps({name: {'format': name[4:], 'overwrite': True}})}", feed=False)
    project.run("crawl", "mine", "-O", name)
    with (project.folder / name).open() as file:
        read = {"csv": csv.DictReader, "jl": lambda lines: map(json.loads, lines), "json": json.load}[name[4:]]
        assert distinct(read(file)) == wanted
    assert site.pages.count("/") == 1 + (name == "out.json")


def test_a_resumed_crawl_is_still_logged_in(web, project):
    site, wanted = shop(web, project)
    site["/"] = Reply(site["/"], headers={"Set-Cookie": "session=1"})
    site["*"] = lambda hit: page(hit.path) if hit.headers.get("cookie") == "session=1" else Reply(status=403)
    assert distinct(stop_midway(project, site) + project.crawl()) == wanted


def test_files_are_not_lost_to_a_limit(web, project):
    files = web.site("files", {"*": Reply("data", type="application/pdf")})
    site = web.site("a", {"/": page("home")})
    project.write(
        """
        class Mine(scrapy.Spider):
            name, start_urls = "mine", [HOME]

            def parse(self, response):
                yield {"file_urls": FILES}
        """,
        HOME=site.url(),
        FILES=[files.url(f"/{n}.pdf") for n in range(8)],
    )
    project.set(ITEM_PIPELINES={"scrapy.pipelines.files.FilesPipeline": 1}, FILES_STORE="files")
    project.start_crawl(SHIWAKE_MAX_SECONDS=1, DOWNLOAD_SLOTS=json.dumps({files.host: {"delay": 5}})).communicate()
    assert len(files.pages) < 8
    assert [len(each["files"]) for each in project.crawl()] == [8]
