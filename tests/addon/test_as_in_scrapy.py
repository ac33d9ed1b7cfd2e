"""A project's spider gives the same items with the add-on as without it."""

import gzip
import re

from tests.support.mongod import free_port
from tests.support.web import Reply, in_turn, page, redirect


def test_callbacks_meta_methods_cookies_and_errbacks(web, project):
    def echo(hit):
        said = {name: hit.headers.get(name) for name in ("cookie", "x-mine", "referer", "content-type")}
        return Reply(f"{hit.method} {hit.body.decode()} {said}", type="text/plain")

    a = web.site("127.0.0.1", {"/": Reply(page("home"), headers={"Set-Cookie": "session=1"}), "/echo": echo})
    a |= {"/old": redirect("/new", 301), "/new": page("new"), "/lambda": "x", "/broken": Reply("it broke", 500)}
    a |= {"/data": Reply('{"n": 1}', type="application/json"), "/bytes": Reply(b"\0\1", type="image/png")}
    a["/head"], a["/teapot"] = Reply(headers={"Content-Length": 50}), Reply("short and stout", 418)
    project.write(
        """
        class Mine(scrapy.Spider):
            name, start_urls = "mine", [HOME]

            def parse(self, response):
                ask = lambda path, **more: response.follow(path, self.got, errback=self.failed, **more)
                yield ask("/echo", method="POST", body="a=1", headers={"X-Mine": "x"}, cb_kwargs={"tag": (1, {2})})
                yield ask("/echo", method="POST", body="a=2", cookies={"c": "2"}, meta={"language": "", "cookiejar": 1})
                yield ask("/echo?#part")
                yield from (ask(path) for path in ("/old", "/missing", "/broken", "/bytes", "/", "/", DEAD))
                yield from (ask("/data", dont_filter=True) for _ in range(2))
                yield ask("/head", method="HEAD")
                yield ask("/teapot", meta={"handle_httpstatus_list": [418]})
                yield response.follow("/lambda", lambda response: [{"lambda": response.status}])

            def got(self, response, tag=None):
                kept = ("language", "depth", "redirect_urls")
                yield {"url": response.url, "class": type(response).__name__, "body": repr(response.body),
                       "tag": repr(tag), **{name: response.meta.get(name) for name in kept}}

            def failed(self, failure):
                response = getattr(failure.value, "response", None)
                yield {"failed": failure.request.url, "body": response and response.text,
                       "refused": bool(failure.check(DownloadConnectionRefusedError)),
                       "retries": failure.request.meta.get("retry_times")}
                yield Request(HOME + "data?after", self.got, meta={"handle_httpstatus_all": True})
        """,
        HOME=a.url(),
        DEAD=f"http://127.0.0.1:{free_port()}/",
    )
    items = project.as_in_scrapy(RETRY_TIMES=1)
    assert len(items) == 15 and a.pages.count("/broken") == 4
    assert {"failed": a.url("/broken"), "body": "it broke", "refused": False, "retries": 1} in items
    assert any("POST a=1" in each.get("body", "") and "session=1" in each["body"] for each in items if each.get("body"))
    for stat in ("item_scraped_count': 15", "dupefilter/filtered': 3", "retry/count': 2", "finish_reason': 'finished"):
        assert stat in project.log


def test_crawl_spider_with_a_depth_limit_and_allowed_domains(web, project):
    other = web.site("127.0.0.2", {"/": page("other")})
    a = web.site("127.0.0.1", {"*": lambda hit: page(hit.path, "/", hit.path + "a", hit.path + "b", other.url())})
    project.write(
        """
        from scrapy.linkextractors import LinkExtractor
        from scrapy.spiders import CrawlSpider, Rule

        class Mine(CrawlSpider):
            name, start_urls, allowed_domains = "mine", [HOME], ["127.0.0.1"]
            rules = [Rule(LinkExtractor(), "item", follow=True)]

            def item(self, response):
                return {"url": response.url, "text": response.meta["link_text"], "depth": response.meta["depth"]}
        """,
        HOME=a.url(),
    )
    assert len(project.as_in_scrapy(DEPTH_LIMIT=2)) == 7 and not other.hits


def test_sitemap_spider_from_robots_txt(web, project):
    a = web.site("127.0.0.1", {"*": lambda hit: page(hit.path)})
    urls = "".join(f"<url><loc>{a.url(path)}</loc></url>" for path in ("/1", "/2", "/private"))
    a["/robots.txt"] = f"User-agent: *\nDisallow: /private\nSitemap: {a.url('/map.xml.gz')}\n"
    a["/map.xml.gz"] = Reply(gzip.compress(f"<urlset>{urls}</urlset>".encode()), type="application/gzip")
    project.write(
        """
        class Mine(scrapy.spiders.SitemapSpider):
            name, sitemap_urls = "mine", [ROBOTS]

            def parse(self, response):
                yield {"title": response.css("title::text").get()}
        """,
        ROBOTS=a.url("/robots.txt"),
    )
    assert project.as_in_scrapy() == [{"title": "/1"}, {"title": "/2"}] and "/private" not in a.paths


