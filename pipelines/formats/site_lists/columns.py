"""Which columns of a table hold the addresses and the categories, and the entries of its rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import IncomingListing, Problem
from pipelines.formats.readers.delimited import SheetRow
from pipelines.formats.readers.listed import listed
from pipelines.formats.readers.sheet_columns import Rows, category_columns, heads_addresses, is_nested
from pipelines.formats.readers.sheets import path_in
from pipelines.formats.site_lists.records import Entry, Heading, Record, SheetChoices, entry, plain_address

SAMPLE_ROWS = 1000


class Table(NamedTuple):
    start: int
    """How many rows come before the data."""
    heading: Sequence[str]
    url: int
    levels: tuple[int, ...]
    width: int


def address_column(rows: Rows) -> int | None:
    votes: Counter[int] = Counter()
    for row in rows:
        # A name such as "Amazon.com" looks like an address too.
        addresses = ((column, plain_address(cell)) for column, cell in enumerate(row))
        votes.update({column: 2 + ("://" in each or each.islower()) for column, each in addresses if each})
    return votes.most_common(1)[0][0] if votes else None


def find_table(rows: Rows, name: str, choices: SheetChoices) -> Table:
    """From the first rows that are not empty."""
    url = _named(rows, choices.url_column, name) if choices.url_column else address_column(rows)
    if url is None:
        raise ShiwakeError(f"{name} has no web address in its first {SAMPLE_ROWS:,} rows")
    first = next((number for number, row in enumerate(rows) if plain_address(_cell(row, url))), len(rows))
    start = _data_start(rows[:first], url, max(map(_filled, rows[first:]), default=1))
    heading, data = rows[start - 1] if start else (), rows[start:]
    width = max((column + 1 for row in (heading, *data) for column, cell in enumerate(row) if cell), default=1)
    if choices.category_column is not None:
        asked = choices.category_column
        names = [asked] if asked in heading else asked.split(",")
        levels = tuple(_named([heading], each.strip(), name, width) for each in names if each.strip())
    elif heading:
        levels = category_columns(heading)
    else:
        # Without a heading, only a path can be told from a name.
        nested = Counter(column for row in data for column, cell in enumerate(row) if is_nested(cell))
        levels = tuple(column for column, count in nested.most_common(1) if 2 * count >= len(data))
    return Table(start, heading, url, tuple(column for column in levels if column != url), width)


def table_records(table: Table, rows: Iterable[SheetRow | Problem], kind: str) -> Iterator[Record]:
    """`rows` are all those that are not empty, titles included."""
    names = [_cell(table.heading, column) or f"column {column + 1}" for column in range(table.width)]
    categories = ", ".join(names[column] for column in table.levels)
    note = f"addresses from {names[table.url]}, " + (f"categories from {categories}" if categories else "no categories")
    yield Heading(kind, _others(names, table), note if table.width > 1 else "")
    for number, row in enumerate(rows):
        if isinstance(row, Problem):
            yield row
        elif number >= table.start and row.cells != table.heading:
            yield _entry(row, table)


def _entry(row: SheetRow, table: Table) -> Entry:
    found = entry(row.where, _cell(row.cells, table.url), cells=_others(row.cells, table))
    if not found.url or not table.levels:
        return found
    # The site is still crawled where only its category is in doubt.
    if table.heading and any(row.cells[len(table.heading) :]):
        return found._replace(fault="more cells than headings, so its category was not taken")
    try:
        listing = listed(row.where, found.url, path_in([_cell(row.cells, column) for column in table.levels]))
    except ShiwakeError as error:
        return found._replace(fault=str(error))
    if isinstance(listing, IncomingListing):
        return found._replace(path=listing.path)
    return found._replace(fault=listing.message) if isinstance(listing, Problem) else found


def _data_start(above: Rows, url: int, widest: int) -> int:
    """Rows above the first address are titles, then a heading, then data with bad addresses."""
    numbered = list(enumerate(above, 1))
    known = [
        n for n, row in numbered if heads_addresses(_cell(row, url)) or (_cell(row, url) and category_columns(row))
    ]
    if known or widest == 1:
        return known[-1] if known else 0
    fullest = max(numbered, key=lambda each: min(_filled(each[1]), widest), default=(0, ()))
    return fullest[0] if _filled(fullest[1]) > 1 else 0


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


def _cell(row: Sequence[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))
