"""From a plugin's scores to the probability of each node of the tree."""

from typing import Self

import msgspec
import numpy as np

from classifiers.arrays import Floats, Sparse
from classifiers.batch import Batch
from classifiers.evidence import Evidence
from classifiers.multi_label import MultiLabelScaling, logistic, signs_of
from classifiers.novelty import NoveltyThresholds
from classifiers.tree import Tree

RULED_OUT = -1e4


class SoftmaxWeights(msgspec.Struct, frozen=True):
    """A softmax over the categories, of a weighted sum of the views and of each category's log size."""

    view_weights: tuple[float, ...]
    size_weight: float = 0.0
    half_trust_terms: float = 3.0
    """Scores count half on a page with this many known terms: a vector of two words has unit length too."""

    def trust(self, evidence: Evidence) -> Floats:
        return 1 / (1 + self.half_trust_terms / np.maximum(evidence.known_terms, 1))[:, None]

    def scores(self, evidence: Evidence) -> Floats:
        return np.asarray(evidence.total(self.view_weights) * self.trust(evidence))

    def shares(self, evidence: Evidence) -> Floats:
        sizes = evidence.category_sizes
        logits = self.scores(evidence)
        logits += np.where(sizes > 0, self.size_weight * np.log(np.maximum(sizes, 1)), RULED_OUT)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class BetaCorrection(msgspec.Struct, frozen=True):
    """Beta calibration (Kull and others, 2017). A softmax is too sure of its surest pages, and not of the middling."""

    slopes: tuple[float, float]
    offset: float

    @staticmethod
    def signs(probabilities: Floats) -> Floats:
        return np.stack([np.log(np.maximum(probabilities, 1e-30)), -np.log(np.maximum(1 - probabilities, 1e-4))])

    def apply(self, probabilities: Floats) -> Floats:
        return logistic(self.slopes, self.offset, self.signs(probabilities))


class Calibration(msgspec.Struct, frozen=True):
    """Link context changes how scores are spread, so pages with and without it are calibrated apart."""

    alone: SoftmaxWeights
    with_links: SoftmaxWeights
    stretch: MultiLabelScaling | None = None
    """Only for a directory that files some pages in several categories."""
    floors: NoveltyThresholds | None = None
    """For "none of these"; only where enough pages of other sites were held out."""
    inner: tuple[SoftmaxWeights, SoftmaxWeights] | None = None
    """The first two again for inner pages, where labelled sites have some."""
    correction: BetaCorrection | None = None

    @classmethod
    def unfitted(cls, view_weights: tuple[float, ...]) -> Self:
        return cls(SoftmaxWeights(view_weights), SoftmaxWeights(view_weights))

    def shares(self, evidence: Evidence, pages: Batch) -> Floats:
        """A row for each page and a column for each category. A row adds up to one."""
        kinds = np.zeros(len(pages), np.int64)
        kinds[pages.with_links] = 1
        if self.inner:
            kinds += 2 * pages.is_inner
        blends = (self.alone, self.with_links, *(self.inner or ()))
        shares = np.empty(evidence.views.shape[1:], np.float32)
        for kind in np.unique(kinds):
            shares[kinds == kind] = blends[kind].shares(evidence)[kinds == kind]
        return shares

    def rough(self, shares: Floats, evidence: Evidence, companions: Sparse, tree: Tree) -> Floats:
        """From the categories' shares, each node's probability before correction. These decide what is accepted."""
        return self.stretch.apply(signs_of(shares, evidence, companions, tree)) if self.stretch else tree.sum_up(shares)

    def corrected(self, rough: Floats) -> Floats:
        return self.correction.apply(rough) if self.correction else rough
