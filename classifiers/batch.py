"""Pages as a plugin reads them, with link context mixed in: page + w1 x linked + w2 x further."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from classifiers.arrays import Floats, Indices, Sparse, row_sums, scale_rows, unit_rows
from classifiers.counting import Counts
from classifiers.vocabulary import Vocabulary

LINKED_WEIGHT = 1.0
FURTHER_WEIGHT = 0.5
# A page with this many distinct terms has half the say of a very long one.
HALF_SAY_TERMS = 20


class Batch:
    """Read-only. Matrices have a row for each page and a column for each of `vocabulary.terms`."""

    def __init__(self, source: Counts, vocabulary: Vocabulary) -> None:
        self._source = source
        self.vocabulary = vocabulary
        self.urls: Sequence[str] = source.urls
        self.titles: Sequence[str] = source.titles
        self.texts: Sequence[str] = source.texts

    def __len__(self) -> int:
        return len(self.urls)

    def take(self, rows: Indices) -> "Batch":
        return Batch(self._source.take(rows), self.vocabulary)

    @cached_property
    def vectors(self) -> Sparse:
        """Unit-length TF-IDF."""
        own, linked, further = self._source.own, self._source.linked, self._source.further
        weigh = self.vocabulary.weigh
        if not (linked.nnz or further.nnz):
            return weigh(own)
        parts = [scale_rows(weigh(part), weight * _say(part)) for part, weight in self._parts()]
        return unit_rows(parts[0] + parts[1] + parts[2])

    def _parts(self) -> list[tuple[Sparse, float]]:
        source = self._source
        return [(source.own, 1.0), (source.linked, LINKED_WEIGHT), (source.further, FURTHER_WEIGHT)]

    @property
    def has_terms(self) -> Indices:
        return np.flatnonzero(row_sums(self.vectors) > 0)


def _say(counts: Sparse) -> Floats:
    sizes = np.diff(counts.indptr)
    return np.asarray(sizes / (sizes + HALF_SAY_TERMS))
