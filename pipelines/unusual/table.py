"""A topic's pages as a sparse table of term counts."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pipelines.db.tables import PageTerms

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


class TermTable:
    """A row is a page, a column a term. A word inside a compound counts towards the compound only."""

    def __init__(self, pages: Sequence[PageTerms]) -> None:
        every = list(chain.from_iterable(page.terms for page in pages))
        self.terms = sorted(set(every))
        self.column_of = {term: column for column, term in enumerate(self.terms)}
        columns = np.fromiter(map(self.column_of.__getitem__, every), np.intp)
        counts = np.fromiter(chain.from_iterable(page.alone for page in pages), np.float64)
        rows = np.repeat(np.arange(len(pages)), [len(page.terms) for page in pages])
        self.size = len(pages)
        self.pages_with: Floats = np.bincount(columns, minlength=len(self.terms)).astype(np.float64)
        """As a search would count them, so inside compounds too."""
        self.rows: Integers = rows[counts > 0]
        self.columns: Integers = columns[counts > 0]
        self.counts: Floats = counts[counts > 0]
        self.starts: Integers = np.searchsorted(self.rows, np.arange(self.size + 1))

    def row(self, number: int) -> tuple[Integers, Floats]:
        cells = slice(self.starts[number], self.starts[number + 1])
        return self.columns[cells], self.counts[cells]
