"""Thresholds that maximise F-beta, on pages from sites that did not build the centroids."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifiers.arrays import Floats, Indices, Sparse
from classifiers.centroid.vectors import Centroids, Similarity
from classifiers.siblings import ROOT, Siblings

FOLDS = 5
# Pages times members. Beyond this, a random sample of the pages is tried.
MAX_CELLS = 20_000_000


@dataclass(frozen=True, slots=True)
class HeldOutScores:
    """A row for each page and a column for each member."""

    similarities: Floats
    truth: NDArray[np.bool_]

    @classmethod
    def run(cls, siblings: Siblings, members: Sparse, counts: Sparse, sites: Indices, similarity: Similarity) -> Self:
        rows = np.random.default_rng(0).permutation(len(sites))[: MAX_CELLS // len(siblings)]
        folds = np.unique(sites, return_inverse=True)[1] % FOLDS
        values, truth = np.empty((len(rows), len(siblings)), np.float32), members[rows].astype(bool).toarray()
        for fold in np.unique(folds[rows]):
            seen, hidden = np.flatnonzero(folds != fold), folds[rows] == fold
            centroids = Centroids.fit(siblings, members[seen], counts[seen])
            values[hidden] = centroids.compare(counts[rows[hidden]], similarity)
        if not (values[truth] > -np.inf).any():
            # No category has a second site, so the only pages to try are those that built the centroids.
            return cls(Centroids.fit(siblings, members, counts).compare(counts[rows], similarity), truth)
        return cls(values, truth)

    def cases(self, member: int, parent: int) -> tuple[Floats, NDArray[np.bool_]]:
        """The similarities to a member of the pages in its parent's branch, and which of them are its own."""
        rows = np.isfinite(self.similarities[:, member]) & (True if parent == ROOT else self.truth[:, parent])
        return self.similarities[rows, member], self.truth[rows, member]


def fit_thresholds(trial: HeldOutScores, siblings: Siblings, beta: float, shared: bool) -> Floats:
    """One for each member. A member with no page to try takes the threshold that suits the whole tree."""
    cases = [trial.cases(member, parent) for member, parent in enumerate(siblings.parents)]
    all_values, all_wanted = (np.concatenate(parts) for parts in zip(*cases, strict=True))
    overall = best_threshold(all_values, all_wanted, beta)
    chosen = [overall if shared or not wanted.any() else best_threshold(each, wanted, beta) for each, wanted in cases]
    return np.array(chosen, np.float32)


def best_threshold(values: Floats, wanted: NDArray[np.bool_], beta: float) -> float:
    """Halfway between the last value to accept and the first to refuse; minus infinity to accept all."""
    if not len(values):
        return -np.inf
    order = np.argsort(-values)
    ranked = np.append(values[order], -np.inf)
    # (1 + b²)PR / (b²P + R), without its constant factor.
    quality = np.cumsum(wanted[order]) / (beta**2 * wanted.sum() + np.arange(1, len(values) + 1))
    last = np.argmax(np.where(ranked[:-1] > ranked[1:], quality, -1))
    return float(ranked[last] + ranked[last + 1]) / 2
