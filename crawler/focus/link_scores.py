"""How likely a link is to lead to the category, learnt from the pages read so far."""

from array import array
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

# Chosen on other categories than those that docs/reference/measurements.md reports.
_PRIOR = 0.05
_PARENT_SMOOTHING, _WORD_SMOOTHING, _PLACE_SMOOTHING = 3.0, 0.3, 3.0
_WORD_WEIGHT, _PLACE_WEIGHT = 2.0, 1.0


class _Evidence:
    """The mean relevance of the pages that have each feature, and which features each link has."""

    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._numbers: dict[str, int] = {}
        self._seen, self._relevant = array("d"), array("d")
        self._links, self._features = array("i"), array("i")

    def observe(self, weights: Mapping[str, float], relevance: float) -> None:
        for feature, weight in weights.items():
            number = self._number(feature)
            self._seen[number] += weight
            self._relevant[number] += weight * relevance

    def describe(self, link: int, features: Iterable[str]) -> None:
        for feature in features:
            self._links.append(link)
            self._features.append(self._number(feature))

    def log_odds(self, links: int) -> NDArray[np.float64]:
        """For each link, the mean over those of its features that have been seen, less the prior's."""
        link, feature = np.asarray(self._links), np.asarray(self._features)
        seen, relevant = np.asarray(self._seen)[feature], np.asarray(self._relevant)[feature]
        odds = (relevant + self._smoothing * _PRIOR) / (seen - relevant + self._smoothing * (1 - _PRIOR))
        total = np.bincount(link, np.log(odds * (1 - _PRIOR) / _PRIOR), links)
        return np.asarray(total / np.maximum(np.bincount(link, seen > 0, links), 1))

    def _number(self, feature: str) -> int:
        if (number := self._numbers.setdefault(feature, len(self._numbers))) == len(self._seen):
            self._seen.append(0)
            self._relevant.append(0)
        return number


class LinkScores:
    """Adds up the log odds from the pages that point to a link, from its words, and from its site and folder."""

    def __init__(self) -> None:
        self._parents = _Evidence(_PARENT_SMOOTHING)
        self._words, self._places = _Evidence(_WORD_SMOOTHING), _Evidence(_PLACE_SMOOTHING)
        self._keys: list[str] = []
        self._is_open = bytearray()

    def learn(self, relevance: float, terms: Mapping[str, float], places: Iterable[str], links: Iterable[str]) -> None:
        """From one page: its probability of belonging, its terms' weights, where it is, and its links' keys."""
        weights = np.log1p(np.fromiter(terms.values(), float))
        weights /= np.linalg.norm(weights) or 1
        self._words.observe(dict(zip(terms, weights.tolist(), strict=True)), relevance)
        self._places.observe(dict.fromkeys(places, 1.0), relevance)
        self._parents.observe(dict.fromkeys(links, 1.0), relevance)

    def add(self, key: str, places: Iterable[str]) -> int:
        """Open a link to be chosen, and give its number."""
        number = len(self._keys)
        self._keys.append(key)
        self._is_open.append(True)
        self._parents.describe(number, [key])
        self._places.describe(number, places)
        return number

    def describe(self, number: int, words: Iterable[str]) -> None:
        self._words.describe(number, words)

    def close(self, number: int) -> None:
        self._is_open[number] = False

    def best(self, count: int) -> list[str]:
        """The keys of the most promising open links, best first."""
        total, numbers = len(self._keys), np.flatnonzero(self._is_open)
        if not len(numbers):
            return []
        scores = self._parents.log_odds(total) + _WORD_WEIGHT * self._words.log_odds(total)
        costs = -(scores + _PLACE_WEIGHT * self._places.log_odds(total))[numbers]
        top = np.flatnonzero(costs <= np.partition(costs, last := min(count, len(costs)) - 1)[last])
        return [self._keys[number] for number in numbers[top[np.argsort(costs[top], kind="stable")][:count]]]
