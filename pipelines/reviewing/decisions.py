"""One reviewer's decisions and skips, and taking them back."""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store
from pipelines.db.tables import Review
from pipelines.reviewing.recording import (
    UNCHECKED,
    Seen,
    StaleReview,
    UnknownPage,
    described,
    replace_review,
    review_of,
)

_MOST_STEPS = 1000


class CannotUndo(ShiwakeError):
    """Nothing was undone, and the message says why."""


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

    def review(self, store: Store, key: str, paths: Iterable[CategoryPath], seen: Seen = UNCHECKED) -> None:
        """No paths mark the page as junk."""
        with self._lock:
            after = review_of(key, paths)
            self._steps.append(Step(key, replace_review(store, key, after, seen), after))

    def skip(self, key: str) -> None:
        with self._lock:
            self.skipped.add(key)
            self._steps.append(Step(key, None, None))

    def undo(self, store: Store, shown: str = "") -> Step:
        """`shown` is the key of the page whose step the person means to undo."""
        with self._lock:
            if not self._steps:
                raise CannotUndo(
                    "This tab has no step to undo. Steps are forgotten when the server restarts, but reviews are kept: "
                    "to change one, open its page from Browse."
                )
            step = self._steps[-1]
            if shown and shown != step.key:
                raise CannotUndo("Nothing was undone, since the screen did not show your last step. It does now.")
            if step.after is None:
                self.skipped.discard(step.key)
                return self._steps.pop()
            try:
                replace_review(store, step.key, step.before, step.after.paths)
            except StaleReview as error:
                why = f"that page's review has been changed elsewhere since, and it is now {described(error.current)}"
            except UnknownPage:
                why = "that page has moved or been removed since"
            else:
                return self._steps.pop()
            # It can never be undone, and would block the steps before it.
            self._steps.pop()
            raise CannotUndo(f"Nothing was undone: {why}.")
