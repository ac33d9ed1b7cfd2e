"""One pass over the store: the chosen records, and a count of the others."""

from collections import Counter
from collections.abc import Iterator

from pipelines.corpus import Record, Selection, keyed_records
from pipelines.exporting.main_text import Source, main_texts
from pipelines.options import Options
from pipelines.parallel import batched, map_batches
from pipelines.stores.contract import Store
from pipelines.stores.notes import EDITED_BY_PIPELINES
from pipelines.stores.tables import RawResponse

FILTERED = "filtered"
Sourced = tuple[Record, RawResponse | None]


class Export:
    def __init__(
        self, store: Store, options: Options, selection: Selection, *, vectors: bool = False, main_text: bool = False
    ) -> None:
        self.store, self.options, self.selection = store, options, selection
        self.vectors, self.main_text = vectors, main_text
        self.read = 0
        self.left_out: Counter[str] = Counter()

    def records(self) -> Iterator[Record]:
        return self._with_main_text() if self.main_text else (record for _, record in self._chosen())

    def with_responses(self) -> Iterator[list[Sourced]]:
        for batch in batched(self._chosen(), 25):
            responses = self.store.get(RawResponse, (key for key, _ in batch))
            yield [(record, responses.get(key)) for key, record in batch]

    def _chosen(self) -> Iterator[tuple[str, Record]]:
        for key, record in keyed_records(self.store, self.selection.ratio, vectors=self.vectors):
            self.read += 1
            if self.selection.admits(record):
                yield key, record
            else:
                self.left_out[(not self.selection.everything and record["left_out"]) or FILTERED] += 1

    def _with_main_text(self) -> Iterator[Record]:
        # Records wait here, so that only what a worker needs is sent to it.
        waiting: list[list[Sourced]] = []

        def sources() -> Iterator[list[Source]]:
            for batch in self.with_responses():
                waiting.append(batch)
                # Read each time, since a crawl with a user's pipelines may start meanwhile.
                edited = bool(EDITED_BY_PIPELINES.read(self.store))
                yield [(record["text"], response, edited) for record, response in batch]

        for results in map_batches(main_texts, self.options, sources()):
            for (record, _), (_, text) in zip(waiting.pop(0), results, strict=True):
                found = text if isinstance(text, str) else ""
                yield {**record, "text": found or record["text"], "text_kind": "main" if found else "full"}
