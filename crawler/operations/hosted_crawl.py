"""A crawl that Scrapy has started, as with `scrapy crawl NAME` in a project that has the add-on."""

import argparse
import asyncio
import logging
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from classifiers.errors import ShiwakeError
from crawler.components.context import CrawlContext, attach, context_of
from crawler.engine import SpiderCall
from crawler.given_settings import options_given_in
from crawler.operations.crawl import run_crawl
from crawler.operations.scratch import scratch_context
from crawler.state.lease import LeaseLost
from crawler.state.tally import FINISHED

logger = logging.getLogger(__name__)
# Commands for trying a spider out, which must not touch the store or go on with its crawl.
_TRIALS = ("shell", "fetch", "view", "parse", "check")
_CRAWLS = ("crawl", "runspider")


class HostedCrawl:
    """An extension. It runs the same job as `shiwake crawl`, in a thread that waits while Scrapy fetches."""

    def __init__(self, crawler: Crawler) -> None:
        self._opened: Future[CrawlContext] = Future()
        self._ended: Future[None] = Future()
        self._has_closed = threading.Event()
        self._crawler, (self._command, self._arguments) = crawler, _command_line()
        threading.Thread(target=self._run, args=(crawler,), name="crawl", daemon=True).start()
        if isinstance(error := self._opened.exception(), ShiwakeError) and self._command in _CRAWLS:
            # One line, in place of the traceback that asyncio prints for a task whose error nobody has asked for.
            print(f"shiwake: {error}", file=sys.stderr)
            if task := asyncio.current_task():
                task.add_done_callback(asyncio.Task.exception)
        attach(crawler, self._opened.result())
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if context_of(crawler):
            raise NotConfigured
        return cls(crawler)

    def _run(self, crawler: Crawler) -> None:
        try:
            given = options_given_in(crawler.settings)
            if self._command in _TRIALS or not crawler.spider:
                with scratch_context(crawler.settings, given, crawler.spidercls) as context:
                    self._fetch(context)
            else:
                spider = SpiderCall(
                    crawler.spidercls, self._arguments if self._command else _attributes(crawler.spider)
                )
                run_crawl(crawler.settings, given, spider, hosted=(crawler.spider, self._fetch))
        except BaseException as error:
            if isinstance(error, LeaseLost) and not self._opened.done():
                error = ShiwakeError(f"{error}; spiders that run together each need a SHIWAKE_STORE of their own")
            (self._ended if self._opened.done() else self._opened).set_exception(error)
        else:
            self._ended.set_result(None)

    def _fetch(self, context: CrawlContext) -> None:
        self._opened.set_result(context)
        self._has_closed.wait()
        # As ever with Scrapy's own command, an error in a callback is logged and fails nothing.
        context.tally.faults = 0
        if context.tally.ending == FINISHED and context.tally.queued:
            waiting = "; ".join(f"{origin}: {why}" for origin, (_, why) in list(context.tally.deferred.items())[:5])
            logger.warning(
                "%d requests are left for the next run (SHIWAKE_MAX_WAIT): %s", context.tally.queued, waiting
            )

    async def _close(self) -> None:
        """Waits for the training and labelling, which end a crawl."""
        self._has_closed.set()
        await asyncio.wait([ending := asyncio.wrap_future(self._ended)])
        if isinstance(error := ending.exception(), Exception):
            logger.error("%s", error, exc_info=None if isinstance(error, ShiwakeError) else error)
            if self._command in _CRAWLS:
                self._crawler.signals.connect(self._fail_command, signals.engine_stopped)

    def _fail_command(self) -> None:
        """Scrapy's command exits with 1 only if a crawler ends without a spider."""
        asyncio.get_running_loop().call_soon(setattr, self._crawler, "spider", None)


def _attributes(spider: Spider) -> dict[str, object]:
    """In a script, these stand for the arguments that it was made with."""
    plain = (str, int, list, tuple, dict, Path)
    return {name: value for name, value in vars(spider).items() if isinstance(value, plain) and name[0] != "_"}


def _command_line() -> tuple[str, dict[str, str]]:
    """Scrapy's command and the spider's `-a` arguments, neither of which Scrapy tells its components."""
    program = Path(sys.argv[0] if sys.argv else "")
    if "scrapy" not in (program.name, program.parent.name) and program.parent.name != "scrapyd":
        return "", {}
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-a", action="append", default=[])
    # Scrapy has taken the command's name out of sys.argv.
    words = sys.orig_argv[-len(sys.argv) :]
    arguments = dict(each.partition("=")[::2] for each in parser.parse_known_args(words)[0].a)
    return next((word for word in words if word in (*_TRIALS, *_CRAWLS)), ""), arguments
