"""Lists of sites in xlsx workbooks."""

from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from classifiers.errors import ShiwakeError
from pipelines.formats.readers.delimited import SheetRow
from pipelines.formats.readers.xlsx import cell_text, open_workbook, visible_sheets
from pipelines.formats.site_lists.address_column import address_column
from pipelines.formats.site_lists.columns import find_table, sample_of, table_records
from pipelines.formats.site_lists.records import Record, SheetChoices


def read_workbook(file: IO[bytes], name: str, choices: SheetChoices) -> Iterator[Record]:
    """Reads the chosen sheet, or else the first visible one that holds addresses."""
    with open_workbook(file, name) as book:
        yield from _read_sheets(book, name, choices)


def _read_sheets(book: Any, name: str, choices: SheetChoices) -> Iterator[Record]:
    if choices.sheet and choices.sheet not in book.sheetnames:
        raise ShiwakeError(f"{name} has no sheet {choices.sheet!r}; it has {', '.join(book.sheetnames)}")
    for sheet in [book[choices.sheet]] if choices.sheet else visible_sheets(book):
        rows = partial(_rows, sheet, name)
        if address_column(cells := sample_of(rows)) is not None:
            kind = f"xlsx, sheet {sheet.title}" if len(book.sheetnames) > 1 else "xlsx"
            yield from table_records(find_table(cells, name, choices), rows, kind)
            return


def _rows(sheet: Any, name: str) -> Iterator[SheetRow]:
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(cells := list(map(cell_text, values))):
            yield SheetRow(f"{name}, row {number}", cells)
