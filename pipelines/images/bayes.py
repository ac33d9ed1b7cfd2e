"""Masaki's classifier: multinomial naive Bayes, read as each class's share of the posterior."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import exp, log

Bag = Mapping[str, float]


class Bayes:
    """With Laplace's smoothing and equal priors, since the sizes of the classes are ours and say nothing."""

    def __init__(self, classes: Sequence[Sequence[Bag]], without: Collection[str] = ()) -> None:
        counts: list[Counter[str]] = [Counter() for _ in classes]
        for counted, bags in zip(counts, classes, strict=True):
            for bag in bags:
                counted.update(bag)
        vocabulary = set[str]().union(*counts).difference(without)
        totals = [sum(count for term, count in counted.items() if term in vocabulary) or 1 for counted in counts]
        size = totals[0]
        # Every class is scaled to the first one's size: adding 1 would otherwise blur a small class more than a large.
        self._classes = [
            {term: log((counted.get(term, 0) * size / total + 1) / (size + len(vocabulary))) for term in vocabulary}
            for counted, total in zip(counts, totals, strict=True)
        ]

    def scores(self, bag: Bag, most_words: float = float("inf")) -> list[float]:
        """log P(x | c) for each class. A longer text counts as `most_words`, or every share would be 0 or 1."""
        known = [(term, count) for term, count in bag.items() if term in self._classes[0]]
        scale = min(1.0, most_words / (sum(count for _, count in known) or 1))
        return [scale * sum([count * logs[term] for term, count in known]) for logs in self._classes]


def weighted(*parts: tuple[float, Sequence[float]]) -> list[float]:
    """The weighted sum of several texts' scores, class by class."""
    return [sum(each) for each in zip(*([weight * score for score in scores] for weight, scores in parts), strict=True)]


def share(scores: Sequence[float]) -> float:
    """The first class's Score / Sum, from logarithms."""
    top = max(scores)
    return exp(scores[0] - top) / sum(exp(score - top) for score in scores)
