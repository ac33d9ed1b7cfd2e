"""What a visit means for the page that the store may already hold, and when the next is due."""

import math
from collections.abc import Collection

from msgspec.structs import replace

from crawler.freshness.history import event
from crawler.freshness.schedule import next_interval
from pipelines.clock import now
from pipelines.options import Options
from pipelines.page_rows import deletions
from pipelines.records import LabelledPage
from pipelines.stores.contract import Change, Row, Store
from pipelines.stores.tables import Departure, Digest, Entry, Event, Outcome, PageVector, Prediction
from pipelines.text.content import Vector

GONE, NOT_FOUND = "HTTP 410", "HTTP 404"
_DELIBERATE = (Outcome.DISALLOWED, Outcome.OPTED_OUT, Outcome.BLOCKED, Outcome.DROPPED)
PERMANENT = ("HTTP 301", "HTTP 308")
PASSING_JUNK = ("bot challenge", "server error")
_BLANK = "an empty page"
_UNRELATED, _ENOUGH_TERMS = 0.1, 5


class Aftermath:
    """For one batch. Each method gives the entry as it is to be recorded."""

    def __init__(self, store: Store, options: Options, run: int, keys: Collection[str]) -> None:
        self._store, self._options, self._run = store, options, run
        self._held = store.get(Digest, keys)
        self._removed: list[str] = []
        self._events: list[Event] = []
        self._departures: list[Departure] = []
        self.corpus_changed = False

    def stored(self, entry: Entry, page: LabelledPage, rows: list[Row]) -> tuple[Entry, list[Row]]:
        """Also gives the rows to write: a page whose text is the same keeps its prediction."""
        held, new = self._held.get(entry.key), next(row for row in rows if isinstance(row, Digest))
        changed = held is None or held.digest != new.digest
        is_listed = entry.depth == 0
        if changed:
            self._events.append(event(self._run, "edited" if held else "added", entry.url, listed=is_listed))
        self.corpus_changed |= changed or (held is not None and held.junk != new.junk)
        if held and changed and is_listed and not new.junk and self._has_new_topic(page, held):
            entry = replace(entry, topic_changed=True)
            self._events.append(flag(self._run, entry.url))
        # An app's shell stays the same while what it shows changes.
        etag, modified = ("", "") if page.rendering else (page.header("etag"), page.header("last-modified"))
        entry = replace(entry, outcome=Outcome.STORED, reason=page.rendering, etag=etag, last_modified=modified)
        return self.scheduled(entry, changed), [row for row in rows if changed or not isinstance(row, Prediction)]

    def stands_in(self, entry: Entry, new: Digest) -> str:
        """Why a reply that says 200 is taken for an outage of the sound page that is stored, if it is."""
        held = self._held.get(new.key)
        if not held or not held.digest or held.junk:
            return ""
        return f"a {new.junk} page" if new.junk in PASSING_JUNK else "" if new.digest or entry.misses else _BLANK

    def redirected(self, entry: Entry, target: str, reason: str) -> Entry:
        if entry.key in self._held:
            # It may only be a detour to set a cookie, so the page stays until the run's end.
            self._departures.append(Departure(entry.key))
        ended = replace(entry, outcome=Outcome.REDIRECTED, reason=reason, target=target, revisit=False)
        return ended if entry.place else self.scheduled(ended, entry.target != target)

    def ended(self, entry: Entry, outcome: Outcome, reason: str) -> Entry:
        if entry.place:
            return replace(entry, outcome=outcome, reason=reason, revisit=False)
        if entry.outcome == Outcome.QUEUED and entry.key in self._held:
            entry = replace(entry, outcome=Outcome.STORED)  # It is back from a detour.
        was_sound = entry.outcome in (Outcome.STORED, Outcome.REDIRECTED)
        needs_two = reason == NOT_FOUND or outcome == Outcome.UNSUITABLE
        is_final = outcome in _DELIBERATE or reason == GONE or (needs_two and entry.misses > 0)
        if was_sound and not is_final:
            doubted = replace(entry, reason=f"kept after {reason}", revisit=False, attempts=0)
            if needs_two or reason == _BLANK:
                return replace(doubted, misses=1, due=now() + self._options.min_interval)
            return replace(doubted, due=now() + min(entry.interval, self._options.first_interval))
        if entry.key in self._held:
            self._removed.append(entry.key)
            self._events.append(event(self._run, "removed", entry.url, reason, listed=entry.depth == 0))
            self.corpus_changed = True
        ended = replace(entry, outcome=outcome, reason=reason, target="", etag="", last_modified="")
        if entry.depth and not entry.interval and (reason in (GONE, NOT_FOUND) or outcome == Outcome.UNSUITABLE):
            # A broken link is seldom mended, and its server need not keep hearing of it.
            ended = replace(ended, interval=self._options.max_interval)
        return self.scheduled(ended, False)

    def scheduled(self, entry: Entry, changed: bool) -> Entry:
        interval = next_interval(entry.interval, changed, self._options)
        return replace(entry, interval=interval, due=now() + interval, revisit=False, misses=0, attempts=0)

    def changes(self) -> list[Change]:
        """To be written before the pages, since a repeated visit would no longer see the difference."""
        return [*self._events, *self._departures, *(deletions(self._removed) if self._removed else ())]

    def _has_new_topic(self, page: LabelledPage, held: Digest) -> bool:
        if held.junk:
            # A parked domain that comes back to life usually has a new owner.
            return held.junk == "parked"
        old = self._store.one(PageVector, page.key)
        return old is not None and are_unrelated(old, page.vector)


def flag(run: int, url: str) -> Event:
    return event(run, "flagged", url, "its topic has changed entirely", listed=True)


def are_unrelated(one: PageVector, other: PageVector | Vector) -> bool:
    a, b = (dict(zip(each.terms, each.weights, strict=True)) for each in (one, other))
    return min(len(a), len(b)) >= _ENOUGH_TERMS and similarity(a, b) < _UNRELATED


def similarity(one: dict[str, float], other: dict[str, float]) -> float:
    """The cosine of two pages' damped term weights."""
    a, b = ({term: math.log1p(weight) for term, weight in each.items()} for each in (one, other))
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(a[term] * b[term] for term in a.keys() & b.keys()) / lengths if lengths else 0.0
