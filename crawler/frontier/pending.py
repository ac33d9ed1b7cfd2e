"""The queue: URLs that have not had a visit, and those that are due another."""

from collections import Counter
from collections.abc import Collection, Iterator

from pipelines.net.urls import split
from pipelines.stores.contract import Store, Where
from pipelines.stores.tables import Backoff, Outage, Outcome, UrlRecord

_KINDS: tuple[Where, ...] = ({"outcome": Outcome.QUEUED}, {"revisit": True})


def pending_origins(store: Store) -> Counter[tuple[str, float]]:
    """How many URLs of each origin and rank."""
    counts: Counter[tuple[str, float]] = Counter()
    for kind in _KINDS:
        counts.update(store.tally(UrlRecord, kind, ("origin", "priority")))
    return counts


def first_pending(store: Store, origin: str, limit: int) -> list[UrlRecord]:
    found = [
        record
        for kind in _KINDS
        for record in store.find(UrlRecord, {**kind, "origin": origin}, ("priority", "sequence"), limit)
    ]
    return sorted(found, key=lambda record: (record.priority, record.sequence))[:limit]


def hindrances(store: Store, origins: Collection[str]) -> Iterator[tuple[str, Outage | None, Backoff | None]]:
    """Each origin with its outage and its host's rest, which may be over."""
    outages, rests = store.get(Outage, origins), store.get(Backoff, (split(origin).host for origin in origins))
    return ((origin, outages.get(origin), rests.get(split(origin).host)) for origin in origins)
