"""Spares a re-crawl the analysis of a page that has come again byte for byte, from a server that gives no 304."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler.components.context import Component
from crawler.components.outcomes import VisitOver
from crawler.components.responses import page_of
from crawler.components.store import StoreExtension
from crawler.components.tickets import Tickets
from crawler.politeness.page_terms import may_have_licence
from crawler.state.visits import Unchanged
from pipelines.corpus.own_pipelines import has_own_pipelines
from pipelines.db import bodies
from pipelines.db.tables import Outcome, RawResponse
from pipelines.net.opt_outs import wishes_of
from pipelines.records import FetchedPage


class RepeatMiddleware(Component):
    """It is off wherever a user's code or feed would miss the page."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings, context = crawler.settings, self.context
        has_own_middlewares = len(settings.getdict("SPIDER_MIDDLEWARES")) > 1
        is_watched = settings.getdict("FEEDS") or has_own_middlewares or has_own_pipelines(settings, context.store)
        if is_watched or context.options.render == "always":
            raise NotConfigured
        self._tickets, self._writes = Tickets.from_crawler(crawler), StoreExtension.from_crawler(crawler).writes

    async def process_response(self, request: Request, response: Response) -> Response:
        ticket = self._tickets.of(request)
        # A reason or a code marks a page that was rendered, imported, held or kept through a failure.
        if ticket and (record := ticket.record) and record.outcome == Outcome.STORED:
            page = None if record.reason or record.code else page_of(ticket, response)
            if page and (raw := await self._writes.call(self._stored_as, page)):
                raise VisitOver(Unchanged(record, (page, raw)))
        return response

    def _stored_as(self, page: FetchedPage) -> RawResponse | None:
        """The stored response, if analysing the page would give what that gave."""
        raw = self.context.store.one(RawResponse, page.key)
        if not raw or raw.rendered or bodies.is_of_format_1(raw.body) or raw.status != page.status:
            return None
        is_same = _meaning(raw.headers) == _meaning(page.headers) and bodies.unpack(raw.body) == page.body
        # A licence can change while its page does not.
        return raw if is_same and not may_have_licence(page) else None


def _meaning(headers: tuple[tuple[str, str], ...]) -> object:
    """All that a page's headers add to its analysis."""
    return wishes_of(headers, ()), [value for name, value in headers if name.lower() in ("content-type", "refresh")]
