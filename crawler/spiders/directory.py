"""The spider: Scrapy's callbacks and signals, passed on to the session."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.fetching.handler import gated_request
from crawler.frontier.visits import Ended
from crawler.visitor import fetched_page
from pipelines.records import FetchedPage
from pipelines.stores.tables import Entry, Outcome
from pipelines.workers import JobError

if TYPE_CHECKING:
    from crawler.session import Session


class DirectorySpider(Spider):
    name = "directory"
    session: "Session"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        if "session" not in kwargs:
            raise TypeError("start this spider with `scrapy crawl directory`, or with crawler.crawl.run_crawl")
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._dropped, signals.item_dropped)
        crawler.signals.connect(spider._scraped, signals.item_scraped)
        crawler.signals.connect(spider._raised, signals.item_error)
        crawler.signals.connect(spider._raised, signals.spider_error)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        self.session.start(self)
        return
        yield

    def fetch(self, entry: Entry) -> None:
        meta = self.session.visitor.request_meta(entry)
        self.crawler.engine.crawl(gated_request(entry.url, meta, callback=self._answered, errback=self._failed))

    async def _answered(self, response: Response) -> FetchedPage | None:
        session, entry = self.session, response.meta["entry"]
        visit = session.visitor.after_status(entry, response)
        session.dispatcher.turn_over(entry.origin)
        if visit is None and not entry.place:
            return fetched_page(entry, response)
        session.report(visit or await session.visitor.read_category(entry, response))
        return None

    def _failed(self, failure: Failure) -> None:
        entry = cast(Any, failure).request.meta["entry"]
        self.session.report(self.session.visitor.after_failure(entry, cast(Exception, failure.value)))
        self.session.dispatcher.turn_over(entry.origin)

    def _dropped(self, response: Response, exception: Exception) -> None:
        self.session.report(Ended(response.meta["entry"], Outcome.DROPPED, str(exception) or "a pipeline dropped it"))

    def _scraped(self, response: Response) -> None:
        self.session.report(Ended(response.meta["entry"], Outcome.DROPPED, "no pipeline stored it"))

    def _raised(self, response: Response, failure: Failure) -> None:
        entry, error = response.meta["entry"], cast(Exception, failure.value)
        if isinstance(error, JobError):
            self.session.report(Ended(entry, Outcome.FAILED, str(error)))
        else:
            self.session.report(self.session.fault(entry, error, logged=True))
