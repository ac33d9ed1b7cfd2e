"""A store's pages in the order for review, worked out once and then only filtered."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from classifiers.documents import CategoryPath, Document, Terms
from pipelines.corpus.documents import documents_of
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.tables import Digest, Inheritance, Listing, Page, Prediction, Review
from pipelines.duplicates import unusable
from pipelines.junk.duplicate_table import refresh_duplicates
from pipelines.labels.categories import stored_categories
from pipelines.labels.page_labels import labels_of
from pipelines.reviewing.order import Candidate, assess, in_order
from pipelines.workers.parallel import batched

_EMPTY = Document("", "", "", "", Terms((), ()))


@dataclass(frozen=True)
class Queue:
    model: str
    pages: int
    settled: bool
    """Whether every prediction came from that model."""
    keys: list[str]
    categories: frozenset[CategoryPath]

    def open_pages(self, store: Store, skipped: Container[str]) -> Iterator[str]:
        """The keys of those that still await a review, in order."""
        for keys in batched((key for key in self.keys if key not in skipped), 200):
            yield from (row.key for row in _open(store, list(store.get(Digest, keys).values()), keys))


def model_id(store: Store) -> str:
    return card.id if (card := CURRENT_MODEL.read(store)) else ""


def build_queue(store: Store) -> Queue:
    """Reads a bounded sample of the pages themselves. Without a model it has the categories and no pages."""
    model, pages, settled = model_id(store), store.count(Digest, {}), True
    known = {listing.path for rows in store.batches(Listing, 5000) for listing in rows}
    reviews = {row.key: row.paths for rows in store.batches(Review, 5000) for row in rows}
    known |= {path for paths in reviews.values() for path in paths}
    known |= {row.path for row in stored_categories(store)}
    candidates = []
    if model:
        refresh_duplicates(store)
        for rows in store.batches(Digest, 2000):
            sites = {row.key: row.site for row in _open(store, rows, [row.key for row in rows])}
            labels = labels_of(store, sites)
            for key, prediction in store.get(Prediction, sites).items():
                settled &= prediction.model == model
                reason, urgency = assess(labels[key], prediction.predicted, known)
                candidates.append(Candidate(key, sites[key], labels[key].source == "listed", reason, urgency))
    known |= {path for rows in store.batches(Inheritance, 5000) for row in rows for path in row.paths}
    return Queue(model, pages, settled, in_order(candidates, reviews, partial(_documents, store)), frozenset(known))


def _documents(store: Store, keys: Sequence[str]) -> Iterator[Document]:
    """One for each key. That of a page which has been removed is empty."""
    for some in batched(keys, 100):
        pages = store.get(Page, some)
        found = dict(zip(pages, documents_of(store, list(pages.values())), strict=True))
        # Pages are compared by their terms and titles. Given text and address, fragments of those would be counted too.
        yield from (replace(found[key], url="", text="") if key in found else _EMPTY for key in some)


def _open(store: Store, rows: list[Digest], keys: list[str]) -> Iterator[Digest]:
    """Those with text that are neither reviewed nor left out, in the order of `keys`."""
    closed = store.get(Review, keys).keys() | unusable(store, rows).keys()
    by_key = {row.key: row for row in rows if row.digest and row.key not in closed}
    return (by_key[key] for key in keys if key in by_key)
