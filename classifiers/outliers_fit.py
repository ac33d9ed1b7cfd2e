"""Finds the unlabelled pages that belong nowhere, by learning from positive and unlabelled examples.

A low score alone finds few of them, as many pages of the tree score low too.
"""

import numpy as np
from scipy.special import betaincinv

from classifiers.arrays import Floats, Indices
from classifiers.corpus import ExampleMatrix
from classifiers.outliers import Outliers
from classifiers.strangeness import Strangeness, regress
from classifiers.tree import Tree

# The largest share of the tree's own pages to turn away is tried first.
LOST_SHARES = (0.03, 0.02, 0.01)
FEWEST_PAGES, MOST_KNOWN_PAGES = 50, 5000
# A threshold pays if it turns away this many times more unlabelled pages than labelled, and that is surely no accident.
LEAST_LIFT, CONFIDENCE = 2, 0.999
# The second regression may turn away this many times the pages that it was shown.
MOST_GROWTH = 1.5
# Fewer examples than this do not show a category's whole range.
AMPLE_EXAMPLES = 10


def fit_outliers(corpus: ExampleMatrix, tree: Tree, labelled: Indices) -> Outliers | None:
    """None unless the unlabelled pages clearly hold such topics."""
    examples = np.intersect1d(labelled, corpus.page_rows)
    known = np.random.default_rng(0).permutation(np.concatenate([examples, corpus.inner_rows]))[:MOST_KNOWN_PAGES]
    if min(len(known), len(corpus.unlabelled_rows)) < FEWEST_PAGES or len(np.unique(corpus.folds[known])) < 2:
        return None
    strangeness = Strangeness(corpus, tree, known)
    unlabelled, importance, sites = strangeness.unlabelled, strangeness.importance, corpus.sites[strangeness.rows]

    def passed_by(share: float, values: Floats) -> float:
        """The value that this share of the tree's own pages exceed."""
        weights = importance[~unlabelled]
        return float(np.quantile(values[~unlabelled], 1 - share, weights=weights, method="inverted_cdf"))

    sample_size = 1 / sum(_variance(sites[side], importance[side]) for side in (unlabelled, ~unlabelled))
    for share in LOST_SHARES:
        chosen = unlabelled & (strangeness.scores > passed_by(share, strangeness.scores))
        found = chosen[unlabelled].mean()
        by_chance = betaincinv(share * sample_size + 1, (1 - share) * sample_size, CONFIDENCE)
        if found >= max(LEAST_LIFT * share, by_chance):
            # The first regression knows every unlabelled page by heart, so a second learns the chosen ones alone.
            ones = np.ones(len(chosen), np.float32)
            weights, intercepts = regress(strangeness.vectors, chosen[:, None], ones)
            second = strangeness.held_out(chosen[:, None], ones)[:, 0]
            cap = float(np.quantile(second[unlabelled], max(0, 1 - MOST_GROWTH * found)))
            threshold = max(passed_by(share, second), cap) - float(intercepts[0])
            sizes = tree.mark_categories([corpus.paths[row] for row in examples]).sum(axis=0)
            return Outliers(strangeness.pages.vocabulary, weights[:, 0], threshold, np.sqrt(sizes / AMPLE_EXAMPLES))
    return None


def _variance(sites: Indices, weights: Floats) -> float:
    """Of a weighted mean of pages, in units of one page's. A site's pages are taken to be half alike."""
    by_site = np.bincount(sites, weights)
    return float((by_site @ by_site + weights @ weights) / 2 / weights.sum() ** 2)
