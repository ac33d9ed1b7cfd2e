"""A source's answers, kept in the store."""

import hashlib
import json
from collections.abc import Sequence
from time import time

from pipelines.db.contract import Store
from pipelines.db.tables import RemoteCount
from pipelines.hit_counts.source import HitCounts

LIFETIME = 7 * 86400.0


class Cached:
    def __init__(self, source: HitCounts, name: str, store: Store) -> None:
        """`name` tells this source from every other, and holds no credentials."""
        self._source, self._name, self._store = source, name, store

    def size(self) -> int:
        return self.count(())

    def count(self, words: Sequence[str]) -> int:
        wanted = sorted(set(words))
        key = hashlib.sha256(json.dumps([self._name, wanted]).encode()).hexdigest()
        row = self._store.one(RemoteCount, key)
        if row and 0 <= time() - row.fetched_at < LIFETIME:
            return row.hits
        hits = self._source.count(wanted) if wanted else self._source.size()
        self._store.write([RemoteCount(key, hits, time())])
        return hits
