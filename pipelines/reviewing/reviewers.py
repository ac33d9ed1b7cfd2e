"""Several people at one queue: each has their own decisions, and holds the page that they are looking at."""

import threading
import time
from collections.abc import Callable

from pipelines.db.contract import Store
from pipelines.db.tables import Page, Review
from pipelines.reviewing.decisions import Decisions
from pipelines.reviewing.queue import Queue

# A browser runs the timers of a hidden tab once a minute.
HOLD_SECONDS = 90.0
_MOST_REVIEWERS = 1000


class Reviewers:
    """A hold only steers the queue. It is the check of each decision that keeps a review from being overwritten."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._decisions: dict[str, Decisions] = {}
        self._holds: dict[str, tuple[str, float]] = {}

    def decisions(self, reviewer: str) -> Decisions:
        """Beyond a limit, the reviewer who has been away longest is forgotten, and first those with no step."""
        with self._lock:
            known = self._decisions
            mine = known.pop(reviewer, None) or Decisions()
            if len(known) >= _MOST_REVIEWERS:
                del known[min(known, key=lambda name: known[name].last is not None)]
            known[reviewer] = mine
            return mine

    def next_page(self, store: Store, queue: Queue, reviewer: str) -> Page | None:
        """The first open page that this reviewer has not skipped and no other holds. It is now held."""
        for key in queue.open_pages(store, self.decisions(reviewer).skipped):
            # Its last holder may have decided and let go since the queue looked.
            if self.hold(reviewer, key) and not store.one(Review, key) and (page := store.one(Page, key)):
                return page
        self.release(reviewer)
        return None

    def hold(self, reviewer: str, key: str) -> bool:
        """Take or renew a hold in place of the reviewer's last, unless someone else has that page."""
        with self._lock:
            others = self._held_by_others(reviewer)
            self._holds.pop(reviewer, None)
            if key not in others:
                self._holds[reviewer] = key, self._clock() + HOLD_SECONDS
            return key not in others

    def release(self, reviewer: str) -> None:
        with self._lock:
            self._holds.pop(reviewer, None)

    def held_by_others(self, reviewer: str) -> set[str]:
        with self._lock:
            return self._held_by_others(reviewer)

    def _held_by_others(self, reviewer: str) -> set[str]:
        now = self._clock()
        self._holds = {name: hold for name, hold in self._holds.items() if hold[1] > now}
        return {key for name, (key, _) in self._holds.items() if name != reviewer}
