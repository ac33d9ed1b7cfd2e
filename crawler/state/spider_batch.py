"""What a spider's own requests and pages change in the store."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from crawler.freshness.revisit_policy import RevisitPolicy
from crawler.frontier.priorities import page_priority
from pipelines.corpus.export_records import Record, export_record
from pipelines.corpus.imported_labels import LabelBatch
from pipelines.db.block_list import BlockList
from pipelines.db.contract import Change, Row, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.page_rows import in_writing_order, page_rows, row_of
from pipelines.db.tables import Code, Digest, Outcome, Page, Prediction, StoredRequest, UrlRecord
from pipelines.formats.incoming import IncomingPage
from pipelines.labels.page_labels import labels_of
from pipelines.net.sites import site_of
from pipelines.net.urls import split, url_key
from pipelines.options import Options
from pipelines.records import LabelledPage


@dataclass(frozen=True, slots=True)
class RequestScheduled:
    request: StoredRequest


@dataclass(frozen=True, slots=True)
class RequestEnded:
    request: StoredRequest
    outcome: Outcome | None
    """None where another request for the URL has taken its place."""
    reason: str = ""
    status: int = 0
    target: str = ""
    is_get: bool = True


@dataclass(frozen=True, slots=True)
class PageYielded:
    page: LabelledPage
    only_labels: bool = False
    """The page itself is stored as a visit to a URL of the frontier's."""


SpiderEvent = RequestScheduled | RequestEnded | PageYielded


@dataclass
class SpiderResult:
    queued: list[StoredRequest] = field(default_factory=list)
    duplicates: list[StoredRequest] = field(default_factory=list)
    ended: list[StoredRequest] = field(default_factory=list)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    unchanged: int = 0
    listed_pages: int = 0
    exports: dict[str, Record] = field(default_factory=dict)


class SpiderBatch:
    """A spider's pages are refreshed by running it again, so none of its URLs is given a due date."""

    def __init__(
        self, store: Store, options: Options, run: int, blocked: BlockList, events: Sequence[SpiderEvent]
    ) -> None:
        self._store, self._blocked, self._events = store, blocked, events
        pages = [each.page.key for each in events if isinstance(each, PageYielded)]
        keys = [*pages, *(url_key(each.request.url) for each in events if isinstance(each, RequestEnded))]
        self._known = store.get(UrlRecord, keys)
        self._revisits = RevisitPolicy(store, options, run, keys)
        self._labels = LabelBatch(store, pages, set())
        self._records: dict[str, UrlRecord] = {}
        self._rows: dict[str, list[Row]] = {}
        self._stored: dict[str, tuple[Page, Prediction]] = {}
        self._result = SpiderResult()

    def write(self) -> SpiderResult:
        """Pages first, then new requests, then "done"."""
        result = self._result
        self._schedule([each.request for each in self._events if isinstance(each, RequestScheduled)])
        for event in self._events:
            if isinstance(event, PageYielded):
                self._page(event)
            elif isinstance(event, RequestEnded):
                self._end(event)
        labels, rows = self._labels.changes(), in_writing_order(row for each in self._rows.values() for row in each)
        changes: list[Change] = [*self._revisits.changes(), *rows, *labels]
        if labels or self._revisits.corpus_changed:
            changes = [*corpus_changed(), *changes, *corpus_changed()]
        holds = self._revisits.holds.changes()
        self._store.write([*changes, *self._records.values(), *result.queued, *result.ended, *holds])
        found = labels_of(self._store, {key: page.site for key, (page, _) in self._stored.items()})
        for key, (page, prediction) in self._stored.items():
            result.exports[key] = export_record(page, self._known[key].depth, found[key], prediction)
        return result

    def _schedule(self, requests: list[StoredRequest]) -> None:
        seen = set(self._store.get(StoredRequest, (each.key for each in requests)))
        for request in requests:
            (self._result.duplicates if request.key in seen else self._result.queued).append(request)
            seen.add(request.key)

    def _page(self, event: PageYielded) -> None:
        page = event.page
        record = self._known.get(page.key) or _new_record(page.url, page.depth)
        if split(page.key).host in self._blocked or record.category_position:
            return
        if not event.only_labels and not self._keep(record, page):
            return
        self._labels.add(page.key, IncomingPage("", page.url, (), b"", labels=page.labels), site_of(page.url))

    def _keep(self, record: UrlRecord, page: LabelledPage) -> bool:
        """False for a reading that is held."""
        rows = page_rows(page)
        digest, text = row_of(rows, Digest), row_of(rows, Page)
        if self._revisits.has_changed(digest) and (doubt := self._revisits.doubt(record, page.key, text, digest.junk)):
            self._put(self._revisits.ended(record, Outcome.FAILED, doubt[0], page.status, doubt[1]))
            return False
        if page.labels:
            self._result.listed_pages += record.outcome != Outcome.STORED
            record = replace(record, depth=0, priority=page_priority(0, own=True))
        self._stored[page.key] = text, row_of(rows, Prediction)
        # As a revisit, so that a review lapses with the text that it was of.
        record = replace(record, revisit=record.outcome == Outcome.STORED, outcome=Outcome.STORED, target="")
        record, self._rows[page.key] = self._revisits.stored(record, page, rows)
        self._result.outcomes[Outcome.STORED] += 1
        self._result.unchanged += len(self._rows[page.key]) < len(rows)
        self._put(record)
        return True

    def _end(self, event: RequestEnded) -> None:
        request, outcome = event.request, event.outcome
        # What it carried may be a password.
        self._result.ended.append(replace(request, is_pending=False, data=b""))
        known = self._known.get(url_key(request.url))
        is_stored = known is not None and known.outcome == Outcome.STORED
        if outcome is None or (is_stored and outcome == Outcome.PARSED):
            return
        self._result.outcomes[outcome] += 1
        if known and known.via != "request":
            return
        if not known or not is_stored:
            record = known or _new_record(request.url, request.depth, request.found_on)
            record = replace(record, outcome=outcome, reason=event.reason, status=event.status, code=Code.NONE)
            self._put(replace(record, target=event.target))
        elif event.is_get and outcome != Outcome.REDIRECTED:
            self._put(self._revisits.ended(known, outcome, event.reason, event.status))
        elif event.is_get and replace(known, status=event.status, code=Code.NONE).has_moved_for_good:
            removed = self._revisits.ended(known, Outcome.DROPPED, f"moved to {event.target}", event.status)
            self._put(replace(removed, outcome=outcome, target=event.target))

    def _put(self, record: UrlRecord) -> None:
        self._known[record.key] = self._records[record.key] = record if record.directory else replace(record, due=0.0)


def _new_record(url: str, depth: int, found_on: str = "") -> UrlRecord:
    key, priority = url_key(url), page_priority(depth, own=False)
    return UrlRecord(key, url, split(key).origin, "request", found_on=found_on, depth=depth, priority=priority)
