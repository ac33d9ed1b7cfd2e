"""Running a session in Scrapy's engine. Twisted's reactor runs only once in a process, and so does this."""

import asyncio
import logging
import resource
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress

from scrapy.crawler import AsyncCrawlerProcess

from classifiers.errors import ShiwakeError
from crawler.reporting import live
from crawler.session import Session
from crawler.spiders.directory import DirectorySpider
from crawler.state.tally import INTERRUPTED, Tally
from crawler.stop_signals import on_stop_signal
from pipelines.workers.memory import collect_garbage_seldom

_SWITCH_SECONDS = 0.0005
_OPEN_FILES = 10_000


class _ErrorCount(logging.Handler):
    """Scrapy logs what components raise and goes on. A run in which that happened has not succeeded."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += record.levelno >= logging.ERROR


def run_session(session: Session, progress: Callable[[Tally], str] | None) -> None:
    """Returns when the session has ended. Any error is in `session.error`."""
    _allow_open_files()
    with live(lambda: progress(session.tally)) if progress else nullcontext():
        process = AsyncCrawlerProcess(session.settings)
        loop = asyncio.get_event_loop()
        with on_stop_signal(lambda: loop.call_soon_threadsafe(session.stop, INTERRUPTED)):
            logging.getLogger().addHandler(errors := _ErrorCount())
            crawling = process.crawl(DirectorySpider, session=session)
            collect_garbage_seldom()
            # The store's thread gives up the interpreter at each call to the database, and must soon get it back.
            sys.setswitchinterval(_SWITCH_SECONDS)
            process.start(install_signal_handlers=False)
    session.tally.faults, session.tally.unchanged = errors.count, session.batch_writer.unchanged
    if crawling.done() and (error := crawling.exception()):
        session.error = session.error or ShiwakeError(f"the crawl could not start: {type(error).__name__}: {error}")


def _allow_open_files() -> None:
    """Hundreds of hosts at once need more sockets than the usual soft limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
