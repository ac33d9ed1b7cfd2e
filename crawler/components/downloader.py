"""Scrapy's downloader, made to say how each scheduled request leaves it. No middleware sees all the ways."""

import asyncio
from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.internet.defer import Deferred, fail
from twisted.python.failure import Failure

from crawler.components.control import RunControl
from crawler.components.tickets import Ticket, Tickets
from crawler.fetching.failures import NotNow

WAKE_UP = Request("data:,")
"""Downloading anything has the engine ask its scheduler again at once. Nothing is sent for this one."""

_SHARED_SLOT = "shiwake"


class TicketDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tickets = Tickets.from_crawler(crawler)
        # The host throttle keeps the pace, so Scrapy's slot is to hold nothing back.
        self.per_slot_settings = {
            **self.per_slot_settings,
            _SHARED_SLOT: {"concurrency": 10**6, "delay": 0, "jitter": 0},
        }

    def get_slot_key(self, request: Request) -> str:
        return request.meta.get(self.DOWNLOAD_SLOT) or _SHARED_SLOT

    def fetch(self, request: Request) -> Deferred[Any]:  # type: ignore[override]
        if request is WAKE_UP:
            return fail(IgnoreRequest())
        if not (ticket := self._tickets.of(request)):
            return super().fetch(request)
        # What a site has forbidden is not to come from the HTTP cache either.
        is_forbidden = isinstance(refusal := ticket.fetch.get("refusal"), IgnoreRequest)
        return (fail(refusal) if is_forbidden else super().fetch(request)).addBoth(self._left, request, ticket)

    def close(self) -> None:
        RunControl.from_crawler(self.crawler).wind_down()
        super().close()

    def _left(self, result: Response | Request | Failure, request: Request, ticket: Ticket) -> Any:
        if isinstance(result, Request) and ticket.record:
            # The visit goes on with the middleware's request.
            result.callback = result.callback or request.callback
            result.meta.setdefault("handle_httpstatus_all", True)
            self._tickets.issue(ticket, result)
            return result
        ticket.has_been_sent = True
        ticket.release_host()
        if isinstance(result, Request):
            # After the engine has scheduled the new request, so that a crash cannot lose both.
            asyncio.get_running_loop().call_soon(self._tickets.finish, ticket, result)
        elif isinstance(result, Failure):
            ticket.error = result.value
            self._finish_after_errback(request, ticket)
        else:
            ticket.status = result.status
            self._tickets.issue(ticket, result.request or request)
        return result

    def _finish_after_errback(self, request: Request, ticket: Ticket) -> None:
        errback = request.errback
        # A request that is only put off has not failed, and the frontier records its own failures.
        is_silent = isinstance(ticket.error, NotNow) or (ticket.record is not None and errback is None)
        ticket.is_error_logged = not is_silent

        def finishing(failure: Failure) -> Any:
            request.errback = errback
            self._tickets.finish_with_task(ticket)
            return None if is_silent else errback(failure) if errback else failure

        request.errback = finishing
