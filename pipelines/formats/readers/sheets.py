"""Listings from a CSV or TSV file of URLs and categories, as a spreadsheet saves it."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import IO

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import parse_path
from pipelines.formats.incoming import Problem, whole_text
from pipelines.formats.readers.delimited import Layout, data_rows, is_address, sample_tables, with_scheme
from pipelines.formats.readers.listed import Listed, listed
from pipelines.formats.readers.sheet_columns import Columns, category_columns, guessed_columns, headed_columns

_ARROW = re.compile("-?>|[＞›»]")


def read_sheet(file: IO[bytes], name: str) -> Iterator[Listed]:
    if not (text := whole_text(file, name).rstrip("\x1a")).strip():
        return
    layout, columns = _layout(text, name)
    for row in data_rows(text, name, layout):
        if isinstance(row, Problem):
            yield row
        else:
            yield _listing(row.where, {column: cell for column, cell in enumerate(row.cells) if cell}, columns)


def refuse_pages(start: str, name: str) -> None:
    """Read as listings, a table of pages would queue every URL for a crawl, with some other column as its category."""
    for rows in sample_tables(start).values():
        for row in takewhile(lambda row: not any(map(is_address, row)), rows):
            names = {cell.lower() for cell in row}
            if "url" in names and names & {"text", "html", "text_kind"} and not category_columns(row):
                raise ShiwakeError(
                    f"{name} is a table of pages, and a spreadsheet is imported only as listings; import the pages"
                    " from JSON Lines or Parquet, or head a column `category` to crawl their URLs"
                )


def _layout(text: str, name: str) -> tuple[Layout, Columns]:
    tables = sample_tables(text)
    for delimiter, rows in tables.items():
        if columns := headed_columns(rows):
            return Layout(delimiter, columns.start, rows[columns.start - 1]), columns
    delimiter = max(tables, key=lambda each: sum(len(row) > 1 and any(map(is_address, row)) for row in tables[each]))
    if columns := guessed_columns(tables[delimiter]):
        return Layout(delimiter, columns.start), columns
    raise ShiwakeError(
        f"cannot tell which columns of {name} hold the URL and the category; head them `url` and `category`,"
        " or `level 1`, `level 2` and so on"
    )


def _listing(where: str, cells: dict[int | None, str], columns: Columns) -> Listed:
    address = with_scheme(cells.get(columns.url, ""))
    try:
        path = path_in([cells.get(column, "") for column in columns.levels])
    except ShiwakeError as error:
        return Problem(where, str(error))
    if address and not path:
        return Problem(where, "no category")
    return listed(where, address, path, cells.get(columns.title, ""), cells.get(columns.description, ""))


def path_in(cells: Sequence[str]) -> CategoryPath:
    """From one cell that holds a whole path, or a cell for each level."""
    if len(cells) == 1:
        return _path(cells[0])
    path = tuple(filter(None, cells))
    if tuple(cells[: len(path)]) != path:
        raise ShiwakeError("a level of the category is empty; fill in merged cells")
    return path


def _path(cell: str) -> CategoryPath:
    if _ARROW.search(cell) and not cell.startswith('["'):
        return tuple(name.strip() for name in _ARROW.split(cell) if name.strip())
    return parse_path(cell.replace("／", "/"))
