"""What the item pipelines need of a running crawl: workers, a model, and a way into the store."""

import asyncio

from scrapy.crawler import Crawler

from crawler.components.background_training import BackgroundTrainer
from crawler.components.context import Component
from crawler.components.control import RunControl
from crawler.components.store import StoreExtension
from crawler.components.tickets import Tickets
from crawler.signals import batch_written, crawl_stopping
from crawler.state.batch_writer import BatchResult
from crawler.state.spider_batch import PageYielded
from crawler.state.tally import INTERRUPTED
from crawler.state.visits import Analysed
from pipelines.corpus.export_records import Record
from pipelines.corpus.own_pipelines import check_pipelines, keep_pipelines
from pipelines.db.connecting import IN_MEMORY
from pipelines.net.urls import url_key
from pipelines.records import LabelledPage
from pipelines.stages import Services
from pipelines.workers.parallel import worker_count
from pipelines.workers.pool import BELOW_THE_CRAWL, WorkerPool

_WIND_DOWN_SECONDS = 3
# A slow crawl needs only one worker.
_BACKLOG = 4


class AnalysisExtension(Component, Services):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._control, self._store = RunControl.from_crawler(crawler), StoreExtension.from_crawler(crawler)
        self._tickets, self.options = Tickets.from_crawler(crawler), self.context.options
        size = 1 if self.context.categories_only else worker_count(self.options)
        self.workers = WorkerPool(
            size, cpu_seconds=self.options.max_analysis_seconds, niceness=BELOW_THE_CRAWL, backlog=_BACKLOG
        )
        # A sharded crawl's coordinator trains for all, and no other process can open a store that is in memory.
        trains = not self.context.shard.count and self.options.store != IN_MEMORY
        self._trainer = BackgroundTrainer(self.context.store, self.options) if trains else None
        self._has_checked_pipelines = False
        self._take_model()
        crawler.signals.connect(self._written, batch_written)
        crawler.signals.connect(self._stopping, crawl_stopping)

    async def keep(self, page: LabelledPage) -> Record:
        record, writes = self._tickets.visit_to(page.key), self._store.writes
        if record and not record.category_position:
            if page.labels is not None:
                writes.submit_event(PageYielded(page, only_labels=True))
            self._tickets.report(Analysed(record, page))
        elif page.key != url_key(page.url):
            raise ValueError("a pipeline changed the page's key")
        else:
            if not self._has_checked_pipelines:
                await writes.call(self._check_pipelines)
            writes.submit_event(PageYielded(page))
        return await self._store.stored(page)

    async def close(self) -> None:
        await asyncio.gather(self.workers.close(), *([self._trainer.close()] if self._trainer else []))

    def _check_pipelines(self) -> None:
        """Only now, since a spider that yields no page may have any pipelines it likes."""
        if not self._has_checked_pipelines:
            check_pipelines(self.crawler.settings, self.context.store)
            keep_pipelines(self.crawler.settings, self.context.store)
            self._has_checked_pipelines = True

    def _written(self, result: BatchResult) -> None:
        if self._trainer and result.listed_pages and not self._control.is_stopping:
            self._control.tasks.spawn(self._train(self._trainer, result.listed_pages))

    async def _train(self, trainer: BackgroundTrainer, listed_pages: int) -> None:
        await trainer.listed_pages_stored(listed_pages, self._take_model)

    def _take_model(self) -> None:
        if self._trainer and self._trainer.model:
            self.model_id = self._trainer.model.id

    def _stopping(self) -> None:
        if self.context.tally.ending == INTERRUPTED:
            asyncio.get_running_loop().call_later(_WIND_DOWN_SECONDS, self.workers.abandon)
