"""Putting pages from files into a store. Importing the same again changes nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace
from scrapy.exceptions import DropItem
from scrapy.settings import Settings

from pipelines.clock import timestamp
from pipelines.corpus.imported_labels import LabelBatch, settle_depths
from pipelines.db.block_list import BlockList
from pipelines.db.contract import Change, Delete, Row, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.page_rows import are_same, deletions, in_writing_order, removals, row_of, validator_resets
from pipelines.db.tables import UNKNOWN_DEPTH, Code, Digest, Listing, Outcome, Page, RawResponse, UrlRecord
from pipelines.formats.incoming import IncomingPage, Problem, is_truncated
from pipelines.net.urls import split, url_key
from pipelines.offline_pipelines import Result, rows_through_pipelines
from pipelines.options import Options
from pipelines.workers.parallel import batched
from pipelines.workers.pool import JobError

Refusals = Callable[[Sequence[str]], Sequence[tuple[Outcome, str] | None]]
"""What its site's own rules have against each URL."""
OUTDATED = "older than the stored pages (--replace takes them)"
# A batch costs a trip to a worker, several queries and a commit, which small pages must share among many.
_BATCH_PAGES, _BATCH_BYTES = 400, 2**21
_BARE = ("text/plain", "text/markdown")


class PageImport:
    """Analyses incoming pages and writes them, with their labels, to a store."""

    def __init__(
        self,
        store: Store,
        options: Options,
        report: Callable[[Problem], None],
        refusals: Refusals = lambda urls: [None] * len(urls),
        linked_opt_out: Callable[[IncomingPage], str] = lambda _: "",
        *,
        overwrite: bool = False,
        settings: Settings | None = None,
    ) -> None:
        """`settings` are Scrapy's, for ITEM_PIPELINES."""
        self._settings = settings or Settings()
        self._refusals, self._linked_opt_out, self._overwrite = refusals, linked_opt_out, overwrite
        self._store, self._options, self._report = store, options, report
        (blocked := BlockList()).reload(store)
        self._blocked = blocked
        self._seen: dict[str, int] = {}
        self._labelled: set[str] = set()
        self.counts: Counter[str] = Counter()

    def run(self, pages: Iterable[IncomingPage]) -> None:
        batches = filter(None, (list(self._allowed(batch)) for batch in _batches(pages)))
        for batch in rows_through_pipelines(self._store, self._settings, self._options, batches):
            self._write(batch)
        if self._seen:
            settle_depths(self._store)

    def remove(self, keys: Iterable[str]) -> None:
        """Remove pages that a delta says are gone, with the labels that came with them."""
        for some in batched(keys, 2000):
            if stored := list(self._store.get(Digest, some)):
                gone = removals(dict.fromkeys(stored, "an imported file had its tombstone"))
                self._store.write([*corpus_changed(), *gone, Delete(Listing, {"page": stored, "directory": ""})])
                self.counts["removed"] += len(stored)

    def _allowed(self, pages: Sequence[IncomingPage]) -> Iterator[IncomingPage]:
        for page, refusal in zip(pages, self._refusals([page.url for page in pages]), strict=True):
            if split(page.url).host in self._blocked:
                self.counts["blocked"] += 1
            elif refusal:
                self._refuse(page, *refusal)
            else:
                yield page

    def _refuse(self, page: IncomingPage, outcome: Outcome, reason: str) -> None:
        """So that `why` can say. A page that is already stored is for the sweep of new rules to remove."""
        self.counts[outcome.value] += 1
        if not self._store.has(UrlRecord, {"key": (key := url_key(page.url))}):
            record = UrlRecord(key, page.url, split(key).origin, "import", depth=UNKNOWN_DEPTH)
            self._store.write([replace(record, outcome=outcome, reason=reason)])

    def _write(self, batch: Sequence[tuple[IncomingPage, Result]]) -> None:
        store, keys = self._store, [url_key(page.url) for page, _ in batch]
        records, pages, responses = store.get(UrlRecord, keys), store.get(Page, keys), store.get(RawResponse, keys)
        digests = store.get(Digest, keys)
        labels = LabelBatch(store, keys, self._labelled, overwrite=self._overwrite)
        rows: list[Row] = []
        others: list[Change] = []
        replaced: list[str] = []
        for key, (given, result) in zip(keys, batch, strict=True):
            if isinstance(result, list):
                result = self._linked_opt_out(given) or result
            before = records.get(key)
            record = before or UrlRecord(key, given.url, split(key).origin, "import", depth=UNKNOWN_DEPTH)
            if isinstance(result, JobError):
                self._report(Problem(given.where, str(result)))
            elif isinstance(result, DropItem):
                self.counts["dropped"] += 1
                others += [] if before else [replace(record, outcome=Outcome.DROPPED, reason=str(result))]
            elif record.category_position:
                self._report(Problem(given.where, "that URL is one of a directory's category pages"))
            elif given.is_capture and self._is_superseded(
                given, result, pages.get(key), responses.get(key), digests.get(key)
            ):
                self.counts["other capture"] += 1
            elif not given.is_capture and self._seen.get(key, hash(given.body)) != hash(given.body):
                self._report(Problem(given.where, "this URL came earlier with other content, which is kept"))
            # A file may be older than an opt-out that a crawl has seen, and bare text cannot show that one is lifted.
            elif (
                isinstance(result, str)
                or record.outcome == Outcome.DISALLOWED
                or record.status == 410
                or (
                    record.outcome == Outcome.OPTED_OUT
                    and (record.via != "import" or "html" not in given.content_type or given.is_capture)
                )
            ):
                self.counts["opted out"] += 1
                if isinstance(result, str):
                    records[key] = replace(record, outcome=Outcome.OPTED_OUT, reason=result, status=0, code=Code.NONE)
                    others += deletions([key]) if pages.pop(key, None) else []
                    others += [records[key]] if records[key] != before else []
            else:
                page = row_of(result, Page)
                labels.add(key, given, page.site)
                if changed := self._changed_rows(given, page, result, pages.get(key), responses.get(key)):
                    replaced += [key] if key in pages else []
                    record = replace(record, etag="", last_modified="", fingerprint="")
                    pages[key], responses[key], digests[key] = page, row_of(result, RawResponse), row_of(result, Digest)
                rows += changed
                records[key] = _stored(record, given)
                others += [records[key]] if records[key] != before else []
        if changes := [*validator_resets(replaced), *in_writing_order(rows), *labels.changes(), *others]:
            store.write([*corpus_changed(), *changes])

    def _is_superseded(
        self,
        capture: IncomingPage,
        result: list[Row] | str,
        old: Page | None,
        response: RawResponse | None,
        digest: Digest | None,
    ) -> bool:
        """The latest capture wins, also against what the store held before, unless it is a worse look at the page."""
        if not (old and response and digest):
            return False
        date = capture.fetched_at or ""
        if isinstance(result, str):
            return date < old.fetched_at
        if is_truncated(capture.headers) != is_truncated(response.headers):
            return is_truncated(capture.headers)
        if _is_sound(digest) and not _is_sound(row_of(result, Digest)):
            return True
        return date < old.fetched_at or (date == old.fetched_at and old.key in self._seen)

    def _changed_rows(
        self, given: IncomingPage, page: Page, rows: list[Row], old: Page | None, old_response: RawResponse | None
    ) -> list[Row]:
        if page.key in self._seen:
            # A URL may have a row for each of its labels, or a later capture.
            self.counts["other capture"] += given.is_capture
            return rows if given.is_capture else []
        self._seen[page.key] = hash(given.body)
        self.counts["labelled"] += bool(given.labels)
        is_same_response = old_response is not None and are_same(old_response, row_of(rows, RawResponse))
        if old and _says_the_same(page, old, is_same_response or given.content_type.startswith(_BARE)):
            self.counts["unchanged"] += 1
            return []
        if old and not (given.is_capture or self._overwrite) and "" < page.fetched_at < old.fetched_at:
            self.counts[OUTDATED] += 1
            return []
        self.counts["changed" if old else "new"] += 1
        return [replace(page, fetched_at=page.fetched_at or timestamp()) if row is page else row for row in rows]


