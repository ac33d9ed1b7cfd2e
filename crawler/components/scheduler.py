"""The durable frontier as Scrapy's engine sees it."""

import asyncio
import math
from collections import deque
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawler.components.acknowledgement import AckMiddleware
from crawler.components.analysis import AnalysisExtension
from crawler.components.clearance import Clearance, TakesListings
from crawler.components.context import Component
from crawler.components.control import RunControl, is_too_late
from crawler.components.downloader import WAKE_UP
from crawler.components.feeds import feed_obstacle
from crawler.components.politeness import PolitenessExtension
from crawler.components.spider_requests import SpiderRequests
from crawler.components.store import StoreExtension
from crawler.components.tickets import Ticket, Tickets
from crawler.fetching.failures import NotNow
from crawler.frontier.dispatcher import Dispatcher, Limits, host_of
from crawler.frontier.origin_queues import OriginQueues
from crawler.frontier.pending import (
    URL_RECORDS,
    Queued,
    each_pending_origin,
    first_pending,
    pending_count,
    pending_origins,
    requests_of,
)
from crawler.frontier.priorities import CHOSEN, LISTED
from crawler.signals import batch_written, crawl_stopping
from crawler.state.batch_writer import BatchResult
from crawler.state.jobs import close_job, open_job
from crawler.state.lease import LeaseLost
from pipelines.clock import now
from pipelines.db.contract import StoreError
from pipelines.db.tables import Outcome
from pipelines.net.urls import resolve

_ORIGINS_AT_ONCE = 20_000


