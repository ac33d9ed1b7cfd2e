"""How likely a link is to lead to the category, learnt from the pages read so far."""

from array import array
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

# Chosen on other categories than those that docs/reference/measurements.md reports.
_PRIOR = 0.05
_HUB_WEIGHT, _OWN_WEIGHT = 1.5, 2.0
_HUB_SMOOTHING, _WORD_SMOOTHING = 1.0, 0.3
# Not tuned: that corpus has a host for each page.
_PLACE_SMOOTHING = 3.0


def _log_odds(relevant: Values, seen: Values, smoothing: float) -> Values:
    """Of a share that is drawn towards the prior, less the prior's own."""
    return np.log((relevant / _PRIOR + smoothing) / (np.maximum(seen - relevant, 0) / (1 - _PRIOR) + smoothing))


def _sums(groups: "array[int]", values: Values, size: int) -> Values:
    return np.bincount(groups, values, size).astype(float)


class _Features:
    """The mean relevance of the pages that have each feature, and which features each link has."""

    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._numbers: dict[str, int] = {}
        self._seen, self._relevant = array("d"), array("d")
        self._links, self._features = array("q"), array("q")

    def observe(self, weights: Mapping[str, float], relevance: float) -> None:
        for feature, weight in weights.items():
            number = self._number(feature)
            self._seen[number] += weight
            self._relevant[number] += weight * relevance

    def describe(self, link: int, features: Iterable[str]) -> None:
        for feature in features:
            self._links.append(link)
            self._features.append(self._number(feature))

    def mean_and_best(self, size: int) -> tuple[Values, Values]:
        """For each link, over those of its features that some page has had; 0 where there are none."""
        seen = np.array(self._seen)
        odds = _log_odds(np.array(self._relevant), seen, self._smoothing)[np.array(self._features)]
        is_known = seen[np.array(self._features)] > 0
        known, best = _sums(self._links, is_known * 1.0, size), np.full(size, -np.inf)
        np.maximum.at(best, np.array(self._links)[is_known], odds[is_known])
        return _sums(self._links, odds, size) / np.maximum(known, 1), np.where(known, best, 0)

    def _number(self, feature: str) -> int:
        if (number := self._numbers.setdefault(feature, len(self._numbers))) == len(self._seen):
            self._seen.append(0)
            self._relevant.append(0)
        return number


class LinkScores:
    """Adds up the log odds from the pages that point to a link, from its words, and from its site and folder."""

    def __init__(self) -> None:
        self._words, self._places = _Features(_WORD_SMOOTHING), _Features(_PLACE_SMOOTHING)
        self._numbers: dict[str, int] = {}
        self._keys: list[str] = []
        self._relevance, self._is_read, self._is_open = array("d"), array("d"), bytearray()
        self._sources, self._targets = array("q"), array("q")

    def learn(
        self, key: str, relevance: float, terms: Mapping[str, float], places: Iterable[str], links: Iterable[str]
    ) -> None:
        """From one page: its probability of belonging, its terms' weights, where it is, and its links' keys."""
        weights = np.log1p(np.fromiter(terms.values(), float))
        weights /= np.linalg.norm(weights) or 1
        self._words.observe(dict(zip(terms, weights.tolist(), strict=True)), relevance)
        self._places.observe(dict.fromkeys(places, 1.0), relevance)
        page = self._number(key)
        self._relevance[page], self._is_read[page] = relevance, 1
        for link in links:
            self._sources.append(page)
            self._targets.append(self._number(link))

    def open(self, key: str, places: Iterable[str]) -> None:
        """Let `best` offer the link."""
        number = self._number(key)
        self._is_open[number] = True
        self._places.describe(number, places)

    def describe(self, key: str, words: Iterable[str]) -> None:
        self._words.describe(self._numbers[key], words)

    def close(self, key: str) -> None:
        self._is_open[self._numbers[key]] = False

    def best(self, count: int) -> list[str]:
        """The keys of the most promising open links, best first."""
        size, numbers = len(self._keys), np.flatnonzero(self._is_open)
        if not len(numbers):
            return []
        scores = _HUB_WEIGHT * self._from_hubs(size) + self._places.mean_and_best(size)[0]
        costs = -(scores + np.add(*self._words.mean_and_best(size)))[numbers]
        top = np.flatnonzero(costs <= np.partition(costs, last := min(count, len(costs)) - 1)[last])
        return [self._keys[number] for number in numbers[top[np.argsort(costs[top], kind="stable")][:count]]]

    def _from_hubs(self, size: int) -> Values:
        """A page is a good hub if it belongs, and so do those of its links that have been read."""
        relevance, is_read, targets = np.array(self._relevance), np.array(self._is_read), np.array(self._targets)
        hubs = _OWN_WEIGHT * relevance + _sums(self._sources, relevance[targets], size)
        hubs /= _OWN_WEIGHT + _sums(self._sources, is_read[targets], size)
        parents = np.bincount(targets, minlength=size).astype(float)
        return _log_odds(_sums(self._targets, hubs[np.array(self._sources)], size), parents, _HUB_SMOOTHING)

    def _number(self, key: str) -> int:
        if (number := self._numbers.setdefault(key, len(self._keys))) == len(self._keys):
            self._keys.append(key)
            self._relevance.append(0)
            self._is_read.append(0)
            self._is_open.append(False)
        return number
