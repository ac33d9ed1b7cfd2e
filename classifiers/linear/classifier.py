"""The plugin. Ridge, centroid and Bayes weights sit side by side, so scoring is one sparse product."""

from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import Annotated, Self

import msgspec
import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, PackedSparse, Sparse, dense_product, pack, row_sums, strongest, unit_rows, unpack
from classifiers.batch import Batch
from classifiers.documents import CategoryPath
from classifiers.linear.profiles import bayes_weights
from classifiers.linear.ridge import fit_ridge
from classifiers.linear.targets import Targets
from classifiers.plugin import Classifier, Options, PseudoExamples, TrainingSet
from classifiers.tree import Tree

# Of the weights kept. The others' fall on common terms, so each costs more time in scoring.
RIDGE_SHARE = 0.6


class LinearOptions(Options, frozen=True):
    penalty: Annotated[float, msgspec.Meta(ge=0.01, le=1000)] = 1.0
    """Higher gives smaller, more cautious weights."""
    max_weights: Annotated[int, msgspec.Meta(ge=1000)] = 2_400_000
    """Only the strongest are kept, which bounds the model's size and the time to score a page."""


class _Saved(msgspec.Struct, frozen=True):
    weights: PackedSparse
    intercepts: bytes
    bayes_costs: bytes


class Linear(Classifier[LinearOptions]):
    """The `linear` plugin."""

    options_type = LinearOptions
    # Ridge for the category, its parent and its top two ancestors; the centroid; naive Bayes.
    view_weights = (5.0, 1.5, 3.0, 2.0, 10.0, 0.4)
    # Naive Bayes is far too sure of the pages that were chosen for it.
    pseudo_examples = PseudoExamples((5.0, 1.5, 3.0, 2.0, 10.0, 0.05), cosine_view=4)

    def __init__(self, targets: Targets, weights: Sparse, intercepts: Floats, bayes_costs: Floats) -> None:
        self._targets = targets
        self._weights = weights
        self._intercepts = intercepts
        self._bayes_costs = bayes_costs

    @classmethod
    def train(cls, examples: TrainingSet, options: LinearOptions) -> Self:
        targets, categories = Targets(examples.tree), len(examples.tree.categories)
        vectors, members, importance = examples.pages.features, targets.mark(examples.paths), _importance(examples)
        ridge_limit = ceil(options.max_weights * RIDGE_SHARE / len(targets))
        limit = ceil(options.max_weights * (1 - RIDGE_SHARE) / (2 * categories))
        ridge, intercepts = fit_ridge(vectors, members, importance, options.penalty, ridge_limit)
        sums = members[:categories] @ sparse.diags_array(importance) @ vectors
        bayes, costs = bayes_weights(sums)
        weights = sparse.vstack([ridge, unit_rows(strongest(sums, limit)), strongest(bayes, limit)])
        return cls(targets, weights.T.tocsr().astype(np.float32), intercepts, costs)

    def score(self, pages: Batch) -> Floats:
        vectors = pages.features
        products = dense_product(vectors, self._weights)
        ridge, centroid, bayes = np.split(products, np.cumsum([len(self._targets), len(self._bayes_costs)]), 1)
        ridge += self._intercepts
        bayes -= row_sums(vectors)[:, None] * self._bayes_costs
        return np.stack([*(ridge.take(view, axis=1) for view in self._targets.views), centroid, bayes])

    def explain(self, page: Batch, path: CategoryPath) -> Mapping[int, float]:
        terms = page.vectors.indices
        weights = self._weights[terms][:, [self._targets.of_node(path)]].toarray().ravel()
        return dict(zip(terms.tolist(), (page.vectors.data * weights).tolist(), strict=True))

    def to_bytes(self) -> bytes:
        saved = _Saved(PackedSparse.of(self._weights), pack(self._intercepts), pack(self._bayes_costs))
        return msgspec.msgpack.encode(saved)

    @classmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        saved, targets = msgspec.msgpack.decode(data, type=_Saved), Targets(tree)
        intercepts = unpack(saved.intercepts, len(targets))
        return cls(targets, saved.weights.unpack(), intercepts, unpack(saved.bayes_costs, len(tree.categories)))


def _importance(examples: TrainingSet) -> Floats:
    """One site's pages in a category are far from independent, so n of them count as the root of n."""
    groups = list(zip(examples.sites.tolist(), map(tuple, examples.paths), strict=True))
    sizes = Counter(groups)
    importance = np.array([sizes[group] ** -0.5 for group in groups], np.float32)
    return importance if examples.weights is None else importance * examples.weights
