"""Masaki's classifier: multinomial naive Bayes, read as each class's share of the posterior."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, count, repeat
from math import exp

import numpy as np

Words = Collection[str]
"""A text's terms, each once: the paper counts a noun once for each page."""


class Bayes:
    """With Laplace's smoothing and equal priors, since the sizes of the classes are ours and say nothing."""

    def __init__(self, classes: Sequence[Sequence[Words]], without: Collection[str] = ()) -> None:
        # Column 0 takes the words that count for nothing.
        self._column_of = defaultdict(count(1).__next__, dict.fromkeys(without, 0))
        used = [np.fromiter(map(self._column_of.__getitem__, chain(*texts)), np.intp) for texts in classes]
        vocabulary = max(self._column_of.values(), default=0)
        counts = np.array([np.bincount(columns, minlength=vocabulary + 1)[1:] for columns in used])
        totals = np.maximum(counts.sum(1, keepdims=True), 1)
        size = totals[0]
        # Every class is scaled to the first one's size: adding 1 would otherwise blur a small class more than a large.
        self._logs = np.pad(np.log((counts * size / totals + 1) / (size + vocabulary)), ((0, 0), (1, 0)))

    def scores(self, words: Words, most_words: float = float("inf")) -> list[float]:
        """log P(x | c) for each class. A longer text counts as `most_words`, or every share would be 0 or 1."""
        columns = np.fromiter(map(self._column_of.get, words, repeat(0)), np.intp, len(words))
        scale = min(1.0, most_words / (int(np.count_nonzero(columns)) or 1))
        return [scale * total for total in self._logs.take(columns, 1).sum(1).tolist()]


def weighted(*parts: tuple[float, Sequence[float]]) -> list[float]:
    """The weighted sum of several texts' scores, class by class."""
    return [sum(each) for each in zip(*([weight * score for score in scores] for weight, scores in parts), strict=True)]


def share(scores: Sequence[float]) -> float:
    """The first class's Score / Sum, from logarithms."""
    top = max(scores)
    return exp(scores[0] - top) / sum(exp(score - top) for score in scores)
