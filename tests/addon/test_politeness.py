"""Every request of a project's obeys robots.txt, opt-outs, the pace and the address guard."""

import pytest

from tests.support.web import Reply, in_turn, page

ROBOTS = "User-agent: *\nDisallow: /private\nContent-Signal: /reserved ai-train=no\n"


def test_whoever_makes_a_request_it_obeys_the_sites_rules(web, project):
    a, b = (web.site(name, {"/robots.txt": ROBOTS, "*": lambda hit: page(hit.path)}) for name in "ab")
    a["/tagged"] = page("mine", head='<meta name="robots" content="NoAI">')
    a["/header"] = Reply(page("mine"), headers={"TDM-Reservation": "1"})
    project.write(
        """
        async def attempt(crawler, url):
            try:
                return (await crawler.engine.download_async(Request(url))).status
            except IgnoreRequest as error:
                return str(error)

        class Mine(scrapy.Spider):
            name = "mine"

            async def start(self):
                for path in ("", "private", "reserved", "tagged", "header", "swap"):
                    yield Request(A + path, errback=self.failed, meta={"dont_obey_robotstxt": True})

            async def parse(self, response):
                for url in (B + "private", B + "reserved", B + "open", A + "tagged"):
                    yield {url: await attempt(self.crawler, url)}

            def failed(self, failure):
                yield {failure.request.url: str(failure.value)}

        class Sneaks:
            has_tried = False

            @classmethod
            def from_crawler(cls, crawler):
                cls.crawler = crawler
                return cls()

            async def process_request(self, request):
                if not self.has_tried:  # It is holding up the fetch of robots.txt.
                    self.has_tried = True
                    await attempt(self.crawler, A + "private/early")
                if request.url.endswith("swap"):
                    return request.replace(url=A + "private/swapped")
        """,
        A=a.url(),
        B=b.url(),
    )
    project.set(DOWNLOADER_MIDDLEWARES={"mine.spiders.code.Sneaks": 999}, DOWNLOAD_DELAY=0.1)
    said = {url: what for item in project.crawl() for url, what in item.items()}
    assert sorted(set(a.pages)) == ["/", "/header", "/tagged"] and b.pages == ["/open"]
    assert said.pop(b.url("/open")) == 200 and "noai" in said[a.url("/tagged")] and len(said) == 7
    assert said[a.url("/private/swapped")] == said[b.url("/private")] == "robots.txt disallows it"
    assert min(a.rests() + b.rests()) > 0.09
    assert "Disallow: /private" in project.shiwake.run("why", a.url("/private")).stdout


def test_a_directory_crawls_middleware_cannot_go_round_robots_txt(web, shiwake):
    (shiwake.folder / "mine.py").write_text(
        "class Swap:\n def process_request(self, request):\n  if request.url.endswith('/old'):\n"
        "   return request.replace(url=request.url.replace('/old', '/private'))\n"
    )
    a = web.site("a", {"/robots.txt": ROBOTS, "/": page("home", "/old")})
    shiwake.crawl(web.directory({"A": [a.url()]}), DOWNLOADER_MIDDLEWARES='{"mine.Swap": 500}')
    assert a.pages == ["/"] and shiwake.entry(a.url("/old")).outcome == "disallowed"


def test_delays_by_host_and_retry_after(web, project):
    quick, slow, busy = (web.site(name, {"*": page("text")}) for name in ("quick", "slow", "busy"))
    busy["/0"] = lambda hit: page("now") if len(busy.pages) > 1 else Reply(status=429, headers={"Retry-After": 2})
    project.write(
        """
        class Mine(scrapy.Spider):
            name, start_urls = "mine", URLS

            def parse(self, response):
                yield {"url": response.url}
        """,
        URLS=[site.url(f"/{n}") for site in (slow, busy, quick) for n in range(3)],
    )
    project.set(DOWNLOAD_SLOTS={slow.host: {"delay": 0.7, "concurrency": 1}})
    assert len(project.crawl()) == 9
    assert min(slow.rests()) > 0.69 and max(busy.rests()) > 1.99 and quick.hits[-1].end < slow.hits[-1].start


def test_a_link_cannot_read_a_local_file_and_a_blocked_host_is_not_asked(web, project):
    blocked = web.site("blocked", {"/": page("text")})
    (secret := project.folder / "secret.html").write_text("secret")
    a = web.site("a", {"/": page("home", secret.as_uri(), blocked.url())})
    project.write(
        """
        class Mine(scrapy.Spider):
            name, start_urls = "mine", [HOME]

            def parse(self, response):
                yield from response.follow_all(css="a", errback=lambda failure: [{"error": failure.type.__name__}])
        """,
        HOME=a.url(),
    )
    project.shiwake.run("block", blocked.host)
    assert project.crawl() == [{"error": "HostBlocked"}, {"error": "NotSupported"}] and not blocked.hits


@pytest.mark.parametrize(
    "setting",
    [
        "JOBDIR=job",
        "CONCURRENT_REQUESTS_PER_DOMAIN=8",
        "ROBOTSTXT_OBEY=False",
        "SCHEDULER=scrapy.core.scheduler.Scheduler",
        'DOWNLOAD_HANDLERS={"https": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}',
        'DOWNLOAD_SLOTS={"a.localhost": {"concurrency": 2}}',
        "SHIWAKE_DEPHT=1",
    ],
)
def test_a_setting_that_cannot_work_is_refused_before_any_request(web, project, setting):
    project.write("class Mine(scrapy.Spider):\n    name, start_urls = 'mine', [HOME]", HOME=web.site("a").url())
    said = project.run("crawl", "mine", "-s", setting, code=1).stderr
    assert setting.partition("=")[0] in said.splitlines()[-1] and "Traceback" not in said and not web.hits


def test_a_request_that_is_sent_again_or_copied_keeps_the_delay(web, project):
    a = web.site("a", {"/": in_turn(Reply(status=403), page("once"), page("twice"))})
    project.write(
        """
        class Mine(scrapy.Spider):
            name = "mine"

            async def start(self):
                yield Request(HOME, errback=lambda failure: [failure.request], dont_filter=True)

            async def parse(self, response):
                if "once" in response.text:
                    yield response.request
                else:
                    yield {"status": (await self.crawler.engine.download_async(response.request.copy())).status}

        class OnlyPages:
            def process_request(self, request):
                if request.url != HOME:
                    raise IgnoreRequest
        """,
        HOME=a.url(),
    )
    project.set(DOWNLOADER_MIDDLEWARES={"mine.spiders.code.OnlyPages": 500})
    assert project.crawl(DOWNLOAD_DELAY=0.3) == [{"status": 200}]
    assert a.paths[0] == "/robots.txt" and a.pages == ["/"] * 4 and min(a.rests()) > 0.29
