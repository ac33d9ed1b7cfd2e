"""Following each request from the moment it leaves the queue until what came of it is recorded."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from classifiers.errors import ShiwakeError
from crawler.components.context import Component
from crawler.components.control import RunControl
from crawler.components.outcomes import VisitOver, outcome_of, visit_after
from crawler.components.politeness import PolitenessExtension
from crawler.components.store import StoreExtension
from crawler.fetching.failures import NotNow
from crawler.fetching.requests import FetchOptions
from crawler.frontier.pending import Queued
from crawler.signals import visit_ended
from crawler.state.spider_batch import RequestEnded
from crawler.state.visits import Analysed, Ended, Postponed, Visit
from pipelines.clock import now
from pipelines.db.tables import CategoryResponse, Outcome, StoredRequest, UrlRecord
from pipelines.net.urls import resolve, url_key
from pipelines.records import FetchedPage
from pipelines.stages import StorePages
from pipelines.workers.pool import Abandoned

logger = logging.getLogger(__name__)
_FAULTS_IN_A_ROW = 25


@dataclass(slots=True, eq=False)
class Ticket:
    queued: Queued
    release_host: Callable[[], None]
    """To be called once, when the download is over."""
    put_back: Callable[[], None]
    fetch: FetchOptions = field(default_factory=dict)
    request: Request | None = None
    opt_out: str = ""
    """The rule by which a category page's site opts out of mining. Its links may still be read."""
    cached: CategoryResponse | None = None
    status: int = 0
    error: BaseException | None = None
    """The first that the download, the callback or a pipeline raised."""
    is_error_logged: bool = False
    has_page: bool = False
    has_been_sent: bool = False
    is_over: bool = False

    @property
    def record(self) -> UrlRecord | None:
        """Set where the frontier made the request, and not a spider."""
        return self.queued if isinstance(self.queued, UrlRecord) else None


