"""Decides whether a page is rendered, and falls back to the page as fetched when that fails."""

import asyncio
import html
from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from crawler.fetching.failures import NotNow
from crawler.fetching.requests import FetchOptions
from crawler.rendering.requests import Access, ScriptRequests
from crawler.rendering.shells import is_blank, might_be_shell, wants_rendering
from crawler.reporting import say
from pipelines.clock import now
from pipelines.db.render_sources import sources_note
from pipelines.net.identity import user_agent
from pipelines.options import Options
from pipelines.records import FetchedPage
from pipelines.text.decoding import decode
from pipelines.workers.pool import WorkerPool

if TYPE_CHECKING:
    from crawler.rendering.browser import Browser

_AT_ONCE, MORE_VISITS = 2, 2


class ScriptsNotNow(NotNow):
    pass


class Renderer:
    def __init__(self, crawler: Crawler, options: Options, workers: WorkerPool, access: Access) -> None:
        self._crawler, self._options, self._workers, self._access = crawler, options, workers, access
        self._browser: Browser | None = None
        self._missing = ""
        self._room = asyncio.Semaphore(_AT_ONCE)

    async def improve(
        self, page: FetchedPage, fetch: FetchOptions, profile_says: bool | None, *, is_category: bool, attempts: int
    ) -> FetchedPage:
        """`fetch` are the options of the page's request, and `attempts` how often it has been put off."""
        setting = self._options.render
        wanted = profile_says if setting == "auto" else setting == "always"
        if "plain" in page.header("content-type").lower() or not (wanted or might_be_shell(page.body)):
            return page
        if not await self._workers.run(wants_rendering, page, bool(wanted), is_category):
            return page
        if wanted is False:
            cause = "the profile says render = false" if setting == "auto" else "SHIWAKE_RENDER is never"
            return replace(page, rendering=f"not rendered: {cause}")
        async with self._access.network.until_stopped(), self._room:
            return await self._render(page, fetch, attempts)

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    async def _render(self, page: FetchedPage, fetch: FetchOptions, attempts: int) -> FetchedPage:
        from crawler.rendering.browser import Browser, NoBrowser, RenderFailed
        from crawler.rendering.relay import Relay, ScriptCache

        if self._missing:
            return replace(page, rendering=self._missing)
        options = self._options
        if not self._browser:
            self._browser = Browser(self._crawler, options.browser, user_agent(options.contact))
            self._scripts = ScriptCache()
        document = decode(page.body, page.header("content-type"))
        requests = ScriptRequests(self._access, fetch, lambda: not relay.closed)
        relay: Relay = Relay(document, requests.fetch, self._scripts, fetch["reach"])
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
        if len(rendered) > self._crawler.settings.getint("DOWNLOAD_MAXSIZE"):
            return replace(page, rendering="not rendered: the result was larger than DOWNLOAD_MAXSIZE")
        page = replace(page, rendered=rendered, rendering="rendered in a browser")
        return await self._without(page, requests.missed, attempts) if requests.missed else page

    async def _without(self, page: FetchedPage, missed: NotNow, attempts: int) -> FetchedPage:
        """A page that stayed blank because a host could not be asked just now gets another visit."""
        is_soon = missed.until < now() + self._options.max_wait
        if attempts < MORE_VISITS and is_soon and await self._workers.run(is_blank, page):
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