class FrontierScheduler(Component):
    """The queue is in the store. The engine is given only requests whose hosts are ready, each with a ticket."""

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._control, self._store = RunControl.from_crawler(crawler), StoreExtension.from_crawler(crawler)
        self._politeness, self._tickets = PolitenessExtension.from_crawler(crawler), Tickets.from_crawler(crawler)
        self._requests, self._clearance = SpiderRequests.from_crawler(crawler), Clearance.from_crawler(crawler)
        self._analysis = AnalysisExtension.from_crawler(crawler)
        self._ready: deque[Request] = deque()
        self._is_drained = self._is_draining = self._is_waking = False

        context, takes_listings = self.context, isinstance(crawler.spider, TakesListings)
        obstacle = feed_obstacle(crawler.settings) if context.options.resume else "SHIWAKE_RESUME is false"
        context.is_resumed = open_job(context.store, context.job, obstacle)
        self._sources = (*(URL_RECORDS if takes_listings else ()), requests_of(context.job))
        queued = pending_origins(context.store, [requests_of(context.job)])
        self._backlog: Iterator[tuple[str, float]] = iter(())
        unshared = pending_count(context.store) if takes_listings and not context.shard.count else 0
        if takes_listings and context.shard.count:
            queued.update({key: n for key, n in pending_origins(context.store).items() if context.shard.owns(key[0])})
        context.tally.queued = queued.total() + unshared
        if unshared:
            self._backlog = each_pending_origin(context.store)
            queued.update(self._next_origins())
        self._queues = OriginQueues(dict(sorted(queued, reverse=True)), self._load)
        limits = Limits(
            places=crawler.settings.getint("CONCURRENT_REQUESTS"),
            per_address=self._politeness.per_address,
            max_wait=max(context.options.max_wait, self._politeness.delays.longest),
            worst_priority=CHOSEN if context.chosen_only else LISTED - 1 if context.categories_only else math.inf,
        )
        self.dispatcher = Dispatcher(self, self._queues, self._politeness.throttle, self._politeness.breaker, limits)
        self.dispatcher.max_pages = context.options.max_pages or None
        self._politeness.throttle.on_reopened = self.dispatcher.reschedule
        self._takes_listings = takes_listings
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._written, batch_written)
        crawler.signals.connect(self.dispatcher.stop, crawl_stopping)

    # Scrapy's scheduler interface

    def open(self, spider: Spider) -> None:
        self._store.open()
        self._politeness.open()
        if self._takes_listings and (self.context.tally.queued or self.context.shard.count):
            self._analysis.workers.start()

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close(reason))

    def has_pending_requests(self) -> bool:
        """Requests for hosts that rest longer than SHIWAKE_MAX_WAIT do not count. They stay for the next run."""
        return bool(self._ready or self._requests.unwritten or not self._is_drained)

    def enqueue_request(self, request: Request) -> bool:
        if (ticket := self._tickets.of(request)) and ticket.has_been_sent:
            ticket, request = None, request.copy()  # A callback has yielded its own request again.
        if not ticket and (url := resolve(request.url)):
            return self._requests.add(request, url)
        # It has its ticket, or is for no web server.
        self._ready.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready else None

    def __len__(self) -> int:
        return self.context.tally.queued

    @property
    def is_waiting(self) -> bool:
        """Nothing is under way, and only more work or a higher cap on pages will change that."""
        return (self.dispatcher.is_idle or self.dispatcher.is_full) and not self._requests.unwritten

    # What the dispatcher calls

    @property
    def pages_done(self) -> int:
        return self.context.tally.outcomes[Outcome.READ if self.context.categories_only else Outcome.STORED]

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._control.tasks.spawn(work)

    async def visit(self, record: Queued) -> None:
        self._is_drained, dispatcher = False, self.dispatcher
        ticket = Ticket(
            record, partial(dispatcher.release, record.origin), partial(dispatcher.settled, [record], [record])
        )
        try:
            if not (request := await self._clearance.request_for(ticket, dispatcher)):
                dispatcher.put_back(record)
            elif not self._control.is_stopping:
                self._send(ticket, request)
        except Exception as error:
            ticket.error = NotNow("the crawl is stopping") if is_too_late(error) else error
            self._tickets.finish(ticket)
            ticket.release_host()

    def nothing_due(self) -> None:
        """A shard does not end by itself: another may yet send it work."""
        if not (self._is_drained or self._is_draining or self.context.shard.count):
            self._is_draining = True
            self.spawn(self._drain())

    def _start(self) -> None:
        if not self._control.is_stopping:
            self.dispatcher.start()

    def _send(self, ticket: Ticket, request: Request) -> None:
        self._tickets.issue(ticket, request)
        if not ticket.record:
            # Scrapy has announced this one already, when the spider made it.
            self._ready.append(request)
            self._wake_engine()
            return
        self.crawler.engine.crawl(request)
        if not self._ready or self._ready[-1] is not request:
            raise IgnoreRequest("a receiver of request_scheduled dropped it")

    async def _drain(self) -> None:
        if self._takes_listings:
            await self._store.release_waiting()
            if self.dispatcher.is_idle and (origins := await self._store.writes.call(self._next_origins)):
                for origin, priority in origins:
                    self._queues.admit(origin, priority)
                self.dispatcher.reschedule()
        self._is_draining, self._is_drained = False, self.dispatcher.is_idle
        self._wake_engine()

    def _next_origins(self) -> list[tuple[str, float]]:
        """A list may have millions of origins, so they are taken a window at a time."""
        return list(islice(self._backlog, _ORIGINS_AT_ONCE))

    def _wake_engine(self) -> None:
        """An idle engine would look only every five seconds. A busy one looks when it has room."""
        if not self._is_waking and not self.crawler.engine.needs_backout():
            self._is_waking = True
            self.spawn(self._wake())

    async def _wake(self) -> None:
        self._is_waking = False
        with suppress(IgnoreRequest, NotNow):
            await self._control.download(WAKE_UP)

    def _written(self, result: BatchResult) -> None:
        changed: list[Queued] = [*(result.records if self._takes_listings else ()), *result.requests.queued]
        if changed or result.requests.duplicates:
            self._is_drained = False
        self.dispatcher.settled(result.finished, [*changed, *result.requests.ended])
        if 0 < self.context.options.max_pages <= self.pages_done:
            self._control.stop("SHIWAKE_MAX_PAGES")

    async def _load(self, origin: str, limit: int) -> list[Queued]:
        return await self._store.writes.call(first_pending, self.context.store, origin, limit, self._sources)

    async def _close(self, reason: str) -> None:
        await self._control.close(reason)
        throttle, tally = self._politeness.throttle, self.context.tally
        for origin in self._queues.origins():
            throttle.save_backoff(host_of(origin))
        await self._politeness.close()
        await asyncio.gather(self._store.close(), self._analysis.close())
        if not isinstance(self.context.error, StoreError | LeaseLost):
            has_started_all = AckMiddleware.from_crawler(self.crawler).has_started_all
            close_job(self.context.store, self.context.job, tally.ending, has_started_all=has_started_all)
        for origin in self._queues.origins():
            if self.dispatcher.due(origin) > now():
                host, outage = host_of(origin), self._politeness.breaker.reason(origin)
                tally.deferred[origin] = (0, outage) if outage else (throttle.ready_at(host), throttle.reason(host))
