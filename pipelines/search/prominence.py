"""How prominent a keyword is on a page."""

from collections.abc import Sequence

from pipelines.db.tables import PageTerms

_K1, _B = 1.2, 0.75


def prominence(page: PageTerms, terms: Sequence[str], mean_length: float) -> float:
    """BM25's term weight, from 0 to 1, for the keyword's least used word."""
    count = min(page.counts[page.terms.index(term)] if term in page.terms else 0 for term in terms)
    return count / (count + _K1 * (1 - _B + _B * page.length / (mean_length or 1)))
