"""Running a spider to its end from ordinary blocking code.

Twisted's reactor starts only once in a process, so it is left running in a thread of its own.
"""

import asyncio
import atexit
import logging
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.settings import Settings
from scrapy.utils.log import configure_logging
from scrapy.utils.misc import load_object
from scrapy.utils.reactor import install_reactor, is_reactor_installed

from classifiers.errors import ShiwakeError
from crawler.components.context import CrawlContext, attach
from crawler.components.control import RunControl
from crawler.reporting import live
from crawler.state.jobs import job_name
from crawler.state.tally import INTERRUPTED, Tally
from crawler.stop_signals import on_stop_signal
from pipelines.workers.memory import collect_garbage_seldom
from pipelines.workers.private_loop import loop_is_running

_ADDON, _REACTOR = "crawler.addon.Addon", "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
_SWITCH_SECONDS, _LOOK_SECONDS = 0.0005, 0.2
_starting, _started = threading.Lock(), list[asyncio.AbstractEventLoop]()


@dataclass(frozen=True)
class SpiderCall:
    """A spider's class, and the arguments to make it with."""

    kind: type[Spider]
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(getattr(self.kind, "name", self.kind.__name__))

    @property
    def job(self) -> str:
        return job_name(self.name, self.arguments)


def run_spider(
    settings: Settings,
    spider: SpiderCall,
    context: CrawlContext,
    progress: Callable[[Tally], str] | None,
    prepare: Callable[[Crawler], object] = lambda _: None,
) -> None:
    """Returns when the spider has closed. Any error is in `context.error`. `prepare` may connect to the crawler."""
    settings = _with_addon(settings)
    # A script or a notebook that calls the API keeps its own logging, signals and garbage collection.
    owns_process = settings.getbool("LOG_INSTALL_ROOT_HANDLER")
    with live(lambda: progress(context.tally)) if progress else nullcontext():
        if owns_process:
            _tune_process(settings)
        loop, crawler = _reactor_loop(settings["ASYNCIO_EVENT_LOOP"]), Crawler(spider.kind, settings)
        if owns_process and "scrapy" not in settings.getdict("LOG_LEVELS"):
            crawler.signals.connect(_skip_unwanted_logs, signals.spider_opened)
        attach(crawler, context)
        prepare(crawler)

        async def crawl() -> None:
            await crawler.crawl_async(**spider.arguments)

        def interrupt() -> None:
            loop.call_soon_threadsafe(lambda: RunControl.from_crawler(crawler).stop(INTERRUPTED))

        with on_stop_signal(interrupt) if owns_process else nullcontext():
            crawling = asyncio.run_coroutine_threadsafe(crawl(), loop)
            try:
                _wait_for(crawling, _is_cancelled)
            except KeyboardInterrupt:
                interrupt()
                _wait_for(crawling)
    if isinstance(error := crawling.exception(), ShiwakeError):
        context.error = context.error or error
    elif error:
        context.error = context.error or ShiwakeError(f"the crawl could not start: {type(error).__name__}: {error}")


def _wait_for(crawling: Future[None], gives_up: Callable[[], bool] = lambda: False) -> None:
    """In short spells, since Python handles a signal only in this thread, and only between them."""
    while not wait([crawling], _LOOK_SECONDS).done:
        if gives_up():
            raise KeyboardInterrupt


def _is_cancelled() -> bool:
    """Under `asyncio.run`, Ctrl-C only cancels the caller's task."""
    return loop_is_running() and bool((task := asyncio.current_task()) and task.cancelling())


def _with_addon(settings: Settings) -> Settings:
    settings = settings.copy()
    settings.setdefault_in_component_priority_dict("ADDONS", load_object(_ADDON), 500)
    # It lets other add-ons change the settings that come before a crawler's.
    return AsyncCrawlerRunner(settings).settings


def _tune_process(settings: Settings) -> None:
    configure_logging(settings)
    # `-o` appends, as the manual says. The warning is about a release that shiwake does not accept.
    warnings.filterwarnings("ignore", "The default value of the FEED_MODE")
    collect_garbage_seldom()
    # The store's thread gives up the interpreter at each call to the database, and must soon get it back.
    sys.setswitchinterval(_SWITCH_SECONDS)


def _skip_unwanted_logs(sender: Crawler) -> None:
    """Scrapy would make a record of every page's debug lines, only for its handler to drop."""
    logging.getLogger("scrapy").setLevel(sender.settings["LOG_LEVEL"])


def _reactor_loop(loop_class: str | None) -> asyncio.AbstractEventLoop:
    with _starting:
        if not _started:
            _started.append(_start_reactor(loop_class))
    return _started[0]


def _start_reactor(loop_class: str | None) -> asyncio.AbstractEventLoop:
    if is_reactor_installed():
        raise ShiwakeError("this process has a Twisted reactor of its own; start the spider on it, with the add-on")
    ready: Future[asyncio.AbstractEventLoop] = Future()

    def run() -> None:
        try:
            install_reactor(_REACTOR, loop_class)
        except Exception as error:
            ready.set_exception(ShiwakeError(f"cannot start the event loop: {error}"))
            return
        reactor: Any = sys.modules["twisted.internet.reactor"]
        loop = asyncio.get_event_loop()
        loop.call_soon(ready.set_result, loop)
        # These run in reverse order.
        atexit.register(thread.join, 1)
        atexit.register(reactor.callFromThread, reactor.stop)
        reactor.run(installSignalHandlers=False)

    (thread := threading.Thread(target=run, name="reactor", daemon=True)).start()
    return ready.result()
