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
    same_title, same_site = squeezed(one.title) == squeezed(other.title), one.site == other.site
    if same_site and not same_title:
        return False
    texts = one.main_text.splitlines(), other.main_text.splitlines()
    letters = {line: squeezed(line) for line in {*texts[0], *texts[1]}}
    own = _own_lines(texts[0], texts[1], letters), _own_lines(texts[1], texts[0], letters)
    # A site's pages may share all but one line, such as a product's colour or price, and that line is their point.
    if same_site and not all(map(_is_stamp, own[0] + own[1])):
        return False
    mine, theirs = ("".join(map(letters.__getitem__, lines)) for lines in own)
    difference = max(_own_bytes(mine, theirs), _own_bytes(theirs, mine))
    if same_site:
        return difference <= _SAME_SITE_BYTES
    size = min(len("".join(map(letters.__getitem__, lines)).encode(errors="replace")) for lines in texts)
    return difference <= size * (_SAME_TITLE_SHARE if same_title else _OTHER_TITLE_SHARE)


def _is_stamp(line: str) -> bool:
    """Whether it is a date, a time or a counter."""
    return any(map(str.isdigit, line)) and bool(_TIME_OR_COUNTER.search(line) or date_in(line))


def _own_lines(one: list[str], other: list[str], letters: dict[str, str]) -> list[str]:
    known = set(map(letters.__getitem__, other))
    return [line for line in dict.fromkeys(one) if letters[line] not in known]


def _own_bytes(mine: str, theirs: str) -> int:
    own = np.flatnonzero(~np.isin(shingles(mine), shingles(theirs))) if mine else ()
    return len("".join(map(mine.__getitem__, own)).encode(errors="replace"))
