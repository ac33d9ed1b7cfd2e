"""One run of the crawl: builds its parts, joins them up, and ends it."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.company import Alone, Company
from crawler.fetching.failures import NotNow
from crawler.fetching.issuers import Issuers
from crawler.freshness.validators import CategoryCache
from crawler.frontier.candidates import is_start_page
from crawler.frontier.dispatcher import Dispatcher, Limits, host_of
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.origin_queues import OriginQueues
from crawler.frontier.pending import first_pending, pending_origins
from crawler.frontier.priorities import LISTED
from crawler.frontier.shards import UNSHARDED, Shard
from crawler.politeness.circuit_breaker import CircuitBreaker
from crawler.politeness.network import PER_ADDRESS, Network
from crawler.politeness.permission import Permission
from crawler.politeness.throttle import ADDRESS, HostThrottle
from crawler.rendering.renderer import Renderer
from crawler.state.batch_writer import BatchResult, BatchWriter
from crawler.state.lease import Lease
from crawler.state.tally import FAILED, INTERRUPTED, Tally
from crawler.state.visits import Analysed, CategoryRead, Ended, Postponed, Visit
from crawler.state.write_queue import WriteQueue
from crawler.taxonomy.tree_language import TreeLanguages
from crawler.visitor import Visitor
from pipelines.clock import now
from pipelines.corpus.export_records import Record
from pipelines.records import LabelledPage
from pipelines.stores.contract import Store
from pipelines.stores.tables import Backoff, Directory, Outage, Outcome, UrlRecord
from pipelines.workers.pool import WorkerPool

if TYPE_CHECKING:
    from crawler.spiders.directory import DirectorySpider

logger = logging.getLogger(__name__)
_FAULTS_IN_A_ROW = 25
_WIND_DOWN_SECONDS = 3


class Session:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        rules: LinkRules,
        lease: Lease | None,
        *,
        unconfirmed: str = "",
        categories_only: bool = False,
        patient: bool = False,
        language: str = "",
        shard: Shard = UNSHARDED,
        company: Callable[["Session"], Company] = Alone,
    ) -> None:
        """`unconfirmed` is the key of a new directory: if its start page cannot be read, the run fails at once.

        `language` is the one to ask for, where the store holds no tree to take it from.
        """
        self.settings, self.options, self.store, self.shard = settings, rules.options, store, shard
        self.unconfirmed = unconfirmed
        self._capped = Outcome.READ if categories_only else Outcome.STORED
        self.directories = {directory.key: directory for directory in store.find(Directory, {})}
        self.tally, self.visitor = Tally(), Visitor(self)
        self.renderer, self._lease = Renderer(self), lease
        self.error: Exception | None = None

        self.batch_writer = BatchWriter(store, rules, shard, settings.getint("REDIRECT_MAX_TIMES"))
        self.writes = WriteQueue(self.batch_writer, self.settled)
        delay = settings.getfloat("DOWNLOAD_DELAY")
        after_crash = bool(lease and lease.after_crash)
        self.throttle = HostThrottle(
            delay, self.options.max_wait, store.find(Backoff, {}), self._save_backoff, after_crash=after_crash
        )
        self.batch_writer.heed_block_list()
        holds_lease = lease.is_held if lease else lambda: True
        per_address = shard.share_of(PER_ADDRESS)
        self.network = Network(self.throttle, self.batch_writer.blocked, self.options.contact, holds_lease, per_address)
        self.breaker = CircuitBreaker(store.find(Outage, {}), self.writes.save, patient=patient)
        self.category_cache = CategoryCache(store, self.writes)
        self.languages = TreeLanguages(store, self.writes, language)
        self.permission = Permission(store, self.writes, self.throttle, self.download, alone=not shard.count)

        queued = {key: count for key, count in pending_origins(store).items() if shard.owns(key[0])}
        self.tally.queued = sum(queued.values())
        self._queues = OriginQueues(dict(sorted(queued, reverse=True)), self._load)
        limits = Limits(
            places=settings.getint("CONCURRENT_REQUESTS"),
            per_address=per_address,
            max_wait=max(self.options.max_wait, delay),
            **({"worst_priority": LISTED - 1} if categories_only else {}),
        )
        self.dispatcher = Dispatcher(self, self._queues, self.throttle, self.breaker, limits)
        self.throttle.on_reopened = self.dispatcher.reschedule

        size = 1 if categories_only else self.options.workers or max(1, min((os.cpu_count() or 2) - 1, 4))
        self.workers = WorkerPool(size, cpu_seconds=self.options.max_analysis_seconds)
        self.company = company(self)

        self._spider: DirectorySpider | None = None
        self._unreported: set[str] = set()
        self._origins: set[str] = set()
        self._keeping: dict[str, asyncio.Future[Record | None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._faults_in_a_row = 0

    @property
    def pages_done(self) -> int:
        return self.tally.outcomes[self._capped]

    @property
    def model_id(self) -> str:
        return self.company.model_id

    async def open(self) -> None:
        self.network.open(self.settings, Issuers(self.download, self.permission.robots_allow))
        self._writing = asyncio.create_task(self._guarded(self.writes.run()))

    def start(self, spider: "DirectorySpider") -> None:
        if self._lease:
            loop = asyncio.get_running_loop()
            self._lease.on_lost = lambda error: loop.call_soon_threadsafe(self.fail, error)
            if self._lease.lost:
                self.fail(self._lease.lost)
        self._spider, self.crawler = spider, spider.crawler
        if self.tally.ending:
            self._close_spider()
            return
        if self.tally.queued:
            self.workers.start()
        if self.options.max_seconds:
            asyncio.get_running_loop().call_later(self.options.max_seconds, self.stop, "SHIWAKE_MAX_SECONDS")
        self.company.start()
        self.dispatcher.start()

    def stop(self, why: str) -> None:
        if not self.tally.ending:
            self.tally.ending = why
            self.dispatcher.stop()
            self.network.stop()
            if why == INTERRUPTED:
                asyncio.get_running_loop().call_later(_WIND_DOWN_SECONDS, self.workers.abandon)
            self._close_spider()

    def fail(self, error: Exception) -> None:
        self.error = self.error or error
        self.stop(FAILED)

    async def close(self, why: str) -> None:
        self.tally.ending = self.tally.ending or why
        self.dispatcher.stop()
        for task in self._tasks:
            task.cancel()
        self.permission.close()
        for origin in self._queues.origins():
            self.throttle.save_backoff(host_of(origin))
        self.writes.finish()
        await self._writing
        await asyncio.gather(self.workers.close(), self.company.close(), self.network.close(), self.renderer.close())
        self.writes.close()
        for origin in self._queues.origins():
            if self.dispatcher.due(origin) > now():
                host = host_of(origin)
                outage = self.breaker.reason(origin)
                self.tally.deferred[origin] = (
                    (0, outage) if outage else (self.throttle.ready_at(host), self.throttle.reason(host))
                )

    async def visit(self, record: UrlRecord) -> None:
        prepared = await self.visitor.prepare(record)
        if prepared is None:
            self.dispatcher.put_back(record)
            return
        self._unreported.add(record.key)
        if not isinstance(prepared, dict):
            self.report(prepared)
            self.dispatcher.release(record.origin)
        elif self._spider and not self.tally.ending:
            self._spider.fetch(record.url, prepared)

    async def download(self, request: Request) -> Response:
        """For requests that are not the visit itself: files of rules, and what a render needs."""
        if self.tally.ending:
            raise NotNow("the crawl is stopping")
        return await self.crawler.engine.download_async(request)

    def would_confirm(self, record: UrlRecord) -> bool:
        return bool(self.unconfirmed) and record.directory == self.unconfirmed and is_start_page(record)

    def report(self, visit: Visit) -> None:
        """Say what came of a URL. Only the first word on each visit counts."""
        if visit.record.key not in self._unreported:
            return
        self._unreported.remove(visit.record.key)
        if self.would_confirm(visit.record) and not self.tally.ending:
            if isinstance(visit, CategoryRead):
                self.unconfirmed = ""
            elif isinstance(visit, Ended | Postponed):
                self.fail(ShiwakeError(f"cannot read {visit.record.url}: {visit.reason}"))
        self.writes.submit(visit)

    async def keep(self, page: LabelledPage) -> Record:
        if page.key not in self._unreported:
            raise ValueError("a pipeline changed the page's key")
        if self._writing.done():
            raise ShiwakeError("the store has failed")
        self._keeping[page.key] = asyncio.get_running_loop().create_future()
        self.report(Analysed(self._queues.taken[page.key], page))
        if export := await self._keeping[page.key]:
            self._faults_in_a_row = 0
            return export
        raise DropItem("it was not stored")

    def fault(self, record: UrlRecord, error: BaseException) -> Visit:
        """For an exception that nothing expected. The URL is tried again in the next run."""
        if isinstance(error, ShiwakeError):
            self.fail(error)
            return Postponed(record, str(error))
        logger.error("Error on %s", record.url, exc_info=error)
        self._faults_in_a_row += 1
        reason = f"{type(error).__name__}: {error}"
        if self._faults_in_a_row >= _FAULTS_IN_A_ROW:
            self.fail(ShiwakeError(f"stopped after {_FAULTS_IN_A_ROW} pages in a row raised an error, last {reason}"))
        return Ended(record, Outcome.ERROR, reason)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_done)

    def nothing_due(self) -> None:
        self.company.nothing_due()

    def settled(self, visits: Sequence[Visit], result: BatchResult) -> None:
        self.dispatcher.settled([visit.record for visit in visits], result.records)
        self.tally.queued += result.newly_queued
        self.tally.listings += result.listings
        self.tally.outcomes.update(record.outcome for record in result.visited if not record.is_pending)
        self._origins.update(record.origin for record in result.visited)
        self.tally.hosts = len(self._origins)
        for visit in visits:
            if waiting := self._keeping.pop(visit.record.key, None):
                waiting.set_result(result.exports.get(visit.record.key))
        if 0 < self.options.max_pages <= self.pages_done:
            self.stop("SHIWAKE_MAX_PAGES")
        first_visits = [result.exports.get(visit.record.key) for visit in visits if not visit.record.revisit]
        listed = sum(export["label_source"] == "listed" for export in first_visits if export)
        self.tally.listed_pages += listed
        if listed and not self.tally.ending:
            self.company.listed_pages_stored(listed)

    def _save_backoff(self, rest: Backoff) -> None:
        if rest.key.startswith(ADDRESS) or self.shard.owns_host(rest.key):
            self.writes.save(rest)

    async def _load(self, origin: str, limit: int) -> list[UrlRecord]:
        return await self.writes.call(first_pending, self.store, origin, limit)

    async def _guarded(self, writing: Coroutine[Any, Any, None]) -> None:
        try:
            await writing
        except Exception as error:
            self.fail(error)
            for waiting in self._keeping.values():
                waiting.set_result(None)

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self.fail(error)

    def _close_spider(self) -> None:
        if self._spider:
            self._closing = asyncio.create_task(
                self._spider.crawler.engine.close_spider_async(reason=self.tally.ending)
            )
