"""Latent topics (latent semantic analysis), which need no labels.

Terms that occur on the same pages share topics, so a few examples speak for pages that have none of their words.
"""

from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np
from scipy.linalg import qr, svd

from classifiers.arrays import Floats, Indices, Sparse

MOST_TOPICS, MOST_TERMS = 150, 20_000
# With fewer pages for each, a topic would describe one page.
PAGES_PER_TOPIC = 8
SPARE_DIRECTIONS, POWER_ITERATIONS = 10, 2


class SavedTopics(msgspec.Struct, frozen=True):
    columns: bytes
    loadings: bytes
    topics: int


@dataclass(frozen=True, slots=True)
class Topics:
    columns: Indices
    loadings: Floats
    """A row for the term in each of `columns`, and a column for each topic."""

    @classmethod
    def fit(cls, vectors: Sparse) -> Self:
        holders = np.bincount(vectors.indices, minlength=vectors.shape[1])
        commonest = np.argsort(-holders, kind="stable")[:MOST_TERMS]
        columns = np.sort(commonest[holders[commonest] > 1])
        count = min(MOST_TOPICS, vectors.shape[0] // PAGES_PER_TOPIC, len(columns))
        if not count:
            return cls.none()
        strengths, directions = _leading_directions(vectors[:, columns], count)
        kept = strengths > 1e-3 * strengths[0]
        # Dividing evens out the topics: the first few are mostly common words. It is rounded as it will be saved.
        loadings = (directions[kept].T / np.sqrt(strengths[kept])).astype(np.float16)
        return cls(columns, np.ascontiguousarray(loadings, np.float32))

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.int32), np.zeros((0, 0), np.float32))

    def of(self, vectors: Sparse) -> Floats:
        """Rows of unit length, or of zeros."""
        return unit_dense_rows(vectors[:, self.columns] @ self.loadings)

    def saved(self) -> SavedTopics:
        parts = self.columns.astype("<i4").tobytes(), self.loadings.astype("<f2").tobytes()
        return SavedTopics(*parts, self.loadings.shape[1])

    @classmethod
    def restore(cls, saved: SavedTopics) -> Self:
        columns = np.frombuffer(saved.columns, "<i4")
        return cls(columns, np.frombuffer(saved.loadings, "<f2").reshape(len(columns), saved.topics).astype(np.float32))


def unit_dense_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)


def _leading_directions(vectors: Sparse, count: int) -> tuple[Floats, Floats]:
    """Singular values and right vectors by random projection. SciPy's exact `svds` takes several times as long."""
    basis = np.random.default_rng(0).standard_normal((vectors.shape[0], count + SPARE_DIRECTIONS), np.float32)
    for _ in range(POWER_ITERATIONS + 1):
        basis = qr(vectors @ (vectors.T @ basis), mode="economic")[0]
    directions, strengths, _ = svd(vectors.T @ basis, full_matrices=False)
    return strengths[:count], directions.T[:count]
