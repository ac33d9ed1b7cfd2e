"""Which columns of a table hold the addresses and the categories, and the entries of its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import IncomingListing, Problem
from pipelines.formats.readers.delimited import SheetRow
from pipelines.formats.readers.listed import listed
from pipelines.formats.readers.sheet_columns import Rows, category_columns, is_nested
from pipelines.formats.readers.sheets import path_in
from pipelines.formats.site_lists.address_column import address_column, names_addresses
from pipelines.formats.site_lists.cells import cell_at, is_blank, is_comment, may_be_comment
from pipelines.formats.site_lists.records import Entry, Heading, Record, SheetChoices, entry, plain_address

SAMPLE_ROWS = 1000
_MISTYPED_ADDRESS = re.compile(r":/|//|\w[.@][a-z]{2}")

RowSource = Callable[[], Iterator[SheetRow | Problem]]
"""Gives the rows that are not empty, titles included, from the top each time."""


class Table(NamedTuple):
    start: int
    """How many rows come before the data."""
    heading: Sequence[str]
    url: int
    levels: tuple[int, ...]
    width: int
    label_source: int | None
    """The column in which `export --by-site` says where each category came from."""


def sample_of(rows: RowSource) -> Rows:
    return list(islice((row.cells for row in rows() if isinstance(row, SheetRow)), SAMPLE_ROWS))


def find_table(rows: Rows, name: str, choices: SheetChoices) -> Table:
    """From the first rows that are not empty."""
    url = _named(rows, choices.url_column, name) if choices.url_column else _address_column(rows)
    if url is None:
        raise ShiwakeError(f"{name} has no web address in its first {SAMPLE_ROWS:,} rows")
    start = _data_start(rows, url)
    heading, data = rows[start - 1] if start else (), [row for row in rows[start:] if not is_comment(row, url)]
    width = max((column + 1 for row in (heading, *data) for column, cell in enumerate(row) if cell), default=1)
    source, category = _exported(heading, "label_source"), _exported(heading, "category")
    if choices.category_column is not None:
        asked = choices.category_column
        names = [asked] if asked in heading else asked.split(",")
        levels = tuple(_named([heading], each.strip(), name, width) for each in names if each.strip())
        # A column that the user added holds no predictions.
        source = source if category is None or category in levels else None
    elif source is not None and category is not None:
        # The export repeats the list's own columns of categories, which are no further levels.
        levels = (category,)
    elif heading:
        levels = category_columns(heading)
    else:
        # Without a heading, only a path can be told from a name.
        nested = Counter(n for row in data for n, cell in enumerate(row) if is_nested(cell) and not is_blank(cell))
        levels = tuple(column for column, count in nested.most_common(1) if 2 * count >= len(data))
    return Table(start, heading, url, tuple(column for column in levels if column != url), width, source)


def table_records(table: Table, rows: RowSource, kind: str) -> Iterator[Record]:
    names = [cell_at(table.heading, column) or f"column {column + 1}" for column in range(table.width)]
    categories = ", ".join(names[column] for column in table.levels)
    note = f"addresses from {names[table.url]}, " + (f"categories from {categories}" if categories else "no categories")
    if table.heading and not _is_known_heading(table.heading, table.url):
        note += f"; the row {', '.join(filter(None, table.heading))[:60]!r} taken as the heading"
    if table.levels and table.label_source is not None:
        count = sum(isinstance(row, SheetRow) and _is_predicted(row, table) for row in _data(table, rows))
        if count:
            note += f"; {count:,} predicted {'row' if count == 1 else 'rows'} left without a category"
    yield Heading(kind, _others(names, table), note if table.width > 1 else "")
    for row in _data(table, rows):
        yield row if isinstance(row, Problem) else _entry(row, table)


def _data(table: Table, rows: RowSource) -> Iterator[SheetRow | Problem]:
    number = 0
    for row in rows():
        if isinstance(row, Problem):
            yield row
            continue
        number += 1
        if number > table.start and row.cells != table.heading and not is_comment(row.cells, table.url):
            yield row


def _address_column(rows: Rows) -> int | None:
    """In an export, `site` and `final_url` hold addresses too, but only where the crawl got that far."""
    for row in rows:
        if _exported(row, "label_source") is not None and (given := _exported(row, "input")) is not None:
            return given
    found = address_column([row for row in rows if not may_be_comment(row) or not any(map(plain_address, row))])
    return address_column([row for row in rows if any(row[1:])]) if found is None else found


def _exported(heading: Sequence[str], name: str) -> int | None:
    """A column of `export --by-site`, as against the list's own, such as `category (2)`."""
    return next((n for n, cell in enumerate(heading) if "_".join(cell.lower().split()) == name), None)


