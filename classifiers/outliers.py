"""A linear score that is high for the kinds of unlabelled page that no category holds."""

from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np

from classifiers.arrays import Flags, Floats, pack, unpack
from classifiers.batch import Batch
from classifiers.vocabulary import Vocabulary


class SavedOutliers(msgspec.Struct, frozen=True):
    rarity: bytes
    weights: bytes
    threshold: float
    sparing: bytes


@dataclass(frozen=True, slots=True)
class Outliers:
    vocabulary: Vocabulary
    """The model's terms with a rarity of its own, since the telling ones are in no example."""
    weights: Floats
    threshold: float
    sparing: Floats
    """For each category, the share at which a page stays in it all the same. Many are unlike a few examples."""

    def among(self, pages: Batch) -> Flags:
        return np.asarray(pages.weighed_by(self.vocabulary).features @ self.weights > self.threshold)

    def spares(self, shares: Floats) -> Flags:
        return np.asarray(shares.max(axis=1) >= self.sparing[shares.argmax(axis=1)])

    def saved(self) -> SavedOutliers:
        return SavedOutliers(pack(self.vocabulary.rarity), pack(self.weights), self.threshold, pack(self.sparing))

    @classmethod
    def restore(cls, saved: SavedOutliers, vocabulary: Vocabulary, categories: int) -> Self:
        rarity, weights = (unpack(part, len(vocabulary)) for part in (saved.rarity, saved.weights))
        return cls(Vocabulary(vocabulary.terms, rarity), weights, saved.threshold, unpack(saved.sparing, categories))
