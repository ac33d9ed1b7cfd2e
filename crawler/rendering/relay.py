"""Answers the browser's requests during one render. The browser has no network of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cachetools import LRUCache
from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route
from scrapy.http import Response

from pipelines.clock import now
from pipelines.net.urls import resolve, split
from pipelines.records import RENDERED_TYPE, header_pairs

Fetch = Callable[[str, dict[str, str], bool], Awaitable[Response]]
"""Given the URL, the headers and whether it is a script."""

MOST_REQUESTS = 40
_QUIET_SECONDS = 0.5
_FETCHED_TYPES = ("script", "xhr", "fetch")
_OUR_HEADERS = ("user-agent", "cookie", "host", "connection", "accept-encoding", "accept-language", "content-length")
_NO_PEER_CONNECTIONS = (
    "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name]"
)


class ScriptCache(LRUCache[tuple[str, int], Response]):
    """A site's pages share their scripts, which its server should have to send only once."""

    def __init__(self) -> None:
        super().__init__(32 * 2**20, getsizeof=lambda response: len(response.body) + 4096)


class Relay:
    def __init__(self, html: str, fetch: Fetch, scripts: ScriptCache, reach: int) -> None:
        self._html: str | None = html
        self._fetch, self._scripts, self._reach = fetch, scripts, reach
        self._requests = 0
        self._fetching: set[asyncio.Future[Response]] = set()
        self._last_activity = now()
        self.closed = False
        self.hosts: set[str] = set()
        """Those whose scripts or data the page was given."""
        self.forwarded: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        """Where a script tried to take the page."""

    async def attach(self, page: Page, _: object) -> None:
        await page.route("**/*", self._route)
        await page.context.add_init_script(_NO_PEER_CONNECTIONS)
        self._main_frame = page.main_frame

    async def settle(self, _: Page, until: float) -> None:
        """Wait until the page has asked for nothing for a moment."""
        self._last_activity = now()
        while now() < until and (self._fetching or now() - self._last_activity < _QUIET_SECONDS):
            await asyncio.sleep(0.05)

    async def close(self) -> None:
        self.closed = True
        for fetching in self._fetching:
            fetching.cancel()
        await asyncio.gather(*self._fetching, return_exceptions=True)

    async def _route(self, route: Route) -> None:
        with suppress(BrowserError):  # The page may be closed at any moment.
            request = route.request
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type == "stylesheet":
                # Styles add no text, but some apps wait for theirs to load.
                await route.fulfill(content_type="text/css", body="")
            elif (
                request.resource_type in _FETCHED_TYPES
                and request.method == "GET"
                and (response := await self._get(route))
            ):
                self.hosts |= {split(url).host for each in (request.url, response.url) if (url := resolve(each))}
                headers = dict(header_pairs(response))
                await route.fulfill(status=response.status, headers=headers, body=response.body)
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        html, self._html = self._html, None
        if html is not None:
            await route.fulfill(content_type=RENDERED_TYPE, body=html)
            return
        is_forward = route.request.frame == self._main_frame and route.request.method == "GET"
        if is_forward and not self.forwarded.done() and (url := resolve(route.request.url)):
            self.forwarded.set_result(url)
        # Leaves the document in place. Frames and forwards are pages of their own, with their own turns.
        await route.fulfill(status=204)

    async def _get(self, route: Route) -> Response | None:
        url, is_script = resolve(route.request.url), route.request.resource_type == "script"
        if url and is_script and (cached := self._scripts.get((url, self._reach))):
            self._last_activity = now()
            return cached
        if not url or self.closed or self._requests >= MOST_REQUESTS:
            return None
        self._requests += 1
        given = route.request.headers.items()
        headers = {
            name: value for name, value in given if name not in _OUR_HEADERS and not name.startswith(("sec-", "proxy-"))
        }
        fetching = asyncio.ensure_future(self._fetch(url, headers, is_script))
        self._fetching.add(fetching)
        await asyncio.wait([fetching])
        self._fetching.discard(fetching)
        self._last_activity = now()
        if fetching.cancelled() or fetching.exception():
            return None
        if is_script and fetching.result().status in (200, 404):
            with suppress(ValueError):  # Larger than the whole cache.
                # A copy, since Scrapy counts a response against its memory limit for as long as it lives.
                self._scripts[url, self._reach] = fetching.result().copy()
        return fetching.result()
