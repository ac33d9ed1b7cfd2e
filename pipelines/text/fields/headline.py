"""The heading that names the page, told from a site's name and its other headings by what the page calls itself."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pipelines.text.hints import Hint
from pipelines.text.main_text.outline import Outline

_TITLE_PARTS = re.compile(r"\s+(?:[-–—·•»/~<>]|::)\s+|\s*[|｜]\s*")
_NOT_LETTERS = re.compile(r"[\W_]+")
_H1, _HEADINGS = int(Hint.H1), int(Hint.H1 | Hint.HEADING | Hint.TITLE)
_LONGEST, _MOST_HEADINGS = 300, 100


class Headline(NamedTuple):
    text: str
    line: int | None
    """Its last line on the page; None where only the page's metadata has it."""


def headline_of(outline: Outline, main: Sequence[bool], title: str, declared: Sequence[str], site: str) -> Headline:
    """`declared` are the titles in its metadata, best first."""
    own_parts = [_own_part(each[:_LONGEST], site) for each in (*declared, title) if each]
    names = [
        pairs for each in dict.fromkeys([*own_parts, *declared[:1]]) if (pairs := _pairs(_letters(each[:_LONGEST])))
    ]
    site_names = {_letters(each) for each in (site, *_TITLE_PARTS.split(title[:_LONGEST])[1:][-1:])}
    site_names -= set(map(_letters, own_parts))
    headings = [box for box in outline.hinted(_HEADINGS) if box[1] - box[0] <= 3]
    best, best_score = Headline(own_parts[0] if declared else "", None), 0.65
    for first, last, hints in sorted(headings, key=lambda box: not box[2] & _H1)[:_MOST_HEADINGS]:
        # No likeness is over 1, and only an <h1> adds to it.
        if best_score >= 1 and not hints & _H1:
            break
        text = " ".join(outline.lines[first:last]).strip(" #¶\t")
        if 1 < len(text) <= _LONGEST and (letters := _letters(text)) and letters not in site_names:
            pairs = _pairs(letters)
            score = max((2 * len(pairs & name) / (len(pairs) + len(name)) for name in names), default=0.0)
            if hints & _H1:
                # A logo is a link, and far from the main text.
                score += 0.3 + 0.2 * any(main[first : last + 3]) + 0.2 * (outline.link_shares[first] < 0.5)
            if score > best_score:
                best, best_score = Headline(text, last - 1), score
    if best.line is None and own_parts:
        # Old pages and forums set their headline in bold, or in a table's cell.
        return next((Headline(line, n) for n, line in enumerate(outline.lines) if line in own_parts), best)
    return best


def _own_part(title: str, site: str) -> str:
    """A title without the name of the site or the section, which is the shorter part where the page does not say."""
    parts = [part for part in _TITLE_PARTS.split(title) if part and _letters(part) != _letters(site)] or [title]
    return parts[0] if 2 * len(parts[0]) >= max(map(len, parts)) else max(parts, key=len)


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())


def _pairs(letters: str) -> set[tuple[str, str]]:
    """Pairs of letters need no word boundaries."""
    return set(pairwise(letters))
