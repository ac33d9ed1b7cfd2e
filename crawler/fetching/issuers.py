"""Fetching the intermediate certificates that a server left out, from where its certificate says they are (AIA)."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property

from cryptography.x509 import Certificate
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.fetching.addresses import Reach
from crawler.fetching.certificates import Roots, certificates_in, issuer_urls
from crawler.fetching.failures import FetchError, NotNow
from crawler.fetching.redirects import follow_redirects
from crawler.fetching.requests import exact_request
from pipelines.clock import now

_MOST_FILES, _MOST_REDIRECTS, _MOST_BYTES = 4, 3, 64 * 1024
_FILE_SECONDS, _ALL_SECONDS = 10, 60
_REMEMBERED, _RETRY_SECONDS = 500, 600


class Issuers:
    def __init__(
        self, download: Callable[[Request], Awaitable[Response]], robots_allow: Callable[[str, Reach], Awaitable[bool]]
    ) -> None:
        self._download, self._robots_allow = download, robots_allow
        self._files: OrderedDict[tuple[str, Reach], tuple[asyncio.Task[list[Certificate]], float]] = OrderedDict()

    async def missing_from(self, chain: Sequence[bytes], reach: Reach) -> list[bytes]:
        """The intermediates that lead from the chain's first certificate to a trusted root; none if none can be had."""
        sent = [certificate for each in chain[:10] for certificate in certificates_in(each)]
        urls, fetched = [url for certificate in sent for url in issuer_urls(certificate)], list[Certificate]()
        asked: set[str] = set()
        try:
            # The issuer's robots.txt might redirect to the very host that is waiting for it.
            async with asyncio.timeout(_ALL_SECONDS):
                while len(asked) < _MOST_FILES and (url := next((url for url in urls if url not in asked), None)):
                    asked.add(url)
                    fetched += (found := await self._file(url, reach))
                    urls[:0] = [url for certificate in found for url in issuer_urls(certificate)]
                    # What the server sent may be what is wrong, such as an intermediate that has expired.
                    for untrusted in (fetched, fetched + sent[1:]) if found else ():
                        if intermediates := self._roots.intermediates(sent[0], untrusted):
                            return intermediates
        except TimeoutError:
            pass
        return []

    def close(self) -> None:
        for task, _ in self._files.values():
            task.cancel()

    @cached_property
    def _roots(self) -> Roots:
        return Roots()

    async def _file(self, url: str, reach: Reach) -> list[Certificate]:
        """All who ask share one fetch. Its failure is remembered for a while."""
        task, asked_at = self._files.get((url, reach), (None, 0.0))
        has_failed = task and task.done() and (task.cancelled() or task.exception() or not task.result())
        if not task or (has_failed and now() > asked_at + _RETRY_SECONDS):
            task = asyncio.create_task(self._fetch(url, reach))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
            self._files[url, reach] = task, now()
            if len(self._files) > _REMEMBERED:
                self._files.popitem(last=False)
        try:
            return await asyncio.shield(task)
        except NotNow:
            self._files.pop((url, reach), None)
            raise

    async def _fetch(self, url: str, reach: Reach) -> list[Certificate]:
        meta = {"reach": reach, "download_maxsize": _MOST_BYTES, "download_timeout": _FILE_SECONDS}

        async def get(hop: str) -> Response | None:
            is_allowed = hop.startswith("http://") and await self._robots_allow(hop, reach)
            return await self._download(exact_request(hop, meta, headers={"Accept": "*/*"})) if is_allowed else None

        try:
            response, _ = await follow_redirects(url, get, _MOST_REDIRECTS)
        except NotNow:
            raise
        except (FetchError, IgnoreRequest):
            return []
        return certificates_in(response.body) if response else []
