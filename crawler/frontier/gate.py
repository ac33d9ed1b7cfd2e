"""The gate that every request passes: one at a time for each host, with a rest after each reply."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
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
_GRACE_SECONDS = 2.0


@dataclass(slots=True)
class _Host:
    delay: float
    replied_at: float = 0.0
    paused_until: float = 0.0
    backoffs: int = 0
    reason: str = ""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def ready_at(self) -> float:
        return max(self.replied_at + self.delay, self.paused_until)


class Gate:
    def __init__(self, delay: float, rests: Iterable[Rest], save: Callable[[Rest], None]) -> None:
        self._delay, self._save = delay, save
        self._hosts = {rest.key: _Host(delay, 0.0, rest.until, rest.backoffs, rest.reason) for rest in rests}
        self._deadlines: set[asyncio.Timeout] = set()
        self._closed = False

    def ready_at(self, name: str) -> float:
        return self._hosts[name].ready_at if name in self._hosts else 0.0

    def reason(self, name: str) -> str:
        """Why the host is resting."""
        host = self._host(name)
        return host.reason if host.paused_until >= host.ready_at and host.reason else f"a rest of {host.delay:g} s"

    def slow_to(self, name: str, delay: float) -> None:
        """Lengthen the host's rests, the present one included."""
        host = self._host(name)
        if delay > host.delay:
            host.delay = delay
            self._remember(name, host)

    async def send(self, request: Request, fetch: Callable[[Request], Awaitable[Response]]) -> Response:
        name = split(request.url).host
        host = self._host(name)
        try:
            async with asyncio.timeout(None) as deadline:
                self._deadlines.add(deadline)
                async with host.lock:
                    await self._rested(name, host)
                    return await self._exchange(name, host, request, fetch)
        except TimeoutError:
            raise NotNow("the crawl is stopping") from None
        finally:
            self._deadlines.discard(deadline)

    def close(self) -> None:
        """Send nothing more, and give the requests under way a moment to finish."""
        if not self._closed:
            self._closed = True
            for deadline in self._deadlines:
                deadline.reschedule(asyncio.get_running_loop().time() + _GRACE_SECONDS)

    async def _rested(self, name: str, host: _Host) -> None:
        while not self._closed and (wait := host.ready_at - now()) > 0:
            if wait > _LONGEST_QUEUEING + self._delay:
                raise NotNow(f"{name} is resting", host.ready_at)
            await asyncio.sleep(min(wait, 0.5))
        if self._closed:
            raise NotNow("the crawl is stopping")

    async def _exchange(
        self, name: str, host: _Host, request: Request, fetch: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        started, backoffs = now(), host.backoffs
        try:
            response = await fetch(request)
            if response.status in SLOW_DOWN:
                pause = pause_for(header(response, "Retry-After"), header(response, "Date"), host.backoffs, now())
                host.paused_until, host.reason = now() + pause, f"it answered {response.status}"
                host.backoffs += 1
            else:
                host.backoffs, host.reason = 0, ""
            return response
        finally:
            host.replied_at = now()
            host.paused_until = max(host.paused_until, host.replied_at + rest_after(host.replied_at - started))
            self._remember(name, host, changed=backoffs != host.backoffs)

    def _remember(self, name: str, host: _Host, *, changed: bool = False) -> None:
        if changed or host.ready_at - now() > _WORTH_SAVING:
            self._save(Rest(name, host.ready_at, host.backoffs, self.reason(name)))

    def _host(self, name: str) -> _Host:
        if name not in self._hosts:
            self._hosts[name] = _Host(self._delay)
        return self._hosts[name]
