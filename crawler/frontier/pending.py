"""The queue: URLs that have not had a visit, those that are due another, and spiders' own requests."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator

from pipelines.db.contract import Above, Store, Where
from pipelines.db.tables import Backoff, Outage, Outcome, StoredRequest, UrlRecord
from pipelines.net.urls import split

Queued = UrlRecord | StoredRequest
Source = tuple[type[UrlRecord] | type[StoredRequest], Where]
"""A table, and which of its rows are in the queue."""

URL_RECORDS: tuple[Source, ...] = ((UrlRecord, {"outcome": Outcome.QUEUED}), (UrlRecord, {"revisit": True}))
ALL_REQUESTS: Source = (StoredRequest, {"is_pending": True})
_ROWS_AT_ONCE = 32


def requests_of(job: str) -> Source:
    return StoredRequest, {"job": job, "is_pending": True}


def pending_origins(store: Store, sources: Collection[Source] = URL_RECORDS) -> Counter[tuple[str, float]]:
    """How many are queued for each origin and priority."""
    counts: Counter[tuple[str, float]] = Counter()
    for table, where in sources:
        counts.update(store.tally(table, where, ("origin", "priority")))
    return counts


def pending_count(store: Store, sources: Collection[Source] = URL_RECORDS) -> int:
    return sum(store.count(table, where) for table, where in sources)


def each_pending_origin(store: Store, sources: Collection[Source] = URL_RECORDS) -> Iterator[tuple[str, float]]:
    """Each origin with its best priority, once for each source, without holding them all."""
    return heapq.merge(*(_origins_in(store, source) for source in sources))


def _origins_in(store: Store, source: Source) -> Iterator[tuple[str, float]]:
    (table, where), origin = source, ""
    while rows := store.find(table, {**where, "origin": Above(origin)}, ("origin", "priority"), _ROWS_AT_ONCE):
        for row in rows:
            if row.origin != origin:
                yield (origin := row.origin), row.priority


def first_pending(store: Store, origin: str, limit: int, sources: Collection[Source] = URL_RECORDS) -> list[Queued]:
    found: list[Queued] = []
    for table, where in sources:
        found += store.find(table, {**where, "origin": origin}, ("priority", "sequence"), limit)
    return sorted(found, key=lambda queued: (queued.priority, queued.sequence))[:limit]


def hindrances(store: Store, origins: Collection[str]) -> Iterator[tuple[str, Outage | None, Backoff | None]]:
    """Each origin with its outage and its host's back-off, which may be over."""
    outages, backoffs = store.get(Outage, origins), store.get(Backoff, (split(origin).host for origin in origins))
    return ((origin, outages.get(origin), backoffs.get(split(origin).host)) for origin in origins)
