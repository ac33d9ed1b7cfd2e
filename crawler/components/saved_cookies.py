"""Keeping a job's cookies, so that a spider which has logged in is still logged in after a restart."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from crawler.components.context import Component
from crawler.components.request_codec import decode_request, encode_request
from crawler.components.store import StoreExtension
from crawler.frontier.priorities import next_sequence
from pipelines.db.tables import SavedCookies
from pipelines.labels.page_labels import listing_key
from pipelines.net.urls import resolve, split


class CookieSaver(Component):
    """A downloader middleware. It saves what fills Scrapy's cookie jars, and replays that into them at the start."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writes = StoreExtension.from_crawler(crawler).writes
        crawler.signals.connect(self._replay, signals.spider_opened)

    def process_response(self, request: Request, response: Response) -> Response:
        lines = response.headers.getlist("Set-Cookie")
        if (lines or request.cookies) and not request.meta.get("dont_merge_cookies") and self._jars():
            self._save(request, lines)
        return response

    def _jars(self) -> CookiesMiddleware | None:
        return self.crawler.get_downloader_middleware(CookiesMiddleware)

    def _save(self, request: Request, lines: list[bytes]) -> None:
        jar, job, spider = request.meta.get("cookiejar"), self.context.job, self.crawler.spider
        if not (url := resolve(request.url)) or not spider:
            return
        carrier = Request(url, headers={"Set-Cookie": lines}, cookies=request.cookies, meta={"cookiejar": jar})
        # The same cookies from the same host replace the last.
        names = sorted(line.partition(b"=")[0] for line in lines)
        key = listing_key(job, repr(jar), split(url).host, names, repr(request.cookies))
        try:
            self._writes.save(SavedCookies(key, job, next_sequence(), encode_request(carrier, spider)))
        except ValueError:  # Then neither can this jar's requests be stored, and a stopped crawl starts again.
            return

    def _replay(self) -> None:
        if (jars := self._jars()) and (spider := self.crawler.spider):
            for saved in self.context.store.find(SavedCookies, {"job": self.context.job}, ("sequence",)):
                jars.process_request(carrier := decode_request(saved.data, spider))
                jars.process_response(carrier, Response(carrier.url, headers=carrier.headers))
