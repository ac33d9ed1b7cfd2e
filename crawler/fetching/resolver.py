"""Host names to addresses."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

from aiohttp.abc import AbstractResolver, ResolveResult

from crawler.fetching.failures import NoAnswer
from pipelines.sites import is_ip_address, is_within

_LOOKUP_SECONDS = 10


class Resolver(AbstractResolver):
    def __init__(self) -> None:
        # Old directories are full of names whose servers never answer, and each holds a thread meanwhile.
        self._threads = ThreadPoolExecutor(128, "resolver")

    async def addresses(self, host: str) -> list[str]:
        if is_ip_address(host):
            return [host]
        if is_within(host, "localhost"):  # RFC 6761, which not every system's resolver follows
            return ["127.0.0.1", "::1"]
        lookup = asyncio.get_running_loop().run_in_executor(self._threads, _look_up, host)
        try:
            return await asyncio.wait_for(lookup, _LOOKUP_SECONDS)
        except (OSError, UnicodeError) as error:
            raise NoAnswer(f"cannot find the address of {host}") from error

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in await self.addresses(host.rstrip("."))
        ]

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _look_up(host: str) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))
