"""Writing the rows by site as CSV, TSV, xlsx or JSON Lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from classifiers.errors import ShiwakeError
from pipelines.by_site.inputs import distinct, inputs_of
from pipelines.by_site.rows import SiteRow, SiteRows
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.formats.jsonl import json_line
from pipelines.formats.output import open_output
from pipelines.formats.spreadsheets import write_csv, write_xlsx
from pipelines.labeller import Labeller
from pipelines.options import Options

_FORMATS = {"csv": "csv", "tsv": "tsv", "xlsx": "xlsx", "jsonl": "jsonl", "ndjson": "jsonl"}
_OURS = [each.name for each in fields(SiteRow)]


def table_format(name: str, asked: str | None) -> str:
    ending = "jsonl" if name == "-" else Path(re.sub(r"\.(gz|xz)$", "", name.lower())).suffix[1:]
    if not (kind := _FORMATS.get((asked or ending).lower())):
        raise ShiwakeError("--by-site writes csv, tsv, xlsx or jsonl; end the name in one, or give it with --format")
    if kind == "xlsx" and name.lower().endswith((".gz", ".xz")):
        raise ShiwakeError("an xlsx file is compressed already; end its name in .xlsx")
    return kind


class SiteTable:
    def __init__(self, store: Store, options: Options) -> None:
        self._rows = SiteRows(store, Labeller(store, options) if CURRENT_MODEL.read(store) else None)
        self._theirs, self._inputs = inputs_of(store)
        self._heading = ["input", *distinct(["input", *_OURS, *self._theirs])[1 + len(_OURS) :], *_OURS]
        self.outcomes: Counter[str] = Counter()

    def write(self, name: str, kind: str) -> None:
        with open_output(name) as file:
            if kind == "jsonl":
                file.writelines(json_line(dict(zip(self._heading, row, strict=True))) for row in self._values())
                return
            rows = ([", ".join(each) if isinstance(each, tuple) else each for each in row] for row in self._values())
            if kind == "xlsx":
                write_xlsx(file, self._heading, rows)
            else:
                write_csv(file, self._heading, rows, "\t" if kind == "tsv" else ",")

    def _values(self) -> Iterator[list[Any]]:
        for given, row in self._rows.of(self._inputs):
            self.outcomes[row.outcome] += 1
            ours = vars(row) | {"category": " > ".join(row.category), "runner_up": " > ".join(row.runner_up)}
            yield [given.text, *(given.cells.get(name, "") for name in self._theirs), *ours.values()]
