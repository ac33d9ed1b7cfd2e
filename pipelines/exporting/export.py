"""One pass over the store: the chosen records, and a count of the others."""

from collections import Counter
from collections.abc import Iterator

from pipelines.corpus.export_records import Record, Selection, keyed_records
from pipelines.db.contract import Store
from pipelines.db.tables import RawResponse
from pipelines.options import Options
from pipelines.workers.parallel import batched

FILTERED = "filtered"
Sourced = tuple[Record, RawResponse | None]


class Export:
    """Yields the selected records, and counts the pages read and left out."""

    def __init__(
        self, store: Store, options: Options, selection: Selection, *, vectors: bool = False, main_text: bool = True
    ) -> None:
        self.store, self.options, self.selection = store, options, selection
        self.vectors, self.main_text = vectors, main_text
        self.read = 0
        self.left_out: Counter[str] = Counter()

    def records(self) -> Iterator[Record]:
        return (record for _, record in self._chosen())

    def with_responses(self) -> Iterator[list[Sourced]]:
        for batch in batched(self._chosen(), 25):
            responses = self.store.get(RawResponse, (key for key, _ in batch))
            yield [(record, responses.get(key)) for key, record in batch]

    def _chosen(self) -> Iterator[tuple[str, Record]]:
        for key, record in keyed_records(
            self.store, self.selection.ratio, vectors=self.vectors, main_text=self.main_text
        ):
            self.read += 1
            if self.selection.admits(record):
                yield key, record
            else:
                self.left_out[(not self.selection.everything and record["left_out"]) or FILTERED] += 1
