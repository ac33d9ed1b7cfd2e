"""Host names to addresses."""

import asyncio
import socket
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextvars import ContextVar

from aiohttp.abc import AbstractResolver, ResolveResult
from cachetools import TTLCache

from crawler.fetching.failures import UnknownHost
from pipelines.clock import now
from pipelines.net.sites import is_ip_address, is_within

_LOOKUP_SECONDS = 10
_FRESH_SECONDS, _REMEMBERED = 300, 20_000

VETTED: ContextVar[tuple[str, Sequence[str]]] = ContextVar("vetted", default=("", ()))
"""The host of the request being sent and the addresses that the guard saw, so that DNS cannot answer twice."""


class Resolver(AbstractResolver):
    def __init__(self) -> None:
        self._known: TTLCache[str, list[str]] = TTLCache(_REMEMBERED, _FRESH_SECONDS, now)

    async def addresses(self, host: str) -> list[str]:
        if (addresses := self._known.get(host)) is None:
            addresses = self._known[host] = await look_up(host)
        return addresses

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        vetted_host, addresses = VETTED.get()
        if host.rstrip(".") != vetted_host:  # Then it is the user's proxy.
            addresses = await self.addresses(host)
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        pass


async def look_up(host: str) -> list[str]:
    if is_ip_address(host):
        return [host]
    if is_within(host, "localhost"):  # RFC 6761, which not every system's resolver follows
        return ["127.0.0.1", "::1"]
    answer: Future[list[str]] = Future()
    answer.set_running_or_notify_cancel()
    # Not a pool: old directories are full of names whose servers never answer, and such a thread must
    # neither hold up other names nor keep the process from exiting.
    threading.Thread(target=_ask_system, args=(host, answer), daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(answer), _LOOKUP_SECONDS)
    except (OSError, UnicodeError) as error:
        raise UnknownHost(f"cannot find the address of {host}") from error


def _ask_system(host: str, answer: Future[list[str]]) -> None:
    try:
        found = {str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)}
        # In a fixed order, so that hosts which share addresses are seen to share the first.
        answer.set_result(sorted(found, key=lambda address: (":" in address, address)))
    except (OSError, UnicodeError) as error:
        answer.set_exception(error)
