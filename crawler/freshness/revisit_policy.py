"""What a visit means for the page that the store may already hold, and when the next is due."""

import math
import zlib
from collections.abc import Collection
from http import HTTPStatus

from msgspec.structs import replace

from crawler.freshness import reviews
from crawler.freshness.comparing import Text, drastic_change, runs_of
from crawler.freshness.fingerprints import fingerprint_of
from crawler.freshness.history import event
from crawler.freshness.holding import HELD, Holds
from crawler.freshness.schedule import after_visit, soon
from pipelines.clock import now
from pipelines.db.contract import Change, Row, Store
from pipelines.db.page_rows import deletions, row_of, validator_resets
from pipelines.db.tables import MISSING, Code, Departure, Digest, Outcome, Page, PageVector, Prediction, UrlRecord
from pipelines.differences import difference
from pipelines.options import Options
from pipelines.records import FetchedPage, LabelledPage
from pipelines.text.content import Vector

_DELIBERATE = (Outcome.DISALLOWED, Outcome.OPTED_OUT, Outcome.BLOCKED, Outcome.DROPPED)
PASSING_JUNK = ("bot challenge", "server error")
KEPT = "kept after "
NEW_TOPIC = "its topic has changed entirely"
_UNRELATED, _ENOUGH_TERMS = 0.1, 5


