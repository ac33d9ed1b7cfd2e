"""Scores that need only the sum of each category's vectors.

Ridge regression needs many examples to tell close categories apart. The centroid holds up with few and
noisy ones, and naive Bayes gets the most out of a rare word in a short text.
"""

import numpy as np

from classifiers.arrays import Floats, Sparse, row_sums, scale_rows, strongest, unit_rows, with_values

# Weight added to the average term before estimating a category's word distribution.
SMOOTHING = 0.03
FEWEST_HOLDERS, MOST_SHARED_TERMS = 3, 300


def bayes_weights(sums: Sparse) -> tuple[Sparse, Floats]:
    """Log-likelihood ratios against the whole corpus, as a sparse part and a cost for each unit of weight.

    Each category's distribution is smoothed towards the corpus's, so all its unseen terms cost the same.
    """
    totals = np.asarray(sums.sum(axis=0))
    smoothing = SMOOTHING * max(1, int(np.count_nonzero(totals)))
    background = totals + SMOOTHING * sums.shape[0]
    background = smoothing * background / background.sum(where=totals > 0, initial=1e-9)
    gains = with_values(sums, np.log1p(sums.data / background[sums.indices]))
    return gains, np.log1p(row_sums(sums) / smoothing)


def shared_terms(vectors: Sparse, members: Sparse, limit: int) -> Sparse:
    """Each category's terms that several of its pages have, by how much more they weigh there than on other pages.

    No page can vouch for itself through these, so they may come from pages whose category is only a guess.
    """
    holders = members.sign() @ vectors.sign()
    means = scale_rows((members @ vectors).multiply(holders >= FEWEST_HOLDERS).tocsr(), 1 / (row_sums(members) + 1e-9))
    usual = vectors.sum(axis=0) / max(vectors.shape[0], 1)
    excess = with_values(means, np.maximum(means.data - usual[means.indices], 0))
    return unit_rows(strongest(excess, min(limit, MOST_SHARED_TERMS)))
