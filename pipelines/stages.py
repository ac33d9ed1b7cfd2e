"""The four item pipelines. Items that are not pages pass through. Put your own between them with ITEM_PIPELINES."""

import re
from itertools import takewhile
from typing import Any, ClassVar, Self, cast

import msgspec
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from classifiers.errors import ShiwakeError
from pipelines.analysis import Findings, Step, Task, analyse
from pipelines.corpus.export_records import Record
from pipelines.net.opt_outs import wishes_of
from pipelines.options import Options
from pipelines.records import MOST_STORED_BYTES, FetchedPage, LabelledPage, ParsedPage, TokenizedPage
from pipelines.text.content import Content, Link
from pipelines.workers.batching import Batcher
from pipelines.workers.pool import WorkerPool

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")
_UNKNOWN = ("unknown/unknown", "application/unknown")


class Services:
    """The extension that lends the pipelines their workers, the current model and the store."""

    options: Options
    workers: WorkerPool
    model_id = ""

    async def keep(self, page: LabelledPage) -> Record:
        """Store the page, and give its export record."""
        raise NotImplementedError


class Unstorable(DropItem):
    """The page is too large, or of a type that is not kept."""


class OptedOut(DropItem):
    """The page asks not to be kept. Only its links go any further."""

    def __init__(self, reason: str, links: tuple[Link, ...], unindexed: Content | None = None) -> None:
        """`unindexed` tells a page that says `noindex` from a notice that does."""
        super().__init__(reason)
        self.links, self.unindexed = links, unindexed


def services_of(crawler: Crawler) -> Services:
    if not (services := crawler.get_extension(Services)):
        raise ShiwakeError('these pipelines need the add-on: ADDONS = {"crawler.addon.Addon": 500}')
    return services


class _Analysis:
    step: ClassVar[Step]
    takes: ClassVar[type[FetchedPage]]
    makes: ClassVar[type[FetchedPage]]

    def __init__(self, services: Services, last: Step) -> None:
        self._services, self._last = services, last
        self._options = msgspec.msgpack.encode(services.options)
        self._batcher = Batcher(self._analyse)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Steps with no other pipeline between them share one trip to a worker.
        priorities = crawler.settings.get_component_priority_dict_with_base("ITEM_PIPELINES")
        order = [load_object(each) for each in build_component_list(priorities)]
        adjoining = takewhile(lambda each: each in (Tokenize, Classify), order[order.index(cls) + 1 :])
        return cls(services_of(crawler), max([cls.step, *(each.step for each in adjoining)]))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, FetchedPage) or isinstance(item, self.makes):
            return item
        _expect(item, self.takes, self)
        known = Findings(getattr(item, "content", None), getattr(item, "vector", None))
        body, content_type = item.source
        if not known.content:
            self._check_suitable(item)
        task = Task(item.url, content_type, item.headers, known)
        found = await self._batcher.result_of((task, b"" if known.content else body), len(body))
        if found.opt_out:
            content = found.content
            unindexed = None if content is None or wishes_of(item.headers, content.meta).no_mining else content
            raise OptedOut(found.opt_out, content.links if content else (), unindexed)
        fields = {**vars(item), "content": found.content}
        if self._last == Step.STRIP:
            return ParsedPage(**fields)
        fields["vector"] = found.vector
        if self._last == Step.TOKENIZE:
            return TokenizedPage(**fields)
        return LabelledPage(**fields, predicted=found.predicted, model=found.model, **found.screening._asdict())

    def _check_suitable(self, page: FetchedPage) -> None:
        """A spider may yield any response."""
        media_type = page.header("content-type").rpartition(",")[2].partition(";")[0].strip().lower()
        if _MEDIA_TYPE.fullmatch(media_type) and media_type not in (*self._services.options.content_types, *_UNKNOWN):
            raise Unstorable(f"its type is {media_type[:60]!a} (SHIWAKE_CONTENT_TYPES)")
        if max(len(page.body), len(page.rendered)) > MOST_STORED_BYTES:
            raise Unstorable(f"larger than the {MOST_STORED_BYTES} bytes that a stored page may have")

    async def _analyse(self, pages: list[tuple[Task, bytes]]) -> list[Findings]:
        services, bodies = self._services, [body for _, body in pages]
        tasks = msgspec.msgpack.encode([task for task, _ in pages])
        reply = await services.workers.run(analyse, self._options, tasks, bodies, self._last, services.model_id)
        return msgspec.msgpack.decode(reply, type=list[Findings])


class StripTags(_Analysis):
    step, takes, makes = Step.STRIP, FetchedPage, ParsedPage


class Tokenize(_Analysis):
    step, takes, makes = Step.TOKENIZE, ParsedPage, TokenizedPage


class Classify(_Analysis):
    step, takes, makes = Step.CLASSIFY, TokenizedPage, LabelledPage


class StorePages:
    """Passes on the page's export record, once it is safely stored."""

    def __init__(self, services: Services) -> None:
        self._services = services

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(services_of(crawler))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, FetchedPage):
            return item
        _expect(item, LabelledPage, self)
        return await self._services.keep(cast(LabelledPage, item))


def _expect(item: object, kind: type, stage: object) -> None:
    if not isinstance(item, kind):
        raise TypeError(
            f"{type(stage).__name__} needs a {kind.__name__}, but the pipeline before it gave {type(item).__name__}"
        )
