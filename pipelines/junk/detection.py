"""Detects junk: a page that is a known notice and little else, or whose text is garbled."""

import re
from functools import lru_cache

from turbohtml.detect import normalize

from pipelines.junk.garbling import is_garbled
from pipelines.junk.notices import NOTICES, Notice

# Sizes are bytes of UTF-8, in which a sentence is about as long in Japanese as in English.
_LONGEST = 8000
_LONGEST_WITHOUT_TITLE = 2500
_SHORTEST_PROSE = 60
"""Shorter lines are mostly menus and footers."""
_LONGEST_NOTICE = 400
_MOST_ROOM = max(notice.room for notice in NOTICES)
_TITLE_PARTS = re.compile(r"\s[-–—·»]\s|[|:]")
_TRIM = " \t.!?…。、*-=~_#[]()<>【】★☆■□◆◇●"
_ANY_HEADING = re.compile("|".join(notice.heading.pattern for notice in NOTICES))
_QUOTED = re.compile(r'"[^"\n]{8,200}"|“[^”\n]{8,200}”|「[^」\n]{8,200}」')


def junk_reason(title: str, text: str, url: str = "") -> str:
    """The kind of junk; empty for a sound page. `url` tells a heading from the site's own name."""
    if is_garbled(f"{title}\n{text}"):
        return "garbled"
    if len(text) > _LONGEST:
        return ""
    parts = [part.strip(_TRIM) for part in _TITLE_PARTS.split(_plain(title))]
    # "Coming soon" is no notice at comingsoon.example.
    host = url.partition("://")[2].partition("/")[0].replace("-", "").split(".")
    parts = [part for part in parts if part.replace(" ", "") not in host]
    parts = [part for part in parts if _ANY_HEADING.fullmatch(part)]
    titled = [notice for notice in NOTICES if any(map(notice.heading.fullmatch, parts))]
    if not titled and _size(text) > _LONGEST_WITHOUT_TITLE:
        return ""
    # A page that quotes a notice is talking about it.
    body = _QUOTED.sub(lambda quoted: "x" * _size(quoted[0]), _plain(text))
    lines = [line for each in body.splitlines() if (line := each.strip(_TRIM))]
    telling, prose = [], 0
    # The patterns are slow, so they are tried only until there is more prose than any notice leaves room for.
    for line in sorted(lines, key=len, reverse=True):
        if _may_tell(line):
            telling.append(line)
        elif not titled and (size := _size(line)) >= _SHORTEST_PROSE and (prose := prose + size) > _MOST_ROOM:
            return ""
    if not titled and not telling:
        return ""
    return next((each.reason for each in NOTICES if _announces(each, each in titled, lines, telling)), "")


@lru_cache(maxsize=8192)
def _may_tell(line: str) -> bool:
    """Remembered, since a site's pages share their menus and footers."""
    return bool(_ANY_HEADING.fullmatch(line) or any(notice.statement.search(line) for notice in NOTICES))


def _announces(notice: Notice, titled: bool, lines: list[str], telling: list[str]) -> bool:
    stated = {line for line in telling if notice.statement.search(line)}
    headed = {line for line in telling if notice.heading.fullmatch(line)}
    if not (titled or stated or headed):
        return False
    if not titled and notice.unless and any(map(notice.unless.match, lines)):
        return False
    others = [_size(line) for line in lines if line not in stated and line not in headed]
    others += [max(0, _size(line) - _LONGEST_NOTICE) for line in stated]
    prose, rest = sum(size for size in others if size >= _SHORTEST_PROSE), sum(others)
    if titled and stated:
        return prose <= 5 * notice.room
    if titled:
        return prose <= notice.room if headed else rest <= min(notice.room, 200)
    if stated:
        return prose <= notice.room and rest <= (5 if headed else 2) * notice.room
    # A bare heading may be that of one section or one menu entry.
    return rest <= 80


def _plain(text: str) -> str:
    return normalize("NFKC", text).lower().replace("’", "'")


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
