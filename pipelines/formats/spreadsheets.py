"""Writing a table as CSV or xlsx, so that Excel shows Japanese and runs no cell as a formula."""

import csv
import io
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO, TypeVar

from classifiers.errors import ShiwakeError
from pipelines.formats.cells import Cell
from pipelines.formats.drafts import draft_folder

T = TypeVar("T")
CellWriter = Callable[[Sequence[Cell]], None]

MOST_ROWS = 1_048_575
"""Below the heading."""
_MOST_COLUMNS, _MOST_CHARACTERS = 16_384, 32_767
TOO_MANY_ROWS = f"a sheet holds at most {MOST_ROWS:,} rows; export to .csv, .parquet or .jsonl"
CUT = f"Cells cut to Excel's {_MOST_CHARACTERS:,} characters, which Parquet and JSON Lines keep whole"
TOO_LONG = f"Cells over Excel's {_MOST_CHARACTERS:,} characters, written whole (for Excel, export to .xlsx)"
QUOTED = "Cells that were given a leading ' so that no spreadsheet runs them as formulas"

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def without_formula(cell: T) -> T | str:
    """For CSV, which has no other way to say that a cell is text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


@contextmanager
def csv_writer(file: IO[bytes], remarks: Counter[str], delimiter: str = ",") -> Iterator[CellWriter]:
    """Excel takes a file for UTF-8 only if it has a byte order mark."""
    file.write("\ufeff".encode())
    writer = csv.writer(line := io.StringIO(), delimiter=delimiter)

    def safe(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        # pandas ends a cell at a NUL.
        text = without_formula(plain := cell.replace("\0", ""))
        if text != plain:
            remarks[QUOTED] += 1
        if _is_too_long(text):
            remarks[TOO_LONG] += 1
        return text

    def write(cells: Sequence[Cell]) -> None:
        writer.writerow(map(safe, cells))
        file.write(line.getvalue().encode(errors="replace"))
        line.seek(0)
        line.truncate()

    yield write


@contextmanager
def xlsx_writer(file: IO[bytes], remarks: Counter[str], title: str, scratch: Path) -> Iterator[CellWriter]:
    """The first row is the heading. The rows wait in a draft under `scratch`, and are packed at the end."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    numbers = count()

    def write(cells: Sequence[Cell]) -> None:
        if (row := next(numbers)) > MOST_ROWS:
            raise ShiwakeError(TOO_MANY_ROWS)
        if len(cells) > _MOST_COLUMNS:
            raise ShiwakeError(f"a sheet holds at most {_MOST_COLUMNS:,} columns; export to .csv or .jsonl")
        if not row:
            sheet.set_column(0, len(cells) - 1, 24)
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write(row, column, cell)
            elif text := _NOT_XML.sub("", cell):
                if _is_too_long(text):
                    text = text.encode("utf-16-le")[: 2 * _MOST_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
                    remarks[CUT] += 1
                sheet.write_string(row, column, text)  # `write` would take `=1` for a formula.

    with draft_folder(scratch) as folder:
        # Not straight into the file: a zip archive that fails is left open, and would write to it again later.
        packed = folder / "book.xlsx"
        book = Workbook(str(packed), {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True})
        book.set_properties({"created": datetime(1980, 1, 1)})  # The same rows then give the same bytes.
        sheet = book.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        with closing(sheet.row_data_fh):
            yield write
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None
        with packed.open("rb") as whole:
            shutil.copyfileobj(whole, file)


def _is_too_long(text: str) -> bool:
    """Excel counts in UTF-16, where an emoji or a rare kanji is two."""
    return 2 * len(text) > _MOST_CHARACTERS and len(text.encode("utf-16-le", "replace")) > 2 * _MOST_CHARACTERS
