"""Finding the stored page that a URL leads to."""

from pipelines.db.contract import Store
from pipelines.db.tables import Backoff, Outage, Outcome, Page, UrlRecord
from pipelines.net.urls import split, url_key

_MOST_HOPS = 40


def way_from(store: Store, url: str) -> list[UrlRecord]:
    """The URL's record, and those that its redirects lead through."""
    way, key = list[UrlRecord](), url_key(url)
    while (record := store.one(UrlRecord, key)) and record not in way:
        way.append(record)
        if record.outcome != Outcome.REDIRECTED:
            break
        key = record.target
    return way


def page_at(store: Store, url: str) -> Page | str:
    """The page at the URL or at the end of its redirects, or else why there is none."""
    key = url_key(url)
    for _ in range(_MOST_HOPS):
        if page := store.one(Page, key):
            return page
        if not (record := store.one(UrlRecord, key)):
            return "not seen"
        if record.outcome == Outcome.QUEUED:
            trouble = store.one(Outage, record.origin) or store.one(Backoff, split(record.origin).host)
            return trouble.reason if trouble else record.reason or "not fetched"
        if record.outcome != Outcome.REDIRECTED:
            return f"{record.outcome}: {record.reason}"
        key = record.target
    return "too many redirects"
