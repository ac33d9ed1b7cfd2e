"""The crawl's writes to the store, and its counts of them."""

import asyncio
from collections.abc import Callable

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from classifiers.errors import ShiwakeError
from crawler.components.context import Component
from crawler.components.control import RunControl
from crawler.signals import batch_written
from crawler.state.batch_writer import BatchResult, BatchWriter
from crawler.state.write_queue import WriteQueue
from pipelines.corpus.export_records import Record
from pipelines.records import LabelledPage


class StoreExtension(Component):
    """Sends `batch_written`, and keeps the tally and the `shiwake/` stats."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        context, self._control = self.context, RunControl.from_crawler(crawler)
        self.writer = BatchWriter(
            context.store, context.rules, context.shard, crawler.settings.getint("REDIRECT_MAX_TIMES")
        )
        self.writer.heed_block_list()
        self.writes = WriteQueue(self.writer, self._written)
        self._waiting: dict[int, asyncio.Future[Record | None]] = {}
        self._origins: set[str] = set()
        self._writing: asyncio.Task[None] | None = None

    def open(self) -> None:
        self._writing = asyncio.create_task(self._write())

    async def close(self) -> None:
        """Returns when all that was submitted is written."""
        self.writes.finish()
        if self._writing:
            await self._writing
        self.writes.close()

    async def stored(self, page: LabelledPage) -> Record:
        """The export record of a page that has just been submitted, once it is in the store."""
        if not self._writing or self._writing.done():
            raise ShiwakeError("the store has failed")
        self._waiting[id(page)] = asyncio.get_running_loop().create_future()
        if record := await self._waiting[id(page)]:
            return record
        raise DropItem("it was not stored")

    async def release_waiting(self) -> None:
        """Queue the links that wait for their listing's own site, since nothing else is due."""
        await self.change_frontier(self.writer.release_all)

    async def change_frontier(self, change: Callable[[], BatchResult]) -> None:
        """Run `change` on the store's thread, between batches, and tell the scheduler what it wrote."""
        self._written(await self.writes.call(change))

    async def _write(self) -> None:
        try:
            await self.writes.run()
        except Exception as error:
            self._control.fail(error)
            for waiting in self._waiting.values():
                waiting.set_result(None)

    def _written(self, result: BatchResult) -> None:
        for page in result.pages:
            if waiting := self._waiting.pop(id(page), None):
                waiting.set_result(result.exports.get(page.key))
        self._count(result)
        self._control.send(batch_written, result=result)

    def _count(self, result: BatchResult) -> None:
        tally, stats = self.context.tally, self.crawler.stats
        tally.queued += result.newly_queued
        tally.listings += result.listings
        tally.listed_pages += result.listed_pages
        tally.unchanged += result.unchanged
        tally.outcomes += result.outcomes
        self._origins.update(each.origin for each in result.finished)
        tally.hosts = max(tally.hosts, len(self._origins))
        for outcome in result.outcomes:
            stats.set_value(f"shiwake/outcome/{outcome}", tally.outcomes[outcome])
        stats.set_value("shiwake/queued", tally.queued)
        stats.set_value("shiwake/new_listings", tally.listings)
