"""The default method: a page's mean rank by several signs of being typical of the topic."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from pipelines.db.tables import PageTerms
from pipelines.search.prominence import prominence as prominence_of
from pipelines.unusual.table import Floats, TermTable

_NEIGHBOURS, _BLOCK = 10, 500


def prominence(pages: Sequence[PageTerms], keywords: Sequence[str], mean_length: float) -> Floats:
    return np.array([prominence_of(page, keywords, mean_length) for page in pages], np.float64)


def neighbour_signs(table: TermTable, idf: Floats, prominent: Floats) -> tuple[Floats, Floats]:
    """How near each page is to pages that dwell on the keyword, and how much its nearest pages dwell on it."""
    weights = (1 + np.log(table.counts)) * idf[table.columns]
    weights /= np.sqrt(np.bincount(table.rows, weights**2))[table.rows]
    vectors = csr_array((weights, table.columns, table.starts), shape=(table.size, len(table.terms)))
    transposed, most = vectors.T.tocsr(), min(_NEIGHBOURS, table.size - 1)
    nearness, company = np.zeros(table.size), np.zeros(table.size)
    for start in range(0, table.size, _BLOCK):
        block = slice(start, min(start + _BLOCK, table.size))
        cosines = (vectors[block] @ transposed).toarray()
        np.fill_diagonal(cosines[:, block], 0)
        nearness[block] = np.partition(cosines * prominent**2, -most)[:, -most:].mean(1)
        nearest = np.argpartition(cosines, -most)[:, -most:]
        near = np.take_along_axis(cosines, nearest, 1)
        # The 1 stops a page that is like no other from gaining by neighbours that it hardly resembles.
        company[block] = (near * prominent[nearest]).sum(1) / (near.sum(1) + 1)
    return nearness, company


def mean_rank(signs: Sequence[Floats]) -> Floats:
    """0 for a page that is lowest by every sign, 1 for one that is highest. Ties share their ranks."""
    total = np.zeros(len(signs[0]))
    for sign in signs:
        values = sign.round(9)  # Or the order of additions would break ties.
        ordered = np.sort(values)
        total += (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right") - 1) / 2
    return total / (len(signs) * max(len(total) - 1, 1))
