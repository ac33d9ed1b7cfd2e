"""Multinomial naive Bayes, in which each node's word distribution is smoothed towards its parent's.

    P(t | node) = (count of t + m P(t | parent)) / (count of all terms + m)

A term that a node never saw is its parent's probability times a constant, so the model stays sparse.
"""

from collections.abc import Mapping
from typing import Annotated, Self

import msgspec
import numpy as np

from classifiers.arrays import Floats, PackedSparse, Sparse, pack, row_sizes, row_sums, unpack, with_values
from classifiers.batch import Batch
from classifiers.documents import CategoryPath
from classifiers.plugin import Classifier, Options, TrainingSet
from classifiers.siblings import ROOT, Siblings
from classifiers.tree import Tree


class BayesOptions(Options, frozen=True):
    smoothing: Annotated[float, msgspec.Meta(ge=0.001, le=1000)] = 1.0
    """The parent's say, m, as a count for each term of the vocabulary."""


class _Saved(msgspec.Struct, frozen=True):
    gains: PackedSparse
    costs: bytes


class Bayes(Classifier[BayesOptions]):
    """The `bayes` plugin."""

    options_type = BayesOptions

    def __init__(self, siblings: Siblings, gains: Sparse, costs: Floats) -> None:
        """log P(t | member) - log P(t | parent) is gains[t, member] - costs[member]."""
        self._siblings = siblings
        self._gains = gains
        self._costs = costs
        self._known = (row_sizes(gains) > 0).astype(np.float32)

    @classmethod
    def train(cls, examples: TrainingSet, options: BayesOptions) -> Self:
        siblings, counts = Siblings(examples.tree), examples.pages.counts
        sums = (siblings.mark(examples.paths).T @ counts).tocsr().sorted_indices()
        totals = np.asarray(counts.sum(axis=0), np.float64)
        terms = max(1, int(np.count_nonzero(totals)))
        prior, sizes = options.smoothing * terms, row_sums(sums)
        chances, gains = np.empty(sums.nnz), np.empty(sums.nnz, np.float32)
        root = (totals + 1) / (totals.sum() + terms)
        for member, parent in enumerate(siblings.parents):
            cells = slice(*sums.indptr[member : member + 2])
            if parent == ROOT:
                inherited = root[sums.indices[cells]]
            else:
                # A parent has every term that its child has.
                above = slice(*sums.indptr[parent : parent + 2])
                inherited = chances[above][np.searchsorted(sums.indices[above], sums.indices[cells])]
            chances[cells] = (sums.data[cells] + prior * inherited) / (sizes[member] + prior)
            gains[cells] = np.log1p(sums.data[cells] / (prior * inherited))
        return cls(siblings, with_values(sums, gains).T.tocsr(), np.log1p(sizes / prior).astype(np.float32))

    def score(self, pages: Batch) -> Floats:
        """Log-likelihood ratios against the root, over the square root of the page's length.

        Words are not independent, so a long page would otherwise be sure of itself. The host adds the prior.
        """
        lengths = (pages.counts @ self._known)[:, None]
        steps = (pages.counts @ self._gains).toarray() - lengths * self._costs
        return np.asarray(steps @ self._siblings.routes.T / np.sqrt(np.maximum(lengths, 1)))

    def explain(self, page: Batch, path: CategoryPath) -> Mapping[int, float]:
        tree, terms = self._siblings.tree, page.counts.indices
        route = tree.node_lineages[[tree.node_numbers[path]]].indices
        ratios = row_sums(self._gains[terms][:, route]) - self._costs[route].sum() * self._known[terms]
        return dict(zip(terms.tolist(), (page.counts.data * ratios).tolist(), strict=True))

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(_Saved(PackedSparse.of(self._gains), pack(self._costs)))

    @classmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        saved, siblings = msgspec.msgpack.decode(data, type=_Saved), Siblings(tree)
        return cls(siblings, saved.gains.unpack(), unpack(saved.costs, len(siblings)))
