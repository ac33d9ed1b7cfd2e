"""Finds the unlabelled pages that belong nowhere, by learning from positive and unlabelled examples.

A low score alone finds few of them, as many pages of the tree score low too. But a missing topic is common among the
unlabelled pages and absent from the labelled ones, so a regression that tells those two apart learns its words.
"""

import numpy as np
from scipy import sparse
from scipy.special import betaincinv

from classifiers.arrays import Flags, Floats, Indices, Sparse, dense_product, runs, strongest, unit_rows
from classifiers.corpus import FOLDS, ExampleMatrix
from classifiers.linear.ridge import fit_ridge
from classifiers.outliers import Outliers
from classifiers.tree import Tree

# The largest share of the tree's own pages to turn away is tried first.
LOST_SHARES = (0.03, 0.02, 0.01)
FEWEST_PAGES, MOST_KNOWN_PAGES = 50, 5000
# A threshold pays if it turns away this many times more unlabelled pages than labelled, and that is surely no accident.
LEAST_LIFT, CONFIDENCE = 2, 0.999
# The second regression may turn away this many times the pages that it was shown.
MOST_GROWTH = 1.5
# If fewer unlabelled pages than this look labelled, the two differ in their source rather than their topic.
LEAST_FAMILIAR_SHARE = 0.05
# Pages added to both sides of a category's ratio of unlabelled to labelled pages.
RATIO_SMOOTHING = 1
MOST_BRANCHES, CENTROID_TERMS, PAGES_AT_ONCE = 32, 500, 500


def fit_outliers(corpus: ExampleMatrix, tree: Tree, labelled: Indices) -> Outliers | None:
    """None unless the unlabelled pages clearly hold such topics."""
    pages = np.concatenate([np.intersect1d(labelled, corpus.page_rows), corpus.inner_rows])
    known = np.random.default_rng(0).permutation(pages)[:MOST_KNOWN_PAGES]
    if min(len(known), len(corpus.unlabelled_rows)) < FEWEST_PAGES or len(np.unique(corpus.folds[known])) < 2:
        return None
    rows = np.concatenate([known, corpus.unlabelled_rows])
    batch = corpus.batch(rows)
    vectors, folds = batch.features, corpus.folds[rows]
    paths = [corpus.truth(row) for row in rows]
    unlabelled = np.arange(len(rows)) >= len(known)
    importance = _importance(_nearest(vectors, tree.mark_categories(paths), folds), unlabelled)

    strangeness = _held_out(vectors, unlabelled[:, None], importance, folds)[:, 0]
    fit = _held_out(vectors, _branches(tree, tree.mark_nodes(paths)), np.float32(1) * ~unlabelled, folds).max(axis=1)
    scores = strangeness / (strangeness[~unlabelled].std() + 1e-9) - fit / (fit[~unlabelled].std() + 1e-9)

    def passed_by(share: float, values: Floats) -> float:
        """The value that this share of the tree's own pages exceed."""
        weights = importance[~unlabelled]
        return float(np.quantile(values[~unlabelled], 1 - share, weights=weights, method="inverted_cdf"))

    if np.mean(scores[unlabelled] < passed_by(0.5, scores)) < LEAST_FAMILIAR_SHARE:
        return None
    sample_size = 1 / sum(_variance(corpus.sites[rows[side]], importance[side]) for side in (unlabelled, ~unlabelled))
    for share in LOST_SHARES:
        chosen = unlabelled & (scores > passed_by(share, scores))
        found = chosen[unlabelled].mean()
        by_chance = betaincinv(share * sample_size + 1, (1 - share) * sample_size, CONFIDENCE)
        if found >= max(LEAST_LIFT * share, by_chance):
            # The first regression knows every unlabelled page by heart, so a second learns the chosen ones alone.
            ones = np.ones(len(rows), np.float32)
            weights, intercepts = _regress(vectors, chosen[:, None], ones)
            second = _held_out(vectors, chosen[:, None], ones, folds)[:, 0]
            cap = float(np.quantile(second[unlabelled], max(0, 1 - MOST_GROWTH * found)))
            threshold = max(passed_by(share, second), cap)
            untaught = tuple(np.flatnonzero(tree.mark_categories(corpus.paths).sum(axis=0) == 0).tolist())
            return Outliers(batch.vocabulary, weights[:, 0], threshold - float(intercepts[0]), untaught)
    return None


def _variance(sites: Indices, weights: Floats) -> float:
    """Of a weighted mean of pages, in units of one page's. A site's pages are taken to be half alike."""
    by_site = np.bincount(sites, weights)
    return float((by_site @ by_site + weights @ weights) / 2 / weights.sum() ** 2)


def _importance(nearest: Indices, unlabelled: Flags) -> Floats:
    """Gives the labelled pages the others' mix of categories, or a category that is merely common would look new."""
    theirs, ours = (np.bincount(nearest[side], minlength=nearest.max() + 1) for side in (unlabelled, ~unlabelled))
    ratios = ((theirs * ours.sum() / theirs.sum() + RATIO_SMOOTHING) / (ours + RATIO_SMOOTHING))[nearest]
    return np.where(unlabelled, 1, ratios / ratios[~unlabelled].mean()).astype(np.float32)


def _nearest(vectors: Sparse, members: Sparse, folds: Indices) -> Indices:
    """The category whose examples on other sites are most like each page."""
    nearest = np.zeros(len(folds), np.int64)
    for fold in range(FOLDS):
        seen, hidden = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        centroids = unit_rows(strongest((members[seen].T @ vectors[seen]).tocsr(), CENTROID_TERMS)).T.tocsr()
        for run in runs(len(hidden), PAGES_AT_ONCE):
            nearest[hidden[run]] = dense_product(vectors[hidden[run]], centroids).argmax(axis=1)
    return nearest


def _branches(tree: Tree, nodes: Sparse) -> Flags:
    """A column for each of the largest top-level branches; the last holds all the others too."""
    tops = nodes[:, np.flatnonzero(tree.depths == 1)]
    places = np.minimum(np.argsort(np.argsort(-tops.sum(axis=0))), MOST_BRANCHES - 1)
    return np.asarray(tops @ np.eye(places.max() + 1)[places] > 0)


def _held_out(vectors: Sparse, targets: Flags, importance: Floats, folds: Indices) -> Floats:
    scores = np.zeros(targets.shape, np.float32)
    for fold in range(FOLDS):
        seen = np.flatnonzero((folds != fold) & (importance > 0))
        weights, intercepts = _regress(vectors[seen], targets[seen], importance[seen])
        scores[folds == fold] = vectors[folds == fold] @ weights + intercepts
    return scores


def _regress(vectors: Sparse, targets: Flags, importance: Floats) -> tuple[Floats, Floats]:
    wanted = sparse.csr_array(targets.T, dtype=np.float32)
    weights, intercepts = fit_ridge(vectors, wanted, importance, 1.0, vectors.shape[1])
    return weights.T.toarray(), intercepts
