"""Spares a re-crawl the analysis of a page that has come again byte for byte, from a server that gives no 304."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.settings import Settings

from crawler.components.context import Component
from crawler.components.outcomes import VisitOver
from crawler.components.responses import page_of
from crawler.components.tickets import Tickets
from crawler.freshness.fingerprints import fingerprint_of
from crawler.state.visits import Unchanged
from pipelines.corpus.own_pipelines import has_own_pipelines
from pipelines.db.tables import Outcome

_AROUND_PIPELINES = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")


class RepeatMiddleware(Component):
    """It is off wherever a user's code or feed would miss the page."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings, context = crawler.settings, self.context
        is_watched = settings.getdict("FEEDS") or _has_own_components(settings)
        if is_watched or has_own_pipelines(settings, context.store) or context.options.render == "always":
            raise NotConfigured
        self._tickets = Tickets.from_crawler(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = self._tickets.of(request)
        # A code marks a page that was imported, is held, or was kept through a failure.
        if ticket and (record := ticket.record) and record.outcome == Outcome.STORED and not record.code:
            page = page_of(ticket, response) if record.fingerprint else None
            if page and fingerprint_of(page, self.context.options) == record.fingerprint:
                raise VisitOver(Unchanged(record, page))
        return response


def _has_own_components(settings: Settings) -> bool:
    given = (each for name in _AROUND_PIPELINES for each, place in settings.getdict(name).items() if place is not None)
    modules = (each if isinstance(each, str) else each.__module__ for each in given)
    return not all(module.startswith(("crawler.components.", "crawler.operations.")) for module in modules)
