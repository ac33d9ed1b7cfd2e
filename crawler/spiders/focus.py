"""`crawl focus`: more pages of one category, from the links of the stored pages."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from classifiers.errors import ShiwakeError
from crawler.components.control import RunControl
from crawler.components.scheduler import FrontierScheduler
from crawler.components.store import StoreExtension
from crawler.focus.progress import PROGRESS, Progress
from crawler.frontier.candidates import withdrawn
from crawler.frontier.priorities import CHOSEN
from crawler.reporting import counted
from crawler.signals import batch_written
from crawler.spiders.arguments import check_names
from crawler.spiders.sites import SiteSpider
from crawler.state.batch_writer import BatchResult
from pipelines.category_paths import parse_path, show_path
from pipelines.db.contract import Store
from pipelines.db.tables import Outcome, UrlRecord
from pipelines.options import Options
from pipelines.stores.opening import open_store

if TYPE_CHECKING:
    from crawler.focus.selection import Selection

DEFAULT_PAGES = 100
_LOOK_SECONDS = 0.25


class FocusSpider(SiteSpider):
    name = "focus"
    chooses_links = True

    def __init__(self, **arguments: str) -> None:
        check_names(arguments, ("category", "pages"))
        super().__init__()
        self._category = parse_path(arguments.get("category", ""))
        pages = str(arguments.get("pages", DEFAULT_PAGES)).strip().replace(",", "")
        if not pages.isdecimal() or not int(pages):
            raise ShiwakeError(f"-a pages must be a whole number above 0, not {pages!r}")
        self._pages, self._has_arguments = int(pages), bool(arguments.keys() - {"_job"})

    def open_corpus(self, location: str) -> Store:
        return open_store(location)

    def seed(self, store: Store, options: Options) -> None:
        from crawler.focus.relevance import Relevance

        earlier = PROGRESS.read(store)
        if earlier and not self._has_arguments:
            return
        if not self._category:
            raise ShiwakeError("name the category to grow, as in `shiwake crawl focus -a category=Arts/Music`")
        category = Relevance(store, options, self._category).category
        if not earlier or (earlier.category, earlier.pages) != (category, self._pages) or not options.resume:
            left = store.find(UrlRecord, {"outcome": Outcome.QUEUED, "priority": CHOSEN})
            store.write([*map(withdrawn, left), PROGRESS.row(Progress(category, self._pages))])

    async def start(self) -> AsyncIterator[Any]:
        """The frontier makes the requests. The crawl lasts for as long as this does."""
        control = RunControl.from_crawler(self.crawler)
        try:
            await self._steer(control)
        except Exception as error:
            if not control.is_stopping:
                control.fail(error)
        async for request in super().start():
            yield request

    async def _steer(self, control: RunControl) -> None:
        store, scheduler = StoreExtension.from_crawler(self.crawler), FrontierScheduler.from_crawler(self.crawler)
        selection, news = await store.writes.call(_selection, store), asyncio.Event()

        def written(result: BatchResult) -> None:
            if result.finished:
                news.set()

        self.crawler.signals.connect(written, batch_written)
        while not (control.is_stopping or selection.is_over):
            if await store.writes.call(selection.prepare):
                continue
            news.clear()
            await store.change_frontier(partial(selection.advance, give_up=scheduler.dispatcher.is_idle))
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _LOOK_SECONDS if selection.progress.under_way else 0)
        if selection.is_over and selection.progress.stored < selection.progress.pages:
            self.logger.warning(
                "Found %s of the %d wanted for %s. The stored pages have no other unvisited link that the"
                " link rules allow, on a host that has given under %d pages (SHIWAKE_PAGES_PER_LISTING).",
                counted(selection.progress.stored, "page"),
                selection.progress.pages,
                show_path(selection.progress.category),
                store.context.options.pages_per_listing,
            )


def _selection(store: StoreExtension) -> "Selection":
    # Other crawls need not load NumPy.
    from crawler.focus.selection import Selection

    context = store.context
    progress = PROGRESS.read(context.store)
    assert progress
    return Selection(context.store, context.rules, store.writer.blocked, progress)
