"""The only way out: the address guard, then the host's throttle, then HTTP."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from crawler.fetching.addresses import Reach, reach_of
from crawler.fetching.client import Client
from crawler.fetching.failures import BadChain, HostBlocked, NoAnswer, NotNow, OutOfBounds, StaleConnection
from crawler.fetching.issuers import Issuers
from crawler.fetching.requests import fetch_options
from crawler.fetching.resolver import VETTED, Resolver
from crawler.politeness.throttle import HostThrottle
from pipelines.db.block_list import BLOCKED, BlockList
from pipelines.net.identity import contact_needed, user_agent
from pipelines.net.urls import split

PER_ADDRESS = 4
_GRACE_SECONDS, _LOOK_SECONDS = 2.0, 0.1


class Network:
    """A request's fetch options give its `reach`; without one, it may go to public addresses only.

    Scrapy cannot cancel a download, so they may also give `is_wanted`, which is asked at the last moment.
    """

    def __init__(
        self,
        throttle: HostThrottle,
        blocked: BlockList,
        contact: str,
        holds_lease: Callable[[], bool],
        per_address: int,
    ) -> None:
        self._throttle, self._blocked, self._contact, self._holds_lease = throttle, blocked, contact, holds_lease
        self._resolver, self._per_address = Resolver(), per_address
        self._addresses: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._deadlines: set[asyncio.Timeout] = set()
        self._under_way: set[asyncio.Timeout] = set()
        self._stopping = False

    def open(self, settings: Settings, issuers: Issuers) -> None:
        self._issuers = issuers
        self._client = Client(settings, self._resolver, user_agent(self._contact), self._check_lease)
        self._watching = asyncio.create_task(self._hang_up_without_lease())

    async def vet(self, url: str, reach: Reach) -> list[str]:
        """The addresses of the URL's host, if all may be reached. A proxy could pick any of them."""
        host = split(url).host
        if host in self._blocked:
            raise HostBlocked(BLOCKED)
        addresses = await self._resolver.addresses(host)
        for address in addresses:
            if (found := reach_of(address)) == Reach.NEVER:
                raise OutOfBounds(f"{address} is a link-local or reserved address")
            if found > reach:
                raise OutOfBounds(
                    f"{address} is a {found.name.lower()} address, and the crawl's reach is {reach.name.lower()}"
                )
        if not self._contact and Reach.PUBLIC in map(reach_of, addresses):
            raise contact_needed(host)
        return addresses

    async def send(self, request: Request) -> Response:
        try:
            return await self._send(request)
        except StaleConnection:
            # Once more, through the throttle and on a new connection.
            return await self._send(request)
        except BadChain as error:
            # Outside the host's turn: the issuer's certificate may be on the same host.
            async with self.until_stopped():
                found = await self._issuers.missing_from(error.chain, fetch_options(request).get("reach", Reach.PUBLIC))
            if not found:
                raise NoAnswer(str(error)) from error
        self._client.tls.complete(split(request.url).host, found)
        try:
            return await self._send(request)
        except BadChain as error:
            raise NoAnswer(str(error)) from error

    async def _send(self, request: Request) -> Response:
        async with self.until_stopped() as deadline:
            addresses = await self.vet(request.url, fetch_options(request).get("reach", Reach.PUBLIC))
            VETTED.set((split(request.url).host, addresses))
            self._throttle.locate(split(request.url).host, addresses[0])
            crowd = self._addresses.setdefault(addresses[0], asyncio.Semaphore(self._per_address))
            async with self._throttle.turn(request) as turn, crowd:
                # After a long freeze another crawl may have taken over.
                while not self._stopping and not self._holds_lease():
                    await asyncio.sleep(_LOOK_SECONDS)
                if self._stopping or not fetch_options(request).get("is_wanted", lambda: True)():
                    raise _stopped()
                if split(request.url).host in self._blocked:
                    raise HostBlocked(BLOCKED)
                self._under_way.add(deadline)
                return await turn.take(self._client.fetch)

    @asynccontextmanager
    async def until_stopped(self) -> AsyncIterator[asyncio.Timeout]:
        """Cuts its block short with NotNow, a moment after `stop`."""
        if self._stopping:
            raise _stopped()
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                yield deadline
        except TimeoutError:
            if deadline.expired():
                raise _stopped() from None
            raise
        finally:
            self._deadlines.discard(deadline)
            self._under_way.discard(deadline)

    def stop(self) -> None:
        """Send nothing more, and give the requests under way a moment to finish."""
        if not self._stopping:
            self._stopping = True
            _cut_short(self._deadlines, _GRACE_SECONDS)

    async def close(self) -> None:
        self._watching.cancel()
        self._issuers.close()
        await self._client.close()

    def _check_lease(self) -> None:
        if not self._holds_lease():
            raise _stopped()

    async def _hang_up_without_lease(self) -> None:
        """A slow reply must not still be coming in when a successor asks the same host."""
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if not self._holds_lease():
                _cut_short(self._under_way, 0)


def _cut_short(deadlines: Iterable[asyncio.Timeout], seconds: float) -> None:
    for deadline in deadlines:
        if not deadline.expired():
            deadline.reschedule(asyncio.get_running_loop().time() + seconds)


def _stopped() -> NotNow:
    return NotNow("the crawl is stopping")
