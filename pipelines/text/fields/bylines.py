"""The date and the author that a page shows to its readers, near its headline."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from pipelines.text.fields.dates import date_in, dates_in, may_have_date, without_dates
from pipelines.text.main_text.outline import Outline
from pipelines.text.markup import Markup

_BEFORE, _AFTER, _FARTHEST, _LONGEST_LINE = 4, 14, 40, 200
_PUBLISHED = re.compile(r"publish|posted|submitted|asked|created|started(?! \w+ing)|公開|投稿|掲載|作成|配信", re.I)
_ANOTHER_DATE = re.compile(
    r"updat|modif|edit(?:ed)?\b|revis|review|©|\(c\)|copyright|joined|registered|since|until|deadline|expir|deliver"
    r"|effective|\b(?:end(?:s|ed|ing)|as (?:of|at)|after|before|through)\b"
    r"|更新|改[定訂]|開催|締切|期限|発売|設立|創業|登録",
    re.I,
)
_BYLINE = re.compile(
    # The first letters of all the alternatives, which spares most places the rest.
    r"(?=[ABPSWabpsw著執筆投文ラ])(?:"
    r"(?:(?i:(?:written|posted|published|story|words) )?(?:By|by|BY):? |(?i:authors?): ?)"
    r"((?:(?:[A-ZÀ-Þ][\w.'’-]*|and|&|de|van|von) ?){1,7})"
    r"|(?:著者|執筆者?|筆者|投稿者|文責?|ライター) ?[:：/／=＝] ?([^\t|｜/／（(\d]{2,20}))"
)
_MAY_NAME_AUTHOR = re.compile("By|by|BY|a(?i:uthor)|A(?i:uthor)|著|筆|投|文|ラ")
_AFTER_A_NAME = re.compile(r"\s*(?:\b(?:and|&|On)|(?:Updated|Published|Posted|Last)\b.*)?\s*$")


class Bylines:
    def __init__(self, page: Markup, outline: Outline, main: Sequence[bool], headline: int | None) -> None:
        self._page, self._outline, count = page, outline, len(outline.lines)
        start = headline if headline is not None else next((n for n in range(count) if main[n]), 0)
        near = [*range(start, min(start + _AFTER, count)), *range(start - 1, max(start - _BEFORE - 1, -1), -1)]
        self._near = [n for n in near if outline.sizes[n] <= _LONGEST_LINE and n != headline]
        """The nearest first."""
        self._below = [
            n for n in range(start + _AFTER, min(start + _FARTHEST, count)) if outline.sizes[n] <= _LONGEST_LINE
        ]

    def date(self) -> str:
        """One that is called the date of publication, or else the nearest, unless the page is a list of dated items."""
        found = list(self._dates(self._near))
        if called := next((day for day, label in found if _PUBLISHED.search(label)), ""):
            return called
        if not found:
            # Share buttons or a table of contents may stand between the headline and the byline.
            found = [(day, label) for day, label in self._dates(self._below) if _PUBLISHED.search(label)]
        return found[0][0] if 0 < len({day for day, _ in found}) < 3 else ""

    def author(self) -> str:
        lines = (self._outline.lines[number] for number in self._near)
        for line in map(without_dates, filter(_MAY_NAME_AUTHOR.search, lines)):
            # Not in the middle of a sentence, as in "a novel by".
            if (match := _BYLINE.search(line)) and not re.search(r"[a-z] $", line[: match.start()]):
                return _AFTER_A_NAME.sub("", match[1] or match[2], 1)
        return ""

    @cached_property
    def _times(self) -> dict[int, list[tuple[str, str]]]:
        """The date and the names of each <time> that shows something, by its line."""
        times: dict[int, list[tuple[str, str]]] = {}
        with_text = {each[2] for each in self._page.elements.closed if each[0] == "time"} if self._page.times else ()
        for token, start in self._page.times:
            if start in with_text and (day := date_in((token.attr("datetime") or "")[:40])):
                names = f"{token.attr('class')} {token.attr('itemprop')}"
                times.setdefault(bisect_right(self._outline.starts, start) - 1, []).append((day, names))
        return times

    def _dates(self, numbers: Sequence[int]) -> Iterator[tuple[str, str]]:
        outline, times = self._outline, self._times
        for number in numbers:
            line, previous = outline.lines[number], outline.lines[number - 1] if number else ""
            if number not in times and not may_have_date(line):
                continue
            label = previous if len(previous) < 20 and not date_in(previous) else ""
            # Within a sentence, a date is that of something else.
            shown = [] if line.endswith(("。", "た", "す")) or _is_prose(line) else list(dates_in(line))
            said = [(day, f"{before[-30:] or label} {after[:3]}") for day, before, after in shown]
            for day, words in said or [(day, f"{label} {line[:20]} {names}") for day, names in times.get(number, ())]:
                if _PUBLISHED.search(words) or not _ANOTHER_DATE.search(words):
                    yield day, words


def _is_prose(line: str) -> bool:
    return line.endswith(".") and line.count(" ") > 8 and not _PUBLISHED.search(line)
