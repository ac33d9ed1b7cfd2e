"""Writing rows in any format of tables, one row at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from pipelines.formats.cells import cells_of, sheet_columns
from pipelines.formats.columns import Columns, Row, RowWriter
from pipelines.formats.jsonl import json_line
from pipelines.formats.kinds import Format
from pipelines.formats.output import open_output, scratch_place
from pipelines.formats.parquet import parquet_writer
from pipelines.formats.spreadsheets import csv_writer, xlsx_writer


@dataclass(frozen=True)
class Written:
    rows: int
    remarks: Mapping[str, int] = field(default_factory=dict)
    """What the user should know about some cells, and about how many."""


def write_table(name: str, form: Format, columns: Columns, rows: Iterable[Row], title: str = "pages") -> Written:
    remarks: Counter[str] = Counter()
    count = 0
    with table_writer(name, form, columns, remarks, title) as write:
        for row in rows:
            write(row)
            count += 1
    return Written(count, remarks)


@contextmanager
def table_writer(
    name: str, form: Format, columns: Columns, remarks: Counter[str], title: str = "pages"
) -> Iterator[RowWriter]:
    """JSON Lines has each row as it is given; the others have the columns. `title` names a workbook's sheet."""
    with open_output(name, form.compression) as file:
        if form.kind == "jsonl":
            yield lambda row: file.write(json_line(row))
        elif form.kind == "parquet":
            with parquet_writer(file, columns) as write_row:
                yield write_row
        else:
            with (
                xlsx_writer(file, remarks, title, scratch_place(name))
                if form.kind == "xlsx"
                else csv_writer(file, remarks, "\t" if form.kind == "tsv" else ",")
            ) as write:
                write(list(sheet_columns(columns)))
                yield lambda row: write(cells_of(row, columns))
