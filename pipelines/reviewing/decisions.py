"""Recording a person's decisions, and taking them back."""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.db.contract import Delete, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Review

_MOST_STEPS = 1000


@dataclass(frozen=True)
class Step:
    """One decision, with the review before and after it, for undoing."""

    key: str
    before: Review | None
    after: Review | None
    """None for a skip."""


class Decisions:
    """Reviews go to the store. Skips and the steps to undo last as long as this object."""

    def __init__(self) -> None:
        self._steps = deque[Step](maxlen=_MOST_STEPS)
        self._lock = threading.Lock()
        self.skipped: set[str] = set()

    @property
    def last(self) -> Step | None:
        with self._lock:
            return self._steps[-1] if self._steps else None

    def review(self, store: Store, key: str, paths: Iterable[CategoryPath]) -> None:
        """No paths mark the page as junk."""
        with self._lock:
            before, after = store.one(Review, key), Review(key, tuple(sorted(set(paths))))
            if before != after:
                _write(store, key, after)
            self._steps.append(Step(key, before, after))

    def skip(self, key: str) -> None:
        with self._lock:
            self.skipped.add(key)
            self._steps.append(Step(key, None, None))

    def undo(self, store: Store, shown: str = "") -> Step | None:
        """`shown` is the key of the page whose step the person means to undo."""
        with self._lock:
            if not self._steps:
                return None
            step = self._steps[-1]
            if shown and shown != step.key:
                raise ShiwakeError("Another tab has gone on since, so nothing was undone.")
            if step.after is None:
                self.skipped.discard(step.key)
            elif store.one(Review, step.key) == step.after:
                _write(store, step.key, step.before)
            else:
                self._steps.pop()
                raise ShiwakeError("That review has been changed elsewhere since, so it was left as it is.")
            return self._steps.pop()


def _write(store: Store, key: str, review: Review | None) -> None:
    # On both sides, since MongoDB shows rows one by one and a reader may come between them.
    store.write([*corpus_changed(), review or Delete(Review, {"key": key}), *corpus_changed()])
