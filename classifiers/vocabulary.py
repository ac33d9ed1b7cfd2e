"""The terms that a model knows, and how rare each is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from classifiers.arrays import Floats, Indices, Sparse, unit_rows
from classifiers.counting import Counts


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A column for each term. Column 0 stands for all unknown terms, and stays empty."""

    terms: Sequence[str]
    rarity: Floats
    """Inverse document frequency; 0 for a term that no training page has."""

    @classmethod
    def fit(cls, terms: Sequence[str], counts: Counts, rows: Indices) -> Self:
        holders = counts.presence(rows)
        rarity = np.where(holders > 0, 1 + np.log((1 + len(rows)) / (1 + holders)), 0)
        return cls(terms, rarity.astype(np.float32))

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    def numbers(self, terms: Sequence[str]) -> Iterable[int]:
        return map(self._numbers.get, terms, repeat(0))

    def weigh(self, counts: Sparse) -> Sparse:
        """Unit-length rows of damped counts times rarity."""
        weighted = counts.copy()
        weighted.data = np.log1p(counts.data) * self.rarity[counts.indices]
        weighted.eliminate_zeros()
        return unit_rows(weighted)
