"""Requests for another shard's host: a script that a page loads, or a robots.txt that has moved there.

The host's own shard makes them, through its gate, and the answer comes back through the store.
"""

import asyncio
import secrets
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from crawler.fetching.addresses import Reach
from crawler.fetching.failures import BrokenReply, FetchError, NoAnswer, NotNow, OutOfBounds, Unsuitable
from crawler.fetching.requests import exact_request
from crawler.frontier.messages import Answer, RemoteRequest, message_to
from pipelines.net.urls import split

if TYPE_CHECKING:
    from crawler.session import Session

_META = ("reach", "visit", "download_maxsize", "download_timeout", "truncate")
# The other shard has cookies and a proxy of its own.
_PRIVATE_HEADERS = (b"cookie", b"proxy-authorization", b"set-cookie")
_FAILURES = {kind.__name__: kind for kind in (BrokenReply, NoAnswer, OutOfBounds, Unsuitable)}
_SPARE_SECONDS = 15.0


class RemoteFetcher:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._awaited: dict[str, asyncio.Future[Answer]] = {}

    async def send(self, request: Request) -> Response:
        session, host = self._session, split(request.url).host
        if request.method != "GET":
            raise OutOfBounds(f"{host} belongs to another shard, which makes only GET requests for others")
        meta = {name: request.meta[name] for name in _META if name in request.meta}
        delay, owner = session.throttle.delay_of(host), session.shard.number_for_host(host)
        remote = RemoteRequest(
            secrets.token_hex(8), session.shard.number, request.url, _pairs(request.headers), meta, delay
        )
        self._awaited[remote.id] = asyncio.get_running_loop().create_future()
        session.writes.save(message_to(owner, remote))
        seconds = meta.get("download_timeout", session.settings.getfloat("DOWNLOAD_TIMEOUT")) + _SPARE_SECONDS
        try:
            async with session.network.until_stopped():
                answer = await asyncio.wait_for(self._awaited[remote.id], seconds + min(delay, _SPARE_SECONDS))
        except TimeoutError:
            raise NotNow(f"shard {owner}, which fetches from {host}, did not answer") from None
        finally:
            del self._awaited[remote.id]
        if answer.error in _FAILURES:
            raise _FAILURES[answer.error](answer.reason)
        if answer.error:
            raise NotNow(answer.reason, answer.until)
        return Response(request.url, answer.status, Headers(answer.headers), answer.body, request=request)

    def answered(self, answer: Answer) -> None:
        if (awaited := self._awaited.get(answer.id)) and not awaited.done():
            awaited.set_result(answer)

    async def run(self, remote: RemoteRequest) -> None:
        session = self._session
        session.throttle.slow_to(split(remote.url).host, remote.delay)
        meta = {**remote.meta, "reach": Reach(int(remote.meta.get("reach", Reach.PUBLIC)))}
        try:
            response = await session.download(exact_request(remote.url, meta, headers=remote.headers))
            answer = Answer(remote.id, response.status, _pairs(response.headers), response.body)
        except FetchError as error:
            until = error.until if isinstance(error, NotNow) else 0.0
            answer = Answer(remote.id, error=type(error).__name__, reason=str(error), until=until)
        except IgnoreRequest:
            answer = Answer(remote.id, error=OutOfBounds.__name__, reason="a middleware dropped it")
        session.writes.save(message_to(remote.sender, answer))


def _pairs(headers: Headers) -> list[tuple[bytes, list[bytes]]]:
    return [(name, values) for name, values in headers.items() if name.lower() not in _PRIVATE_HEADERS]
