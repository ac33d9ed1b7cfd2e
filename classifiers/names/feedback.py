"""Pseudo-relevance feedback: the unlabelled pages that best match a category make up for the examples it lacks.

Pages that hold a name bring in the terms that occur beside it, and those find pages that do not hold it.
"""

import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Indices, Sparse, dense_product, row_lengths, runs, unit_rows

# A category with this many examples takes no unlabelled page.
ENOUGH_EXAMPLES = 30
# Each takes a further share of the pages. With more rounds, categories drift away from their names.
ROUNDS = 2
# Of a real example.
PSEUDO_WEIGHT = 0.3
# Of likeness to the name, beside likeness to the category's pages.
NAME_WEIGHT = 0.4
# A page with less, by cosine, matches nothing.
LEAST_LIKENESS = 0.03
CELLS_AT_ONCE = 2_000_000


def choose_pages(pages: Sparse, names: Sparse, example_sums: Sparse, sizes: Indices) -> Indices:
    """Each page's category, or -1. The matrices after `pages` have a row for each category."""
    chosen = np.full(pages.shape[0], -1)
    for done in range(1, ROUNDS + 1):
        best, scores = _best_matches(pages, names, example_sums, chosen)
        room = ENOUGH_EXAMPLES * done // ROUNDS - sizes
        order = np.lexsort((-scores, best))
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - np.searchsorted(best[order], best[order])
        chosen = np.where((ranks < room[best]) & (scores > 0), best, -1)
    return chosen


def _best_matches(pages: Sparse, names: Sparse, example_sums: Sparse, chosen: Indices) -> tuple[Indices, Floats]:
    taken = np.flatnonzero(chosen >= 0)
    weights = np.full(len(taken), PSEUDO_WEIGHT, np.float32)
    members = sparse.csr_array((weights, (taken, chosen[taken])), shape=(len(chosen), names.shape[0]))
    sums = (example_sums + members.T @ pages).tocsr()
    lengths = np.maximum(row_lengths(sums), 1e-6)
    profiles = (NAME_WEIGHT * names + unit_rows(sums)).T.tocsr()
    # A category of common words is somewhat like every page, and would take them all.
    usual = np.asarray(pages.sum(axis=0) @ profiles) / len(chosen)
    best, scores = [], []
    for run in runs(len(chosen), max(1, CELLS_AT_ONCE // names.shape[0])):
        # A page's likeness to itself is no reason to keep it.
        likeness = dense_product(pages[run], profiles) - members[run].toarray() / lengths
        lead = np.where(likeness >= LEAST_LIKENESS * NAME_WEIGHT, np.maximum(likeness - usual, 1e-6), 0)
        best.append(lead.argmax(axis=1))
        scores.append(lead.max(axis=1))
    return np.concatenate(best), np.concatenate(scores)
