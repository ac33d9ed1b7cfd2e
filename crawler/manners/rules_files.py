"""A file that holds each origin's rules: fetched once, through the gate, and kept in the store for a day."""

import asyncio
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import ClassVar, Generic, TypeVar

from scrapy import Request
from scrapy.http import Response

from crawler.fetching.failures import NotNow
from crawler.fetching.handler import gated_request
from crawler.frontier.bookkeeper import Bookkeeper
from crawler.manners.addresses import Reach
from crawler.manners.pace import SLOW_DOWN
from crawler.manners.robots import MOST_BYTES
from pipelines.clock import now
from pipelines.stores.contract import Store
from pipelines.stores.tables import RulesFile
from pipelines.urls import split

T = TypeVar("T")
Download = Callable[[Request], Awaitable[Response]]
MOST_REDIRECTS = 5
_FRESH_SECONDS = 24 * 3600
_TIMEOUT_SECONDS = 10
_BYTES_IN_MEMORY, _BYTES_EACH = 10_000_000, 1000


class RulesFiles(ABC, Generic[T]):
    path: ClassVar[str]

    def __init__(self, store: Store, books: Bookkeeper, download: Download, *, alone: bool) -> None:
        self._store, self._books, self._download = store, books, download
        self._parsed: OrderedDict[str, tuple[T, float, int]] = OrderedDict()
        self._bytes = 0
        # Until something is forgotten, a store that had no rules and has no other writer has none that are not here.
        self._knows_all = alone and not store.has(RulesFile, {})
        self._getting: dict[str, asyncio.Task[T]] = {}

    @abstractmethod
    def parse(self, text: str) -> T: ...

    @abstractmethod
    async def fetch(self, origin: str, reach: Reach) -> tuple[str, list[str]]:
        """The file's text, empty for none, and every origin whose own file led to it."""

    async def of(self, origin: str, reach: Reach) -> T:
        """Raises FetchError where the rules cannot be had; nothing may then be fetched from the origin."""
        if origin in self._parsed and _is_fresh(self._parsed[origin][1]):
            self._parsed.move_to_end(origin)
            return self._parsed[origin][0]
        # All who ask meanwhile wait for the same fetch.
        if origin not in self._getting:
            self._getting[origin] = task = asyncio.create_task(self._get(origin, reach))
            task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return await asyncio.shield(self._getting[origin])

    def close(self) -> None:
        for task in self._getting.values():
            task.cancel()

    async def ask(self, url: str, origin: str, reach: Reach) -> Response:
        meta = {"reach": reach, "download_maxsize": MOST_BYTES, "truncate": True, "download_timeout": _TIMEOUT_SECONDS}
        response = await self._download(gated_request(url, meta))
        if response.status in SLOW_DOWN and split(url).host == split(origin).host:
            raise NotNow(f"its {self.path.rpartition('/')[2]} answered {response.status}")
        return response

    async def _get(self, origin: str, reach: Reach) -> T:
        try:
            is_unseen = self._knows_all and origin not in self._parsed
            saved = None if is_unseen else await self._books.call(self._store.one, RulesFile, origin + self.path)
            if saved and _is_fresh(saved.fetched_at):
                return self._keep(saved)
            text, origins = await self.fetch(origin, reach)
            differs = saved is not None and (saved.is_new or saved.text != text)
            for each in origins:
                is_new = bool(text) and (differs or each != origin)
                self._books.save(row := RulesFile(each + self.path, each, text, now(), is_new))
                rules = self._keep(row)
            # Until then the turn keeps its place, which bounds what a killed crawl fetches again.
            await self._books.written()
            return rules
        finally:
            del self._getting[origin]

    def _keep(self, row: RulesFile) -> T:
        if replaced := self._parsed.pop(row.origin, None):
            self._bytes -= replaced[2]
        rules, size = self.parse(row.text), len(row.text) + _BYTES_EACH
        self._parsed[row.origin] = rules, row.fetched_at, size
        self._bytes += size
        while self._bytes > _BYTES_IN_MEMORY:
            self._knows_all = False
            self._bytes -= self._parsed.popitem(last=False)[1][2]
        return rules


def _is_fresh(fetched_at: float) -> bool:
    return now() - fetched_at < _FRESH_SECONDS
