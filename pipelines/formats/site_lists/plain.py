"""Lists of sites as text: an address on each line, CSV, or the sitemaps that a robots.txt names."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem
from pipelines.formats.readers.delimited import Layout, SheetRow, data_rows, sample_tables
from pipelines.formats.readers.sheet_columns import Rows
from pipelines.formats.site_lists.cells import may_be_comment
from pipelines.formats.site_lists.columns import find_table, sample_of, table_records
from pipelines.formats.site_lists.records import Heading, Record, SheetChoices, Sitemap, plain_address
from pipelines.net.urls import resolve

_ROBOTS_LINE = re.compile(r"^[ \t]*(?:user-agent|sitemap)\s*:", re.I | re.M)
_ROBOTS_START = re.compile(
    r"(?:\s|#[^\r\n]*)*+(?:user-agent|sitemap|(?:dis)?allow|crawl-delay|host|clean-param|content-signal)\s*:", re.I
)
_SITEMAP_LINE = re.compile(r"\s*sitemap\s*:\s*(\S+)", re.I)
_LONGEST_LINE = 2**18


def is_robots(head: str) -> bool:
    """It must also start as one, since a cell of a table may hold any line."""
    return bool(_ROBOTS_START.match(head) and _ROBOTS_LINE.search(head))


def read_text(file: IO[str], head: str, name: str, choices: SheetChoices) -> Iterator[Record]:
    delimiter = _delimiter(head)

    def rows() -> Iterator[SheetRow | Problem]:
        file.seek(0)
        return data_rows(_lines(file), name, Layout(delimiter)) if delimiter else _single_cells(file, name)

    if next(rows(), None):
        yield from table_records(find_table(sample_of(rows), name, choices), rows, "csv" if delimiter else "list")


def read_robots(file: IO[str], name: str, base: str | None) -> Iterator[Record]:
    named = (resolve(match[1], base) for line in _lines(file) if (match := _SITEMAP_LINE.match(line)))
    if not (first := next(urls := filter(None, named), None)):
        raise ShiwakeError(f"{name} names no sitemap; give the address of a sitemap or a feed")
    yield Heading("sitemap")
    yield from map(Sitemap, chain([first], urls))


def _delimiter(head: str) -> str:
    """Empty for a plain list, in which a few URLs may hold commas."""

    def split_rows(rows: Rows) -> int:
        return sum(len(row) > 1 and any(map(plain_address, row)) for row in rows)

    tables = sample_tables(head)
    best = max(tables, key=lambda each: split_rows(tables[each]))
    rows = [row for row in tables[best] if any(row) and not may_be_comment(row)]
    if not any(plain_address(cell) for row in rows for cell in row):
        rows = [row for row in tables[best] if any(row[1:])]
    is_headed = bool(rows) and len(rows[0]) > 1 and not any(map(plain_address, rows[0])) and split_rows(rows) > 0
    is_split = 2 * split_rows(rows) > sum(any(map(plain_address, row)) for row in rows)
    return best if is_headed or is_split else ""


def _single_cells(file: IO[str], name: str) -> Iterator[SheetRow | Problem]:
    for number, line in enumerate(_lines(file), 1):
        if (cell := line.strip().strip("\ufeff\u200b")).strip(',;"') and not cell.lstrip('"').startswith(("#", "```")):
            yield SheetRow(f"{name}, line {number}", [cell[1:-1] if cell[0] == cell[-1] == '"' else cell])


def _lines(file: IO[str]) -> Iterator[str]:
    return (line.rstrip("\x1a") for line in iter(partial(file.readline, _LONGEST_LINE), ""))
