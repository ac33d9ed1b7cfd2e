"""The spider: Scrapy's callbacks and signals, passed on to the session."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.fetching.requests import exact_request
from pipelines.records import FetchedPage

if TYPE_CHECKING:
    from crawler.session import Session


class DirectorySpider(Spider):
    name = "directory"
    session: "Session"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        if "session" not in kwargs:
            raise TypeError(
                "start this spider with `scrapy crawl directory`, or with crawler.operations.crawl.run_crawl"
            )
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._ended_by, signals.item_dropped)
        crawler.signals.connect(spider._scraped, signals.item_scraped)
        crawler.signals.connect(spider._raised, signals.item_error)
        crawler.signals.connect(spider._raised, signals.spider_error)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        self.session.start(self)
        return
        yield

    def fetch(self, url: str, meta: dict[str, object]) -> None:
        headers = meta.get("conditions")
        self.crawler.engine.crawl(
            exact_request(url, meta, headers=headers, callback=self._answered, errback=self._failed)
        )

    async def _answered(self, response: Response) -> FetchedPage | None:
        try:
            result = await self.session.visitor.receive(response.meta["record"], response)
        except Exception as error:
            self._ended_by(response, error)
            return None
        if isinstance(result, FetchedPage):
            return result
        self.session.report(result)
        return None

    def _failed(self, failure: Failure) -> None:
        request = cast(Any, failure).request
        self._raised(request, failure)
        self.session.dispatcher.release(request.meta["record"].origin)

    def _scraped(self, response: Response) -> None:
        self._ended_by(response, DropItem("no pipeline stored it"))

    def _raised(self, response: Response, failure: Failure) -> None:
        self._ended_by(response, cast(Exception, failure.value))

    def _ended_by(self, response: Response, exception: Exception) -> None:
        self.session.report(self.session.visitor.after_error(response.meta["record"], exception))
