"""The plugin. It has thresholds of its own, so it chooses a page's categories in place of the host."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import msgspec
import numpy as np

from classifiers.arrays import Floats, PackedSparse, pack, row_sums, unpack
from classifiers.batch import Batch
from classifiers.centroid.descent import descend, measure_precisions
from classifiers.centroid.thresholds import HeldOutScores, fit_thresholds
from classifiers.centroid.vectors import Centroids, Similarity
from classifiers.documents import CategoryPath, Guess
from classifiers.plugin import Classifier, Options, TrainingSet
from classifiers.siblings import Siblings
from classifiers.tree import Tree


class CentroidOptions(Options, frozen=True):
    similarity: Similarity = "cosine"
    beta: Annotated[float, msgspec.Meta(ge=0.01, le=100)] = 1.0
    """Above 1, fitted thresholds favour recall; below 1, precision."""
    thresholds: Literal["per_category", "shared"] = "per_category"
    """Whether to fit a threshold for each category, or one for the whole tree."""
    threshold: Annotated[float, msgspec.Meta(ge=-100, le=100)] | None = None
    """One threshold for the whole tree, in place of fitted ones."""


class _Saved(msgspec.Struct, frozen=True):
    similarity: Similarity
    weights: PackedSparse
    thresholds: bytes
    precisions: bytes


@dataclass(frozen=True, eq=False, repr=False)
class Centroid(Classifier[CentroidOptions]):
    """The `centroid` plugin."""

    options_type = CentroidOptions
    view_weights = (2.0,)

    siblings: Siblings
    centroids: Centroids
    similarity: Similarity
    thresholds: Floats
    precisions: Floats

    @classmethod
    def train(cls, examples: TrainingSet, options: CentroidOptions) -> Self:
        siblings, counts = Siblings(examples.tree), examples.pages.counts
        members = siblings.mark(examples.paths)
        trial = HeldOutScores.run(siblings, members, counts, examples.sites, options.similarity)
        if options.threshold is None:
            thresholds = fit_thresholds(trial, siblings, options.beta, shared=options.thresholds == "shared")
        else:
            thresholds = np.full(len(siblings), options.threshold, np.float32)
        precisions = measure_precisions(trial, siblings, thresholds)
        return cls(siblings, Centroids.fit(siblings, members, counts), options.similarity, thresholds, precisions)

    def score(self, pages: Batch) -> Floats:
        """The mean similarity on the way down, standardised by page, since the five differ so in scale."""
        similarities = self.centroids.compare(pages.counts, self.similarity).astype(np.float64)
        known, routes = np.isfinite(similarities), self.siblings.routes
        lowest = similarities.min(axis=1, keepdims=True, where=known, initial=1)
        means = np.ascontiguousarray(np.where(known, similarities, lowest) @ routes.T / row_sums(routes))
        centred = means - means.mean(axis=1, keepdims=True)
        return np.asarray(centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-6), np.float32)

    def decide(self, pages: Batch) -> list[list[Guess]]:
        return [self._assign(row) for row in self.centroids.compare(pages.counts, self.similarity)]

    def _assign(self, similarities: Floats) -> list[Guess]:
        stops = descend(self.siblings, similarities, self.thresholds)
        nodes = self.siblings.tree.nodes
        guesses = [Guess(nodes[node], float(self.precisions[node, int(leads)])) for node, leads in stops]
        return sorted(guesses, key=lambda guess: -guess.score)

    def explain(self, page: Batch, path: CategoryPath) -> Mapping[int, float]:
        """Each term's part of the inner product, from which all five similarities follow."""
        vector = self.centroids.page_vectors(page.counts)
        weights = self.centroids.weights[vector.indices][:, [self.siblings.tree.node_numbers[path]]]
        return dict(zip(vector.indices.tolist(), (vector.data * weights.toarray().ravel()).tolist(), strict=True))

    def to_bytes(self) -> bytes:
        weights = PackedSparse.of(self.centroids.weights)
        return msgspec.msgpack.encode(_Saved(self.similarity, weights, pack(self.thresholds), pack(self.precisions)))

    @classmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        saved, siblings = msgspec.msgpack.decode(data, type=_Saved), Siblings(tree)
        thresholds = unpack(saved.thresholds, len(siblings))
        precisions = unpack(saved.precisions, 2 * len(tree.nodes)).reshape(-1, 2)
        return cls(siblings, Centroids(saved.weights.unpack()), saved.similarity, thresholds, precisions)
