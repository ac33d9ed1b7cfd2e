"""Feeds (`-o FILE`) that a killed crawl cannot leave with items missing."""

import csv
import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter
from scrapy.extensions.feedexport import FileFeedStorage
from scrapy.settings import BaseSettings

from classifiers.errors import ShiwakeError
from crawler.components.control import RunControl
from pipelines.formats.jsonl import json_line
from pipelines.formats.spreadsheets import without_formula

_APPENDABLE = ("jsonlines", "jsonl", "jl", "csv")


def is_export_record(item: object) -> bool:
    return isinstance(item, dict) and "label_source" in item and "predicted" in item


def feed_obstacle(settings: BaseSettings) -> str:
    """Why a stopped crawl's items would be missing from one of its feeds if it went on; empty if they would not."""
    for uri, options in settings.getdict("FEEDS").items():
        is_local = "://" not in str(uri) or str(uri).startswith("file:")
        is_batched = options.get("batch_item_count", settings.getint("FEED_EXPORT_BATCH_ITEM_COUNT"))
        if not is_local or is_batched or options.get("postprocessing") or options.get("format") not in _APPENDABLE:
            return "only a plain, local feed of JSON Lines or CSV can be continued"
    return ""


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
        control = RunControl.from_crawler(crawler)
        storage = cls(uri, feed_options=feed_options)
        storage._fail = control.fail
        if control.context.is_resumed:
            storage.write_mode = "ab"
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
    """Goes on under the header of a resumed job's file, and keeps a stored page's text from running as a formula."""

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: Any, **options: Any) -> Self:
        if RunControl.from_crawler(crawler).context.is_resumed and file.seekable() and file.tell():
            if not options.get("fields_to_export") and options.get("include_headers_line", True):
                with Path(file.name).open(encoding=options.get("encoding") or "utf-8", newline="") as earlier:
                    options["fields_to_export"] = next(csv.reader(earlier, delimiter=options.get("delimiter", ",")))
            options["include_headers_line"] = False
        return cls(file, **options)

    def export_item(self, item: Any) -> None:
        if is_export_record(item):
            item = {name: without_formula(each) for name, each in item.items()}
        super().export_item(item)
