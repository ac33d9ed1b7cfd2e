"""Feeds (`-o FILE`) that a killed crawl cannot leave with items missing."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter
from scrapy.extensions.feedexport import FileFeedStorage

from classifiers.errors import ShiwakeError
from crawler.components.control import RunControl
from pipelines.formats.jsonl import json_line

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def is_export_record(item: object) -> bool:
    return isinstance(item, dict) and "label_source" in item and "predicted" in item


class _FlushingFile(io.BufferedWriter):
    def __init__(self, raw: io.FileIO, fail: Callable[[Exception], None]) -> None:
        super().__init__(raw)
        self._fail = fail

    def write(self, data: Any) -> int:
        try:
            super().write(data)
            self.flush()
        except OSError as error:
            self._fail(ShiwakeError(f"cannot write the feed: {error.strerror}; the pages so far are in the store"))
        return len(data)

    def close(self) -> None:
        with suppress(OSError):  # `write` has reported it.
            super().close()


class FlushingFileStorage(FileFeedStorage):
    """Writes each item at once, and so before its request is recorded as done."""

    _fail: Callable[[Exception], None]

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None) -> Self:
        storage = cls(uri, feed_options=feed_options)
        storage._fail = RunControl.from_crawler(crawler).fail
        return storage

    def open(self, spider: Spider) -> IO[bytes]:
        buffered: Any = super().open(spider)
        return _FlushingFile(buffered.detach(), self._fail)


class JsonLinesExporter(JsonLinesItemExporter):
    """Writes a stored page as `shiwake export` does, and any other item as Scrapy does."""

    def export_item(self, item: Any) -> None:
        if is_export_record(item):
            self.file.write(json_line(dict(self.get_serialized_fields(item))))
        else:
            super().export_item(item)


class CsvExporter(CsvItemExporter):
    """Keeps a stored page's text from running as a spreadsheet formula."""

    def export_item(self, item: Any) -> None:
        if is_export_record(item):
            item = {
                name: f"'{each}" if isinstance(each, str) and _FORMULA.match(each) else each
                for name, each in item.items()
            }
        super().export_item(item)
