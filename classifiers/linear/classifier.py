"""The plugin. Ridge, centroid and Bayes weights sit side by side, so scoring is one sparse product."""

from collections.abc import Mapping
from functools import cached_property
from math import ceil
from typing import Annotated, Self

import msgspec
import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Multiplier, PackedSparse, Sparse, pack, row_sums, strongest, unit_rows, unpack
from classifiers.batch import Batch
from classifiers.documents import CategoryPath
from classifiers.linear.profiles import bayes_weights, shared_terms
from classifiers.linear.ridge import fit_ridge
from classifiers.linear.targets import Targets
from classifiers.plugin import Classifier, Options, PseudoExamples, TrainingSet
from classifiers.topics import SavedTopics, Topics, unit_dense_rows
from classifiers.tree import Tree

# Of the weights kept. The others' fall on common terms, so each costs more time in scoring.
RIDGE_SHARE = 0.6
# The weights on the lead come on top of those.
LEAD_SHARE = 0.3
# Keeps a root from being infinitely steep at zero.
ROOT_OFFSET = 0.02
# Each view's weight where calibration starts, and the same where names make up for examples.
VIEWS = {
    "ridge": (3.0, 1.0),
    "parent's ridge": (1.5, 0.0),
    "top ancestor's ridge": (2.0, 0.0),
    "second ancestor's ridge": (2.0, 0.0),
    "centroid": (5.0, 1.0),
    "naive Bayes": (0.2, 0.0),
    "ridge on the lead": (3.0, 1.5),
    "name": (3.0, 3.0),
    "shared terms": (4.0, 1.0),
    "topics": (3.0, 6.0),
    "top ancestor's topics": (1.5, 3.5),
    "name's topics": (1.5, 1.0),
    # The first sign of a category says more than a further one.
    "root of ridge": (4.0, 0.0),
}


class LinearOptions(Options, frozen=True):
    penalty: Annotated[float, msgspec.Meta(ge=0.01, le=1000)] = 0.5
    """Higher gives smaller, more cautious weights."""
    max_weights: Annotated[int, msgspec.Meta(ge=1000)] = 2_400_000
    """Only the strongest are kept, which bounds the model's size and the time to score a page."""


class _Saved(msgspec.Struct, frozen=True):
    weights: PackedSparse
    intercepts: bytes
    bayes_costs: bytes
    lead_weights: PackedSparse | None = None
    name_weights: PackedSparse | None = None
    """Each category's name, and then each one's shared terms."""
    topics: SavedTopics | None = None
    topic_centroids: bytes = b""


class Linear(Classifier[LinearOptions]):
    """The `linear` plugin."""

    options_type = LinearOptions
    reads_topics = True
    is_thread_safe = True
    view_weights = tuple(weight for weight, _ in VIEWS.values())
    pseudo_examples = PseudoExamples(tuple(weight for _, weight in VIEWS.values()), cosine_views=(4, 8))

    def __init__(self, tree: Tree, saved: _Saved, topics: Topics | None = None) -> None:
        """`topics` are the saved ones, where they are still at hand."""
        self._saved, self._targets, categories = saved, Targets(tree), len(tree.categories)
        self._weights = saved.weights.unpack()
        self._intercepts = unpack(saved.intercepts, len(self._targets))
        self._bayes_costs = unpack(saved.bayes_costs, categories)
        self._lead_weights, self._name_weights = (
            part.unpack() if part else sparse.csr_array((self._weights.shape[0], width), dtype=np.float32)
            for part, width in ((saved.lead_weights, categories), (saved.name_weights, 2 * categories))
        )
        self._topics = topics or (Topics.restore(saved.topics) if saved.topics else Topics.none())
        shape = len(self._targets) + categories, self._topics.loadings.shape[1]
        self._topic_centroids = unpack(saved.topic_centroids, shape[0] * shape[1]).reshape(shape)

    @classmethod
    def train(cls, examples: TrainingSet, options: LinearOptions) -> Self:
        targets, categories = Targets(examples.tree), len(examples.tree.categories)
        vectors, members, importance = examples.pages.features, targets.mark(examples.paths), examples.importance
        ridge_limit = ceil(options.max_weights * RIDGE_SHARE / len(targets))
        limit = ceil(options.max_weights * (1 - RIDGE_SHARE) / (2 * categories))
        lead_limit = ceil(options.max_weights * LEAD_SHARE / categories)

        weighted = (members @ sparse.diags_array(importance)).tocsr()
        names = examples.names.features if examples.names else sparse.csr_array((categories, vectors.shape[1]))
        centroids = np.vstack([unit_dense_rows(weighted @ examples.topics.of(vectors)), examples.topics.of(names)])
        names = sparse.vstack([names, shared_terms(vectors, weighted[:categories], limit)])

        # A weight for every term would learn a guessed page by heart, and then be sure of it.
        rows = np.arange(len(importance)) if examples.guessed is None else np.flatnonzero(~examples.guessed)
        vectors, members, importance = vectors[rows], members[:, rows], importance[rows]
        ridge, intercepts = fit_ridge(vectors, members, importance, options.penalty, ridge_limit)
        leads = examples.pages.take(rows).lead_vectors
        lead, _ = fit_ridge(leads, members[:categories], importance, options.penalty, lead_limit)
        sums = members[:categories] @ sparse.diags_array(importance) @ vectors
        bayes, costs = bayes_weights(sums)
        weights = sparse.vstack([ridge, unit_rows(strongest(sums, limit)), strongest(bayes, limit)])
        saved = _Saved(
            weights=_by_term(weights),
            intercepts=pack(intercepts),
            bayes_costs=pack(costs),
            lead_weights=_by_term(lead),
            name_weights=_by_term(names),
            topics=examples.topics.saved,
            topic_centroids=pack(centroids),
        )
        return cls(examples.tree, saved, examples.topics)

    @cached_property
    def _multipliers(self) -> list[Multiplier]:
        return [Multiplier(each) for each in (self._weights, self._lead_weights, self._name_weights)]

    def score(self, pages: Batch) -> Floats:
        vectors, (by_terms, by_lead, by_name) = pages.features, self._multipliers
        products = by_terms.product(vectors)
        ridge, centroid, bayes = np.split(products, np.cumsum([len(self._targets), len(self._bayes_costs)]), 1)
        ridge += self._intercepts
        bayes -= row_sums(vectors)[:, None] * self._bayes_costs
        own, parent, top, second = (ridge.take(view, axis=1) for view in self._targets.views)
        lead = by_lead.product(pages.lead_vectors)
        name, shared = np.split(np.abs(by_name.product(vectors)), 2, axis=1)
        topical = self._topics.of(vectors) @ self._topic_centroids.T
        topics = (topical.take(view, axis=1) for view in self._targets.views[[0, 2]])
        root = np.sqrt(np.maximum(own, 0) + ROOT_OFFSET)
        return np.stack(
            [
                own,
                parent,
                top,
                second,
                centroid,
                bayes,
                lead,
                np.sqrt(name),
                shared,
                *topics,
                topical[:, len(self._targets) :],
                root,
            ]
        )

    def explain(self, page: Batch, path: CategoryPath) -> Mapping[int, float]:
        terms = page.vectors.indices
        weights = self._weights[terms, np.full_like(terms, self._targets.of_node(path))] if len(terms) else 0
        return dict(zip(terms.tolist(), (page.vectors.data * weights).tolist(), strict=True))

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self._saved)

    @classmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        return cls(tree, msgspec.msgpack.decode(data, type=_Saved))


def _by_term(weights: Sparse) -> PackedSparse:
    return PackedSparse.of(weights.T.tocsr())
