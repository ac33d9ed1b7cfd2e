"""The queue: URLs that have not had a visit, and those that are due another."""

from collections import Counter
from collections.abc import Collection, Iterator

from pipelines.stores.contract import Store, Where
from pipelines.stores.tables import Entry, Outage, Outcome, Rest
from pipelines.urls import split

_KINDS: tuple[Where, ...] = ({"outcome": Outcome.QUEUED}, {"revisit": True})


def pending_origins(store: Store) -> Counter[tuple[str, int]]:
    """How many URLs of each origin and rank."""
    counts: Counter[tuple[str, int]] = Counter()
    for kind in _KINDS:
        counts.update(store.tally(Entry, kind, ("origin", "rank")))
    return counts


def first_pending(store: Store, origin: str, limit: int) -> list[Entry]:
    found = [
        entry for kind in _KINDS for entry in store.find(Entry, {**kind, "origin": origin}, ("rank", "turn"), limit)
    ]
    return sorted(found, key=lambda entry: (entry.rank, entry.turn))[:limit]


def hindrances(store: Store, origins: Collection[str]) -> Iterator[tuple[str, Outage | None, Rest | None]]:
    """Each origin with its outage and its host's rest, which may be over."""
    outages, rests = store.get(Outage, origins), store.get(Rest, (split(origin).host for origin in origins))
    return ((origin, outages.get(origin), rests.get(split(origin).host)) for origin in origins)
