"""Chooses an `Emphasis` by cross-validating a small ridge regression under each alternative.

Linked pages share a site's topic, but not a page's kind: they help one tree and mislead another.
"""

import numpy as np
from msgspec.structs import replace
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from classifiers.arrays import Floats, Indices, Multiplier
from classifiers.corpus import FOLDS, ExampleMatrix
from classifiers.emphasis import Emphasis
from classifiers.plugin import site_group_sizes
from classifiers.tree import Tree

MOST_PAGES = 1500
PENALTY = 0.5
# Standard errors by which an alternative must win, so that a few examples leave the defaults alone.
LEAST_GAIN = 1.0


def fit_emphasis(corpus: ExampleMatrix, labelled: Indices) -> Emphasis:
    rows = np.sort(np.random.default_rng(0).permutation(np.intersect1d(labelled, corpus.page_rows))[:MOST_PAGES])
    best, counts = Emphasis(), corpus.counts
    if len(np.unique(corpus.folds[rows])) < 2:
        return best
    trial = _Trial(corpus, rows)
    alternatives: list[dict[str, object]] = []
    if counts.linked[rows].nnz or counts.further[rows].nnz:
        alternatives += [{"links": 0.4}, {"links": 0.0}]
    if (counts.own[rows] != counts.untagged[rows]).nnz:
        alternatives.append({"tags": False})
    if trial.group_sizes.max() > 1:
        alternatives.append({"site_discount": 0.0})
    if not alternatives:
        return best
    least = trial.losses(best)
    for change in alternatives:
        losses = trial.losses(candidate := replace(best, **change))
        gains = least - losses
        if gains.mean() > LEAST_GAIN * gains.std() / len(gains) ** 0.5:
            best, least = candidate, losses
    return best


class _Trial:
    def __init__(self, corpus: ExampleMatrix, rows: Indices) -> None:
        self._corpus, self._rows = corpus, rows
        paths = [corpus.paths[row] for row in rows]
        self._tree = Tree(path for each in paths for path in each)
        self._members = self._tree.mark_categories(paths).toarray()
        self._nodes = self._tree.mark_nodes(paths).toarray()
        self._grams: dict[tuple[float, bool], Floats] = {}
        self.group_sizes = site_group_sizes(corpus.sites[rows], paths)

    def losses(self, emphasis: Emphasis) -> Floats:
        """Each page's cross-entropy, at the temperature that suits the scores best."""
        scores = (self._tree.category_lineages @ self._held_out(emphasis).T).T

        def losses_at(sharpness: float) -> Floats:
            return np.asarray(-(self._members * log_softmax(sharpness * scores, axis=1)).sum(axis=1))

        found = minimize_scalar(lambda at: losses_at(at).sum(), bounds=(0, 40), options={"xatol": 0.05})
        return losses_at(found.x)

    def _held_out(self, emphasis: Emphasis) -> Floats:
        gram, slack = self._gram(emphasis), PENALTY * self.group_sizes**emphasis.site_discount
        scores, folds = np.zeros_like(self._nodes), self._corpus.folds[self._rows]
        for fold in range(FOLDS):
            seen = np.flatnonzero(folds != fold)
            columns = gram.take(seen, axis=1)
            system = columns[seen]
            system[np.diag_indices(len(seen))] += slack[seen]
            # It is symmetric, and its transpose is in the order that LAPACK works on in place.
            dual = cho_solve(cho_factor(system.T, lower=True, overwrite_a=True), self._nodes[seen])
            scores[folds == fold] = columns[folds == fold] @ dual
        return np.asarray(scores)

    def _gram(self, emphasis: Emphasis) -> Floats:
        if (key := (emphasis.links, emphasis.tags)) not in self._grams:
            vectors = self._corpus.under(emphasis).batch(self._rows).features
            self._grams[key] = Multiplier(vectors.T.tocsr()).product(vectors)
        return self._grams[key]
