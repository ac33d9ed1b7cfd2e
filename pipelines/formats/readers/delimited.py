"""CSV and TSV as spreadsheets save them: any of four delimiters, titles above the heading, and stray quotes."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from pipelines.formats.incoming import Problem

_DELIMITERS = "\t,;|"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 2**18
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ADDRESS = re.compile(
    r"https?://\S.*|(//)?([\w-]+\.)+([^\W\d_]{2,}|xn--[\w-]+)\.?(:\d+)?([/?#]\S*)?|\d+(\.\d+){3}[:/]\S*", re.I
)


class Layout(NamedTuple):
    delimiter: str
    start: int = 0
    """How many rows come before the data."""
    heading: Sequence[str] = ()


class SheetRow(NamedTuple):
    where: str
    cells: list[str]


def sample_tables(text: str) -> dict[str, list[list[str]]]:
    """The first rows under each delimiter. csv.Sniffer is misled by title rows, so callers judge these tables."""
    tables: dict[str, list[list[str]]] = {delimiter: [] for delimiter in _DELIMITERS}
    for delimiter, rows in tables.items():
        with suppress(csv.Error):
            rows.extend(cells for _, cells in islice(_rows(text[:_SAMPLE_CHARACTERS], delimiter), _SAMPLE_ROWS))
    return tables


def data_rows(text: str | Iterable[str], name: str, layout: Layout) -> Iterator[SheetRow | Problem]:
    """Each row of data, or why it cannot be trusted. Empty rows and repeated headings are skipped."""
    (delimiter, start, heading), line = layout, 1
    try:
        for number, (last_line, cells) in enumerate(_rows(text, delimiter)):
            where, spans, line = f"{name}, line {line}", last_line > line, last_line + 1
            if number < start or not any(cells) or cells == heading:
                continue
            if spans and any(_holds_rows(cell, delimiter) for cell in cells):
                yield Problem(where, f"a quotation mark is not closed, and takes in the rows down to line {last_line}")
            elif heading and any(cells[len(heading) :]):
                yield Problem(where, f"more cells than headings; put a cell that holds {delimiter!r} in quotes")
            else:
                yield SheetRow(where, cells)
    except csv.Error as error:
        yield Problem(f"{name}, line {line}", f"{error}; is a quotation mark left open? The rest was not read")


def plain_heading(cell: str) -> str:
    """For comparing: in lower case, without brackets, spaces or punctuation."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", cell[:80]).lower())


def is_address(cell: str) -> bool:
    """Whether it looks like a URL, with or without its scheme."""
    return bool(_ADDRESS.fullmatch(cell[:2000]))


def with_scheme(cell: str) -> str:
    is_bare = is_address(cell) and not re.match("https?://", cell, re.I)
    return f"http://{cell.removeprefix('//')}" if is_bare else cell


def _rows(text: str | Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's last line and its trimmed cells."""
    lines = (line[0] for line in _LINE.finditer(text)) if isinstance(text, str) else text
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        yield reader.line_num, [cell.strip().strip("\ufeff\u200b") for cell in row]


def _holds_rows(cell: str, delimiter: str) -> bool:
    lines = (line.split(delimiter) for line in cell.splitlines()[1:] if delimiter in line)
    return any(is_address(each.strip()) for cells in lines for each in cells)
