"""Listings from a CSV or TSV file of URLs and categories, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.corpus.category_paths import parse_path
from pipelines.formats.incoming import Problem, whole_text
from pipelines.formats.readers.listed import Listed, listed
from pipelines.formats.readers.sheet_columns import Columns, guessed_columns, headed_columns, is_address

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 2**18
_ARROW = re.compile("-?>|[＞›»]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_sheet(file: IO[bytes], name: str) -> Iterator[Listed]:
    if not (text := whole_text(file, name).rstrip("\x1a")).strip():
        return
    delimiter, columns, heading = _layout(text[:_SAMPLE_CHARACTERS], name)
    lines = (line[0] for line in _LINE.finditer(text))
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for number, row in enumerate(reader):
            where, spans, line = f"{name}, line {line}", reader.line_num > line, reader.line_num + 1
            if number < columns.start or not any(cells := _trimmed(row)) or cells == heading:
                continue
            if spans and any(_holds_rows(cell, delimiter) for cell in cells):
                yield Problem(where, f"a quotation mark is not closed, and takes in the rows down to line {line - 1}")
            elif heading and any(cells[len(heading) :]):
                yield Problem(where, f"more cells than headings; put a cell that holds {delimiter!r} in quotes")
            else:
                yield _listing(where, {column: cell for column, cell in enumerate(cells) if cell}, columns)
    except csv.Error as error:
        raise ShiwakeError(f"{name}, line {line}: {error}; is a quotation mark left open?") from None


def _layout(start: str, name: str) -> tuple[str, Columns, list[str]]:
    """csv.Sniffer is misled by title rows, so each delimiter is judged by the table that it gives."""
    tables: dict[str, list[list[str]]] = {delimiter: [] for delimiter in "\t,;|"}
    for delimiter, rows in tables.items():
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            rows.extend(map(_trimmed, islice(reader, _SAMPLE_ROWS)))
        if columns := headed_columns(rows):
            return delimiter, columns, rows[columns.start - 1]
    delimiter = max(tables, key=lambda each: sum(len(row) > 1 and any(map(is_address, row)) for row in tables[each]))
    if columns := guessed_columns(tables[delimiter]):
        return delimiter, columns, []
    raise ShiwakeError(
        f"cannot tell which columns of {name} hold the URL and the category; head them `url` and `category`,"
        " or `level 1`, `level 2` and so on"
    )


def _trimmed(row: list[str]) -> list[str]:
    return [cell.strip().strip("\ufeff\u200b") for cell in row]


def _holds_rows(cell: str, delimiter: str) -> bool:
    return any(delimiter in line and any(map(is_address, line.split(delimiter))) for line in cell.splitlines()[1:])


def _listing(where: str, cells: dict[int | None, str], columns: Columns) -> Listed:
    address = cells.get(columns.url, "")
    if is_address(address) and not re.match("https?://", address, re.I):
        address = f"http://{address.removeprefix('//')}"
    names = tuple(cells.get(column, "") for column in columns.levels)
    try:
        path = _path(names[0]) if len(names) == 1 else tuple(filter(None, names))
    except ShiwakeError as error:
        return Problem(where, str(error))
    if address and not path:
        return Problem(where, "no category")
    if len(names) > 1 and names[: len(path)] != path:
        return Problem(where, "a level of the category is empty; fill in merged cells")
    return listed(where, address, path, cells.get(columns.title, ""), cells.get(columns.description, ""))


def _path(cell: str) -> CategoryPath:
    if _ARROW.search(cell) and not cell.startswith('["'):
        return tuple(name.strip() for name in _ARROW.split(cell) if name.strip())
    return parse_path(cell.replace("／", "/"))
