"""Log lines that name a page and do not print it."""

import logging
from typing import Any

from scrapy import Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult


class BriefLogFormatter(LogFormatter):
    def scraped(self, item: Any, response: Any, spider: Spider) -> LogFormatterResult:
        return {"level": logging.DEBUG, "msg": "Stored %(src)s", "args": {"src": response}}

    def dropped(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        return {
            "level": logging.DEBUG,
            "msg": "Dropped %(src)s: %(why)r",
            "args": {"src": response, "why": exception},
        }

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        """The session reports these, with a traceback where one helps."""
        return {"level": logging.DEBUG, "msg": "A pipeline failed on %(src)s", "args": {"src": response}}
