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
    spared: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Outliers:
    vocabulary: Vocabulary
    """The model's terms with a rarity of its own, since the telling ones are in no example."""
    weights: Floats
    threshold: float
    spared: tuple[int, ...] = ()
    """The categories with no examples, whose pages are all unlike the labelled ones."""

    def among(self, pages: Batch) -> Flags:
        return np.asarray(pages.weighed_by(self.vocabulary).features @ self.weights > self.threshold)

    def saved(self) -> SavedOutliers:
        return SavedOutliers(pack(self.vocabulary.rarity), pack(self.weights), self.threshold, self.spared)

    @classmethod
    def restore(cls, saved: SavedOutliers, vocabulary: Vocabulary) -> Self:
        rarity, weights = (unpack(part, len(vocabulary)) for part in (saved.rarity, saved.weights))
        return cls(Vocabulary(vocabulary.terms, rarity), weights, saved.threshold, saved.spared)
