"""Decides whether a page is rendered, and falls back to the page as fetched when that fails."""

import asyncio
import html
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from crawler.fetching.failures import NotNow
from crawler.rendering.requests import ScriptRequests
from crawler.rendering.shells import is_blank, might_be_shell, wants_rendering
from crawler.reporting import say
from pipelines.clock import now
from pipelines.net.identity import user_agent
from pipelines.records import FetchedPage
from pipelines.stores.render_sources import sources_note
from pipelines.text.decoding import decode

if TYPE_CHECKING:
    from crawler.rendering.browser import Browser
    from crawler.session import Session

_AT_ONCE, _MORE_VISITS = 2, 2


class ScriptsNotNow(NotNow):
    pass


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
        if "plain" in page.header("content-type").lower() or not (wanted or might_be_shell(page.body)):
            return page
        if not await self._session.workers.run(
            wants_rendering, page, bool(wanted), bool(meta["record"].category_position)
        ):
            return page
        if wanted is False:
            cause = "the profile says render = false" if setting == "auto" else "SHIWAKE_RENDER is never"
            return replace(page, rendering=f"not rendered: {cause}")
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
        requests = ScriptRequests(self._session, meta, lambda: not relay.closed)
        relay: Relay = Relay(document, requests.fetch, self._scripts, meta["reach"])
        try:
            await self._browser.ready()
            result = await self._browser.render(page.url, relay, options.render_seconds)
        except NoBrowser as error:
            return replace(page, rendering=self._do_without(str(error)))
        except RenderFailed as error:
            return replace(page, rendering=f"not rendered: {error}")
        if result is None:
            result = f'{document}<meta http-equiv="refresh" content="0; url={html.escape(relay.forwarded.result())}">'
        rendered = (result + sources_note(relay.hosts)).encode(errors="replace")
        if len(rendered) > self._session.settings.getint("DOWNLOAD_MAXSIZE"):
            return replace(page, rendering="not rendered: the result was larger than DOWNLOAD_MAXSIZE")
        page = replace(page, rendered=rendered, rendering="rendered in a browser")
        return await self._without(page, requests.missed, meta["record"].attempts) if requests.missed else page

    async def _without(self, page: FetchedPage, missed: NotNow, attempts: int) -> FetchedPage:
        """A page that stayed blank because a host could not be asked just now gets another visit."""
        is_soon = missed.until < now() + self._session.options.max_wait
        if attempts < _MORE_VISITS and is_soon and await self._session.workers.run(is_blank, page):
            raise ScriptsNotNow(str(missed), missed.until)
        return replace(page, rendering=f"{page.rendering}, but {missed}")

    def _do_without(self, cause: str) -> str:
        if not self._missing:
            self._missing = "not rendered: no browser could be started"
            say(
                "Pages that need JavaScript are kept as fetched: install Chromium, run `playwright install chromium`"
                f" or set SHIWAKE_BROWSER ({cause})"
            )
        return self._missing
