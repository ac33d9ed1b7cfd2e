"""The store's runs, and what each changed."""

import re
import time
from collections.abc import Iterator

from classifiers.errors import ShiwakeError
from crawler.freshness.progress import starting_point
from pipelines.clock import parse_time, timestamp
from pipelines.db.contract import Above, Store
from pipelines.db.notes import LAST_RUN
from pipelines.db.tables import Event, EventKind, Run

_NUMBER = re.compile(r"\d{1,7}", re.ASCII)
_CLOCKS_DIFFER = 60


def begin_run(store: Store, command: str, lease_token: str = "") -> int:
    """Add a run and return its number. The caller holds the lease and, if it gives a token, records the end."""
    number = last_run(store) + 1
    run = Run(f"{number:08}", number, command, timestamp(), lease_token, "running" if lease_token else "unknown")
    store.write([run, *starting_point(store, number), LAST_RUN.row(number)])
    return number


def last_run(store: Store) -> int:
    return LAST_RUN.read(store) or 0


def event(
    run: int, kind: EventKind, url: str, detail: str = "", *, listing: bool = False, listed: bool = False
) -> Event:
    subject = "listing" if listing else "page"
    return Event(f"{run:08} {kind} {subject} {url}", run, timestamp(), kind, subject, url, detail, listing or listed)


def events_since(store: Store, since: str | None) -> Iterator[Event]:
    """Return the changes after a run's number or from a date on; with neither, those of the last run."""
    moment = ""
    if since is None:
        first = last_run(store)
    elif _NUMBER.fullmatch(since.strip()):
        first = runs_since(store, since) + 1
    else:
        moment = _moment(since)
        earliest = store.find(Event, {"at": Above(moment[:-1])}, ("at",), 1)
        first = earliest[0].run if earliest else last_run(store) + 1
    rows = store.after(Event, f"{first:08}", 2000)
    while rows:
        yield from (row for row in rows if row.at >= moment)
        rows = store.after(Event, rows[-1].key, 2000)


def runs_since(store: Store, since: str | None) -> int:
    """The number of the last run that is not after that run, or from that date on."""
    if since is None:
        return 0
    if not _NUMBER.fullmatch(since.strip()):
        moment = _moment(since)
        return max((run.number for run in store.find(Run, {}) if run.started < moment), default=0)
    if int(since) > last_run(store):
        raise ShiwakeError(f"there is no run {since}; the last was {last_run(store)}")
    return int(since)


def time_of(store: Store, since: str) -> float:
    """After when a logged change is news to an export that was made after that run, or at that time."""
    if not _NUMBER.fullmatch(since.strip()):
        if (seconds := _seconds(since)) > time.time() + _CLOCKS_DIFFER:
            raise ShiwakeError(f"--since {since} is in the future; a time without a zone is read as UTC")
        return seconds
    run = store.one(Run, f"{runs_since(store, since):08}")
    return (run.logged_at or parse_time(run.started)) if run else 0.0


def _moment(text: str) -> str:
    return timestamp(_seconds(text))


def _seconds(text: str) -> float:
    try:
        return parse_time(text)
    except (ValueError, OverflowError):
        raise ShiwakeError(f"--since takes a run's number or a date such as 2026-01-31, not {text!r}") from None
