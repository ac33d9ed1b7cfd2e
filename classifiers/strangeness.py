"""How unlike the labelled pages each page is, judged by regressions that did not see its site.

A missing topic is common among the unlabelled pages and absent from the labelled ones, so a regression that tells the
two apart learns its words. It would learn any other difference between them too, so those are evened out.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from classifiers.arrays import Flags, Floats, Indices, Multiplier, Sparse, runs, strongest, unit_rows
from classifiers.batch import Batch
from classifiers.corpus import FOLDS, ExampleMatrix
from classifiers.linear.ridge import fit_ridge
from classifiers.tree import Tree

# Pages added to both sides of a category's ratio of unlabelled to labelled pages.
RATIO_SMOOTHING = 1
MOST_BRANCHES, CENTROID_TERMS, PAGES_AT_ONCE = 32, 500, 500
# Pages that fit a branch as well as this share of the labelled ones are taken to be in the tree.
CONTROL_SHARE, FEWEST_CONTROLS, FEWEST_OF_A_KIND = 0.33, 10, 30
# In standard deviations. A smaller gap is noise. Past the larger, a kind is from another source and is left alone.
LEAST_GAP, MOST_GAP, BEYOND_COMPARISON = 0.4, 3, 1e3
# So is one that is this much rarer among the labelled pages.
LEAST_MATCH = 0.2


class Strangeness:
    """`rows` are the known pages and then the unlabelled ones."""

    def __init__(self, corpus: ExampleMatrix, tree: Tree, known: Indices) -> None:
        self.rows = np.concatenate([known, corpus.unlabelled_rows])
        self.unlabelled = unlabelled = np.arange(len(self.rows)) >= len(known)
        self.pages = corpus.batch(self.rows)
        self.vectors, self._folds = self.pages.features, corpus.folds[self.rows]
        paths = [corpus.truth(row) for row in self.rows]
        self.importance = _importance(self._nearest(corpus, tree.mark_categories(paths)), unlabelled)
        apart = self.held_out(unlabelled[:, None], self.importance)[:, 0]
        fit = self.held_out(_branches(tree, tree.mark_nodes(paths)), np.float32(1) * ~unlabelled).max(axis=1)
        apart, fit = (values / (values[~unlabelled].std() + 1e-9) for values in (apart, fit))
        self.scores = _evened_out(apart, fit, unlabelled, self.pages) - fit

    def held_out(self, targets: Flags, importance: Floats) -> Floats:
        scores = np.zeros(targets.shape, np.float32)
        for fold in range(FOLDS):
            seen = np.flatnonzero((self._folds != fold) & (importance > 0))
            weights, intercepts = regress(self.vectors[seen], targets[seen], importance[seen])
            scores[self._folds == fold] = self.vectors[self._folds == fold] @ weights + intercepts
        return scores

    def _nearest(self, corpus: ExampleMatrix, members: Sparse) -> Indices:
        """The category whose name and examples on other sites are most like each page."""
        vectors, nearest = self.vectors, np.zeros(len(self.rows), np.int64)
        names = Batch(corpus.counts, corpus.name_rows, self.pages.vocabulary).features if corpus.named else 0
        for fold in range(FOLDS):
            seen, hidden = np.flatnonzero(self._folds != fold), np.flatnonzero(self._folds == fold)
            sums = (members[seen].T @ vectors[seen] + names).tocsr()
            centroids = Multiplier(unit_rows(strongest(sums, CENTROID_TERMS)).T.tocsr())
            for run in runs(len(hidden), PAGES_AT_ONCE):
                nearest[hidden[run]] = centroids.product(vectors[hidden[run]]).argmax(axis=1)
        return nearest


def regress(vectors: Sparse, targets: Flags, importance: Floats) -> tuple[Floats, Floats]:
    """Weights by term and target, and intercepts."""
    wanted = sparse.csr_array(targets.T, dtype=np.float32)
    weights, intercepts = fit_ridge(vectors, wanted, importance, 1.0, vectors.shape[1])
    return weights.T.toarray(), intercepts


def _importance(nearest: Indices, unlabelled: Flags) -> Floats:
    """Gives the labelled pages the others' mix of categories, or a category that is merely common would look new."""
    theirs, ours = (np.bincount(nearest[side], minlength=nearest.max() + 1) for side in (unlabelled, ~unlabelled))
    ratios = ((theirs * ours.sum() / theirs.sum() + RATIO_SMOOTHING) / (ours + RATIO_SMOOTHING))[nearest]
    return np.where(unlabelled, 1, ratios / ratios[~unlabelled].mean()).astype(np.float32)


def _branches(tree: Tree, nodes: Sparse) -> Flags:
    """A column for each of the largest top-level branches; the last holds all the others too."""
    tops = nodes[:, np.flatnonzero(tree.depths == 1)]
    places = np.minimum(np.argsort(np.argsort(-tops.sum(axis=0))), MOST_BRANCHES - 1)
    return np.asarray(tops @ np.eye(places.max() + 1)[places] > 0)


def _evened_out(apart: Floats, fit: Floats, unlabelled: Flags, pages: Batch) -> Floats:
    """Lowers each kind of unlabelled page until those that fit the tree well look like the labelled ones that do."""
    good_fit = np.quantile(fit[~unlabelled], 1 - CONTROL_SHARE)
    apart, usual = apart.copy(), np.median(apart[~unlabelled & (fit >= good_fit)])
    for kind in _kinds(pages):
        if (members := unlabelled & kind).sum() >= FEWEST_OF_A_KIND:
            controls = members & (fit >= min(good_fit, np.sort(fit[members])[-FEWEST_CONTROLS]))
            gap = np.median(apart[controls]) - usual
            if gap > MOST_GAP or kind[~unlabelled].mean() < LEAST_MATCH * kind[unlabelled].mean():
                apart[members] -= BEYOND_COMPARISON
            elif gap > LEAST_GAP:
                apart[members] -= gap
    return apart


def _kinds(pages: Batch) -> Iterator[Flags]:
    """Pages by length, by link context and place in their site, and by language."""
    lengths, linked = np.log2(1 + pages.term_counts).astype(int), np.isin(np.arange(len(pages)), pages.with_links)
    for trait in lengths, linked + 2 * pages.is_inner, np.array(pages.languages):
        yield from (trait == value for value in np.unique(trait))
