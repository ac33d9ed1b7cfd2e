"""Pages as a plugin reads them, with link context mixed in: page + w1 x linked + w2 x further."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from classifiers.arrays import (
    Flags,
    Floats,
    Indices,
    Sparse,
    row_sizes,
    row_sums,
    runs,
    scale_rows,
    unit_rows,
    with_values,
)
from classifiers.counting import Counts
from classifiers.entry_pages import is_entry_page
from classifiers.vocabulary import Vocabulary

# A text of this many terms has half the say of a very long one, so a splash page leans on its links.
HALF_SAY_TERMS = 50
TITLE_WEIGHT = 0.4
LEAD_TITLE_WEIGHT = 0.7


@dataclass(frozen=True, eq=False)
class Batch:
    """Read-only. Matrices have a row for each page and a column for each of `vocabulary.terms`."""

    _source: Counts
    _rows: Indices
    vocabulary: Vocabulary
    _use_links: bool = True

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, rows: Indices) -> Self:
        return replace(self, _rows=self._rows[rows])

    def singly(self) -> list[Self]:
        return [self.take(row) for row in np.arange(len(self))[:, None]]

    def without_links(self) -> Self:
        return replace(self, _use_links=False)

    def weighed_by(self, vocabulary: Vocabulary) -> Self:
        return replace(self, vocabulary=vocabulary)

    @property
    def urls(self) -> Sequence[str]:
        return [self._source.urls[row] for row in self._rows]

    @property
    def titles(self) -> Sequence[str]:
        return [self._source.titles[row] for row in self._rows]

    @property
    def texts(self) -> Sequence[str]:
        """The start of each page's text, for a plugin that `reads_text`."""
        return [self._source.texts[row] for row in self._rows]

    @property
    def languages(self) -> Sequence[str]:
        return [self._source.languages[row] for row in self._rows]

    @property
    def is_inner(self) -> Flags:
        return np.array([not is_entry_page(url) for url in self.urls], bool)

    @property
    def term_counts(self) -> Indices:
        """How many distinct terms each page has, known or not."""
        return self._source.term_counts[self._rows]

    @cached_property
    def coverage(self) -> Floats:
        """The share of each page's own terms that the model knows; 1 for a page with none."""
        own = self._source.own[self._rows]
        known = row_sums(with_values(own, np.sign(self.vocabulary.rarity[own.indices])))
        return np.asarray((1 + known) / (1 + self.term_counts))

    @cached_property
    def with_links(self) -> Indices:
        """The rows that have link context."""
        rows, pools = self._rows, (self._source.linked, self._source.further)
        sizes = sum(pool.indptr[rows + 1] - pool.indptr[rows] for pool in pools)
        return np.flatnonzero(sizes * self._use_links)

    @cached_property
    def counts(self) -> Sparse:
        """Tag-weighted counts, with no IDF."""
        own, *context = (counts * weight for counts, weight in self._parts(self._rows))
        return sum(context, own)

    @cached_property
    def vectors(self) -> Sparse:
        """TF-IDF of unit length, or empty for a page with no known terms."""
        # In runs, since mixing makes several passing copies.
        pieces = [self._mix(self._rows[run]) for run in runs(len(self), 4096)]
        return pieces[0] if len(pieces) == 1 else sparse.vstack(pieces, format="csr")

    @cached_property
    def title_vectors(self) -> Sparse:
        """The same for short runs of the title's characters, which have columns of their own."""
        return self.vocabulary.weigh(self._source.fragments[self._rows])

    @property
    def features(self) -> Sparse:
        """`vectors` and `title_vectors` together, of unit length."""
        return unit_rows(self.vectors + TITLE_WEIGHT * self.title_vectors)

    @property
    def lead_vectors(self) -> Sparse:
        """Short runs of characters from the title, the text's opening and the address's path, of unit length."""
        return unit_rows(self.vocabulary.weigh(self._source.lead[self._rows]) + LEAD_TITLE_WEIGHT * self.title_vectors)

    def _parts(self, rows: Indices) -> list[tuple[Sparse, float]]:
        source = self._source
        context = zip((source.linked, source.further), source.link_weights, strict=True)
        parts = [(source.own, 1.0), *(context if len(self.with_links) else [])]
        return [(counts[rows], weight) for counts, weight in parts]

    def _mix(self, rows: Indices) -> Sparse:
        parts = [(self.vocabulary.weigh(counts), weight) for counts, weight in self._parts(rows)]
        if len(parts) == 1:
            return parts[0][0]
        own, *context = (
            scale_rows(part, weight * row_sizes(part) / (row_sizes(part) + HALF_SAY_TERMS)) for part, weight in parts
        )
        return unit_rows(sum(context, own))
