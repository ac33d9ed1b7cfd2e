"""The gate that every request passes: one at a time for each host, with a rest after each reply."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.http import Response

from crawler.fetching.failures import NotNow
from crawler.fetching.handler import header
from crawler.manners.pace import SLOW_DOWN, pause_for, rest_after
from pipelines.clock import now
from pipelines.stores.tables import Rest
from pipelines.urls import split

# Shorter rests are over before another process could have started.
_WORTH_SAVING = 1.0
_LONGEST_QUEUEING = 10.0


@dataclass(slots=True)
class _Host:
    name: str
    delay: float
    replied_at: float
    paused_until: float = 0.0
    backoffs: int = 0
    reason: str = ""
    strain: float = 0.0
    visit: int | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def ready_at(self, visit: int | None = None) -> float:
        """The requests of one visit, a page and what it takes to render it, need no rest between them."""
        rest = 0 if visit and visit == self.visit else max(self.delay, self.strain)
        return max(self.replied_at + rest, self.paused_until)


@dataclass(frozen=True, slots=True)
class Turn:
    _host: _Host
    _request: Request

    async def take(self, fetch: Callable[[Request], Awaitable[Response]]) -> Response:
        host, started = self._host, now()
        try:
            response = await fetch(self._request)
        finally:
            host.replied_at, host.visit = now(), self._request.meta.get("visit")
            host.strain = rest_after(host.replied_at - started)
        if response.status in SLOW_DOWN:
            pause = pause_for(header(response, "Retry-After"), header(response, "Date"), host.backoffs, now())
            host.paused_until, host.reason = now() + pause, f"it answered {response.status}"
            host.backoffs += 1
        else:
            host.backoffs, host.reason = 0, ""
        return response


class Gate:
    def __init__(self, delay: float, rests: Iterable[Rest], save: Callable[[Rest], None], *, after_crash: bool) -> None:
        self._delay, self._save = delay, save
        # A crawl that was killed may have just had a reply from any host.
        self._last_reply = now() if after_crash else 0.0
        self._hosts = {
            rest.key: _Host(rest.key, delay, self._last_reply, rest.until, rest.backoffs, rest.reason) for rest in rests
        }

    def ready_at(self, name: str) -> float:
        return self._hosts[name].ready_at() if name in self._hosts else self._last_reply + self._delay

    def reason(self, name: str) -> str:
        """Why the host is resting."""
        host = self._host(name)
        return host.reason or f"a rest of {max(host.delay, host.strain):.0f} s between requests"

    def delay_of(self, name: str) -> float:
        return self._host(name).delay

    def slow_to(self, name: str, delay: float) -> None:
        """Lengthen the host's rests, the present one included."""
        host = self._host(name)
        if delay > host.delay:
            host.delay = delay
            self._remember(host, host.backoffs)

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[Turn]:
        host = self._host(split(request.url).host)
        async with host.lock:
            while (wait := host.ready_at(request.meta.get("visit")) - now()) > 0:
                if wait > _LONGEST_QUEUEING + self._delay:
                    raise NotNow(f"{host.name} is resting: {self.reason(host.name)}", host.ready_at())
                await asyncio.sleep(wait)
            backoffs = host.backoffs
            try:
                yield Turn(host, request)
            finally:
                self._remember(host, backoffs)

    def _remember(self, host: _Host, backoffs_before: int) -> None:
        if host.backoffs != backoffs_before or host.ready_at() - now() > _WORTH_SAVING:
            self._save(Rest(host.name, host.ready_at(), host.backoffs, self.reason(host.name)))

    def _host(self, name: str) -> _Host:
        if name not in self._hosts:
            self._hosts[name] = _Host(name, self._delay, self._last_reply)
        return self._hosts[name]
