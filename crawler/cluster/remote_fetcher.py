"""Requests for another shard's host: a script that a page loads, or a robots.txt that has moved there.

The host's own shard makes them, through its throttle, and the answer comes back through the store.
"""

import asyncio
import secrets

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from crawler.components.context import Component
from crawler.components.control import RunControl
from crawler.components.politeness import PolitenessExtension
from crawler.components.store import StoreExtension
from crawler.fetching.addresses import Reach
from crawler.fetching.failures import BrokenReply, FetchError, NoAnswer, NotNow, OutOfBounds, Unsuitable
from crawler.fetching.requests import exact_request, fetch_options, typed_response
from crawler.frontier.messages import Answer, RemoteRequest, message_to
from pipelines.net.urls import split

_OPTIONS = ("reach", "visit", "is_part", "download_maxsize", "download_timeout", "truncate")
# The other shard has cookies and a proxy of its own.
_PRIVATE_HEADERS = (b"cookie", b"proxy-authorization", b"set-cookie")
_FAILURES = {kind.__name__: kind for kind in (BrokenReply, NoAnswer, OutOfBounds, Unsuitable)}
_SPARE_SECONDS = 15.0


class RemoteFetcher(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._politeness, self._writes = (
            PolitenessExtension.from_crawler(crawler),
            StoreExtension.from_crawler(crawler).writes,
        )
        self._awaited: dict[str, asyncio.Future[Answer]] = {}

    async def send(self, request: Request) -> Response:
        shard, host = self.context.shard, split(request.url).host
        if request.method != "GET":
            raise OutOfBounds(f"{host} belongs to another shard, which makes only GET requests for others")
        meta = {name: value for name, value in (request.meta | fetch_options(request)).items() if name in _OPTIONS}
        delay, owner = self._politeness.throttle.delay_of(host), shard.number_for_host(host)
        remote = RemoteRequest(secrets.token_hex(8), shard.number, request.url, _pairs(request.headers), meta, delay)
        self._awaited[remote.id] = asyncio.get_running_loop().create_future()
        self._writes.save(message_to(owner, remote))
        seconds = meta.get("download_timeout", self.crawler.settings.getfloat("DOWNLOAD_TIMEOUT")) + _SPARE_SECONDS
        try:
            async with self._politeness.network.until_stopped():
                answer = await asyncio.wait_for(self._awaited[remote.id], seconds + min(delay, _SPARE_SECONDS))
        except TimeoutError:
            raise NotNow(f"shard {owner}, which fetches from {host}, did not answer") from None
        finally:
            del self._awaited[remote.id]
        if answer.error in _FAILURES:
            raise _FAILURES[answer.error](answer.reason)
        if answer.error:
            raise NotNow(answer.reason, answer.until)
        return typed_response(request.url, answer.status, Headers(answer.headers), answer.body)

    def answered(self, answer: Answer) -> None:
        if (awaited := self._awaited.get(answer.id)) and not awaited.done():
            awaited.set_result(answer)

    async def run(self, remote: RemoteRequest) -> None:
        self._politeness.throttle.slow_to(split(remote.url).host, remote.delay)
        meta = {**remote.meta, "reach": Reach(int(remote.meta.get("reach", Reach.PUBLIC)))}
        try:
            response = await RunControl.from_crawler(self.crawler).download(
                exact_request(remote.url, meta, headers=remote.headers)
            )
            answer = Answer(remote.id, response.status, _pairs(response.headers), response.body)
        except FetchError as error:
            until = error.until if isinstance(error, NotNow) else 0.0
            kind = next((name for name, each in _FAILURES.items() if isinstance(error, each)), NotNow.__name__)
            answer = Answer(remote.id, error=kind, reason=str(error), until=until)
        except IgnoreRequest:
            answer = Answer(remote.id, error=OutOfBounds.__name__, reason="a middleware dropped it")
        self._writes.save(message_to(remote.sender, answer))


def _pairs(headers: Headers) -> list[tuple[bytes, list[bytes]]]:
    return [(name, values) for name, values in headers.items() if name.lower() not in _PRIVATE_HEADERS]
