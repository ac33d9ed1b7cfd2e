"""Files that hold sites' rules: each is fetched once, through the gate, and kept in the store for a day."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response

from crawler.fetching.failures import BrokenReply, NoAnswer, NotNow
from crawler.fetching.requests import exact_request
from crawler.politeness.robots import MOST_BYTES
from pipelines.clock import now
from pipelines.db.contract import QueuedWrites, Store
from pipelines.db.tables import RulesFile
from pipelines.net.pace import SLOW_DOWN
from pipelines.net.urls import split

T = TypeVar("T")
Download = Callable[[Request], Awaitable[Response]]
Meta = dict[str, Any]
_FRESH_SECONDS = 24 * 3600
_BYTES_IN_MEMORY, _BYTES_EACH = 10_000_000, 1000
# These say nothing of the file: not yet, a part, as before, too slow, the wrong server, too early.
_NO_ANSWER = (202, 206, 304, 408, 421, 425)
_MISSED = "#missing"
"""Ends the key of a row whose text says that a file was missing at the last look, or when it first failed to answer."""


class _ServerFault(NoAnswer):
    """A 500. Unlike a gateway's errors, it comes from a server that is up."""


class Answer(NamedTuple):
    text: str | None
    """Empty where there is no such file; None where shiwake may not read it."""
    urls: list[str]
    """The address that was asked for, and other origins' files of the same kind on the way."""


class RulesFiles(ABC, Generic[T]):
    name: ClassVar[str]
    is_about_mining: ClassVar[bool] = True
    """Unlike robots.txt: the last copy stands in during an outage, and stored pages may be older than the first."""
    is_guessed: ClassVar[bool] = False
    """The site never said that it has this file, and some servers fail on every address that they lack."""

    def __init__(self, store: Store, writes: QueuedWrites, download: Download, *, alone: bool) -> None:
        self._store, self._writes, self._download = store, writes, download
        self._parsed: LRUCache[str, tuple[T, float, int]] = LRUCache(_BYTES_IN_MEMORY, lambda kept: kept[2])
        # Until something is forgotten, a store that had no rules and has no other writer has none that are not here.
        self._knows_all = alone and not store.has(RulesFile, {})
        self._getting: dict[str, asyncio.Task[T]] = {}

    @abstractmethod
    def parse(self, text: str) -> T: ...

    @abstractmethod
    async def fetch(self, url: str, meta: Meta) -> Answer: ...

    def renewed(self, url: str) -> None:
        """A copy that was too old has been fetched again."""

    async def of(self, url: str, meta: Meta) -> T:
        """Raises FetchError where the rules cannot be had; nothing that they cover may then be fetched or kept."""
        if url in self._parsed and _is_fresh(self._parsed[url][1]):
            return self._parsed[url][0]
        # All who ask meanwhile wait for the same fetch.
        if url not in self._getting:
            self._getting[url] = task = asyncio.create_task(self._get(url, meta))
            task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return await asyncio.shield(self._getting[url])

    def close(self) -> None:
        for task in self._getting.values():
            task.cancel()

    async def ask(self, url: str, first_url: str, meta: Meta) -> Response:
        """Raises FetchError unless the reply says what became of the file."""
        meta = {**meta, "download_maxsize": MOST_BYTES, "truncate": True, "for_rules": True}
        try:
            response = await self._download(exact_request(url, meta))
        except BrokenReply as error:
            raise NoAnswer(f"its {self.name}: {error}") from error
        status = response.status
        if status == 500:
            raise _ServerFault(f"its {self.name} answered {status}")
        if status in SLOW_DOWN or status in _NO_ANSWER or status >= 500:
            is_resting = status in SLOW_DOWN and split(url).host == split(meta.get("site", first_url)).host
            raise (NotNow if is_resting else NoAnswer)(f"its {self.name} answered {status}")
        return response

    async def _get(self, url: str, meta: Meta) -> T:
        try:
            known = await self._known(url)
            if (saved := known.get(url)) and _is_fresh(saved.fetched_at):
                return self._keep(url, saved.text, saved.fetched_at)
            try:
                text, urls = await self.fetch(url, meta)
            except NoAnswer as error:
                if saved and self.is_about_mining:
                    # The store keeps the old date, so the next run asks again.
                    return self._keep(url, saved.text, now())
                if not (self.is_guessed and await self._never_answers(url, error, known.get(url + _MISSED))):
                    raise
                text, urls = None, [url]
            for other in set(urls) - {url}:
                self._believe(other, text, await self._known(other), is_news=True)
            rules = self._believe(url, text, known, is_news=bool(saved) or self.is_about_mining)
            if saved:
                self.renewed(url)
            # Until then the turn keeps its place, which bounds what a killed crawl fetches again.
            await self._writes.written()
            return rules
        finally:
            del self._getting[url]

    async def _never_answers(self, url: str, error: NoAnswer, first_failure: RulesFile | None) -> bool:
        """A day after the first failure the site has served its robots.txt again, so this is no outage."""
        if first_failure and first_failure.text:
            return isinstance(error, _ServerFault) or not _is_fresh(float(first_failure.text))
        self._knows_all = False
        # The time goes in the text, since `recrawl --all` makes every row look old.
        self._writes.save(RulesFile(url + _MISSED, split(url).origin, str(now()), now()))
        await self._writes.written()
        return False

    async def _known(self, url: str) -> dict[str, RulesFile]:
        if self._knows_all and url not in self._parsed:
            return {}
        return await self._writes.call(self._store.get, RulesFile, [url, url + _MISSED])

    def _believe(self, url: str, answer: str | None, known: dict[str, RulesFile], *, is_news: bool) -> T:
        """Known rules stand while their file is withheld, and until it has been missing at two looks in a row."""
        origin, saved, missed = split(url).origin, known.get(url), known.get(url + _MISSED)
        before, was_missing = saved.text if saved else "", bool(missed and missed.text)
        is_doubted = bool(before) and answer == "" and not was_missing
        text = before if answer is None or is_doubted else answer
        is_new = bool(text) and is_news and (text != before or bool(saved and saved.is_new))
        self._writes.save(RulesFile(url, origin, text, now(), is_new))
        if is_doubted != was_missing:
            self._writes.save(RulesFile(url + _MISSED, origin, "once" if is_doubted else "", now()))
        return self._keep(url, text, now())

    def _keep(self, url: str, text: str, fetched_at: float) -> T:
        rules, size = self.parse(text), len(text) + _BYTES_EACH
        self._knows_all &= self._parsed.currsize + size <= _BYTES_IN_MEMORY
        self._parsed[url] = rules, fetched_at, size
        return rules


def _is_fresh(fetched_at: float) -> bool:
    return now() - fetched_at < _FRESH_SECONDS
