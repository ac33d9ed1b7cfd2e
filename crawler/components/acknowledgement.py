"""The outermost spider middleware."""

from collections.abc import AsyncIterator
from typing import Any
from weakref import WeakSet

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response

from crawler.components.context import Component
from crawler.components.tickets import Tickets
from pipelines.records import FetchedPage


class AckMiddleware(Component):
    """Has each request recorded as done when its response has been dealt with, and tells start requests apart."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tickets = Tickets.from_crawler(crawler)
        self.start_requests: WeakSet[Request] = WeakSet()
        self.has_started_all = False

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for each in start:
            if isinstance(each, Request):
                self.start_requests.add(each)
            yield each
        self.has_started_all = True

    def process_spider_input(self, response: Response) -> None:
        if ticket := self._tickets.of(response.request):
            self._tickets.finish_with_task(ticket)

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """There is no response for an errback after a failed download."""
        ticket, own_page = self._tickets.of(response.request if response else None), None
        async for each in result:
            if ticket and isinstance(each, FetchedPage):
                ticket.has_page = True
                if ticket.record and each.key == ticket.record.key:
                    own_page = each
                    continue
            yield each
        # Last, since storing it also marks its URL as done.
        if own_page:
            yield own_page

    def process_spider_exception(self, response: Response | None, exception: Exception) -> None:
        if isinstance(exception, CloseSpider) and response and (ticket := self._tickets.of(response.request)):
            ticket.error = ticket.error or exception
