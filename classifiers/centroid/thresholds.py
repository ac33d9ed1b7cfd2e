"""Thresholds that maximise F-beta, on pages from sites that did not build the centroids."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from classifiers.arrays import Floats, Indices, Sparse
from classifiers.centroid.vectors import Centroids, Similarity
from classifiers.siblings import ROOT, Siblings

Thresholds: TypeAlias = Literal["relative", "shared", "per_parent", "per_category"]
FOLDS = 5
# The same for the relative threshold, which is a single number.
MAX_RELATIVE_CELLS = 2_000_000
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


def relative_to_best(similarities: Floats, siblings: Siblings) -> Floats:
    """Each similarity as a share of its best sibling's; minus infinity where that one matches nothing.

    A page's length and style raise or lower all its similarities together, by more than its subject parts them.
    """
    best = siblings.best_in_group(similarities)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Not a plain ratio, as `euclid` can be negative.
        shares = 1 - (best - similarities) / np.abs(best)
    return np.where(np.isfinite(shares), shares, -np.inf)


def fit_thresholds(trial: HeldOutScores, siblings: Siblings, beta: float, kind: Thresholds) -> Floats:
    """One for each member. Members with no page to try take the threshold that suits the whole tree."""
    if kind == "relative":
        return np.full(len(siblings), _relative_threshold(trial, siblings, beta), np.float32)
    cases = [trial.cases(member, parent) for member, parent in enumerate(siblings.parents)]

    def pooled(members: Indices) -> tuple[Floats, NDArray[np.bool_]]:
        values, wanted = zip(*(cases[member] for member in members), strict=True)
        return np.concatenate(values), np.concatenate(wanted)

    everyone = np.arange(len(siblings))
    thresholds = np.full(len(siblings), best_threshold(*pooled(everyone), beta), np.float32)
    if kind != "shared":
        for members in siblings.groups.values() if kind == "per_parent" else everyone[:, None]:
            values, wanted = pooled(members)
            if wanted.any():
                thresholds[members] = best_threshold(values, wanted, beta)
    return thresholds


def _relative_threshold(trial: HeldOutScores, siblings: Siblings, beta: float) -> float:
    """Judged on the whole descent, since a wrong turn also costs every step taken after it."""
    tried = np.s_[: max(1, MAX_RELATIVE_CELLS // len(siblings)), : len(siblings.tree.nodes)]
    # A page reaches a node if the lowest value on the way there passes.
    lowest = trial.similarities[tried].copy()
    for node, parent in enumerate(siblings.parents[: lowest.shape[1]]):
        if parent != ROOT:
            lowest[:, node] = np.minimum(lowest[:, node], lowest[:, parent])
    reached = np.isfinite(lowest)
    accepted = lowest > best_threshold(lowest[reached], trial.truth[tried][reached], beta)
    # As strict as the trial allows. Halfway across an easy trial's wide gap would let in a vague page's runners-up.
    return float(lowest.min(where=accepted, initial=1)) - 1e-6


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