def test_middlewares_that_drop_replace_and_raise_hang_nothing(web, project):
    a = web.site("127.0.0.1", {"*": lambda hit: page(hit.path)})
    project.write(
        """
        from scrapy.http import HtmlResponse

        class Mine(scrapy.Spider):
            name, idled = "mine", False

            async def start(self):
                self.crawler.signals.connect(self.idle, signals.spider_idle)
                yield {"from": "start"}
                for path in ("drop", "swap", "ignore", "fake", "raise", "input", "pipeline", "recover", "plain"):
                    yield Request(HOME + path)

            def idle(self):
                if not self.idled:
                    self.idled = True
                    self.crawler.engine.crawl(Request(HOME + "idle"))

            def parse(self, response):
                assert not response.url.endswith(("raise", "recover"))
                yield {"url": response.url}
                if response.url.endswith("drop"):
                    yield FetchedPage.from_response(response)

        class Downloads:
            def process_request(self, request):
                if request.url.endswith("swap"):
                    return Request(HOME + "swapped")
                if request.url.endswith("ignore"):
                    raise IgnoreRequest
                if request.url.endswith("fake"):
                    return HtmlResponse(request.url, body=b"made up")

        class Outputs:
            def process_spider_input(self, response):
                assert not response.url.endswith("input")

            async def process_spider_output(self, response, result):
                async for each in result:
                    if not response.url.endswith("drop"):
                        yield each

            def process_spider_exception(self, response, exception):
                return [Request(HOME + "recovered")] if response.url.endswith("recover") else None

        class Fussy:
            def process_item(self, item):
                assert not item.get("url", "").endswith("pipeline")
                return item
        """,
        HOME=a.url(),
    )
    project.set(DOWNLOADER_MIDDLEWARES={"mine.spiders.code.Downloads": 5}, CONCURRENT_REQUESTS=1)
    project.set(SPIDER_MIDDLEWARES={"mine.spiders.code.Outputs": 5}, ITEM_PIPELINES={"mine.spiders.code.Fussy": 300})
    names = [each.get("url", "start").rpartition("/")[2] for each in project.as_in_scrapy()]
    assert names == ["start", "fake", "idle", "plain", "recovered", "swapped"]


def test_requests_go_by_priority_and_share_the_objects_they_carry(web, project):
    a = web.site("127.0.0.1", {"*": lambda hit: page(hit.path)})
    project.write(
        """
        class Mine(scrapy.Spider):
            name, start_urls = "mine", [HOME]

            def parse(self, response):
                seen = []
                return [response.follow(f"/{n}", self.got, priority=n, cb_kwargs={"seen": seen}) for n in (-1, 5, 0)]

            def got(self, response, seen):
                seen.append(response.request.priority)
                return {"seen": seen} if len(seen) == 3 else None
        """,
        HOME=a.url(),
    )
    assert project.crawl(DOWNLOAD_DELAY=0.4) == [{"seen": [5, 0, -1]}]


def test_the_http_cache_cookies_and_the_user_agent_follow_their_settings(web, project):
    a = web.site("127.0.0.1", {"/": Reply(page("home", "/next"), headers={"Set-Cookie": "a=1"}), "/next": page("next")})
    project.write(FOLLOWER, HOME=a.url())
    project.set(HTTPCACHE_ENABLED=True, COOKIES_ENABLED=False, USER_AGENT="Mine/1", SHIWAKE_CONTACT="me@example.org")
    first = project.crawl()
    assert project.crawl() == first and len(first) == 2 and a.pages == ["/", "/next"]
    assert all(re.fullmatch(r"Mine/1 shiwake/\S+ \(\+me@example.org\)", hit.headers["user-agent"]) for hit in a.hits)
    assert not any("cookie" in hit.headers for hit in a.hits)


def test_a_page_that_redirects_to_itself_for_a_cookie_arrives(web, project):
    a = web.site("127.0.0.1", {"/": page("home", "/in")})
    a["/in"] = in_turn(redirect("/in", **{"Set-Cookie": "a=1"}), page("inside"))
    project.write(FOLLOWER, HOME=a.url())
    assert project.crawl() == [{"url": a.url()}, {"url": a.url("/in")}]


def test_the_memory_limit_closes_the_spider(web, project):
    a = web.site("127.0.0.1", {"*": lambda hit: page(hit.path, hit.path + "a")})
    project.write(FOLLOWER, HOME=a.url())
    project.crawl(MEMUSAGE_LIMIT_MB=1)
    assert "Spider closed (memusage_exceeded)" in project.log


FOLLOWER = """
class Mine(scrapy.Spider):
    name, start_urls = "mine", [HOME]

    def parse(self, response):
        yield {"url": response.url}
        yield from response.follow_all(css="a")
"""
