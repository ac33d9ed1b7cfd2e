"""How well a page answers a query. A score needs no other page, so hits can be ranked as they are found."""

from pipelines.db.tables import Page
from pipelines.search.query import Query, Wanted
from pipelines.signatures.folding import fold

_K1, _B, _USUAL_LENGTH = 1.2, 0.5, 3000
_WITHIN_WORD, _IN_BOILERPLATE = 0.1, 0.1
"""What such a match counts for, beside a whole word in the main text."""
_TITLE, _TITLE_SHARE, _OPENING, _TOGETHER = 1.0, 2.0, 0.3, 0.5
_OPENING_LENGTH = 100


def relevance(page: Page, query: Query) -> float | None:
    """None unless the title or the text holds each string."""
    title, text = fold(page.title), fold(page.text)
    if not all(wanted.anywhere.search(title) or wanted.anywhere.search(text) for wanted in query.strings):
        return None
    main = fold(page.main_text) if page.boilerplate else text
    score = sum(_in_text(wanted, main) for wanted in query.strings) / len(query.strings)
    together = len(query.strings) > 1 and query.text in main
    return score + _TOGETHER * together + title_relevance(title, query)


def title_relevance(title: str, query: Query) -> float:
    """Of a folded title: for holding the strings, and more for holding little else."""
    held = covered = 0.0
    for wanted in query.strings:
        if match := wanted.anywhere.search(title):
            worth = 1.0 if wanted.as_word.search(title) else _WITHIN_WORD
            held, covered = held + worth, covered + worth * (len(match[0]) + 1)
    share = min(covered / (len(title) + 1), 1.0)
    return (_TITLE + _TITLE_SHARE * share) * held / len(query.strings)


def _in_text(wanted: Wanted, main: str) -> float:
    """BM25's term weight, and a little for coming early."""
    if first := wanted.as_word.search(main):
        count: float = len(wanted.as_word.findall(main, first.start()))
    else:
        count = _WITHIN_WORD * (1 if wanted.anywhere.search(main) else _IN_BOILERPLATE)
    weight = count / (count + _K1 * (1 - _B + _B * len(main) / _USUAL_LENGTH))
    return weight + (_OPENING * _OPENING_LENGTH / (_OPENING_LENGTH + first.start()) if first else 0)
