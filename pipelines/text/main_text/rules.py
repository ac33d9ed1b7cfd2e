"""Finds main text by explicit markup, and keeps every line that no rule excludes."""

import re
from itertools import accumulate, groupby

from pipelines.text.hints import Hint
from pipelines.text.main_text.outline import Outline

_NEVER = int(Hint.NAV | Hint.ADVERT | Hint.DIALOG)
_NEVER_OUTSIDE_ARTICLE = int(Hint.FOOTER | Hint.CONSENT)
_SELDOM = int(Hint.ASIDE | Hint.TRAIL | Hint.SIDE | Hint.SHARING | Hint.RELATED | Hint.POPUP | Hint.CONTROL)
_SELDOM_OUTSIDE_ARTICLE = int(Hint.HEADER | Hint.TOP | Hint.BOTTOM | Hint.PROMOTION | Hint.FALLBACK)
_MAIN, _ARTICLE, _MENU = int(Hint.MAIN), int(Hint.MAIN | Hint.ARTICLE), int(Hint.MENU)
_H1, _HEADING = int(Hint.H1), int(Hint.HEADING)
_COOKIE_NOTICE = re.compile(
    r"\b(?:we|site|website) (?:also )?uses? (?:\w+ )?cookies|\b(?:accept|reject|allow) (?:all )?cookies"
    r"|(?:cookie|クッキー)[^。]{0,20}(?:[使利]用し(?:てい|てお)?り?ます|同意)",
    re.I,
)
_COPYRIGHT = re.compile(r"©|\(c\) ?\d{4}|^copyright\b|all rights reserved|無断(?:転載|複製)", re.I)
_PROSE, _NOTICE, _MENU_ITEM, _MENU_BAR = 60, 500, 30, 120
"""Sizes of lines."""


class Rules:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._in_article = outline.inside(outline.hinted(_ARTICLE))
        self._is_h1 = outline.inside(box for box in outline.hinted(_H1) if box[1] - box[0] < 4)
        self.never = self._marked(_NEVER, _NEVER_OUTSIDE_ARTICLE)
        """For each line, whether it is surely boilerplate."""
        notices = [
            number
            for number, line in enumerate(outline.lines)
            if ("ookie" in line or "クッキー" in line) and len(line) < _NOTICE and _COOKIE_NOTICE.search(line)
        ]
        # A page with more of them is about cookies.
        for number in notices if len(notices) <= 3 else ():
            self.never[number] |= not self._in_article[number]

    def main_lines(self) -> list[bool]:
        outline = self._outline
        seldom = self._marked(_SELDOM, _SELDOM_OUTSIDE_ARTICLE)
        in_main = outline.inside(outline.hinted(_MAIN))
        in_menu, has_main = outline.inside(outline.hinted(_MENU)), any(in_main)
        kept = [
            number
            for number, linked in enumerate(outline.link_shares)
            if not self.never[number]
            and (
                (self._is_h1[number] and linked < 0.5 and (in_main[number] or not has_main))
                or not (seldom[number] or (has_main and not in_main[number]) or (in_menu[number] and linked > 0.5))
            )
        ]
        chosen = set(self._trimmed(kept))
        return [number in chosen for number in range(len(outline.lines))]

    def _marked(self, anywhere: int, outside_article: int) -> list[bool]:
        """The lines in boxes with these hints. One around the article is a wrapper, or was never closed."""
        outline = self._outline
        if not (boxes := outline.hinted(anywhere | outside_article)):
            return [False] * len(outline.lines)
        own = [size * (1 - share) for size, share in zip(outline.sizes, outline.link_shares, strict=True)]
        unlinked = [0.0, *accumulate(own)]
        articles = [0, *accumulate(self._in_article)]
        headings = [0, *accumulate(self._is_h1)]

        def counts(first: int, last: int, hints: int) -> bool:
            article = articles[last] - articles[first]
            if not hints & anywhere and article == last - first:
                return False
            holds_page = article == articles[-1] > 0 or headings[last] - headings[first] == headings[-1] > 0
            size = unlinked[last] - unlinked[first]
            return size < 0.3 * unlinked[-1] or (size < _NOTICE and not holds_page)

        return outline.inside(box for box in boxes if counts(*box))

    def _trimmed(self, kept: list[int]) -> list[int]:
        """Without the menus and the copyright line that nothing names, at the top and the bottom."""
        lines, sizes, shares = self._outline.lines, self._outline.sizes, self._outline.link_shares
        kept = kept[:-5] + [n for n in kept[-5:] if sizes[n] > 3 * _PROSE or not _COPYRIGHT.search(lines[n])]
        headings = {first for first, _, _ in self._outline.hinted(_HEADING)}
        prose = [n for n in kept if sizes[n] * (1 - shares[n]) >= _PROSE]
        content = [n for n in kept if shares[n] < 0.5 and (self._is_h1[n] or n in headings)] + prose
        first_prose, last_content, written = (
            min(prose, default=len(lines)),
            max(content, default=-1),
            sum(sizes[n] for n in prose),
        )
        result: list[int] = []
        for is_linked, group in groupby(kept, lambda n: shares[n] > 0.6):
            run = list(group)
            if is_linked and not (result and result[-1] in headings) and last_content >= 0:
                size, links = sum(sizes[n] for n in run), self._outline.links_in(run[0], run[-1] + 1)
                is_above = run[0] < min(first_prose, last_content) and len(result) < 3
                # A page that is mostly links is there for them.
                most = max(written, _MENU_BAR) if is_above else written / 2 * (run[0] > last_content)
                if size <= _MENU_ITEM * links and size < most:
                    continue
            result += run
        return result
