"""The `-o FILE` feed."""

from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Self, cast

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from classifiers.errors import ShiwakeError
from pipelines.formats.jsonl import json_line


class JsonLinesExporter(BaseItemExporter):
    """Writes lines as `shiwake export` does, each at once, so that `tail -f` shows pages as they pass."""

    def __init__(self, file: IO[bytes], fail: Callable[[Exception], None], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file, self._fail = file, fail

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(file, cast(Any, crawler.spider).session.fail, **options)

    def export_item(self, item: Any) -> None:
        if self._file.closed:
            return
        try:
            self._file.write(json_line(dict(self.get_serialized_fields(item))))
            self._file.flush()
        except OSError as error:
            self._fail(ShiwakeError(f"cannot write the feed: {error.strerror}; the pages so far are in the store"))
            with suppress(OSError):
                self._file.close()
