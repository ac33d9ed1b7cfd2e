"""Where each input's address led, and why it gave no page if it did not."""

from collections.abc import Collection
from typing import NamedTuple

from pipelines.db.contract import Store
from pipelines.db.tables import Backoff, Code, Digest, Outage, Outcome, UrlRecord
from pipelines.net.urls import split

_MOST_HOPS = 40


class Arrival(NamedTuple):
    url: str
    """After redirects."""
    page: Digest | None = None
    outcome: str = ""
    reason: str = ""
    listed: str = ""
    """The key of the first page on the way, which is not `page` where it only frames or refreshes to that."""


def arrivals(store: Store, starts: Collection[str]) -> dict[str, Arrival]:
    records, wanted = dict[str, UrlRecord](), set(starts)
    for _ in range(_MOST_HOPS):
        records |= (found := store.get(UrlRecord, wanted))
        wanted = {each.target for each in found.values() if each.target} - records.keys()
    digests, origins = store.get(Digest, records), {each.origin for each in records.values() if each.is_pending}
    outages, backoffs = store.get(Outage, origins), store.get(Backoff, (split(origin).host for origin in origins))

    def arrival(start: str) -> Arrival:
        way, key = list[UrlRecord](), start
        while (record := records.get(key)) and record not in way:
            way.append(record)
            key = record.target
        if stored := [each for each in way if each.key in digests]:
            return Arrival(stored[-1].url, digests[stored[-1].key], listed=stored[0].key)
        if not way:
            return Arrival(start, None, Outcome.QUEUED, "not fetched yet")
        end = way[-1]
        if end.outcome == Outcome.REDIRECTED:
            return Arrival(end.url, None, Outcome.FAILED, "its redirects lead to no page")
        if end.outcome not in (Outcome.QUEUED, Outcome.WAITING):
            return Arrival(end.url, None, end.outcome, end.reason)
        if not (outage := outages.get(end.origin)):
            rest = backoffs.get(split(end.origin).host)
            return Arrival(end.url, None, Outcome.QUEUED, (rest and rest.reason) or end.reason or "not fetched yet")
        # Where no guess at a bare domain answered, the first failure says most.
        if len(way) > 1 and all(each.code == Code.NEXT_GUESS for each in way[:-1]):
            return Arrival(way[0].url, None, "unreachable", way[0].reason)
        return Arrival(end.url, None, "unreachable", outage.reason)

    return {start: arrival(start) for start in starts}
