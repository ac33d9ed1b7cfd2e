"""Latent topics (latent semantic analysis), which need no labels.

Terms that occur on the same pages share topics, so a few examples speak for pages that have none of their words.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
import numpy as np

from classifiers.arrays import MOST_COLUMNS, Columns, Floats, Indices, Sparse
from classifiers.decomposition import leading_directions

MOST_TOPICS, MOST_TERMS = 150, 20_000
# With fewer pages for each, a topic would describe one page.
PAGES_PER_TOPIC = 8
# Fewer would lump whole categories together.
FEWEST_TOPICS = 5
POWER_ITERATIONS = 3


class SavedTopics(msgspec.Struct, frozen=True):
    columns: bytes
    loadings: bytes
    topics: int


@dataclass(frozen=True, eq=False)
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
        if count < FEWEST_TOPICS:
            return cls.none()
        common = vectors[:, columns]
        variances, directions = leading_directions(common, count, POWER_ITERATIONS)
        kept = variances > 1e-5 * variances[0]
        # Right singular vectors over the roots of their values. That evens out the topics, of which the first few are
        # mostly common words. They are rounded as they will be saved.
        loadings = (common.T @ (directions[:, kept] * variances[kept] ** -0.75).astype(np.float32)).astype(np.float16)
        return cls(columns, np.ascontiguousarray(loadings, np.float32))

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.int32), np.zeros((0, 0), np.float32))

    def of(self, vectors: Sparse) -> Floats:
        """Rows of unit length, or of zeros."""
        return unit_dense_rows(self._known.of(vectors) @ self.loadings)

    @cached_property
    def _known(self) -> Columns:
        return Columns(self.columns)

    @cached_property
    def saved(self) -> SavedTopics:
        parts = self.columns.astype("<i4").tobytes(), self.loadings.astype("<f2").tobytes()
        return SavedTopics(*parts, self.loadings.shape[1])

    @classmethod
    def restore(cls, saved: SavedTopics) -> Self:
        columns = np.frombuffer(saved.columns, "<i4")
        if ((columns < 0) | (columns > MOST_COLUMNS)).any():
            raise ValueError("a topic's term is out of range")
        return cls(columns, np.frombuffer(saved.loadings, "<f2").reshape(len(columns), saved.topics).astype(np.float32))


def unit_dense_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)
