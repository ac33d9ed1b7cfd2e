"""Ids and splits. Published data sets depend on these hashes, so they must never change."""

import hashlib
import math
import re
from dataclasses import dataclass

from classifiers.errors import ShiwakeError

SPLITS = ("train", "validation", "test")


def page_id(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class SplitRatio:
    train: float = 80
    validation: float = 10
    test: float = 10

    @classmethod
    def parse(cls, text: str) -> "SplitRatio":
        try:
            shares = [float(part) for part in re.split("[,:/]", text)]
        except ValueError:
            shares = []
        if len(shares) != len(SPLITS) or min(shares) < 0 or not 0 < sum(shares) < math.inf:
            raise ShiwakeError(f"--split-ratio takes shares for train, validation and test, as 80,10,10; not {text!r}")
        return cls(*shares)

    def split_of(self, site: str) -> str:
        """Depends on no other site, so a growing corpus moves nothing."""
        fraction = int.from_bytes(hashlib.sha256(site.encode()).digest()[:6]) / 2**48
        place = fraction * (self.train + self.validation + self.test)
        return "train" if place < self.train else "validation" if place < self.train + self.validation else "test"


DEFAULT_RATIO = SplitRatio()
