"""How close each hit is to the subject that a keyword mostly stands for, by pseudo-relevance feedback."""

from collections.abc import Collection, Sequence

import numpy as np

from pipelines.db.tables import PageTerms
from pipelines.search.index import SearchIndex
from pipelines.search.latent import Floats, in_site_context, latent_vectors, tf_idf
from pipelines.search.prominence import prominence

_BACKGROUND_PAGES, _FEEDBACK_ROUNDS = 600, 2
_PROMINENCE_WEIGHT, _LEAST_CONTRAST = 0.25, 0.02


def background_of(index: SearchIndex, keywords: Sequence[str], taken: Collection[str]) -> list[PageTerms]:
    """A fixed sample of the pages that lack the keywords, less those whose keys are `taken`."""
    keys = [key for key in index.sample(_BACKGROUND_PAGES) if key not in taken]
    pages = index.pages(keys)
    sample = (pages[key] for key in keys if key in pages)
    return [page for page in sample if not keywords or not all(term in page.terms for term in keywords)]


def vote(page: PageTerms, keywords: Sequence[str], mean_length: float) -> float:
    """A page's say in what the subject is. Cubed, lest many passing mentions outvote a few pages that dwell on it."""
    return prominence(page, keywords, mean_length) ** 3 if keywords else 1.0


def closeness(
    pages: Sequence[PageTerms],
    votes: Sequence[float],
    background: Sequence[PageTerms],
    keywords: Sequence[str],
    mean_length: float,
) -> Floats:
    """About 1 for a page at the heart of the subject, and 0 for one that is as like the background as the voters."""
    every = [*pages, *background]
    vectors = latent_vectors(tf_idf(every, without={*keywords, "".join(keywords)}))
    own, others = np.split(in_site_context(vectors, [page.site for page in every]), [len(pages)])
    weights = np.array(votes)
    usual = _likeness(own, others, np.ones(len(others))) / max(len(others), 1)
    for _ in range(1 + _FEEDBACK_ROUNDS):
        from_others = _likeness(own, own, weights) - weights * own.any(1)  # No page vouches for itself.
        contrast = from_others / np.maximum(weights.sum() - weights, 1e-6) - usual
        weights = percentiles(contrast) ** 2 * votes
    typical = max(contrast @ weights / (weights.sum() or 1), _LEAST_CONTRAST)
    prominent = np.array([prominence(page, keywords, mean_length) if keywords else 1.0 for page in pages])
    return np.asarray((contrast / typical + _PROMINENCE_WEIGHT * prominent) / (1 + _PROMINENCE_WEIGHT))


def percentiles(values: Floats) -> Floats:
    """Between 0 and 1. Ties share their ranks."""
    values = values.round(5)  # Or rounding errors would break ties.
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(values))


def _likeness(vectors: Floats, voters: Floats, weights: Floats) -> Floats:
    """The weighted sum of squared cosines to the voters, without working out each pair's."""
    return np.asarray(np.vecdot(vectors @ (voters.T * weights @ voters), vectors))