def _is_predicted(row: SheetRow, table: Table) -> bool:
    return table.label_source is not None and cell_at(row.cells, table.label_source).lower() == "predicted"


def _entry(row: SheetRow, table: Table) -> Entry:
    found = entry(row.where, cell_at(row.cells, table.url), cells=_others(row.cells, table))
    if not found.url or not table.levels or _is_predicted(row, table):
        return found
    # The site is still crawled where only its category is in doubt.
    if table.heading and any(row.cells[len(table.heading) :]):
        return found._replace(fault="more cells than headings, so its category was not taken")
    cells = [cell_at(row.cells, column) for column in table.levels]
    try:
        listing = listed(row.where, found.url, path_in(["" if is_blank(cell) else cell for cell in cells]))
    except ShiwakeError as error:
        return found._replace(fault=str(error))
    if isinstance(listing, IncomingListing):
        return found._replace(path=listing.path)
    return found._replace(fault=listing.message) if isinstance(listing, Problem) else found


def _data_start(rows: Rows, url: int) -> int:
    """Rows above the first address are titles, then a heading, then data with bad addresses."""
    addressed = [number for number, row in enumerate(rows) if plain_address(cell_at(row, url))]
    first = next((number for number in addressed if not may_be_comment(rows[number])), len(rows))
    above = [(number, row) for number, row in enumerate(rows[:first], 1) if not plain_address(cell_at(row, url))]
    widest = max((_filled(rows[number]) for number in addressed), default=1)
    # A heading may be written as a comment, but a comment on one column is no heading.
    known = [
        (not is_comment(row, url), names_addresses(cell_at(row, url)), number)
        for number, row in above
        if _is_known_heading(row, url) and (not is_comment(row, url) or _filled(row) >= widest)
    ]
    if known:
        return max(known)[-1]
    data = [rows[number] for number in addressed]
    likely = [(number, row) for number, row in above if not is_comment(row, url) and not _is_like(row, data, url)]
    fullest = max(likely, key=lambda each: min(_filled(each[1]), widest), default=(0, ()))
    return fullest[0] if min(_filled(fullest[1]), widest) > 1 else 0


def _is_known_heading(row: Sequence[str], url: int) -> bool:
    return not is_blank(cell_at(row, url)) and (any(map(names_addresses, row)) or bool(category_columns(row)))


def _is_like(row: Sequence[str], data: Rows, url: int) -> bool:
    """Whether a row without an address is one more of the data, and so no heading."""
    if category_columns(row) and not cell_at(row, url):
        return False
    if is_blank(cell_at(row, url)) or _MISTYPED_ADDRESS.search(cell_at(row, url)) or re.fullmatch(r"#? ?\d+", row[0]):
        return True
    return any(cell and cell == cell_at(other, column) for other in data for column, cell in enumerate(row))


def _named(rows: Rows, asked: str, name: str, width: int = 0) -> int:
    """By its heading, its number or its letter."""
    for row in rows:
        for column, cell in enumerate(row):
            if cell.casefold() == asked.casefold():
                return column
    is_letter = len(asked) == 1 and "A" <= asked <= "Z"
    number = int(asked) if asked.isdecimal() else ord(asked) - ord("A") + 1 if is_letter else 0
    if 0 < number <= (width or max(map(len, rows), default=0)):
        return number - 1
    shown = ", ".join(filter(None, max(rows[:10], key=_filled, default=())))
    raise ShiwakeError(f"{name} has no column {asked!r}; give a heading or a number" + (shown and f": {shown[:200]}"))


def _others(cells: Sequence[str], table: Table) -> tuple[str, ...]:
    others = [cell for column, cell in enumerate(cells) if column != table.url]
    while others and not others[-1]:
        others.pop()
    return tuple(others)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))
