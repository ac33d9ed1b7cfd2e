"""Putting what is due back in the queue, and finding when something next will be."""

from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from crawler.freshness.category_links import first_address
from crawler.frontier.pending import each_pending_origin, hindrances
from crawler.frontier.priorities import next_sequence
from crawler.taxonomy import directories
from pipelines.clock import now
from pipelines.db.contract import Above, Change, Delete, Store, Update
from pipelines.db.tables import Directory, Held, Outage, Outcome, RulesFile, SiteList, UrlRecord
from pipelines.workers.parallel import batched

_NEVER = float("inf")


def queue_due(store: Store, *, everything: bool) -> None:
    horizon = _NEVER if everything else now()
    if everything:
        store.write([Update(RulesFile, {}, {"fetched_at": 0.0}), Update(Outage, {}, {"until": 0.0})])
    # First, since a directory with a held page back in the queue no longer counts as read.
    for directory in _read_directories(store):
        if directory.due <= horizon:
            directories.read_anew(store, directory)
    store.write([replace(source, is_queued=True) for source in _lists(store) if source.due <= horizon])
    while due := [record for record in _soonest(store, 2000) if record.due <= horizon]:
        store.write([change for record in due for change in _queued(store, record)])


def queue_accepted(store: Store, keys: Collection[str]) -> None:
    records = store.get(UrlRecord, keys).values()
    accepted = [replace(held, accepted=True) for held in store.get(Held, keys).values()]
    lists = [replace(source, is_queued=True) for source in _lists(store) if source.location in keys]
    store.write([*accepted, *lists, *(change for record in records for change in _queued(store, record))])


def next_due(store: Store) -> float | None:
    """When a re-crawl will next have a request to make; None if never."""
    times = [record.due for record in _soonest(store, 1)] + [directory.due for directory in _read_directories(store)]
    times += [source.due for source in _lists(store)]
    for some in batched(each_pending_origin(store), 2000):
        waits = hindrances(store, [origin for origin, _ in some])
        times.append(min(max([0.0, *(each.until for each in both if each)]) for _, *both in waits))
        if not times[-1]:
            break
    return min(times, default=None)


def _queued(store: Store, record: UrlRecord) -> list[Change]:
    if not record.category_position:
        revisit = record.outcome not in (Outcome.QUEUED, Outcome.BLOCKED)
        return [replace(record, due=0.0, revisit=revisit, hops=0, sequence=next_sequence())]
    # A category page is asked for at its own address, which may have stopped redirecting to a notice.
    first = first_address(record, partial(store.one, UrlRecord))
    detour = [step.key for step in _way(store, first)[1:]]
    again = replace(first, outcome=Outcome.QUEUED, target="", due=0.0, attempts=0, hops=0, sequence=next_sequence())
    return [again, Delete(UrlRecord, {"key": detour})]


def _way(store: Store, record: UrlRecord) -> list[UrlRecord]:
    """Return the record, and those that are known only through its redirects."""
    way = [record]
    while (step := store.one(UrlRecord, way[-1].target)) and step.found_on == way[-1].key and step not in way:
        way.append(step)
    return way


def _soonest(store: Store, limit: int) -> list[UrlRecord]:
    return store.find(UrlRecord, {"due": Above(0.0)}, ("due",), limit)


def _lists(store: Store) -> list[SiteList]:
    """Those that can be read again."""
    return [source for source in store.find(SiteList, {}) if source.location != "-"]


def _read_directories(store: Store) -> list[Directory]:
    return [directory for directory in store.find(Directory, {}) if directories.is_read(store, directory)]
