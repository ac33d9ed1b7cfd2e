"""Text with a query's matches marked: a list of pieces, of which every second is a match."""

import re
from itertools import islice, pairwise

from pipelines.db.tables import Page
from pipelines.search.query import Query, parse_query
from pipelines.signatures.folding import fold, unfolded

_LENGTH, _LEAD = 180, 40
_MOST_MATCHES = 50
_CUT_WORD = re.compile(r"^[!-~]{0,20} ")


def snippet(page: Page, query: str) -> list[str]:
    """A short passage around the best match, from the main text if that has one. With none, the text's opening."""
    parsed = parse_query(query)
    for whole in (page.main_text, page.text):
        text = " ".join(whole.split())
        if best := _best_match(fold(text), parsed):
            start, end = unfolded(text, *best)
            return _marked(_passage(text, start, end), parsed)
    return [_passage(" ".join(page.main_text.split()), 0, 0)]


def marked(text: str, query: str) -> list[str]:
    """All of a short text, such as a title."""
    return _marked(text, parse_query(query))


def _best_match(folded: str, query: Query) -> tuple[int, int] | None:
    """The first of those that the most strings follow closely. Whole words go before parts of words."""
    matches = sorted(
        (match.span(), number)
        for number, wanted in enumerate(query.strings)
        for pattern in [wanted.as_word if wanted.as_word.search(folded) else wanted.anywhere]
        for match in islice(pattern.finditer(folded), _MOST_MATCHES)
    )

    def strings_near(place: int) -> int:
        limit = matches[place][0][0] + _LENGTH - _LEAD
        return len({number for (_, end), number in matches[place : place + _MOST_MATCHES] if end <= limit})

    return matches[max(range(len(matches)), key=strings_near)][0] if matches else None


def _passage(text: str, start: int, end: int) -> str:
    first = max(start - _LEAD, 0)
    last = max(first + _LENGTH, end)
    before, after = text[first:start], text[end:last]
    if first:
        before = "…" + _CUT_WORD.sub("", before)
    if last < len(text):
        after = _CUT_WORD.sub("", after[::-1])[::-1] + "…"
    return before + text[start:end] + after


def _marked(text: str, query: Query) -> list[str]:
    folded, edges = fold(text), list[int]()
    patterns = [pattern for wanted in query.strings for pattern in (wanted.anywhere, wanted.as_word)]
    spans = sorted({match.span() for pattern in patterns for match in pattern.finditer(folded)})
    for span in spans[:_MOST_MATCHES]:
        start, end = unfolded(text, *span)
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += start, end
    return [text[start:end] for start, end in pairwise([0, *edges, len(text)])]
