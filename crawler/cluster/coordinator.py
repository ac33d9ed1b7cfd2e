"""Leads a sharded crawl: has its shards started, trains for all of them, and says when it ends. It fetches nothing."""

import asyncio

from msgspec.structs import replace
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.cluster.launchers import Launcher
from crawler.cluster.monitor import ShardMonitor
from crawler.cluster.plan import PLAN, Plan
from crawler.cluster.shard_lease import revoke
from crawler.cluster.shard_process import Assignment
from crawler.cluster.totals import StoredTotals
from crawler.components.background_training import BackgroundTrainer
from crawler.engine import SpiderCall
from crawler.frontier.messages import NothingElseDue, message_to
from crawler.frontier.shards import divide
from crawler.reporting import duration, live, say
from crawler.reports.summary import progress_line
from crawler.state.lease import DEAD_AFTER_SECONDS, Lease
from crawler.state.tally import FAILED, FINISHED, INTERRUPTED, Tally
from crawler.stop_signals import on_stop_signal
from crawler.tasks import Tasks
from pipelines.db.contract import Store
from pipelines.db.tables import Outcome, UrlRecord
from pipelines.options import Options

_ROLL_SECONDS, _EXIT_SECONDS = 0.2, 2.0


class Coordinator:
    def __init__(
        self,
        settings: Settings,
        spider: SpiderCall,
        store: Store,
        options: Options,
        lease: Lease,
        launcher: Launcher,
        plan: Plan,
    ) -> None:
        self._settings, self._spider, self._store, self._options = settings, spider, store, options
        self._lease, self._launcher, self._plan = lease, launcher, plan
        self._monitor, self._trainer = ShardMonitor(store, plan.shards), BackgroundTrainer(store, options)
        self._totals = StoredTotals(store)
        self._shards: dict[int, asyncio.Task[None]] = {}
        self._tasks = Tasks(self._fail)
        self.tally = Tally()
        self.error: Exception | None = None

    def run(self) -> None:
        """Any error is in `error`."""
        self._store.write([PLAN.row(self._plan)])
        with (
            on_stop_signal(lambda: self._end(INTERRUPTED)),
            live(self._progress),
            asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner,
        ):
            runner.run(self._lead())

    async def _lead(self) -> None:
        for number in self._launcher.starts:
            self._start(number)
        try:
            while not self.tally.ending:
                await asyncio.sleep(_ROLL_SECONDS)
                self._monitor.call()
                self._count()
                await self._replace_silent()
                self._end_if_due()
            if not self._lease.lost:
                self._store.write([PLAN.row(replace(self._plan, ending=self.tally.ending))])
                await self._see_off()
                self._totals.correct(self.tally)
        finally:
            await self._tasks.cancel()
            await self._trainer.close()

    def _start(self, number: int) -> None:
        assignment = Assignment(self._settings, self._spider, self._store.location, self._plan.lease, number)
        self._shards[number] = self._tasks.spawn(self._launcher.run(assignment))

    def _count(self) -> None:
        known = self.tally.listed_pages
        self._monitor.add_up(self.tally)
        if self.tally.listed_pages > known and not self.tally.ending:
            self._tasks.spawn(self._trainer.listed_pages_stored(self.tally.listed_pages - known))

    async def _replace_silent(self) -> None:
        """Ray sees a worker that has died, but not one that is frozen or cut off from the store."""
        for number, value in self._monitor.silent.items():
            say(f"Shard {number} has been silent for {duration(DEAD_AFTER_SECONDS)}.")
            if task := self._shards.get(number):
                task.cancel()
                await asyncio.wait([task])
            revoke(self._store, number, value)
            if task:
                self._start(number)

    def _end_if_due(self) -> None:
        options = self._options
        if self._lease.lost:
            self._fail(self._lease.lost)
        elif errors := [report.error for report in self._monitor.reports if report.error]:
            self._fail(ShiwakeError(errors[0]))
        elif endings := [report.ending for report in self._monitor.reports if report.ending]:
            self._end(endings[0])
        elif 0 < options.max_pages <= self.tally.pages:
            self._end("SHIWAKE_MAX_PAGES")
        elif 0 < options.max_seconds <= self.tally.seconds:
            self._end("SHIWAKE_MAX_SECONDS")
        elif self._monitor.is_quiet():
            self._wake_or_finish()
        elif missing := self._monitor.missing_for(options.shard_wait):
            waited = duration(options.shard_wait)
            self._fail(ShiwakeError(f"shard {missing[0]} has not been running for {waited} (SHIWAKE_SHARD_WAIT)"))

    def _wake_or_finish(self) -> None:
        reports = self._monitor.reports
        if any(report.cap != self._plan.cap_of(number) for number, report in enumerate(reports)):
            return
        if full := [number for number, report in enumerate(reports) if report.full]:
            # Nothing is under way, so what the others have not used can safely go to these.
            caps = [report.outcomes.get(Outcome.STORED, 0) for report in reports]
            for number, more in zip(full, divide(self._options.max_pages - sum(caps), len(full)), strict=True):
                caps[number] += more
            self._plan = replace(self._plan, caps=caps)
            self._store.write([PLAN.row(self._plan)])
        elif self._store.has(UrlRecord, {"outcome": Outcome.WAITING}):
            self._store.write(message_to(number, NothingElseDue()) for number in range(self._plan.shards))
        else:
            self._end(FINISHED)

    async def _see_off(self) -> None:
        self._monitor.call()
        while self._monitor.running:
            await asyncio.sleep(_ROLL_SECONDS)
            self._monitor.call()
        for number, value in self._monitor.silent.items():
            revoke(self._store, number, value)
        self._count()
        if self._shards:
            await asyncio.wait(self._shards.values(), timeout=_EXIT_SECONDS)

    def _end(self, why: str) -> None:
        self.tally.ending = self.tally.ending or why

    def _fail(self, error: Exception) -> None:
        if not self.tally.ending:
            self.error, self.tally.ending = error, FAILED

    def _progress(self) -> str:
        return f"{progress_line(self.tally)} | {len(self._monitor.running)} of {self._plan.shards} shards"
