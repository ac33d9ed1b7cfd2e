"""A shard's part in a sharded crawl: it reads its messages, reports, and stops when it is told to."""

import asyncio
import time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.cluster.plan import PLAN, Plan, Report, report_of
from crawler.cluster.remote_fetcher import RemoteFetcher
from crawler.components.analysis import AnalysisExtension
from crawler.components.background_training import MODEL_NOTES, usable_model
from crawler.components.context import CrawlContext
from crawler.components.control import RunControl
from crawler.components.politeness import PolitenessExtension
from crawler.components.scheduler import FrontierScheduler
from crawler.components.store import StoreExtension
from crawler.frontier.dispatcher import Dispatcher
from crawler.frontier.messages import Answer, RemoteRequest, inbox
from pipelines.db.tables import Note

_POLL_SECONDS, _REPORT_SECONDS = 0.1, 0.5


class ShardClient:
    def __init__(self, context: CrawlContext, plan: Plan, lease_token: str) -> None:
        self._context, self._first_plan, self._lease_token = context, plan, lease_token
        self._fact = report_of(context.shard.number)
        self._reported = before = self._fact.read(context.store) or Report()
        self._deliveries, self._reported_at = before.deliveries + 1, 0.0
        self._dispatcher: Dispatcher | None = None
        self.told_to_end = ""

        tally = context.tally
        tally.outcomes.update(before.outcomes)
        for name in ("listings", "listed_pages", "unchanged", "hosts", "faults"):
            setattr(tally, name, getattr(before, name))

    def connect(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(self._start, signals.spider_opened)

    def report(self, *, may_be_idle: bool = False) -> Report:
        tally, dispatcher = self._context.tally, self._dispatcher
        return Report(
            lease=self._lease_token,
            idle=bool(may_be_idle and dispatcher and self._scheduler.is_waiting),
            full=bool(dispatcher and dispatcher.is_full),
            cap=dispatcher.max_pages if dispatcher else None,
            deliveries=self._deliveries,
            queued=tally.queued,
            listings=tally.listings,
            listed_pages=tally.listed_pages,
            unchanged=tally.unchanged,
            hosts=tally.hosts,
            faults=tally.faults,
            outcomes=dict(tally.outcomes),
        )

    def _start(self) -> None:
        crawler = self._crawler
        self._control, self._writes = RunControl.from_crawler(crawler), StoreExtension.from_crawler(crawler).writes
        self._politeness, self._scheduler = (
            PolitenessExtension.from_crawler(crawler),
            FrontierScheduler.from_crawler(crawler),
        )
        self._remote_fetcher, self._dispatcher = RemoteFetcher.from_crawler(crawler), self._scheduler.dispatcher
        self._politeness.transport = self._send
        self._dispatcher.cap(self._first_plan.cap_of(self._context.shard.number))
        self._control.tasks.spawn(self._read_messages())
        self._control.tasks.spawn(self._follow_plan(self._dispatcher))

    async def _send(self, request: Request) -> Response:
        is_ours = self._context.shard.owns(request.url)
        return await (self._politeness.network.send(request) if is_ours else self._remote_fetcher.send(request))

    async def _read_messages(self) -> None:
        context, writes = self._context, self._writes
        while not context.tally.ending:
            messages = await writes.call(inbox, context.store, context.shard.number)
            if not messages:
                self._publish(self.report(may_be_idle=True))
                await asyncio.sleep(_POLL_SECONDS)
                continue
            self._deliveries += 1
            self._publish(self.report())
            for message in messages.values():
                if isinstance(message, RemoteRequest):
                    self._control.tasks.spawn(self._remote_fetcher.run(message))
                elif isinstance(message, Answer):
                    self._remote_fetcher.answered(message)
            writes.deliver(messages)
            await writes.written()

    def _publish(self, report: Report) -> None:
        """The end of the crawl hangs on every word about being idle; the counts can wait."""
        is_due = report.idle or self._reported.idle or time.monotonic() > self._reported_at + _REPORT_SECONDS
        if is_due and report != self._reported:
            self._reported, self._reported_at = report, time.monotonic()
            self._writes.save(self._fact.row(report))

    async def _follow_plan(self, dispatcher: Dispatcher) -> None:
        context, analysis = self._context, AnalysisExtension.from_crawler(self._crawler)
        keys = [PLAN.key, *MODEL_NOTES, self._fact.key]
        while plan := PLAN.among(notes := await self._writes.call(context.store.get, Note, keys)):
            if plan.ending:
                self.told_to_end = plan.ending
                self._control.stop(plan.ending)
                return
            dispatcher.cap(plan.cap_of(context.shard.number))
            analysis.model_id = model.id if (model := usable_model(notes)) else ""
            if (stored := self._fact.among(notes)) and stored.lease != self._lease_token:
                self._writes.save(self._fact.row(self._reported))
            await asyncio.sleep(_REPORT_SECONDS)
