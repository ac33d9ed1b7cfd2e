"""Chromium through scrapy-playwright. Imported, and started, only when a page needs it."""

import asyncio
import logging
import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import TextResponse
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from crawler.rendering.relay import Relay
from pipelines.clock import now

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ARGUMENTS = (
    # No name or address resolves, so whatever the relay does not answer (sockets, pop-ups, prefetching) fails.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
)
_CLOSING_SECONDS = 3
_WITH_SHADOW_ROOTS = Path(__file__).with_name("shadow_roots.js").read_text(encoding="utf-8")


class NoBrowser(Exception):
    pass


class RenderFailed(Exception):
    pass


def launch_options(program: str) -> dict[str, object]:
    """With no program named or on PATH, Playwright looks for its own."""
    return {
        "executable_path": shutil.which(program) if program else next(filter(None, map(shutil.which, _NAMES)), None),
        # Chromium will not start as root with it.
        "chromium_sandbox": os.geteuid() != 0,
        "args": list(_ARGUMENTS),
        "handle_sigint": False,
        "timeout": 60_000,
    }


class Browser(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Not installed as Scrapy's handler, which would start Playwright for every crawl and let it fetch."""

    def __init__(self, crawler: Crawler, program: str, user_agent: str) -> None:
        super().__init__(crawler)
        logging.getLogger("scrapy-playwright").setLevel(logging.CRITICAL)
        logging.getLogger("asyncio").addFilter(_is_worth_logging)
        self.config: Config = replace(
            self.config, launch_options=launch_options(program), target_closed_max_retries=0, navigation_timeout_ms=0
        )
        self._context = {"user_agent": user_agent, "service_workers": "block", "accept_downloads": False}
        self._starting: asyncio.Task[None] | None = None

    async def ready(self) -> None:
        self._starting = self._starting or asyncio.create_task(self._start_driver())
        try:
            await asyncio.shield(self._starting)
            await self._maybe_launch_browser()
        except Exception as error:  # Playwright raises a plain one when its driver dies.
            raise NoBrowser(_first_line(error)) from error

    async def render(self, url: str, relay: Relay, seconds: float) -> str | None:
        """The document once its scripts have run; None if they take the page elsewhere."""
        # A context for each page, so that no page sees another's cookies or storage.
        name = secrets.token_hex(8)
        flattened = PageMethod("evaluate", _WITH_SHADOW_ROOTS)
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_context": name,
            "playwright_context_kwargs": self._context,
            "playwright_page_init_callback": relay.attach,
            "playwright_page_methods": [PageMethod(relay.settle, now() + 0.75 * seconds), flattened],
        }
        loading = asyncio.ensure_future(self.download_request(Request(url, meta=meta)))
        try:
            # A page that leaves while it loads never finishes loading.
            await asyncio.wait([loading, relay.forwarded], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if relay.forwarded.done():
                return None
            if not loading.done():
                raise RenderFailed(f"it took over {seconds:g} s")
            if error := loading.exception():
                raise RenderFailed(_first_line(error)) from error
            response = loading.result()
        finally:
            loading.cancel()
            await asyncio.gather(loading, return_exceptions=True)
            await relay.close()
            if wrapper := self.context_wrappers.get(name):
                with suppress(BrowserError, TimeoutError):
                    await asyncio.wait_for(wrapper.context.close(), _CLOSING_SECONDS)
        if isinstance(flattened.result, str):
            return flattened.result
        return response.text if isinstance(response, TextResponse) else ""

    async def close(self) -> None:
        # If this does not finish, Playwright's driver kills the browser when this process ends.
        with suppress(BrowserError, TimeoutError):
            await asyncio.wait_for(super().close(), _CLOSING_SECONDS)

    async def _start_driver(self) -> None:
        try:
            await self._launch()
        except Exception:
            # Ctrl-C reaches the driver too, which ignores it only once it has started.
            await self._launch()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A write to a dead driver fails in a callback of Playwright's, but its caller hears of the death anyway."""
    return "Connection.send_message_to_server" not in str(record.msg)


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200]
