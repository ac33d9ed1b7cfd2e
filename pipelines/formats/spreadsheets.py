"""Writing a table as CSV or xlsx, so that Excel shows Japanese and runs no cell as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, TypeVar

from classifiers.errors import ShiwakeError

T = TypeVar("T")
Cell = str | int | float | None

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384


def without_formula(cell: T) -> T | str:
    """For CSV, which has no other way to say that a cell is text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(file: IO[bytes], heading: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str = ",") -> None:
    """Excel takes a file for UTF-8 only if it has a byte order mark."""
    file.write("\ufeff".encode())
    writer = csv.writer(line := io.StringIO(), delimiter=delimiter)
    for row in chain([heading], rows):
        writer.writerow(map(without_formula, row))
        file.write(line.getvalue().encode(errors="replace"))
        line.seek(0)
        line.truncate()


def write_xlsx(file: IO[bytes], heading: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def typed(value: Cell) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        cell = WriteOnlyCell(sheet, _NOT_XML.sub("", value))
        cell.data_type = "s"  # openpyxl would take `=1` for a formula, and `#N/A` for an error.
        return cell

    if len(heading) > _MOST_COLUMNS:
        raise ShiwakeError(f"a sheet holds at most {_MOST_COLUMNS:,} columns; export to .csv or .jsonl")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("sites")
    sheet.freeze_panes = "A2"
    for number in range(len(heading)):
        sheet.column_dimensions[get_column_letter(number + 1)].width = 24
    try:
        for number, row in enumerate(chain([heading], rows)):
            if number == _MOST_ROWS:
                raise ShiwakeError(f"a sheet holds at most {_MOST_ROWS:,} rows; export to .csv or .jsonl")
            sheet.append(list(map(typed, row)))
    except BaseException:
        sheet.close()
        raise
    book.save(file)
