"""Polite requests to one server: one at a time, spaced out, and bounded in time and size."""

from collections.abc import Mapping
from dataclasses import dataclass
from time import sleep
from typing import TypeVar

import aiohttp
import msgspec

from classifiers.errors import ShiwakeError
from pipelines.clock import now
from pipelines.hit_counts.address import Address
from pipelines.net.identity import user_agent
from pipelines.net.pace import SLOW_DOWN, pause_for
from pipelines.options import Options
from pipelines.workers.private_loop import PrivateLoop

TIMEOUT = 30.0
MAX_BYTES = 1 << 20
ATTEMPTS = 4

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def is_busy(self) -> bool:
        # MediaWiki reports replication lag with status 200.
        return self.status in SLOW_DOWN or self.headers.get("MediaWiki-API-Error") in ("maxlag", "ratelimited")


class Client:
    """Sends requests to one server, and waits while it says that it is busy."""

    def __init__(self, address: Address, options: Options, interval: float) -> None:
        self._address, self._max_wait = address, options.max_wait
        self._interval = 0.0 if address.is_loopback else interval
        self._ready_at = 0.0
        self._headers = {"User-Agent": user_agent(options.contact), "Accept": "application/json"}
        if address.authorization:
            self._headers["Authorization"] = address.authorization
        self._runner = PrivateLoop()
        self._session: aiohttp.ClientSession | None = None

    def ask(self, path: str, query: Mapping[str, str], body: object = None) -> Reply:
        """A GET, or a POST of JSON if there is a body. It is tried again only while the server says it is busy."""
        for refusals in range(ATTEMPTS):
            self._wait_for_turn()
            try:
                reply = self._runner.run(self._fetch(path, query, body))
            except TimeoutError:
                raise self.failure(f"no full answer within {TIMEOUT:g} seconds") from None
            except aiohttp.ClientConnectorError as error:
                raise self.failure(f"cannot connect ({error.os_error})") from None
            except (aiohttp.ClientError, OSError, ValueError) as error:
                # Its text can hold a proxy's password.
                raise self.failure(f"the exchange broke off ({type(error).__name__})") from None
            finally:
                self._ready_at = now() + self._interval
            if not reply.is_busy:
                return reply
            retry_after, date = reply.headers.get("Retry-After", "").strip(), reply.headers.get("Date", "")
            self._ready_at = max(self._ready_at, now() + pause_for(retry_after, date, refusals, now()))
        raise self.failure(f"the server was still busy after {ATTEMPTS} tries; try again later")

    def read(self, reply: Reply, shape: type[T]) -> T:
        if reply.status in (401, 403):
            raise self.failure(f"HTTP {reply.status}, access denied")
        if 300 <= reply.status < 400:
            raise self.failure(f"HTTP {reply.status}, a redirect; give the URL that it leads to")
        if reply.status != 200:
            raise self.failure(f"HTTP {reply.status}")
        try:
            return msgspec.json.decode(reply.body, type=shape)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise self.failure(f"the answer is not what this API should give ({error})") from None

    def failure(self, reason: str) -> ShiwakeError:
        # Part of the reason is the server's own text.
        line = " ".join("".join(each if each.isprintable() else " " for each in reason[:300]).split())
        return ShiwakeError(f"no hit count from {self._address.url}: {line}")

    def close(self) -> None:
        if self._session:
            self._runner.run(self._session.close())
        self._runner.close()

    def _wait_for_turn(self) -> None:
        wait = self._ready_at - now()
        if wait > max(self._max_wait, self._interval):
            raise self.failure(f"the server asks for a pause of {wait:.0f} seconds, more than SHIWAKE_MAX_WAIT")
        if wait > 0:
            sleep(wait)

    async def _fetch(self, path: str, query: Mapping[str, str], body: object) -> Reply:
        self._session = self._session or aiohttp.ClientSession(
            # The loop stands still between requests, so it would not see an idle connection being closed.
            connector=aiohttp.TCPConnector(force_close=True),
            headers=self._headers,
            timeout=aiohttp.ClientTimeout(total=TIMEOUT),
            trust_env=not self._address.is_loopback,
        )
        method, url = "GET" if body is None else "POST", self._address.url + path
        # Following a redirect would send the words to a server that the user did not name.
        async with self._session.request(method, url, params=query, json=body, allow_redirects=False) as response:
            received = bytearray()
            async for chunk in response.content.iter_chunked(1 << 16):
                received += chunk
                if len(received) > MAX_BYTES:
                    raise self.failure(f"the answer is longer than {MAX_BYTES} bytes")
            return Reply(response.status, response.headers, bytes(received))
