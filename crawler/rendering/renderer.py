"""Decides whether a page is rendered, and falls back to the page as fetched when that fails."""

import asyncio
import html
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from classifiers.errors import ShiwakeError
from crawler.fetching.failures import OutOfBounds
from crawler.fetching.handler import gated_request
from crawler.fetching.redirects import REDIRECTS, redirect_target
from crawler.frontier.traps import refuse_shape
from crawler.manners.identity import user_agent
from crawler.rendering.shells import might_be_shell, wants_rendering
from crawler.terminal import say
from pipelines.records import FetchedPage
from pipelines.text.decoding import decode
from pipelines.urls import split

if TYPE_CHECKING:
    from crawler.rendering.browser import Browser
    from crawler.session import Session

_AT_ONCE, _MOST_REDIRECTS = 2, 3


class Renderer:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._browser: Browser | None = None
        self._missing = ""
        self._room = asyncio.Semaphore(_AT_ONCE)

    async def improve(self, page: FetchedPage, meta: Mapping[str, Any], profile_says: bool | None) -> FetchedPage:
        """`meta` is that of the page's request."""
        setting = self._session.options.render
        wanted = profile_says if setting == "auto" else setting == "always"
        if (
            wanted is False
            or "plain" in page.header("content-type").lower()
            or not (wanted or might_be_shell(page.body))
        ):
            return page
        if not await self._session.workers.run(wants_rendering, page, bool(wanted)):
            return page
        async with self._session.network.until_stopped(), self._room:
            return await self._render(page, meta)

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    async def _render(self, page: FetchedPage, meta: Mapping[str, Any]) -> FetchedPage:
        from crawler.rendering.browser import Browser, NoBrowser, RenderFailed
        from crawler.rendering.relay import Relay, ScriptCache

        if self._missing:
            return replace(page, rendering=self._missing)
        options = self._session.options
        if not self._browser:
            self._browser = Browser(self._session.crawler, options.browser, user_agent(options.contact))
            self._scripts = ScriptCache()
        document = decode(page.body, page.header("content-type"))
        relay = Relay(document, lambda url, headers: self._fetch(url, headers, meta), self._scripts, meta["reach"])
        try:
            await self._browser.ready()
            result = await self._browser.render(page.url, relay, options.render_seconds)
        except NoBrowser as error:
            return replace(page, rendering=self._do_without(str(error)))
        except RenderFailed as error:
            return replace(page, rendering=f"not rendered: {error}")
        if result is None:
            result = f'{document}<meta http-equiv="refresh" content="0; url={html.escape(relay.forwarded.result())}">'
        rendered = result.encode(errors="replace")
        if len(rendered) > self._session.settings.getint("DOWNLOAD_MAXSIZE"):
            return replace(page, rendering="not rendered: the result was larger than DOWNLOAD_MAXSIZE")
        return replace(page, rendered=rendered, rendering="rendered in a browser")

    async def _fetch(self, url: str, headers: dict[str, str], meta: Mapping[str, Any]) -> Response:
        """A script's request. Each hop passes the guard, robots.txt and the gate."""
        session, reach = self._session, meta["reach"]
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                await session.network.vet(url, reach)
                if refuse_shape(url) or not await session.permission.robots_allow(url, reach):
                    break
                request = gated_request(url, {"reach": reach, "visit": meta["visit"]}, headers=headers)
                response = await session.download(request)
                if response.status not in REDIRECTS:
                    return response
                if not (target := redirect_target(response)):
                    break
                if split(target).origin != split(url).origin:
                    headers = {}
                url = target
        except ShiwakeError as error:
            session.fail(error)
        raise OutOfBounds("not allowed")

    def _do_without(self, cause: str) -> str:
        if not self._missing:
            self._missing = "not rendered: no browser could be started"
            say(
                "Pages that need JavaScript are kept as fetched: install Chromium, run `playwright install chromium`"
                f" or set SHIWAKE_BROWSER ({cause})"
            )
        return self._missing
