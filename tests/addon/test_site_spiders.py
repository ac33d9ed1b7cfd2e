"""Spiders and link policies on the hooks that `directory` uses."""

import subprocess
import sys
import textwrap

from tests.support.web import Reply, page

POLICY = """
from crawler.api import LinkPolicy

class Recipes(LinkPolicy):
    def refuse(self, page_url, link):
        return "a shop" if "/shop" in link.url else ""

    def priority(self, link, depth):
        return 1 if "recipe" in link.url else -1 if "legal" in link.url else 0
"""


def test_a_link_policy_refuses_and_orders_links_and_is_insisted_on(web, shiwake):
    (shiwake.folder / "mine.py").write_text(POLICY)
    a = web.site("a", {"/": page("home", "/legal", "/shop", "/about", "/recipe"), "*": lambda hit: page(hit.path)})
    shiwake.crawl(web.directory({"A": [a.url()]}), SHIWAKE_LINK_POLICY="mine.Recipes")
    assert a.pages == ["/", "/recipe", "/about", "/legal"]
    assert "a shop" in shiwake.run("why", a.url("/shop")).stdout
    assert "SHIWAKE_LINK_POLICY=mine.Recipes" in shiwake.refuses("recrawl")
    assert "cannot load" in shiwake.refuses("crawl", "directory", SHIWAKE_LINK_POLICY="mine.Nothing")
    shiwake.crawl(SHIWAKE_LINK_POLICY="")
    assert a.pages[4:] == ["/shop"]


def test_the_directory_spider_runs_under_scrapys_own_command_and_can_be_extended(web, project):
    a = web.site("a", {"/": page("tea", "/more"), "/more": page("more tea", "/deep"), "/data": page("data")})
    project.write(
        """
        from crawler.spiders import directory

        class Mine(directory.DirectorySpider):
            name = "mine"

            def parse(self, response):
                yield from super().parse(response)
                yield {"own": response.css("title::text").get()}
                yield response.follow("/data", lambda response: [{"own": "data"}])
        """
    )
    items = project.crawl("-a", f"url={web.directory({'A': [a.url()]}).url()}", DEPTH_LIMIT=1)
    assert [each["own"] for each in items if "own" in each] == ["data", "more tea", "tea"]
    assert [each["labels"] for each in project.shiwake.export().values()] == [[["A"]], [["A"]]]
    assert "/deep" not in a.pages


def test_a_site_spider_lists_its_own_sites_and_does_their_recrawls(web, project):
    a = web.site("a", {"/": page("tea", "/more"), "/more": Reply(status=500)})
    project.write(
        """
        from crawler.spiders import sites

        class Mine(sites.SiteSpider):
            name, custom_settings = "mine", {"SHIWAKE_IMPORT_REACH": "loopback", "RETRY_TIMES": 0}

            def listings(self):
                yield HOME, ["Food", "Tea"]

            def request_for_record(self, record):
                request = super().request_for_record(record)
                request.headers["X-Mine"] = "yes"
                return request
        """,
        HOME=a.url(),
    )
    project.shiwake.run("crawl", "mine")
    assert project.shiwake.export()[a.url()]["labels"] == [["Food", "Tea"]] and a.pages == ["/", "/more"]
    project.shiwake.run("recrawl", "--all")
    assert [hit.headers.get("x-mine") for hit in a.hits if hit.path == "/"] == ["yes", "yes"]


def test_the_api_crawls_twice_inside_a_running_loop_and_prints_nothing(web, shiwake):
    a = web.site("a", {"/": page("tea", "/more"), "/more": page("more tea")})
    script = f"""
        import asyncio, scrapy
        from crawler.api import Corpus, ShiwakeError, crawl
        from pipelines.records import FetchedPage

        class Own(scrapy.Spider):
            name, start_urls = "own", [{web.site("b", {"/": page("tools")}).url()!r}]

            def parse(self, response):
                yield FetchedPage.from_response(response, labels=[["B"]])

        async def main():
            settings = {{"SHIWAKE_STORE": "my.db", "DOWNLOAD_DELAY": 0}}
            first = crawl("directory", settings, url={web.directory({"A": [a.url()]}).url()!r})
            print(first.ending, first.pages, first.new_listings, crawl(Own, settings).pages)
            print(sorted(page["labels"] for page in Corpus("my.db").pages()))
            try:
                crawl("nobody")
            except ShiwakeError as error:
                print(error)

        asyncio.run(main())
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, cwd=shiwake.folder, env=shiwake.env, capture_output=True, text=True, timeout=120)
    assert not done.stderr
    assert done.stdout.splitlines() == [
        "finished 2 1 1",
        "[[['A']], [['A']], [['B']]]",
        "there is no spider 'nobody'; there is directory, focus, urls",
    ]
