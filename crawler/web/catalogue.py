"""An index of pages by category for the Browse screen. Labels are derived, so it is built beforehand."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from classifiers.documents import CategoryPath
from crawler.web.jobs import Job
from pipelines.category_paths import is_under
from pipelines.corpus.export_records import stored_entries
from pipelines.corpus.standings import Standing, Standings, save_standings, saved_standings, standings_of
from pipelines.db.contract import Store, StoreError
from pipelines.db.tables import Digest

SOURCES = ("reviewed", "listed", "inherited", "predicted", "none")
Numbers = NDArray[np.intp]
_QUICKLY_READ = 1000


@dataclass(frozen=True)
class Filters:
    category: CategoryPath = ()
    predicted: CategoryPath = ()
    source: str = ""
    language: str = ""
    disagrees: bool = False
    scores: tuple[float, float] = (0.0, math.inf)
    itself: bool = False
    """Only pages in none of the category's subcategories."""

    def admit(self, standing: Standing) -> bool:
        return (
            self.source in ("", _source(standing))
            and self.language in ("", standing.language)
            and (not self.predicted or any(is_under(path, self.predicted) for path in standing.predicted))
            and (not self.disagrees or disagrees(standing.labels, standing.predicted))
            and not (self.itself and any(path[:-1] == self.category for path in _places(standing) if path))
        )


def disagrees(labels: Iterable[CategoryPath], predicted: Iterable[CategoryPath]) -> bool:
    """There are both, and no prediction is a label, or above or below one."""
    pairs = [(label, guess) for label in labels for guess in predicted]
    return bool(pairs) and not any(is_under(label, guess) or is_under(guess, label) for label, guess in pairs)


class Catalogue:
    """Of the pages that an export holds. One without labels stands under its predicted categories."""

    def __init__(self, standings: Standings) -> None:
        self._standings, self.keys, self.left_out = standings, standings.keys, len(standings.left_out)
        self._kinds, self._scores = np.array(standings.kinds, np.intp), np.array(standings.scores)
        self.languages = sorted({each.language for each in standings.distinct} - {""})
        self._judged, self._right = Counter[CategoryPath](), Counter[CategoryPath]()
        groups: defaultdict[CategoryPath, list[Numbers]] = defaultdict(list, {(): [np.zeros(0, np.intp)]})
        by_kind = np.split(np.argsort(self._kinds, kind="stable"), np.cumsum(np.bincount(self._kinds))[:-1])
        for standing, rows in zip(standings.distinct, by_kind, strict=False):
            nodes = _places(standing)
            for node in nodes:
                groups[node].append(rows)
            # The stored, final prediction for such a page is the held-out one.
            if standing.source in ("listed", "reviewed") and not standing.provisional:
                self._judged.update(dict.fromkeys(nodes, len(rows)))
                self._right.update(dict.fromkeys(nodes & _nodes(standing.predicted), len(rows)))
        self.members = {path: np.sort(np.concatenate(rows)) for path, rows in groups.items()}
        self.children: dict[CategoryPath, list[CategoryPath]] = {}
        for path in sorted(self.members)[1:]:
            self.children.setdefault(path[:-1], []).append(path)

    def accuracy(self, path: CategoryPath) -> float | None:
        """The share of its listed and reviewed pages that a model which never saw their site puts in or below it."""
        return self._right[path] / self._judged[path] if self._judged[path] else None

    def select(self, filters: Filters) -> Numbers:
        rows, (low, high) = self.members[filters.category], filters.scores
        admitted = np.array([filters.admit(each) for each in self._standings.distinct], bool)
        return rows.compress(admitted[self._kinds[rows]] & (self._scores[rows] >= low) & (self._scores[rows] <= high))

    def among(self, keys: Iterable[str], filters: Filters) -> list[str]:
        """Those that pass, in the order given. A page that is newer than the catalogue passes if there is no filter."""
        if filters == Filters():
            return [key for key in keys if key not in self._left_out]
        passing = {self.keys[row] for row in self.select(filters).tolist()}
        return [key for key in keys if key in passing]

    def sample(self, path: CategoryPath, size: int) -> list[str]:
        rows = self.members[path]
        return [self.keys[row] for row in np.random.default_rng(0).choice(rows, min(size, len(rows)), replace=False)]

    @cached_property
    def _left_out(self) -> frozenset[str]:
        return frozenset(self._standings.left_out)


def build_catalogue(store: Store, job: Job[Catalogue]) -> Catalogue:
    """Meanwhile the job has the catalogue that was last saved, or else one of the first pages."""
    version, is_large = str(job.version), store.count(Digest, {}) > _QUICKLY_READ
    if is_large and (saved := saved_standings(store)):
        if saved.version == version:
            return Catalogue(saved)
        job.offer(job.result or Catalogue(saved))
    elif is_large and not job.result:
        job.step = f"Only the first {_QUICKLY_READ:,} pages have been read so far."
        job.offer(Catalogue(standings_of(islice(stored_entries(store, refresh=False), _QUICKLY_READ), "")))
    standings = standings_of(stored_entries(store), version)
    if is_large:
        with suppress(StoreError):  # A user who may only read can still browse.
            save_standings(store, standings)
    return Catalogue(standings)


def _source(standing: Standing) -> str:
    return standing.source or ("predicted" if standing.predicted else "none")


def _places(standing: Standing) -> set[CategoryPath]:
    return _nodes(standing.labels if standing.source else standing.predicted)


def _nodes(paths: Iterable[CategoryPath]) -> set[CategoryPath]:
    return {(), *(path[: end + 1] for path in paths for end in range(len(path)))}
