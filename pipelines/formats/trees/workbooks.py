"""A workbook's tree as tab-separated text, a line for each row, so that it is read like any other."""

import csv
import io
import re
from itertools import islice
from typing import IO, Any

from classifiers.errors import ShiwakeError
from pipelines.formats.readers.xlsx import cell_text, open_workbook, visible_sheets
from pipelines.formats.trees.headings import ROWS_SEARCHED, find_headings

# For a line break inside a cell.
_LINE_BREAK = "\u2028"
_MOST_COLUMNS, _MOST_CHARACTERS = 200, 32 * 2**20


def workbook_text(file: IO[bytes], name: str) -> str:
    """Of the first visible sheet that has a tree's headings, or else of the first that is not empty."""
    with open_workbook(file, name) as book:
        tops = [(sheet, list(map(_cells, islice(sheet.rows, ROWS_SEARCHED)))) for sheet in visible_sheets(book)]
        headed = [sheet for sheet, rows in tops if find_headings(rows)]
        sheets = headed or [sheet for sheet, rows in tops if any(rows)]
        writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
        for row in sheets[0].rows if sheets else ():
            cells = _cells(row)
            if any(cells[:-1]):
                writer.writerow(cells)
            else:
                # One name alone is a line of an outline or a list, where quotes would hide its margin.
                text.write("\t".join(cells) + "\n")
            if text.tell() > _MOST_CHARACTERS:
                raise ShiwakeError(f"{name} has too much text for a tree; use a part of it")
        return text.getvalue()


def _cells(row: Any) -> list[str]:
    cells = [re.sub(r"[\t\r\n]+", _LINE_BREAK, cell_text(cell.value)) for cell in row[:_MOST_COLUMNS]]
    while cells and not cells[-1]:
        cells.pop()
    if cells and not any(cells[:-1]):
        # An outline in one column is indented by spaces, or by the cell's format.
        cell = row[len(cells) - 1]
        value = str(cell.value)
        cells[-1] = "  " * min(int(cell.alignment.indent), 250) + value[: -len(value.lstrip())] + cells[-1]
    return cells
