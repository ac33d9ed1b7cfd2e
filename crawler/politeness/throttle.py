"""The throttle that every request passes: one at a time for each host, with a delay after each reply."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.http import Response

from crawler.fetching.failures import NotNow
from crawler.fetching.requests import fetch_options, header
from crawler.politeness.address_pace import AddressPace
from crawler.politeness.delays import Delays
from pipelines.clock import now
from pipelines.db.tables import Backoff
from pipelines.net.pace import SLOW_DOWN, pause_for
from pipelines.net.urls import split

# Shorter rests are over before another process could have started.
_WORTH_SAVING = 1.0
LONGEST_QUEUEING = 10.0
_SHORT_REST = 5.0
ADDRESS = "address "
"""Begins the key of an IP address's rest, which no host's name does."""


@dataclass(slots=True)
class _Host:
    name: str
    delay: float
    replied_at: float
    paused_until: float = 0.0
    backoffs: int = 0
    reason: str = ""
    strain: float = 0.0
    adapted: float = 0.0
    """The strain after its last page."""
    visit: int | None = None
    address: AddressPace | None = None
    is_owed_a_page: bool = False
    """This run has so far only renewed its rules."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def rest(self) -> float:
        return max(self.delay, self.strain)

    def ready_after(self, rest: float) -> float:
        return max(self.replied_at + rest, self.paused_until, self.address.open_at(self.name) if self.address else 0)


@dataclass(frozen=True, slots=True)
class Turn:
    _host: _Host
    _request: Request
    _delays: Delays
    _heard: Callable[[_Host, Request, Response], None]

    async def take(self, fetch: Callable[[Request], Awaitable[Response]]) -> Response:
        host, started = self._host, now()
        try:
            response = await fetch(self._request)
        finally:
            host.replied_at, host.visit = now(), fetch_options(self._request).get("visit")
            last = None if "for_rules" in fetch_options(self._request) else host.adapted
            host.strain = self._delays.after(host.name, host.replied_at - started, host.delay, last)
            host.adapted = host.adapted if last is None else host.strain
            host.is_owed_a_page &= "for_rules" in fetch_options(self._request)
        if response.status in SLOW_DOWN:
            pause = pause_for(header(response, "Retry-After"), header(response, "Date"), host.backoffs, now())
            host.paused_until, host.reason = now() + pause, f"it answered {response.status}"
            host.backoffs += 1
        else:
            host.backoffs, host.reason = 0, ""
        self._heard(host, self._request, response)
        return response


class HostThrottle:
    def __init__(
        self,
        delays: Delays,
        max_wait: float,
        rests: Iterable[Backoff],
        save: Callable[[Backoff], None],
        *,
        after_crash: bool,
        saves_every_rest: bool = False,
    ) -> None:
        self._worth_saving = 0.0 if saves_every_rest else _WORTH_SAVING
        self._delays, self._save = delays, save
        self._max_wait = max(max_wait, delays.longest)
        self.on_reopened: Callable[[], None] = lambda: None
        """Called when an address's pause is cut short."""
        # A crawl that was killed may have just had a reply from any host.
        self._last_reply = now() if after_crash else 0.0
        self._hosts: dict[str, _Host] = {}
        self._addresses: dict[str, AddressPace] = {}
        for rest in rests:
            if rest.key.startswith(ADDRESS):
                self._addresses[rest.key] = AddressPace(rest.key, rest.until)
            else:
                self._hosts[rest.key] = _Host(
                    rest.key, delays.of(rest.key), self._last_reply, rest.until, rest.backoffs, rest.reason
                )

    def ready_at(self, name: str) -> float:
        return self._ready_at(self._hosts[name]) if name in self._hosts else self._last_reply + self._delays.of(name)

    def reason(self, name: str) -> str:
        """Why the host is resting."""
        host = self._host(name)
        shared = host.address.reason if host.address and host.address.open_at(name) > now() else ""
        return host.reason or shared or f"a rest of {host.rest:.0f} s between requests"

    def locate(self, name: str, address: str) -> None:
        """The host shares the pauses of this IP address."""
        if (key := ADDRESS + address) not in self._addresses:
            self._addresses[key] = AddressPace(key)
        self._host(name).address = self._addresses[key]

    def owe_a_page(self, name: str) -> None:
        """The host's rules have been renewed. If each run ended with the rest after that, none would reach a page."""
        self._host(name).is_owed_a_page = True

    def save_backoff(self, name: str) -> None:
        """For a host that is left waiting, perhaps only because of its address."""
        if (host := self._hosts.get(name)) and host.address and host.address.open_at(name) > now():
            self._remember(host, host.backoffs)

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
            options = fetch_options(request)
            patience = self._max_wait if options.get("is_patient") else LONGEST_QUEUEING
            while (wait := self._ready_at(host, options.get("is_part") and options["visit"]) - now()) > 0:
                if wait > patience + self._delays.of(host.name):
                    raise NotNow(f"{host.name} is resting: {self.reason(host.name)}", self._ready_at(host))
                await asyncio.sleep(wait)
            backoffs = host.backoffs
            try:
                yield Turn(host, request, self._delays, self._heard)
            finally:
                self._remember(host, backoffs)

    def _ready_at(self, host: _Host, visit: int | None = None) -> float:
        """The requests of one visit, a page and what it takes to render it, need no rest between them."""
        if visit and visit == host.visit:
            return host.ready_after(0)
        if host.is_owed_a_page and host.rest > self._max_wait:
            return host.ready_after(max(self._delays.of(host.name), min(self._max_wait, _SHORT_REST)))
        return host.ready_after(host.rest)

    def _heard(self, host: _Host, request: Request, response: Response) -> None:
        if not (address := host.address):
            return
        before = address.paused_until
        if response.status in SLOW_DOWN:
            address.refused(host.name, host.paused_until)
        else:
            address.answered(host.name, is_page="for_rules" not in fetch_options(request))
        if address.paused_until != before:
            self._save(Backoff(address.name, address.paused_until, reason=address.reason))
        if address.paused_until < before:
            self.on_reopened()

    def _remember(self, host: _Host, backoffs_before: int) -> None:
        until = host.ready_after(host.rest)
        if host.backoffs != backoffs_before or until - now() > self._worth_saving:
            self._save(Backoff(host.name, until, host.backoffs, self.reason(host.name)))

    def _host(self, name: str) -> _Host:
        if name not in self._hosts:
            self._hosts[name] = _Host(name, self._delays.of(name), self._last_reply)
        return self._hosts[name]
