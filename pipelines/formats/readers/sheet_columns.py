"""Which column of a spreadsheet is which, from its headings or else its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pipelines.formats.readers.delimited import is_address, plain_heading

Rows = Sequence[Sequence[str]]

_RANKS = ("top", "main", "parent", "親", "大", "", "中", "sub", "サブ", "子", "小", "subsub", "細")
_CATEGORY = re.compile(
    rf"({'|'.join(_RANKS)}|第)(\d*)(?:category|categories|path|folder|topic|label|level|genre|section|class|l(?=\d)"
    r"|カテゴリー?|分類|ジャンル|フォルダー?|階層|レベル|ラベル|パス|項目)(?:path|name|level|名|パス)?(\d*)"
)
# Categories too, from the widest down, unless another column is headed as one.
_TRADES = ("sector", "industry", "分野", "業界", "業種")
_HEADINGS = {
    "url": re.compile(r"(web)?(site|page|サイト|ページ)?(ur[li]s?|link|href|リンク先?)"),
    # These may as well head a column of names or street addresses.
    "place": re.compile(r"(web)?(site|address)|homepage|domain|アドレス|ホームページ|(ウェブ|web)?サイト|ドメイン"),
    "title": re.compile(r"(site|page)?(title|name)|(サイト|ページ)(名|タイトル)|タイトル|名前|名称|題名"),
    "description": re.compile(r"desc(ription)?|summary|notes?|comments?|説明文?|概要|紹介文?|備考|コメント|メモ"),
}


class Columns(NamedTuple):
    start: int
    """How many rows come before the data."""
    url: int
    levels: tuple[int, ...]
    title: int | None = None
    description: int | None = None


def category_columns(heading: Sequence[str]) -> tuple[int, ...]:
    """From the top level down."""
    names = list(map(plain_heading, heading))
    levels = sorted(
        (int(match[2] or match[3] or 0), _RANKS.index(match[1].strip("第")), column)
        for column, name in enumerate(names)
        if (match := _CATEGORY.fullmatch(name))
    )
    trades = sorted((_TRADES.index(name), column) for column, name in enumerate(names) if name in _TRADES)
    return tuple(each[-1] for each in levels or trades)


def heads_addresses(cell: str) -> bool:
    return any(_HEADINGS[role].fullmatch(plain_heading(cell)) for role in ("url", "place"))


def headed_columns(rows: Rows) -> Columns | None:
    # From the bottom, since a title above the header may use the same words.
    first = next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1 and any(map(is_address, row))), len(rows))
    for number in (*reversed(range(first)), *range(first, len(rows))):
        names = list(map(plain_heading, rows[number]))
        levels = category_columns(rows[number])
        found = {
            role: next((column for column, name in enumerate(names) if heading.fullmatch(name)), None)
            for role, heading in _HEADINGS.items()
        }
        url = found["url"]
        if url is None and (number < first or found["place"] is not None):
            url = _address_column(rows[number + 1 :])
        if levels and url is not None and url < len(names) and names[url] and not is_address(rows[number][url]):
            return Columns(number + 1, url, levels, found["title"], found["description"])
    return None


def guessed_columns(rows: Rows) -> Columns | None:
    """None where the rows could be read in more than one way."""
    if (url := _address_column(rows)) is None:
        return None
    data = [row for row in rows if url < len(row) and is_address(row[url])]
    cells = [(column, cell) for row in data for column, cell in enumerate(row) if column != url]
    others = sorted({column for column, cell in cells if re.search(r"[^\d\s/:.,-]", cell)})
    nested = Counter(column for column, cell in cells if column in others and is_nested(cell))
    paths = others if len(others) == 1 else [column for column, count in nested.items() if 2 * count >= len(data)]
    if len(paths) != 1:
        return None
    start = rows.index(data[0])
    # A first row with a bad address is data, to be reported, and not a title.
    while start and any(map(is_nested, rows[start - 1][paths[0] : paths[0] + 1])) and any(rows[start - 1][1:]):
        start -= 1
    return Columns(start, url, (paths[0],), *[column for column in others if column != paths[0]][:2])


def is_nested(cell: str) -> bool:
    return bool(re.search("[/>＞›»]", cell)) and not is_address(cell) and not re.fullmatch(r"[\d\s/:]+", cell)


def _address_column(rows: Rows) -> int | None:
    votes: Counter[int] = Counter()
    for row in rows:
        # A title such as "Amazon.com" looks like an address too.
        votes.update({column: 1 + ("://" in cell) for column, cell in enumerate(row) if is_address(cell)})
    return votes.most_common(1)[0][0] if votes else None
