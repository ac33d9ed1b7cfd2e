"""Taking pages that are not being crawled through the item pipelines, a user's own among them."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self, TypeVar

import msgspec
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.extension import ExtensionManager
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import Settings
from scrapy.statscollectors import MemoryStatsCollector

from classifiers.errors import ShiwakeError
from pipelines.analysis import analyser_for
from pipelines.corpus.offline_analysis import as_fetched, content_of, rows_of
from pipelines.corpus.own_pipelines import (
    CLASSIFYING,
    STRIPPING,
    TOKENIZING,
    check_pipelines,
    editing_pipelines,
    keep_pipelines,
)
from pipelines.corpus.stored_pages import as_edited
from pipelines.db.contract import Row, Store
from pipelines.db.page_rows import page_rows
from pipelines.db.tables import Page
from pipelines.formats.incoming import IncomingPage
from pipelines.options import Options
from pipelines.records import FetchedPage, LabelledPage, ParsedPage
from pipelines.stages import Classify, OptedOut, Services, Tokenize, services_of
from pipelines.text.content import Content
from pipelines.workers.batching import Batcher
from pipelines.workers.parallel import map_batches, worker_count
from pipelines.workers.pool import JobError, WorkerPool
from pipelines.workers.private_loop import PrivateLoop
from pipelines.workers.process import restart_clock

T = TypeVar("T")
Result = list[Row] | str | DropItem | JobError
"""A page's rows, the rule by which it opts out, a pipeline's reason to drop it, or what went wrong."""


@dataclass(frozen=True, slots=True)
class Passage:
    fetched: FetchedPage
    given: IncomingPage
    """What is known of the page beside its response."""
    text_of: Page | None = None
    """A stored page whose text and fields stand, whatever the response says."""
    may_opt_out: bool = True


_PASSAGE = ContextVar[Passage]("passage")


def rows_through_pipelines(
    store: Store, settings: Settings, options: Options, batches: Iterator[list[IncomingPage]]
) -> Iterator[Sequence[tuple[IncomingPage, Result]]]:
    """For pages that are to go into the store. If any comes, the settings must have the store's pipelines."""
    if (first := next(batches, None)) is None:
        return
    check_pipelines(settings, store)
    keep_pipelines(settings, store)
    batches = chain([first], batches)
    if not editing_pipelines(settings):
        yield from map_batches(rows_of, options, batches)
        return
    with OfflinePipelines(settings, options) as pipelines:
        for batch in batches:
            yield list(zip(batch, pipelines.run([Passage(as_fetched(each), each) for each in batch]), strict=True))


class OfflinePipelines(Services):
    """The pipelines before `StorePages`, opened on first need."""

    def __init__(self, settings: Settings, options: Options) -> None:
        self._settings, self.options = settings, options
        size = worker_count(options)
        self.workers = WorkerPool(size, cpu_seconds=options.max_analysis_seconds)
        self._runner = PrivateLoop()
        self._manager: ItemPipelineManager | None = None

    def run(self, passages: Sequence[Passage]) -> list[Result]:
        return self._wait(self._run(passages)) if passages else []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            try:
                if self._manager:
                    self._wait(self._manager.close_spider_async())
            finally:
                self._runner.run(self.workers.close())

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return self._runner.run(work)
        except ShiwakeError:
            raise
        except Exception as error:
            raise ShiwakeError(f"a pipeline could not start or finish: {type(error).__name__}: {error}") from error

    async def _run(self, passages: Sequence[Passage]) -> list[Result]:
        manager = self._manager = self._manager or await self._open()
        return await asyncio.gather(*(_passed(manager.process_item_async, each) for each in passages))

    async def _open(self) -> ItemPipelineManager:
        settings = self._settings.copy()
        stages = {_StripOffline: STRIPPING, Tokenize: TOKENIZING, Classify: CLASSIFYING}
        settings.set("ITEM_PIPELINES", editing_pipelines(settings), "cmdline")
        settings.set("ITEM_PIPELINES_BASE", stages, "cmdline")
        crawler = Crawler(Spider, settings)
        crawler.stats, crawler.spider = MemoryStatsCollector(crawler), Spider.from_crawler(crawler, "directory")
        crawler.extensions = ExtensionManager(self, crawler=crawler)
        manager = ItemPipelineManager.from_crawler(crawler)
        await manager.open_spider_async()
        return manager


async def _passed(process: Callable[[FetchedPage], Coroutine[Any, Any, Any]], passage: Passage) -> Result:
    _PASSAGE.set(passage)
    try:
        page = await process(passage.fetched)
        if not isinstance(page, LabelledPage) or page.key != passage.fetched.key:
            return JobError("the last pipeline must give the same page back, as a LabelledPage")
        return page_rows(page, passage.given.site)
    except OptedOut as error:
        return str(error)
    except (DropItem, JobError) as error:
        return error
    except ShiwakeError:
        raise
    except Exception as error:
        return JobError(f"{type(error).__name__}: {error}")


class _StripOffline:
    """`StripTags`, for a page of which more is known than its response."""

    def __init__(self, host: Services) -> None:
        self._batcher = Batcher[tuple[IncomingPage, Page | None], tuple[Content, str]](
            lambda pages: host.workers.run(_contents, host.options, pages)
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(services_of(crawler))

    async def process_item(self, item: FetchedPage) -> FetchedPage:
        if isinstance(item, ParsedPage):
            return item
        passage, (body, content_type) = _PASSAGE.get(), item.source
        given = replace(passage.given, body=body, headers=(*item.headers, ("Content-Type", content_type)))
        content, opt_out = await self._batcher.result_of((given, passage.text_of), len(body))
        if opt_out and passage.may_opt_out:
            raise OptedOut(opt_out, ())
        return ParsedPage(**vars(item), content=content)


def _contents(options: Options, pages: Sequence[tuple[IncomingPage, Page | None]]) -> list[tuple[Content, str]]:
    analyser, found = analyser_for(msgspec.msgpack.encode(options)), []
    for given, stored in pages:
        restart_clock()
        content, opt_out = content_of(given, analyser)
        found.append((as_edited(content, stored, analyser.weights) if stored else content, opt_out))
    return found
