"""Floors under the scores of a page that belongs in the tree. Probabilities will not do, since they add up to one."""

from collections.abc import Sequence
from math import inf
from typing import Self

import msgspec
import numpy as np

from classifiers.arrays import Flags, Floats
from classifiers.evidence import Evidence

# The share of held-out pages under the floor. It is lower where unlabelled pages have shown what there is to refuse.
LOST_SHARE, LOST_SHARE_IF_SHOWN = 0.03, 0.01
# With fewer, even the lowest score seen would turn away more than one page in thirty.
MIN_PAGES = 30
# Of the typical page's lead. Where every page is clear, the least clear is not refused.
LEAD_SHARE = 2 / 3
FAMILIAR_QUANTILE = 0.9
# A page that is less like every category than this matches none, where nothing better is known.
LEAST_COSINE = 0.05


class NoveltyThresholds(msgspec.Struct, frozen=True):
    """A page is in no category if it is under all three."""

    view_weights: tuple[float, ...]
    best_score: float
    lead: float
    """Of the best score over the mean."""
    coverage: float
    """It spares a short text in familiar words, whose scores are all low."""

    @classmethod
    def fit(
        cls, kinds: Sequence[Sequence[Evidence]], view_weights: tuple[float, ...], lost_share: float
    ) -> Self | None:
        """The lowest floors that any kind of held-out page needs; None if there are too few pages to say."""
        floors = []
        for kind in kinds:
            if sum(len(evidence.coverage) for evidence in kind) >= MIN_PAGES:
                _, lead, coverage = np.hstack([_signs(evidence, view_weights) for evidence in kind])
                lowest = min(np.quantile(lead, lost_share, method="lower"), LEAD_SHARE * np.median(lead))
                floors.append([lowest, np.quantile(coverage, FAMILIAR_QUANTILE)])
        return cls(view_weights, inf, *np.min(floors, axis=0).tolist()) if floors else None

    @classmethod
    def on_cosine(cls, chosen: Sequence[int], views: int) -> Self:
        """A fixed floor under the sum of some views of cosines, for a model with too few examples to fit any."""
        return cls(tuple(float(each in chosen) for each in range(views)), LEAST_COSINE, inf, inf)

    def foreign(self, evidence: Evidence) -> Flags:
        best, lead, coverage = _signs(evidence, self.view_weights)
        return np.asarray((best < self.best_score) & (lead < self.lead) & (coverage < self.coverage))


def _signs(evidence: Evidence, view_weights: tuple[float, ...]) -> Floats:
    scores = evidence.total(view_weights)[:, evidence.category_sizes > 0]
    best = scores.max(axis=1)
    return np.stack([best, best - scores.mean(axis=1), evidence.coverage])
