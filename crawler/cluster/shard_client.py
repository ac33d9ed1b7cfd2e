"""A session's part in a sharded crawl: it reads its letters, reports, and stops when it is told to."""

import asyncio
import time
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawler.cluster.plan import PLAN, Plan, Report, report_of
from crawler.cluster.remote_fetcher import RemoteFetcher
from crawler.components.background_training import MODEL_NOTES, usable_model
from crawler.frontier.messages import Answer, RemoteRequest, inbox
from pipelines.stores.tables import Note

if TYPE_CHECKING:
    from crawler.session import Session

_POLL_SECONDS, _REPORT_SECONDS = 0.1, 0.5


class ShardClient:
    def __init__(self, session: "Session", plan: Plan, lease_token: str) -> None:
        self._session, self._remote_fetcher = session, RemoteFetcher(session)
        self._first_plan, self._lease_token = plan, lease_token
        self._fact = report_of(session.shard.number)
        self._reported = self._predecessor = self._fact.read(session.store) or Report()
        self._deliveries = self._predecessor.deliveries + 1
        self._reported_at = 0.0
        self.model_id = ""
        self.told_to_end = ""

        tally, before = session.tally, self._predecessor
        tally.outcomes.update(before.outcomes)
        tally.listings, tally.listed_pages = before.listings, before.listed_pages

    def start(self) -> None:
        self._session.dispatcher.cap(self._first_plan.cap_of(self._session.shard.number))
        self._session.workers.start()
        self._session.spawn(self._read_messages())
        self._session.spawn(self._follow_plan())

    async def send(self, request: Request) -> Response:
        is_ours = self._session.shard.owns(request.url)
        return await (self._session.network.send(request) if is_ours else self._remote_fetcher.send(request))

    def listed_pages_stored(self, count: int) -> None:
        """The coordinator trains, and learns of them from the reports."""

    def nothing_due(self) -> None:
        """A letter may still come."""

    async def close(self) -> None:
        pass

    def report(self, *, may_be_idle: bool = False) -> Report:
        tally, dispatcher, before = self._session.tally, self._session.dispatcher, self._predecessor
        return Report(
            lease=self._lease_token,
            idle=may_be_idle and (dispatcher.is_idle or dispatcher.is_full),
            full=dispatcher.is_full,
            cap=dispatcher.max_pages,
            deliveries=self._deliveries,
            queued=tally.queued,
            listings=tally.listings,
            listed_pages=tally.listed_pages,
            unchanged=before.unchanged + self._session.batch_writer.unchanged,
            hosts=max(before.hosts, tally.hosts),
            faults=before.faults + tally.faults,
            outcomes=dict(tally.outcomes),
        )

    async def _read_messages(self) -> None:
        session, writes = self._session, self._session.writes
        while not session.tally.ending:
            messages = await writes.call(inbox, session.store, session.shard.number)
            if not messages:
                self._publish(self.report(may_be_idle=True))
                await asyncio.sleep(_POLL_SECONDS)
                continue
            self._deliveries += 1
            self._publish(self.report())
            for message in messages.values():
                if isinstance(message, RemoteRequest):
                    session.spawn(self._remote_fetcher.run(message))
                elif isinstance(message, Answer):
                    self._remote_fetcher.answered(message)
            writes.deliver(messages)
            await writes.written()

    def _publish(self, report: Report) -> None:
        """The end of the crawl hangs on every word about being idle; the counts can wait."""
        is_due = report.idle or self._reported.idle or time.monotonic() > self._reported_at + _REPORT_SECONDS
        if is_due and report != self._reported:
            self._reported, self._reported_at = report, time.monotonic()
            self._session.writes.save(self._fact.row(report))

    async def _follow_plan(self) -> None:
        session = self._session
        keys = [PLAN.key, *MODEL_NOTES, self._fact.key]
        while plan := PLAN.among(notes := await session.writes.call(session.store.get, Note, keys)):
            if plan.ending:
                self.told_to_end = plan.ending
                session.stop(plan.ending)
                return
            session.dispatcher.cap(plan.cap_of(session.shard.number))
            model = usable_model(notes)
            self.model_id = model.id if model else ""
            if (stored := self._fact.among(notes)) and stored.lease != self._lease_token:
                session.writes.save(self._fact.row(self._reported))
            await asyncio.sleep(_REPORT_SECONDS)
