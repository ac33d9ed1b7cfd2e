"""Confirms that two pages with similar sketches are duplicates. A large shared template misleads a sketch."""

import re

import numpy as np

from pipelines.db.tables import Page
from pipelines.junk.sketches import shingles, squeezed
from pipelines.text.fields.dates import date_in

_SAME_SITE_BYTES = 60
"""Room for a date and a counter."""
_SAME_TITLE_SHARE = 0.15
_OTHER_TITLE_SHARE = 0.05
_TIME_OR_COUNTER = re.compile(
    r"\d:\d\d|\d/\d\d?/\d|\b(?:visit(?:or)?s?|views?|hits|accesse[sd]|count(?:er)?|ago|seconds|updated|modified)\b"
    r"|アクセス|訪問|閲覧|来[場訪]|カウンタ|[人番]目|[秒分間日]前|更新|今日|本日|昨日",
    re.I,
)


def nearly_same(one: Page, other: Page) -> bool:
    mine, theirs = one.main_text, other.main_text
    same_title = squeezed(one.title) == squeezed(other.title)
    if one.site == other.site:
        # A site's pages may share all but one line, such as a product's colour or price, and that line is their point.
        is_incidental = all(_is_stamp(line) for line in _own_lines(mine, theirs) + _own_lines(theirs, mine))
        return same_title and is_incidental and _difference(mine, theirs) <= _SAME_SITE_BYTES
    size = min(len(squeezed(text).encode(errors="replace")) for text in (mine, theirs))
    return _difference(mine, theirs) <= size * (_SAME_TITLE_SHARE if same_title else _OTHER_TITLE_SHARE)


def _is_stamp(line: str) -> bool:
    """Whether it is a date, a time or a counter."""
    return any(map(str.isdigit, line)) and bool(_TIME_OR_COUNTER.search(line) or date_in(line))


def _own_lines(one: str, other: str) -> list[str]:
    known = set(map(squeezed, other.splitlines()))
    return [line for line in dict.fromkeys(one.splitlines()) if squeezed(line) not in known]


def _difference(one: str, other: str) -> int:
    """The bytes of text that only one of them has, for the one that has more."""
    mine, theirs = squeezed("".join(_own_lines(one, other))), squeezed("".join(_own_lines(other, one)))
    return max(_own_bytes(mine, theirs), _own_bytes(theirs, mine))


def _own_bytes(mine: str, theirs: str) -> int:
    known = set(shingles(theirs).tolist())
    own = np.flatnonzero([each not in known for each in shingles(mine).tolist()])
    return len("".join(mine[place] for place in own.tolist()).encode(errors="replace"))
