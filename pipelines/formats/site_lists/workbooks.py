"""Lists of sites in xlsx workbooks. openpyxl reads their XML through defusedxml."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import chain, islice
from typing import IO, Any

from classifiers.errors import ShiwakeError
from pipelines.formats.readers.delimited import SheetRow
from pipelines.formats.site_lists.columns import SAMPLE_ROWS, address_column, find_table, table_records
from pipelines.formats.site_lists.records import Record, SheetChoices

_MOST_UNPACKED_BYTES = 512 * 2**20


def read_workbook(file: IO[bytes], name: str, choices: SheetChoices) -> Iterator[Record]:
    """Reads the chosen sheet, or else the first visible one that holds addresses."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and extensions.
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > _MOST_UNPACKED_BYTES:
            raise ShiwakeError(f"{name} unpacks to over {_MOST_UNPACKED_BYTES // 2**20} MiB; save the sheet as CSV")
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
            yield from _read_sheets(book, name, choices)
    except ShiwakeError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise ShiwakeError(f"{name} is not a sound xlsx workbook ({str(error)[:100]}); save it as CSV") from error


def _read_sheets(book: Any, name: str, choices: SheetChoices) -> Iterator[Record]:
    if choices.sheet and choices.sheet not in book.sheetnames:
        raise ShiwakeError(f"{name} has no sheet {choices.sheet!r}; it has {', '.join(book.sheetnames)}")
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in [book[choices.sheet]] if choices.sheet else visible:
        sample = list(islice(rows := _rows(sheet, name), SAMPLE_ROWS))
        if address_column(cells := [row.cells for row in sample]) is not None:
            kind = f"xlsx, sheet {sheet.title}" if len(book.sheetnames) > 1 else "xlsx"
            yield from table_records(find_table(cells, name, choices), chain(sample, rows), kind)
            return


def _rows(sheet: Any, name: str) -> Iterator[SheetRow]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(cells := list(map(_text, values))):
            yield SheetRow(f"{name}, row {number}", cells)


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value).strip()
