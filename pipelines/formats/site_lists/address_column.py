"""Which column of a table holds the sites' addresses, where several hold something like them."""

import re
from typing import NamedTuple

from pipelines.formats.readers.delimited import plain_heading
from pipelines.formats.readers.sheet_columns import Rows, heads_addresses
from pipelines.formats.site_lists.cells import cell_at, is_blank
from pipelines.formats.site_lists.records import plain_address

_SITE = re.compile(
    r"(.*(website|homepage|ホームページ|(ウェブ|web|公式)サイト)|(公式|会社|企業)?hp|web|www)(url|address|アドレス)?"
)
# These may as well head names, a few of which look like addresses.
_VAGUE = ("site", "address", "domain", "サイト", "アドレス")
_FILE_NAME = re.compile(r"[^/]*\.(png|jpe?g|gif|svg|webp|ico|pdf|html?|txt|csv|docx?|xlsx?)", re.I)
_HOST = re.compile(r"(?:(?:https?:)?//)?(?:www\.)?([^/?#]*)")


class _Column(NamedTuple):
    number: int
    is_headed: bool
    votes: int
    has_one_host: bool
    has_many_hosts: bool


def names_addresses(heading: str) -> bool:
    return not plain_address(heading) and (heads_addresses(heading) or bool(_SITE.fullmatch(plain_heading(heading))))


def address_column(rows: Rows) -> int | None:
    """A heading counts most. Links to one host are mostly profiles, where another column has the sites themselves."""
    numbers = sorted({number for row in rows for number, cell in enumerate(row) if plain_address(cell)})
    columns = [_judged(number, [cell_at(row, number) for row in rows]) for number in numbers]
    columns = [each for each in columns if each.is_headed] or columns
    if any(each.has_many_hosts for each in columns):
        columns = [each for each in columns if not each.has_one_host]
    return max(columns, key=lambda each: each.votes).number if columns else None


def _judged(number: int, cells: list[str]) -> _Column:
    found = list(map(plain_address, cells))
    first = next(row for row, address in enumerate(found) if address)
    addresses = [each for each in found if each and not _FILE_NAME.fullmatch(each)]
    headings = [row for row in range(first) if names_addresses(cells[row])]
    start = headings[-1] + 1 if headings else 1 if first else 0
    is_mostly_addresses = 2 * len(addresses) > sum(not is_blank(cell) for cell in cells[start:])
    is_headed = any(is_mostly_addresses or plain_heading(cells[row]) not in _VAGUE for row in headings)
    hosts = {match[1] for each in addresses if (match := _HOST.match(each.lower()))}
    # A name such as "Amazon.com" looks like an address too.
    votes = sum(2 + ("://" in each or each.islower()) for each in addresses)
    return _Column(number, is_headed, votes, len(hosts) == 1 < len(addresses), len(hosts) > 1 and is_mostly_addresses)
