"""Log lines that name a page and do not print it. Other items are logged as Scrapy logs them."""

import logging
from typing import Any

from scrapy import Request, Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from classifiers.errors import ShiwakeError
from crawler.components.feeds import is_export_record
from pipelines.records import FetchedPage
from pipelines.workers.pool import JobError


class BriefLogFormatter(LogFormatter):
    def scraped(self, item: Any, response: Any, spider: Spider) -> LogFormatterResult:
        return _debug("Stored", response) if is_export_record(item) else super().scraped(item, response, spider)

    def dropped(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        if isinstance(item, FetchedPage) or is_export_record(item):
            return _debug(f"Dropped ({exception})", response)
        return super().dropped(item, exception, response, spider)

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        """A page's error is reported with its request's outcome."""
        if isinstance(item, FetchedPage):
            return _debug("A pipeline failed on", response) | ({} if response else {"level": logging.ERROR})
        return super().item_error(item, exception, response, spider)

    def spider_error(self, failure: Failure, request: Request, response: Any, spider: Spider) -> LogFormatterResult:
        if isinstance(failure.value, JobError | ShiwakeError):
            return _debug("Could not read", response)
        return super().spider_error(failure, request, response, spider)


def _debug(what: str, response: object) -> LogFormatterResult:
    return {"level": logging.DEBUG, "msg": "%(what)s %(src)s", "args": {"what": what, "src": response}}
