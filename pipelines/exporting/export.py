"""One pass over the store: the chosen records in the form asked for, and a count of the others."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee

from pipelines.corpus.export_records import Entry, Record, stored_entries
from pipelines.corpus.selection import Selection
from pipelines.corpus.splits import page_id
from pipelines.db.contract import Row, Store
from pipelines.db.tables import Page, PageVector, RawResponse, Version
from pipelines.exporting.change_log import RECORD, ChangeLog, changed_at
from pipelines.masking.masker import Masker
from pipelines.options import Options
from pipelines.workers.parallel import batched, map_batches
from pipelines.workers.pool import JobError

Sourced = tuple[Record, RawResponse | None]
_BATCH = 50


@dataclass(frozen=True)
class Form:
    """What the records hold."""

    text_kind: str = "main"
    vectors: bool = False
    mask: bool = False

    @property
    def tables(self) -> list[type[Row]]:
        """Those that it needs beside the pages and their labels."""
        return [PageVector] * self.vectors + [RawResponse] * (
            self.text_kind == "markdown" or (self.vectors and self.mask)
        )


PLAIN = Form()


class Export:
    """Yields the selected records, and counts the pages read and left out."""

    def __init__(
        self,
        store: Store,
        options: Options,
        selection: Selection,
        form: Form = PLAIN,
        log: ChangeLog | None = None,
        since: float | None = None,
    ) -> None:
        """With `since`, which needs `log`, only what has changed after that time."""
        self.store, self.options, self.selection, self.form = store, options, selection, form
        self._log, self.since, self._filters = log, since, selection.fingerprint
        self.read = self.deleted = 0
        self.left_out: Counter[str] = Counter()
        self._masker = Masker(options) if form.mask else None

    @property
    def masked(self) -> dict[str, int]:
        """How many values of each kind have been masked so far."""
        return {str(kind): count for kind, count in self._masker.counts.items()} if self._masker else {}

    def records(self) -> Iterator[Record]:
        return (record for _, record in self._chosen())

    def with_responses(self) -> Iterator[list[Sourced]]:
        for batch in batched(self._chosen(), 25):
            responses = self.store.get(RawResponse, (key for key, _ in batch))
            yield [(record, responses.get(key)) for key, record in batch]

    def _chosen(self) -> Iterator[tuple[str, Record]]:
        entries = self._formed(map(self._judged, stored_entries(self.store, self.selection.ratio)))
        for entry, version in (
            self._log.compare(entries, self._filters) if self._log else ((each, None) for each in entries)
        ):
            is_news = version is not None and self._is_news(entry, version)
            if entry and not entry.reason:
                if is_news or self.since is None:
                    yield entry.key, self._record(entry)
                else:
                    self.left_out["unchanged"] += 1
            elif version and is_news and (not entry or self._may_have_had(version)):
                self.deleted += 1
                yield version.key, self._tombstone(version)
            elif entry:
                self.left_out[entry.reason] += 1

    def _is_news(self, entry: Entry | None, version: Version) -> bool:
        return self.since is not None and changed_at(version, [RECORD, *(entry.aspects if entry else ())]) > self.since

    def _may_have_had(self, version: Version) -> bool:
        """Whether an earlier export with these filters can have held a page that they now leave out."""
        return self._filters in version.selections or bool(self._log and (self.since or 0) < self._log.began)

    def _judged(self, entry: Entry) -> Entry:
        self.read += 1
        selection = self.selection
        entry.reason = selection.reason_against(entry.record) or ""
        if selection.min_score is not None:
            # A score's drift is no change, until it crosses the limit.
            entry.aspects[f"score {self._filters}"] = selection.scores_enough(entry.record)
        return entry

    def _formed(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        batches = batched(entries, _BATCH)
        for batch in self._with_markdown(batches) if self.form.text_kind == "markdown" else batches:
            chosen = [entry for entry in batch if not entry.reason]
            vectors = self.store.get(PageVector, (entry.key for entry in chosen if self.form.vectors))
            for entry in chosen:
                if self.form.text_kind == "full":
                    entry.aspects["full"] = entry.page.text
                if row := vectors.get(entry.key):
                    entry.aspects["vector"] = {"terms": row.terms, "counts": row.counts, "weights": row.weights}
            yield from batch

    def _with_markdown(self, batches: Iterable[list[Entry]]) -> Iterator[list[Entry]]:
        from pipelines.exporting.markdown import markdown_text, markdown_texts

        def sources(batch: list[Entry]) -> list[tuple[Page, RawResponse | None]]:
            pages = [entry.page for entry in batch if not entry.reason]
            responses = self.store.get(RawResponse, (page.key for page in pages))
            return [(page, responses.get(page.key)) for page in pages]

        ahead, behind = tee(batches)
        for done, batch in zip(map_batches(markdown_texts, self.options, map(sources, ahead)), behind, strict=True):
            for entry, (_, text) in zip((entry for entry in batch if not entry.reason), done, strict=True):
                entry.aspects["markdown"] = markdown_text(entry.page, None) if isinstance(text, JobError) else text
            yield batch

    def _record(self, entry: Entry) -> Record:
        kind, response = self.form.text_kind, None
        record = entry.record | {"text": entry.aspects.get(kind, entry.record["text"]), "text_kind": kind}
        if "vector" in entry.aspects:
            record["vector"] = entry.aspects["vector"]
            response = self.store.one(RawResponse, entry.key) if self._masker else None
        return self._masker.record(record, entry.page, response) if self._masker else record

    def _tombstone(self, version: Version) -> Record:
        record = {"id": page_id(version.key), "url": version.url, "deleted": True}
        return self._masker.record(record) if self._masker else record