class RevisitPolicy:
    """For one batch. Its methods take a URL's record and return it as it is to be stored after the visit."""

    def __init__(self, store: Store, options: Options, run: int, keys: Collection[str]) -> None:
        self._store, self._options, self._run = store, options, run
        self._digests = store.get(Digest, keys)
        self.holds = Holds(store, run)
        self.holds.load(keys)
        self._removed: list[str] = []
        self._replaced: list[str] = []
        self._changes: list[Change] = []
        self.corpus_changed = False

    def has_changed(self, new: Digest) -> bool:
        """Whether the store has the page, with other text."""
        return new.key in self._digests and self._digests[new.key].digest != new.digest

    def doubt(self, source: UrlRecord, key: str, new: Text, junk: str) -> tuple[str, Code] | None:
        """Return why a 200 reply does not yet replace the good page at `key`, which `source` led to, if it does not."""
        known = self._digests.get(key) or self._store.one(Digest, key)
        if not known or not known.digest or known.junk:
            return None
        if junk in PASSING_JUNK:
            return f"a {junk} page", Code.NONE
        old = self._store.one(Page, key)
        reason = f"it reads as junk ({junk})" if junk else drastic_change(old, new) if old else ""
        is_held = reason and not self.holds.believes(source, reason, runs_of(new.main_text))
        return (HELD + reason, Code.HELD) if is_held else None

    def stored(self, record: UrlRecord, page: LabelledPage, rows: list[Row]) -> tuple[UrlRecord, list[Row]]:
        """Record a fetched page, and return the rows to write too. Unchanged text keeps its prediction."""
        old, new = self._digests.get(record.key), row_of(rows, Digest)
        changed = old is None or old.digest != new.digest
        is_listed = record.depth == 0
        if old:
            self._replaced.append(record.key)
        if changed:
            before = self._store.one(Page, record.key) if old else None
            detail = difference(before, row_of(rows, Page)) if before else ""
            self._changes.append(event(self._run, "edited" if old else "added", record.url, detail, listed=is_listed))
        self.corpus_changed |= changed or (old is not None and old.junk != new.junk)
        if old and changed and is_listed and not new.junk and self._has_new_topic(page, old):
            record = replace(record, topic_changed=True)
            self._changes.append(event(self._run, "flagged", record.url, NEW_TOPIC, listed=True))
        if changed and record.revisit:
            self._changes += self._review_changes(page, row_of(rows, Page), old)
        if record.outcome == Outcome.REDIRECTED and old is None:
            self._changes.append(Departure(record.target, back_to=record.key))
        record = as_answered(record, page, fingerprint_of(page, self._options))
        return self.scheduled(record, changed), [row for row in rows if changed or not isinstance(row, Prediction)]

    def redirected(self, record: UrlRecord, target: str) -> UrlRecord:
        ended = replace(record, outcome=Outcome.REDIRECTED, target=target, revisit=False)
        if record.key in self._digests:
            # It may only be a detour to set a cookie, so the page stays until the run's end.
            self._changes.append(Departure(record.key))
        elif record.outcome == Outcome.REDIRECTED and record.target != target:
            self._changes.append(Departure(record.key, was=record.target))
        elif not record.category_position:
            self.holds.release(record.key)
        return ended if record.category_position else self._due_next(ended, record.target != target)

    def ended(
        self, record: UrlRecord, outcome: Outcome, reason: str, status: int = 0, code: Code = Code.NONE
    ) -> UrlRecord:
        record = replace(record, reason=reason, status=status, code=code)
        if record.category_position:
            due = soon(self._options) if code == Code.HELD else 0.0
            return replace(record, outcome=outcome, revisit=False, due=due)
        if record.outcome == Outcome.QUEUED and record.key in self._digests:
            record = replace(record, outcome=Outcome.STORED)  # It is back from a detour.
        if record.outcome in (Outcome.STORED, Outcome.REDIRECTED) and (kept := self._kept(record, outcome)):
            is_held = kept.code == Code.HELD
            due = soon(self._options) if is_held else now() + min(record.interval, self._options.first_interval)
            return replace(kept, revisit=False, attempts=0, due=due)
        if record.key in self._digests:
            self._removed.append(record.key)
            self._changes.append(event(self._run, "removed", record.url, reason, listed=record.depth == 0))
            self.corpus_changed = True
        ended = replace(record, outcome=outcome, target="", etag="", last_modified="", fingerprint="")
        ended, longest = self.scheduled(ended, False), self._options.max_interval
        if record.depth and record.interval in (0, longest) and (status in MISSING or outcome == Outcome.UNSUITABLE):
            # A broken link is seldom mended, and its server need not keep hearing of it.
            return replace(ended, interval=longest, due=now() + longest)
        return ended

    def scheduled(self, record: UrlRecord, changed: bool) -> UrlRecord:
        """Schedule the next visit after one that was accepted, and drop any hold."""
        was_held = self.holds.release(record.key)
        record = self._due_next(record, changed)
        # What two runs agreed on may still be a long outage, so its end is not missed by weeks.
        return replace(record, due=min(record.due, now() + 2 * self._options.min_interval)) if was_held else record

    def changes(self) -> list[Change]:
        """Return the changes to write before the pages, since a repeated visit would no longer see a difference."""
        resets = validator_resets([*self._replaced, *self._removed])
        return [*resets, *self._changes, *(deletions(self._removed) if self._removed else ())]

    def _due_next(self, record: UrlRecord, changed: bool) -> UrlRecord:
        history, interval = after_visit(record.history, changed, now(), self._options)
        return replace(
            record, history=tuple(history), interval=interval, due=now() + interval, revisit=False, attempts=0
        )

    def _kept(self, record: UrlRecord, outcome: Outcome) -> UrlRecord | None:
        """The record marked as held or kept, if what is stored of the URL is to survive this outcome."""
        is_not_found = outcome == Outcome.FAILED and record.status == HTTPStatus.NOT_FOUND
        if is_not_found or outcome == Outcome.UNSUITABLE or record.code == Code.REFUSED_REDIRECT:
            is_confirmed = self.holds.believes(record, record.reason, {zlib.crc32(outcome.encode())})
            return None if is_confirmed else replace(record, reason=HELD + record.reason, code=Code.HELD)
        if outcome in _DELIBERATE or record.status == HTTPStatus.GONE:
            return None
        return record if record.code == Code.HELD else replace(record, reason=KEPT + record.reason, code=Code.KEPT)

    def _review_changes(self, page: LabelledPage, text: Page, old: Digest | None) -> list[Change]:
        if not page.junk and (resumed := list(reviews.resumed(self._store, text))):
            return resumed
        if (old and old.junk) or not (suspended := list(reviews.suspended(self._store, page.key))):
            return []
        before, vector = self._store.one(Page, page.key), self._store.one(PageVector, page.key)
        # The rules for junk know only some of the words with which a domain is parked.
        is_strange = before and vector and drastic_change(before, text) and _cosine(vector, page.vector) < _UNRELATED
        return suspended if page.junk or is_strange else []

    def _has_new_topic(self, page: LabelledPage, known: Digest) -> bool:
        if known.junk:
            # A parked domain that comes back to life usually has a new owner.
            return known.junk == "parked"
        old = self._store.one(PageVector, page.key)
        return old is not None and are_unrelated(old, page.vector)


def as_answered(record: UrlRecord, page: FetchedPage, fingerprint: str) -> UrlRecord:
    # An app's shell stays the same while what it shows changes.
    etag, modified = ("", "") if page.rendering else (page.header("etag"), page.header("last-modified"))
    record = replace(record, outcome=Outcome.STORED, reason=page.rendering, status=page.status, code=Code.NONE)
    return replace(record, etag=etag, last_modified=modified, fingerprint=fingerprint)


def are_unrelated(one: PageVector, other: PageVector | Vector) -> bool:
    return min(len(one.terms), len(other.terms)) >= _ENOUGH_TERMS and _cosine(one, other) < _UNRELATED


def _cosine(one: PageVector, other: PageVector | Vector) -> float:
    """The cosine of two pages' damped term weights."""
    a, b = (dict(zip(each.terms, map(math.log1p, each.weights), strict=True)) for each in (one, other))
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(a[term] * b[term] for term in a.keys() & b.keys()) / lengths if lengths else 0.0