class Tickets(Component):
    """A request is done when its callback, the middlewares and the pipelines have all finished with it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._control, self._writes = RunControl.from_crawler(crawler), StoreExtension.from_crawler(crawler).writes
        self.breaker = PolitenessExtension.from_crawler(crawler).breaker
        self._by_request: dict[Request, Ticket] = {}
        self._visiting: dict[str, Ticket] = {}
        self._faults_in_a_row = 0
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)
        crawler.signals.connect(self._callback_failed, signals.spider_error)

    def issue(self, ticket: Ticket, request: Request) -> None:
        """A ticket may pass to another request, and then leaves the first."""
        if ticket.request:
            del self._by_request[ticket.request]
        ticket.request, self._by_request[request] = request, ticket
        if ticket.record:
            self._visiting[ticket.record.key] = ticket

    def of(self, request: Request | None) -> Ticket | None:
        return self._by_request.get(request) if request else None

    def visit_to(self, key: str) -> UrlRecord | None:
        """The frontier's record of a URL, if that is being visited and nothing has been reported yet."""
        return ticket.record if (ticket := self._visiting.get(key)) else None

    def report(self, visit: Visit) -> None:
        """Say what came of a URL from the frontier. Only the first word on each visit counts."""
        if ticket := self._visiting.get(visit.record.key):
            self._record(ticket, visit)

    def finish_with_task(self, ticket: Ticket) -> None:
        """Scrapy has no signal for a finished response, but handles each in a task of its own, which this is."""
        task = asyncio.current_task()
        assert task
        task.add_done_callback(lambda _: self.finish(ticket))

    def finish(self, ticket: Ticket, successor: Request | None = None) -> None:
        """`successor` is a request that a middleware made in place of a spider's, as for a redirect or a retry."""
        if not ticket.is_over:
            if isinstance(queued := ticket.queued, UrlRecord):
                self._record(ticket, self._visit(ticket, queued))
            elif ended := (_replaced(ticket, queued, successor) if successor else self._end(ticket, queued)):
                self._writes.submit_event(ended)
            else:
                ticket.put_back()
        if ticket.request:
            del self._by_request[ticket.request]
        # Its traceback holds the response, which Scrapy counts against its memory limit for as long as it lives.
        ticket.error = None
        if not self._by_request:
            self._writes.flush()

    def _record(self, ticket: Ticket, visit: Visit) -> None:
        ticket.is_over = True
        self._visiting.pop(visit.record.key, None)
        if isinstance(visit, Analysed):
            self._faults_in_a_row = 0
        self._control.send(visit_ended, visit=visit)
        self._writes.submit(visit)

    def _visit(self, ticket: Ticket, record: UrlRecord) -> Visit:
        error = ticket.error
        if isinstance(error, VisitOver):
            return error.visit
        if not error and ticket.has_page and self.crawler.get_item_pipeline(StorePages) is not None:
            error = TypeError("an item pipeline did not pass the page on")
        if not error:
            return Ended(record, Outcome.DROPPED, "no pipeline stored it" if ticket.has_page else "no page was yielded")
        if visit := visit_after(record, error, self.breaker, self.crawler.settings):
            return visit
        if isinstance(error, ShiwakeError):
            self._control.fail(error)
            return Postponed(record, str(error))
        self._faults_in_a_row += 1
        reason = self._fault(ticket, error)
        if self._faults_in_a_row >= _FAULTS_IN_A_ROW:
            stopped = f"stopped after {_FAULTS_IN_A_ROW} pages in a row raised an error, last {reason}"
            self._control.fail(ShiwakeError(stopped))
        return Ended(record, Outcome.ERROR, reason)

    def _end(self, ticket: Ticket, request: StoredRequest) -> RequestEnded | None:
        """None where it is to be sent again."""
        error, status, is_get = ticket.error, ticket.status, not ticket.request or ticket.request.method == "GET"
        if isinstance(error, ShiwakeError):
            self._control.fail(error)
        elif isinstance(error, NotNow):
            self.breaker.hold(request.origin, max(error.until, now()))
        if (
            isinstance(error, ShiwakeError | NotNow | Abandoned)
            or self.context.error
            or self._control.has_refused_download
        ):
            # Its items may then lack their files, or not have reached the feed or the store.
            return None
        if error is None or isinstance(error, HttpError | CloseSpider):
            outcome, reason = (Outcome.PARSED, "") if status < 400 else (Outcome.FAILED, f"HTTP {status}")
        else:
            outcome, reason = outcome_of(error) or (Outcome.ERROR, self._fault(ticket, error))
        return RequestEnded(request, outcome, reason, status, is_get=is_get)

    def _fault(self, ticket: Ticket, error: BaseException) -> str:
        """For an exception that nothing expected."""
        if not ticket.is_error_logged:
            logger.error("Error on %s", ticket.queued.url, exc_info=error)
        return f"{type(error).__name__}: {error}"

    def _note(self, response: object, error: BaseException | None, *, is_logged: bool) -> None:
        request = getattr(response, "request", None) if isinstance(response, Response | Failure) else None
        if (ticket := self.of(request)) and not ticket.error:
            ticket.error, ticket.is_error_logged = error, is_logged

    def _item_dropped(self, item: object, response: object, exception: DropItem) -> None:
        if isinstance(item, FetchedPage):
            self._note(response, exception, is_logged=True)

    def _item_failed(self, item: object, response: object, failure: Failure) -> None:
        self._note(response, failure.value, is_logged=not isinstance(item, FetchedPage))

    def _callback_failed(self, response: object, failure: Failure) -> None:
        self._note(response, failure.value, is_logged=True)


def _replaced(ticket: Ticket, request: StoredRequest, successor: Request) -> RequestEnded:
    target = url_key(resolve(successor.url) or request.url)
    if target == url_key(request.url):
        return RequestEnded(request, None)
    why = next(reversed(successor.meta.get("redirect_reasons", ())), "a middleware sent it elsewhere")
    status, is_get = why if isinstance(why, int) else 0, bool(ticket.request and ticket.request.method == "GET")
    return RequestEnded(request, Outcome.REDIRECTED, f"HTTP {status}" if status else why, status, target, is_get)
