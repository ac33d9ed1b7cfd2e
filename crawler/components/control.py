"""Ending a run: at a limit, at an error, or when asked to."""

import asyncio
import logging
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import AlreadyCalledError
from twisted.python.failure import Failure

from crawler.components.context import Component
from crawler.fetching.failures import NotNow
from crawler.signals import crawl_stopping
from crawler.state.tally import FAILED, INTERRUPTED
from crawler.tasks import Tasks


class _ErrorCount(logging.Handler):
    """Scrapy logs what components raise and goes on. A run in which that happened has not succeeded."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


def is_too_late(error: Exception) -> bool:
    """Whether it is Scrapy's answer to a request in the moment after its last download."""
    return isinstance(error, AlreadyCalledError) or (isinstance(error, RuntimeError) and "is closing" in str(error))


class RunControl(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.tasks, self._errors = Tasks(self.fail), _ErrorCount(logging.ERROR)
        self.is_stopping = self._is_open = False
        self.has_refused_download = False
        """A spider or pipeline has asked for something in vain because the crawl was stopping."""
        self._deadline: asyncio.TimerHandle | None = None
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._started, signals.engine_started)

    def stop(self, why: str) -> None:
        """Send nothing more, finish the pages in hand, and close the spider."""
        if not self.context.tally.ending:
            self.context.tally.ending = why
            self.wind_down()
            self._close_spider()

    def fail(self, error: Exception) -> None:
        self.context.error = self.context.error or error
        self.stop(FAILED)

    def wind_down(self) -> None:
        """For when the spider is closing, whoever closed it."""
        if not self.is_stopping:
            self.is_stopping = True
            self.send(crawl_stopping)

    def send(self, signal: object, **arguments: Any) -> None:
        """Unlike with Scrapy's signals, a receiver that raises ends the run."""
        for _, result in self.crawler.signals.send_catch_log(signal, **arguments):
            if isinstance(result, Failure) and isinstance(result.value, Exception):
                self.fail(result.value)

    async def download(self, request: Request) -> Response:
        """Past the scheduler, for files of rules and what a render needs."""
        try:
            if not self.is_stopping:
                return await self.crawler.engine.download_async(request)
        except (AlreadyCalledError, RuntimeError) as error:
            if not is_too_late(error):
                raise
        raise NotNow("the crawl is stopping")

    async def close(self, reason: str) -> None:
        tally = self.context.tally
        tally.ending = tally.ending or (INTERRUPTED if reason == "shutdown" else reason)
        self._is_open = False
        self.wind_down()
        if self._deadline:
            self._deadline.cancel()
        await self.tasks.cancel()
        logging.getLogger().removeHandler(self._errors)
        tally.faults += self._errors.count

    def _opened(self) -> None:
        logging.getLogger().addHandler(self._errors)
        loop, lease = asyncio.get_running_loop(), self.context.lease
        if seconds := self.context.options.max_seconds:
            self._deadline = loop.call_later(seconds, self.stop, "SHIWAKE_MAX_SECONDS")
        if lease:
            lease.on_lost = lambda error: loop.call_soon_threadsafe(self.fail, error)
            if lease.lost:
                self.fail(lease.lost)

    def _started(self) -> None:
        self._is_open = True
        if self.context.tally.ending:
            self._close_spider()

    def _close_spider(self) -> None:
        if self._is_open and self.crawler.engine.spider:
            closing = self.crawler.engine.close_spider_async(reason=self.context.tally.ending)
            self._closing = asyncio.create_task(closing)
