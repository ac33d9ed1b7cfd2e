"""Putting what is due back in the queue, and finding when something next will be."""

from msgspec.structs import replace

from crawler.frontier import directories
from crawler.frontier.pending import hindrances, pending_origins
from crawler.frontier.ranks import next_turn
from pipelines.clock import now
from pipelines.stores.contract import Above, Store, Update
from pipelines.stores.tables import Directory, Entry, Outage, Outcome, RulesFile

_NEVER = float("inf")


def queue_due(store: Store, *, everything: bool) -> None:
    horizon = _NEVER if everything else now()
    if everything:
        store.write([Update(RulesFile, {}, {"fetched_at": 0.0}), Update(Outage, {}, {"until": 0.0})])
    while due := [entry for entry in _soonest(store, 2000) if entry.due <= horizon]:
        store.write(
            replace(
                entry, due=0.0, revisit=entry.outcome not in (Outcome.QUEUED, Outcome.BLOCKED), hops=0, turn=next_turn()
            )
            for entry in due
        )
    for directory in _read_directories(store):
        if directory.due <= horizon:
            directories.read_anew(store, directory)


def next_due(store: Store) -> float | None:
    """When a re-crawl will next have a request to make; None if never."""
    origins = {origin for origin, _ in pending_origins(store)}
    times = [entry.due for entry in _soonest(store, 1)] + [directory.due for directory in _read_directories(store)]
    for _, outage, rest in hindrances(store, origins):
        times.append(max([0.0, *(each.until for each in (outage, rest) if each)]))
    return min(times, default=None)


def _soonest(store: Store, limit: int) -> list[Entry]:
    return store.find(Entry, {"due": Above(0.0)}, ("due",), limit)


def _read_directories(store: Store) -> list[Directory]:
    return [directory for directory in store.find(Directory, {}) if directories.is_read(store, directory)]
