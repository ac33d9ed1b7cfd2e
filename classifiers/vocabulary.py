"""The terms that a model knows, and how rare each is."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from classifiers.arrays import Floats, Indices, Sparse, unit_rows, with_values


class Vocabulary:
    """A column for each term. Column 0 is a stand-in for all unknown terms, and weighs nothing."""

    def __init__(self, terms: Sequence[str], rarity: Floats) -> None:
        self.terms = terms
        self.rarity = rarity
        self._numbers = dict(zip(terms[1:], range(1, len(terms)), strict=True))

    def __len__(self) -> int:
        return len(self.terms)

    def numbers(self, terms: Sequence[str]) -> Iterable[int]:
        return map(self._numbers.get, terms, repeat(0))

    def weigh(self, counts: Sparse) -> Sparse:
        """Unit-length rows of damped counts times IDF."""
        return unit_rows(with_values(counts, np.log1p(counts.data) * self.rarity[counts.indices]))


def inverse_frequency(holders: Indices, total: int) -> Floats:
    rarity: Floats = (1 + np.log((1 + total) / (1 + holders))).astype(np.float32)
    rarity[0] = 0
    return rarity
