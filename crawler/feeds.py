"""The `-o FILE` feed."""

from typing import IO, Any

from scrapy.exporters import BaseItemExporter

from pipelines.formats.jsonl import json_line


class JsonLinesExporter(BaseItemExporter):
    """Writes lines as `shiwake export` does, each at once, so that `tail -f` shows pages as they pass."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file

    def export_item(self, item: Any) -> None:
        self._file.write(json_line(dict(self.get_serialized_fields(item))))
        self._file.flush()
