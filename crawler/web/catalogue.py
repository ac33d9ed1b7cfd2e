"""An index of pages by category for the Browse screen. Labels are derived, so it is built beforehand."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from classifiers.documents import CategoryPath
from pipelines.db.contract import Store
from pipelines.db.tables import Event, Page, PageVector, Prediction
from pipelines.duplicates import Originals
from pipelines.labels.page_labels import Labels

SOURCES = ("reviewed", "listed", "inherited", "predicted", "none")
Numbers = NDArray[np.intp]
_BACKGROUND_PAGES = 1000


@dataclass
class Catalogue:
    """Of the pages that an export holds. One without labels stands under its predicted categories."""

    numbers: dict[str, int] = field(default_factory=dict)
    keys: list[str] = field(default_factory=list)
    facts: dict[str, NDArray[np.generic]] = field(default_factory=dict)
    languages: list[str] = field(default_factory=list)
    members: dict[CategoryPath, Numbers] = field(default_factory=dict)
    children: dict[CategoryPath, list[CategoryPath]] = field(default_factory=dict)
    judged: Counter[CategoryPath] = field(default_factory=Counter)
    right: Counter[CategoryPath] = field(default_factory=Counter)
    background: Counter[str] = field(default_factory=Counter)
    """How many of `sampled` pages have each term."""
    sampled: int = 0
    left_out: int = 0
    changes: dict[tuple[int, str], int] = field(default_factory=dict)

    def accuracy(self, path: CategoryPath) -> float | None:
        """The share of its listed and reviewed pages that a model which never saw their site puts in or below it."""
        return self.right[path] / self.judged[path] if self.judged[path] else None

    def select(self, path: CategoryPath, source: str, language: str, low: float, high: float) -> Numbers:
        rows = self.members[path]
        scores = self.facts["score"][rows].astype(float)
        rows = rows[(scores >= low) & (scores <= high)]
        if source:
            rows = rows[self.facts["source"][rows] == SOURCES.index(source)]
        return rows[self.facts["language"][rows] == language] if language else rows

    def sample(self, path: CategoryPath, size: int) -> list[str]:
        rows = self.members[path]
        return [self.keys[row] for row in np.random.default_rng(0).choice(rows, min(size, len(rows)), replace=False)]


def build_catalogue(store: Store) -> Catalogue:
    made, originals = Catalogue(), Originals(store)
    members: defaultdict[CategoryPath, list[int]] = defaultdict(list, {(): []})
    sources, languages, scores = [], [], []
    for pages in store.batches(Page, 500):
        labels, left_out = originals.standing_of(pages)
        predictions = store.get(Prediction, labels)
        made.left_out += len(left_out)
        for page in (page for page in pages if page.key not in left_out):
            mine, prediction = labels[page.key], predictions.get(page.key)
            guesses = prediction.predicted if prediction else ()
            predicted = [guess.path for guess in guesses]
            made.numbers[page.key] = number = len(made.numbers)
            for node in _nodes(mine.paths if mine.source else predicted):
                members[node].append(number)
            sources.append(SOURCES.index(mine.source or ("predicted" if guesses else "none")))
            languages.append(page.language[:8])
            scores.append(max((guess.score for guess in guesses), default=0.0))
            if prediction and not prediction.provisional:
                _judge(made, mine, predicted)
    made.keys, made.languages = list(made.numbers), sorted(set(languages) - {""})
    made.facts = {"source": np.array(sources, np.int8), "language": np.array(languages, str), "score": np.array(scores)}
    made.members = {path: np.array(rows, np.intp) for path, rows in members.items()}
    for path in sorted(members)[1:]:
        made.children.setdefault(path[:-1], []).append(path)
    for vector in store.get(PageVector, made.sample((), _BACKGROUND_PAGES)).values():
        made.background.update(vector.terms)
        made.sampled += 1
    made.changes = store.tally(Event, {}, ("run", "kind"))
    return made


def _judge(made: Catalogue, labels: Labels, predicted: list[CategoryPath]) -> None:
    # The stored, final prediction for such a page is the held-out one.
    if labels.source in ("listed", "reviewed") and labels.paths:
        true = _nodes(labels.paths)
        made.judged.update(true)
        made.right.update(true & _nodes(predicted))


def _nodes(paths: Iterable[CategoryPath]) -> set[CategoryPath]:
    return {(), *(path[: end + 1] for path in paths for end in range(len(path)))}
