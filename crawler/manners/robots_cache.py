"""Each origin's robots.txt: fetched once, through the gate, and kept in the store for a day."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from scrapy import Request
from scrapy.http import Response

from crawler.fetching.failures import FetchError, NoAnswer, NotNow
from crawler.fetching.handler import gated_request
from crawler.fetching.redirects import REDIRECTS, redirect_target
from crawler.frontier.bookkeeper import Bookkeeper
from crawler.manners.pace import SLOW_DOWN
from crawler.manners.robots import MOST_BYTES, Rules, robots_text
from pipelines.clock import now
from pipelines.stores.contract import Store
from pipelines.stores.tables import Robots
from pipelines.urls import split, url_key

_FRESH_SECONDS = 24 * 3600
_MOST_REDIRECTS = 5
_IN_MEMORY = 10_000
_TIMEOUT_SECONDS = 10


class RobotsCache:
    def __init__(self, store: Store, books: Bookkeeper, download: Callable[[Request], Awaitable[Response]]) -> None:
        self._store, self._books, self._download = store, books, download
        self._rules: OrderedDict[str, tuple[Rules, float]] = OrderedDict()
        self._getting: dict[str, asyncio.Task[Rules]] = {}

    async def rules(self, origin: str) -> Rules:
        """Raises FetchError where they cannot be had; nothing may then be fetched from the origin."""
        if origin in self._rules and _is_fresh(self._rules[origin][1]):
            self._rules.move_to_end(origin)
            return self._rules[origin][0]
        # All who ask meanwhile wait for the same fetch.
        if origin not in self._getting:
            self._getting[origin] = asyncio.create_task(self._get(origin))
        return await asyncio.shield(self._getting[origin])

    async def _get(self, origin: str) -> Rules:
        try:
            saved = await self._books.call(self._store.one, Robots, origin)
            if saved and _is_fresh(saved.fetched_at):
                return self._keep(saved)
            text, origins = await self._fetch(origin)
            for each in origins:
                self._books.save(row := Robots(each, text, now()))
                rules = self._keep(row)
            return rules
        finally:
            del self._getting[origin]

    async def _fetch(self, origin: str) -> tuple[str, list[str]]:
        """The rules, and every origin whose robots.txt led to them."""
        url, origins = f"{origin}/robots.txt", []
        meta = {"download_maxsize": MOST_BYTES, "truncate": True, "download_timeout": _TIMEOUT_SECONDS}
        for _ in range(_MOST_REDIRECTS + 1):
            if url.endswith("/robots.txt") and split(url).path == "/robots.txt":
                origins.append(split(url_key(url)).origin)
            try:
                response = await self._download(gated_request(url, meta))
            except NotNow:
                raise
            except FetchError as error:
                raise NoAnswer(str(error)) from error
            if response.status in SLOW_DOWN and split(url).host == split(origin).host:
                raise NotNow(f"its robots.txt answered {response.status}")
            if response.status >= 500 or response.status in SLOW_DOWN:
                raise NoAnswer(f"its robots.txt answered {response.status}")
            if response.status not in REDIRECTS or not (target := redirect_target(response)):
                return (robots_text(response.body) if 200 <= response.status < 300 else ""), origins
            url = target
        return "", [origin]

    def _keep(self, row: Robots) -> Rules:
        rules = Rules(row.text)
        self._rules[row.key] = rules, row.fetched_at
        if len(self._rules) > _IN_MEMORY:
            self._rules.popitem(last=False)
        return rules


def _is_fresh(fetched_at: float) -> bool:
    return now() - fetched_at < _FRESH_SECONDS
