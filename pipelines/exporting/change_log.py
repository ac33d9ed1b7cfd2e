"""When each page's export record last changed.

A record depends on listings, reviews, duplicates and the model as well as on its page. So no writer reports changes:
they are found by comparing hashes of the records. Every export does that, so a change can be dated late, never lost.
"""

import hashlib
import heapq
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pipelines.corpus.export_records import Entry, stored_entries
from pipelines.corpus.standings import save_standings, standings_of, version_of
from pipelines.db.contract import Store, Update, Where
from pipelines.db.notes import LAST_RUN, Fact, state_of
from pipelines.db.tables import Digest, Run, Version
from pipelines.workers.parallel import batched

RECORD = "record"
"""The aspect that every export has. Others, such as the vector, are compared only by exports that have them."""
BEGAN = Fact("versions_began", float)
"""When a store that was older than its log got one. What exports held before then is not known."""
_LATEST = Fact("latest_comparison", float)
_COMPARED = Fact("compared_state", str)
_KEY = attrgetter("key")
_BATCH = 200
_SMALL_STORE, _WORTH_A_PASS = 2000, 20


class Compared(NamedTuple):
    entry: Entry | None
    """None for a page that is gone."""
    version: Version


class ChangeLog:
    """One comparison of all records with the log. Make it once the pages to be compared can no longer change."""

    def __init__(self, store: Store, state: str) -> None:
        """`state` is `state_of` the store before those pages were read."""
        self._store, self._state = store, state
        self.time, self.began = self._next_time(), BEGAN.read(store) or 0.0
        store.write([_LATEST.row(self.time)])

    def compare(self, entries: Iterable[Entry], selection: str = "") -> Iterator[Compared]:
        """In order of key. A change is in the log before it is yielded. `selection` is the filters' fingerprint."""
        logged = chain.from_iterable(self._store.batches(Version, _BATCH))
        merged = groupby(heapq.merge(entries, logged, key=_KEY), _KEY)
        for batch in batched(((key, list(same)) for key, same in merged), _BATCH):
            # A comparison that began later may have passed these pages, and its reader must still hear of them.
            at = self.time if _LATEST.read(self._store) == self.time else self._next_time()
            found, changed = [], []
            for key, same in batch:
                entry = same[0] if isinstance(same[0], Entry) else None
                before = same[-1] if isinstance(same[-1], Version) else None
                found.append(Compared(entry, version := _next_version(key, before, entry, at, selection)))
                changed += [version] if version != before else []
            if changed:
                self._store.write(changed)
            yield from found
        _settle(self._store, self._state, self.time)

    def _next_time(self) -> float:
        """In milliseconds, as users are told it, and later than the last even if clocks differ."""
        return round(max(time.time(), (_LATEST.read(self._store) or 0) + 0.001), 3)


def log_changes(store: Store, pages_handled: int) -> None:
    """Date what a job has changed, unless reading every page would cost more than the job did."""
    if (state := state_of(store)) == _COMPARED.read(store):
        _settle(store, state, _LATEST.read(store) or 0)
    elif store.count(Digest, {}) <= max(_SMALL_STORE, pages_handled * _WORTH_A_PASS):
        version, compared = version_of(store), ChangeLog(store, state).compare(stored_entries(store))
        # The same pass spares the web app one.
        save_standings(store, standings_of((each.entry for each in compared if each.entry), version))


def changed_at(version: Version, aspects: Iterable[str]) -> float:
    return max((at for name, _, at in version.aspects if name in aspects), default=0.0)


def _settle(store: Store, state: str, at: float) -> None:
    """If nothing has changed since the last run, the log now holds all that the run did."""
    last: Where = {"key": f"{LAST_RUN.read(store) or 0:08}", "state": state, "logged_at": 0.0}
    store.write([_COMPARED.row(state), Update(Run, last, {"logged_at": at})])


def _next_version(key: str, before: Version | None, entry: Entry | None, at: float, selection: str) -> Version:
    known = {name: (digest, since) for name, digest, since in before.aspects} if before else {}
    version = before or Version(key)
    at = max(at, changed_at(version, known) + 0.001)
    digest = _hash(_lasting(entry)) if entry else ""
    if not before or known[RECORD][0] != digest:
        known = {RECORD: (digest, at)}
    if entry:
        passed = [""] * (not entry.record["left_out"]) + [selection] * bool(selection and not entry.reason)
        version = replace(version, url=entry.page.url, selections=tuple(sorted({*version.selections, *passed})))
        for name, value in entry.aspects.items():
            # No export has had an aspect that is new to the log, so nobody's copy of it is out of date.
            old, since = known.get(name, (digest := _hash(value), 0.0))
            known[name] = digest, since if old == digest else at
    return replace(version, aspects=tuple((name, *each) for name, each in known.items()))


def _lasting(entry: Entry) -> Mapping[str, object]:
    """The record without what differs after each visit or training, or with the ratio of the splits."""
    paths = [guess["path"] for guess in entry.record["predicted"]]
    return entry.record | {"fetched_at": None, "predicted": paths, "split": entry.original_site}


def _hash(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()[:16]