def _batches(pages: Iterable[IncomingPage]) -> Iterator[list[IncomingPage]]:
    batch: list[IncomingPage] = []
    size = 0
    for page in pages:
        batch.append(page)
        size += len(page.body)
        if len(batch) >= _BATCH_PAGES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_sound(digest: Digest) -> bool:
    return bool(digest.digest) and not digest.junk


def _says_the_same(page: Page, old: Page, adds_no_markup: bool) -> bool:
    """So that an export, read back into its own store, does not replace pages by their bare text."""
    if not adds_no_markup or "".join(page.text.split()) not in (
        "".join(each.split()) for each in (old.text, old.main_text)
    ):
        return False
    bare = replace(page, text=old.text, boilerplate=old.boilerplate, images=old.images, quality=old.quality)
    # An export that lacks the fields takes none away.
    lacking = {name: value for name, value in old.fields.items() if name not in page.fields}
    return replace(bare, fetched_at=page.fetched_at or old.fetched_at, **lacking) == old


def _stored(record: UrlRecord, given: IncomingPage) -> UrlRecord:
    if record.outcome != Outcome.STORED:
        record = replace(record, outcome=Outcome.STORED, reason="imported", status=0, code=Code.IMPORTED, target="")
    depth = 0 if given.depth is None and given.labels and given.source == "listed" else given.depth
    return record if depth is None else replace(record, depth=min(depth, record.depth))
