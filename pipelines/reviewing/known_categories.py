"""A store's categories, remembered between requests, since finding them reads every listing."""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from classifiers.documents import CategoryPath
from pipelines.db.contract import Store
from pipelines.db.notes import REVISION
from pipelines.db.tables import Category, Inheritance, Listing, Review
from pipelines.reviewing.categories import CategoryIndex

# A crawl changes the store all the time, so a slow reading is kept for this many times as long as it took.
_SLOW_SECONDS, _COOLDOWN = 0.05, 50


class KnownCategories:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._uses, self._index = Counter[CategoryPath](), CategoryIndex()
        self._revision: str | None = None
        self._kept_until = 0.0

    def index(self, store: Store, *, fresh: bool = False) -> CategoryIndex:
        """Unless `fresh`, that of a large store may lack what another process has just added."""
        revision = REVISION.read(store) or ""
        with self._lock:
            start = time.monotonic()
            if revision != self._revision and (fresh or start >= self._kept_until):
                self._uses = category_uses(store)
                self._index, self._revision = CategoryIndex(self._uses), revision
                took = time.monotonic() - start
                self._kept_until = start + _COOLDOWN * took if took > _SLOW_SECONDS else 0.0
            return self._index

    def follow(self, old: Iterable[CategoryPath], new: Iterable[CategoryPath], before: str, after: str) -> None:
        """Take in a review that moved the store from one revision to the next, with no need to read it again."""
        with self._lock:
            if self._revision == after:
                return
            uses = self._uses + Counter(new) - Counter(old)
            if uses.keys() != self._uses.keys():
                self._index = CategoryIndex(uses)
            self._uses = uses
            if self._revision == before:
                self._revision = after


@lru_cache(8)
def known_categories(location: str) -> KnownCategories:
    return KnownCategories()


def category_uses(store: Store) -> Counter[CategoryPath]:
    """How many listings, reviews, imported labels and rows of the given tree name each category."""
    uses = Counter(row.path for rows in store.batches(Listing, 5000) for row in rows)
    uses.update(row.path for rows in store.batches(Category, 5000) for row in rows)
    uses.update(path for rows in store.batches(Review, 5000) for row in rows for path in row.paths)
    uses.update(path for rows in store.batches(Inheritance, 5000) for row in rows for path in row.paths)
    return uses
