"""The plugin. It has thresholds of its own, so it chooses a page's categories in place of the host."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Self

import msgspec
import numpy as np

from classifiers.arrays import Floats, PackedSparse, pack, row_sums, unpack
from classifiers.batch import Batch
from classifiers.centroid.descent import descend, measure_precisions
from classifiers.centroid.thresholds import HeldOutScores, Thresholds, fit_thresholds, relative_to_best
from classifiers.centroid.vectors import Centroids, Similarity, Weighting, weigh
from classifiers.documents import CategoryPath, Guess
from classifiers.plugin import Classifier, Options, TrainingSet
from classifiers.siblings import Siblings
from classifiers.tree import Tree


class CentroidOptions(Options, frozen=True):
    similarity: Similarity = "cosine"
    beta: Annotated[float, msgspec.Meta(ge=0.01, le=100)] = 1.0
    """Above 1, fitted thresholds favour recall; below 1, precision."""
    thresholds: Thresholds = "relative"
    """One share of the best sibling's similarity; or a similarity for the tree, each parent or each category."""
    threshold: Annotated[float, msgspec.Meta(ge=-100, le=100)] | None = None
    """One similarity for the whole tree, in place of fitted thresholds."""
    weighting: Weighting = "tf_idf"
    """Whether a page is read as its TF-IDF vector, or as the thesis's raw counts."""


class _Saved(msgspec.Struct, frozen=True):
    similarity: Similarity
    weights: PackedSparse
    thresholds: bytes
    precisions: bytes
    # The defaults describe a model of 0.1.0, which saved neither.
    weighting: Weighting = "counts"
    relative: bool = False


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
    weighting: Weighting
    relative: bool
    """Whether the thresholds are shares of the best sibling's similarity."""

    @classmethod
    def train(cls, examples: TrainingSet, options: CentroidOptions) -> Self:
        siblings, counts = Siblings(examples.tree), weigh(examples.pages, options.weighting)
        members = siblings.mark(examples.paths)
        trial = HeldOutScores.run(siblings, members, counts, examples.sites, options.similarity)
        relative = options.threshold is None and options.thresholds == "relative"
        if relative:
            trial = replace(trial, similarities=relative_to_best(trial.similarities, siblings))
        if options.threshold is None:
            thresholds = fit_thresholds(trial, siblings, options.beta, options.thresholds)
        else:
            thresholds = np.full(len(siblings), options.threshold, np.float32)
        precisions = measure_precisions(trial, siblings, thresholds)
        centroids = Centroids.fit(siblings, members, counts)
        return cls(siblings, centroids, options.similarity, thresholds, precisions, options.weighting, relative)

    def _compare(self, pages: Batch) -> Floats:
        return self.centroids.compare(weigh(pages, self.weighting), self.similarity)

    def score(self, pages: Batch) -> Floats:
        """The mean similarity on the way down, standardised by page, since the five differ so in scale."""
        similarities = self._compare(pages).astype(np.float64)
        known, routes = np.isfinite(similarities), self.siblings.routes
        lowest = similarities.min(axis=1, keepdims=True, where=known, initial=1)
        means = np.ascontiguousarray(np.where(known, similarities, lowest) @ routes.T / row_sums(routes))
        centred = means - means.mean(axis=1, keepdims=True)
        return np.asarray(centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-6), np.float32)

    def decide(self, pages: Batch) -> list[list[Guess]]:
        similarities = self._compare(pages)
        if self.relative:
            similarities = relative_to_best(similarities, self.siblings)
        return [self._assign(row) for row in similarities]

    def _assign(self, similarities: Floats) -> list[Guess]:
        stops = descend(self.siblings, similarities, self.thresholds)
        nodes = self.siblings.tree.nodes
        guesses = [Guess(nodes[node], float(self.precisions[node, int(leads)])) for node, leads in stops]
        return sorted(guesses, key=lambda guess: -guess.score)

    def explain(self, page: Batch, path: CategoryPath) -> Mapping[int, float]:
        """Each term's part of the inner product, from which all five similarities follow."""
        vector = self.centroids.page_vectors(weigh(page, self.weighting))
        weights = self.centroids.weights[vector.indices][:, [self.siblings.tree.node_numbers[path]]]
        votes = vector.data * weights.toarray().ravel()
        # Runs of the title's characters count too, but mean nothing to a reader.
        words = np.isin(vector.indices, page.counts.indices)
        return dict(zip(vector.indices[words].tolist(), votes[words].tolist(), strict=True))

    def to_bytes(self) -> bytes:
        weights = PackedSparse.of(self.centroids.weights)
        saved = _Saved(
            self.similarity, weights, pack(self.thresholds), pack(self.precisions), self.weighting, self.relative
        )
        return msgspec.msgpack.encode(saved)

    @classmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        saved, siblings = msgspec.msgpack.decode(data, type=_Saved), Siblings(tree)
        thresholds = unpack(saved.thresholds, len(siblings))
        precisions = unpack(saved.precisions, 2 * len(tree.nodes)).reshape(-1, 2)
        centroids = Centroids(saved.weights.unpack())
        return cls(siblings, centroids, saved.similarity, thresholds, precisions, saved.weighting, saved.relative)
