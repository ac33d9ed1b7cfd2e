"""The queue: URLs that have not had a visit, and those that are due another."""

from collections import Counter

from pipelines.stores.contract import Store, Where
from pipelines.stores.tables import Entry, Outcome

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
